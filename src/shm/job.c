/* Making a job's records, and joining a job as one of its ranks. */
#include "src/shm/job.h"

#include "src/base/settings.h"
#include "src/shm/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct job *job;
struct process *self;

int job_create(void)
{
    int file = heap_create();
    if (file < 0)
        return -1;
    *heap_root() = shared_allocate_or_die(sizeof *job);
    job = shared_at(*heap_root());
    job->cores = job->universe_size = machine_cores();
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

static void join_launched_job(const char *address)
{
    int launcher, file, index;
    unsigned long inode;
    if (sscanf(address, "%d:%d:%lu:%d", &launcher, &file, &inode, &index) != 4)
        die("%s is \"%s\", which is not what mpiexec sets it to", JOB_VARIABLE, address);

    /* A program between mpiexec and us may have closed the file, or reused its number. */
    struct stat status;
    if (fstat(file, &status) || status.st_ino != inode) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/fd/%d", launcher, file);
        if ((file = open(path, O_RDWR)) < 0)
            die("cannot reach the job's memory at %s: %s", path, strerror(errno));
    }
    fcntl(file, F_SETFD, FD_CLOEXEC);
    const char *problem = heap_attach(file);
    if (problem)
        die("cannot join the job: %s", problem);
    job = shared_at(*heap_root());
    self = process_at(index);
    prctl(PR_SET_PTRACER, launcher);
}

void job_join(void)
{
    if (self)
        return;
    settings_load();
    const char *address = getenv(JOB_VARIABLE);
    if (address) {
        join_launched_job(address);
        unsetenv(JOB_VARIABLE);
    } else {
        if (job_create() < 0)
            die("cannot make the job's memory: %s", strerror(errno));
        if (!job_add_world(1))
            die("%s", shared_shortage());
        self = process_at(0);
    }
    if (!compare_swap32(&self->pid, 0, (uint32_t)getpid()))
        die("rank %d has already been taken by process %u", world_rank_of(self),
            load_acquire32(&self->pid));
    self->direct_access = settings.single_copy;
}
