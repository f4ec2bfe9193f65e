/* Joining a job as one of its ranks. */
#include "src/base/settings.h"
#include "src/shm/job.h"
#include "src/shm/lifeline.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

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
    if (getppid() != launcher)
        lifeline_tie_self();
    /* A crash must not lose the lines that were printed before it. */
    setvbuf(stdout, NULL, _IOLBF, 0);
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
            die("cannot make the job's memory: %s", job_creation_problem(errno));
        if (!job_add_world(1))
            die("%s", shared_shortage());
        self = process_at(0);
    }
    if (!compare_swap32(&self->pid, 0, (uint32_t)getpid()))
        die("rank %d has already been taken by process %u", world_rank_of(self),
            load_acquire32(&self->pid));
    self->direct_access = settings.single_copy;
}

void job_abort(int status)
{
    if (self && (pid_t)load_acquire32(&self->pid) == getpid()) {
        self->exit_status = status;
        store_release32(&self->stage, STAGE_ABORTED);
    }
    _exit(status);
}
