/* Making a job's records. */
#include "src/shm/job.h"

#include "src/shm/machine.h"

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
    job->key = now_ns() << 22 ^ (uint64_t)getpid();
    job->pid_namespace = own_pid_namespace();
    job->memory = machine_available_memory();
    store_relaxed(&job->next_context_id, SELF_CONTEXT_ID + CONTEXT_IDS);
    return file;
}

static struct world *add_world(int first, int size)
{
    shared_offset record =
        size <= MAX_PROCESSES - first ? shared_allocate(sizeof(struct world)) : 0;
    if (!record)
        return NULL;
    for (int index = first; index < first + size; index++) {
        if (!(job->processes[index] = shared_allocate(sizeof(struct process))))
            return NULL;
        process_at(index)->index = index;
        process_at(index)->world = record;
    }
    struct world *world = shared_at(record);
    world->first_process = first;
    world->size = size;
    world->context_id = job_take_context_ids(1);
    store_release32(&job->process_count, (uint32_t)(first + size));
    store_release32(&job->live_count, load_acquire32(&job->live_count) + (uint32_t)size);
    return world;
}

struct world *job_add_world(int size)
{
    spin_lock(&job->lock);
    struct world *world = add_world((int)load_acquire32(&job->process_count), size);
    spin_unlock(&job->lock);
    return world;
}

void job_lose_process(void)
{
    store_release32(&job->live_count, load_acquire32(&job->live_count) - 1);
}
