/* Joining a job as one of its ranks, and ending it. */
#include "src/base/settings.h"
#include "src/shm/exit_status.h"
#include "src/shm/foreign.h"
#include "src/shm/job.h"
#include "src/shm/memcheck.h"
#include "src/shm/outsider.h"
#include "src/shm/procfs.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A crash must not lose the lines before it. This runs before main, whose own setvbuf so wins. */
__attribute__((constructor)) static void print_line_by_line(void)
{
    if (getenv(JOB_VARIABLE))
        setvbuf(stdout, NULL, _IOLBF, 0);
}

static int refuse_if_foreign(struct dl_phdr_info *info, size_t size, void *refused)
{
    (void)size;
    struct link_map object = object_of(info);
    if (!is_foreign_mpi(&object))
        return 0;
    *(bool *)refused = refuse_foreign_library(getpid(), object.l_name);
    return 1;
}

/* Before main for the libraries that are linked, and after it for those that dlopen has added. */
__attribute__((constructor, destructor)) static void refuse_other_libraries(void)
{
    bool refused = false;
    dl_iterate_phdr(refuse_if_foreign, &refused);
    if (refused) {
        fflush(stdout);
        _exit(EXIT_CANNOT_RUN);
    }
}

static const char *library_path(void)
{
    Dl_info library;
    return dladdr(&job, &library) ? library.dli_fname : "libmpi_abi.so";
}

/* Each of its processes would take itself for rank 0 of 1. */
static void refuse_other_launchers(void)
{
    static const struct {
        const char *variable, *name;
        int alone; /* its value in a job of one process */
    } launchers[] = {
        {"OMPI_COMM_WORLD_SIZE", "Open MPI's mpirun", 1},
        {"MV2_COMM_WORLD_SIZE", "MVAPICH's launcher", 1},
        {"PMI_SIZE", "the launcher of MPICH, Intel MPI or a batch system", 1},
        {"SLURM_STEP_NUM_TASKS", "Slurm's srun", 1},
        {"PMI_ID", "MPICH's launcher", 0},
        {"PMIX_RANK", "a PMIx launcher", 0},
    };
    /* Our mpiexec sets some of them too, and a program that a rank starts inherits them. */
    if (getenv("CHALK_RANK"))
        return;
    for (size_t i = 0; i < LENGTH(launchers); i++) {
        const char *value = getenv(launchers[i].variable);
        if (value && strtol(value, NULL, 10) > launchers[i].alone && !is_under_own_launcher())
            die("this program uses Chalk MPI's library (%s), but was started by %s (%s; %s is %s). "
                "Start it with Chalk MPI's mpiexec, or see docs/cluster.md",
                library_path(), launchers[i].name, program_of(getppid()), launchers[i].variable,
                value);
    }
}

static bool is_file(int file, unsigned long inode)
{
    struct stat status;
    return fstat(file, &status) == 0 && status.st_ino == inode;
}

/* Sets `job` and `self`. */
static void attach(const char *address)
{
    int launcher, file, index;
    unsigned long inode;
    if (sscanf(address, "%d:%d:%lu:%d", &launcher, &file, &inode, &index) != 4)
        die("%s is \"%s\", which is not what mpiexec sets it to", JOB_VARIABLE, address);

    /* A program between mpiexec and us may have closed the file, or reused its number. */
    if (!is_file(file, inode)) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/fd/%d", launcher, file);
        struct stat status;
        if (stat(path, &status) ? errno == ENOENT : status.st_ino != inode)
            die("the job that %s names has ended, or its mpiexec is out of sight", JOB_VARIABLE);
        if ((file = open(path, O_RDWR)) < 0)
            die("cannot reach the job's memory at %s: %s", path, strerror(errno));
    }
    const char *problem = fcntl(file, F_SETFD, FD_CLOEXEC) ? strerror(errno) : heap_attach(file);
    if (problem)
        die("cannot join the job: %s (they are %s and %s)", problem, program_of(launcher),
            library_path());
    job = shared_at(*heap_root());
    if (index < 0 || index >= (int)load_acquire32(&job->process_count))
        die("%s is \"%s\", but the job has no process %d", JOB_VARIABLE, address, index);
    self = process_at(index);
}

