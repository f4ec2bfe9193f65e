/* Making a job's records. */
#include "src/shm/job.h"

#include "src/shm/machine.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct job *job;
struct process *self;

uint64_t own_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
}

int job_create(void)
{
    int file = heap_create();
    if (file < 0)
        return -1;
    *heap_root() = shared_allocate_or_die(sizeof *job);
    job = shared_at(*heap_root());
    job->cores = machine_cores();
    store_relaxed(&job->core_cache_bytes, 1 << 20);
    store_relaxed(&job->all_cache_bytes, 32 << 20);
    job->key = now_ns() << 22 ^ (uint64_t)getpid();
    job->pid_namespace = own_pid_namespace();
    job->memory = machine_available_memory();
    store_relaxed(&job->next_context_id, SELF_CONTEXT_ID + CONTEXT_IDS);
    return file;
}

bool job_place_is_vacant(int index)
{
    if (index >= (int)load_acquire32(&job->process_count))
        return true;
    /* A place is given up once its ids are. */
    const struct process *process = process_at(index);
    return world_of(process)->vacant_places && id_of(process) < INT_MAX - MAX_PROCESSES;
}

/* The record stays where it is, since a latecomer may still try to wake the process that had it. */
static void take_over(struct process *process, shared_offset world)
{
    ASSERT(world_of(process)->vacant_places > 0);
    shared_offset forgotten = process->world;
    memset(process, 0, offsetof(struct process, index));
    process->world = world;
    if (--((struct world *)shared_at(forgotten))->vacant_places == 0)
        shared_free(forgotten, sizeof(struct world));
}

struct world *job_add_world(int first, int size)
{
    int used = (int)load_acquire32(&job->process_count);
    for (int index = used; index < first + size; index++)
        if (!job->processes[index] &&
            !(job->processes[index] = shared_allocate(sizeof(struct process))))
            return NULL;
    shared_offset record = shared_allocate(sizeof(struct world));
    if (!record)
        return NULL;
    int generation = 0;
    for (int index = first; index < MIN(first + size, used); index++)
        generation = MAX(generation, id_of(process_at(index)) / MAX_PROCESSES + 1);
    struct world *world = shared_at(record);
    *world = (struct world){.first_process = first,
                            .size = size,
                            .first_id = generation * MAX_PROCESSES + first,
                            .number = job->worlds_started++,
                            .first_number = job->processes_started,
                            .context_id = job_take_context_ids(1)};
    job->processes_started += size;
    for (int index = first; index < first + size; index++) {
        struct process *process = process_at(index);
        if (index < used)
            take_over(process, record);
        process->index = index;
        process->world = record;
    }
    store_release32(&job->process_count, (uint32_t)MAX(used, first + size));
    store_release32(&job->live_count, load_acquire32(&job->live_count) + (uint32_t)size);
    return world;
}

void job_lose_process(void)
{
    store_release32(&job->live_count, load_acquire32(&job->live_count) - 1);
}