/* False if the rank has started this program, which is then a job of its own. Python and Java hand
 * their children a copy of the environment, from before we took our variable out of it. */
static bool claim_place(void)
{
    if (compare_swap32(&self->pid, 0, (uint32_t)getpid()))
        return true;
    pid_t owner = (pid_t)load_acquire32(&self->pid);
    int rank = world_rank_of(self);
    self = NULL;
    if (!descends_from(getpid(), owner))
        die("rank %d has already been taken, by process %d: a rank can run one MPI program only",
            rank, owner);
    heap_detach();
    job = NULL;
    return false;
}

/* A rank behind a script, or outside its process group, may not die with mpiexec. Until it has a
 * lifeline of its own (lifeline.h), it must watch for that death itself. */
static void request_lifeline(void)
{
    store_release32(&self->wants_lifeline, true);
    while (load_acquire32(&self->wants_lifeline)) {
        if (process_has_ended(job->launcher_pid))
            raise(SIGKILL);
        job_alert_launcher();
        memcheck_show(&self->wants_lifeline, sizeof self->wants_lifeline);
        if (syscall(SYS_futex, &self->wants_lifeline, FUTEX_WAIT, true,
                    &(struct timespec){.tv_nsec = 100000000}) &&
            errno != EAGAIN && errno != EINTR && errno != ETIMEDOUT)
            die("cannot wait for mpiexec: %s", strerror(errno));
    }
}

static bool shares_process_ids(void)
{
    uint64_t own = own_pid_namespace();
    if (own == job->pid_namespace)
        return true;
    /* gVisor gives a namespace a new number each time. From an inner one, outer ids read as 0. */
    return own != own_pid_namespace() && getppid() && getpgrp();
}

static void follow_launcher(void)
{
    /* In another namespace, the job's process ids would name the wrong processes. */
    self->foreign_pid = !shares_process_ids();
    if (self->foreign_pid) {
        settings.single_copy = false;
        return;
    }
    /* Only kernels with Yama know this, or need it. If it fails, copies go through cells. */
    (void)prctl(PR_SET_PTRACER, job->launcher_pid);
    if (getpid() != self->started_pid || getpgrp() != self->tied_group)
        request_lifeline();
}

static void start_alone(void)
{
    if (job_create() < 0)
        die("cannot make the job's memory: %s", heap_problem(errno));
    if (!job_add_world(0, 1))
        die("%s", shared_shortage());
    self = process_at(0);
    store_release32(&self->pid, (uint32_t)getpid());
}

void job_join(void)
{
    if (self)
        return;
    settings_load();
    /* It would not see what another process writes straight into this one. */
    if (memcheck_is_running())
        settings.single_copy = false;
    const char *address = getenv(JOB_VARIABLE);
    if (address)
        attach(address);
    else if (refuse_lost_environment())
        _exit(EXIT_CANNOT_RUN);
    else
        refuse_other_launchers();
    if (address && claim_place())
        follow_launcher();
    else
        start_alone();
    unsetenv(JOB_VARIABLE);
    self->direct_access = settings.single_copy;
}

void job_alert_launcher(void)
{
    /* If the signal is refused, mpiexec still looks at its next tick. */
    if (job->launcher_pid && !self->foreign_pid)
        (void)kill(job->launcher_pid, LAUNCHER_SIGNAL);
}

void job_abort(int status)
{
    if (self && (pid_t)load_acquire32(&self->pid) == getpid()) {
        self->exit_status = status;
        store_release32(&self->stage, STAGE_ABORTED);
    }
    heap_before_exit();
    _exit(status);
}
