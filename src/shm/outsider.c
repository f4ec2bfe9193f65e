/* Finds the job above a process without the help of its environment, and its part in that job. */
#include "src/shm/outsider.h"

#include "src/shm/foreign.h"
#include "src/shm/job.h"
#include "src/shm/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MEMORY_FILE "/memfd:chalk-mpi"

/* Ours, MPICH's, Intel MPI's or Open MPI's, also with a suffix. */
static bool is_launcher(pid_t pid)
{
    static const char *const names[] = {"mpiexec", "mpirun", "hydra_pmi_proxy", "prterun",
                                        "prte",    "prted",  "orterun",         "orted"};
    const char *name = file_name(program_of(pid));
    for (size_t i = 0; i < LENGTH(names); i++)
        if (starts_with(name, names[i]) && strchr(".- ", name[strlen(names[i])]))
            return true;
    return false;
}

static void detach(void)
{
    heap_detach();
    job = NULL;
}

static bool attach_to_file(int folder, const char *name, pid_t launcher)
{
    char target[sizeof MEMORY_FILE] = "";
    if (readlinkat(folder, name, target, sizeof target - 1) < 0 || strcmp(target, MEMORY_FILE) != 0)
        return false;
    int file = openat(folder, name, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    if (heap_attach(file)) {
        close(file);
        return false;
    }
    /* An mpiexec inside a script's job has that job's file too. */
    job = shared_at(*heap_root());
    if (launcher && job->launcher_pid != launcher)
        detach();
    return job;
}

/* Sets `job`, from among a launcher's open files. For 0, from among those that we inherited. */
static bool attach_to_job_of(pid_t launcher)
{
    char path[64];
    snprintf(path, sizeof path, launcher ? "/proc/%d/fd" : "/proc/self/fd", launcher);
    DIR *files = opendir(path);
    if (!files)
        return false;
    for (const struct dirent *entry; !job && (entry = readdir(files));)
        attach_to_file(dirfd(files), entry->d_name, launcher);
    closedir(files);
    return job;
}

enum role_in_job {
    OWN_JOB,
    JOINED_RANK,
    WOULD_BE_RANK
};

/* The nearest of its ancestors that the job knows decides. */
static enum role_in_job part_of(pid_t pid)
{
    if (!descends_from(pid, job->launcher_pid))
        return OWN_JOB;
    bool any_joined = false;
    for (pid_t at = pid; at != job->launcher_pid; at = parent_of(at)) {
        if (!at || (at != pid && is_launcher(at)))
            return OWN_JOB;
        for (int index = (int)load_acquire32(&job->process_count); index-- > 0;) {
            const struct process *process = process_at(index);
            pid_t joined = (pid_t)load_acquire32(&process->pid);
            if (at == joined)
                return at == pid ? JOINED_RANK : OWN_JOB;
            if (at == process->started_pid)
                return WOULD_BE_RANK;
            any_joined |= joined != 0;
        }
    }
    /* mpiexec has adopted it, so whoever started it is gone. */
    return any_joined ? OWN_JOB : WOULD_BE_RANK;
}

static pid_t launcher_above(pid_t pid)
{
    while ((pid = parent_of(pid)) && !is_launcher(pid))
        continue;
    return pid;
}

bool is_under_own_launcher(void)
{
    pid_t launcher = launcher_above(getpid());
    if (!launcher || !attach_to_job_of(launcher))
        return false;
    detach();
    return true;
}

/* Takes `sentence`. Refuses the process if its part is `least` or a later one. */
static bool refuse(pid_t pid, enum role_in_job least, char *sentence)
{
    bool was_attached = job;
    pid_t launcher = was_attached ? job->launcher_pid : launcher_above(pid);

    /* A container hides the launcher. But the job's file shows that no rank in between has joined,
     * since that would have kept it from its children. */
    bool refused = (was_attached ? launcher != 0 : attach_to_job_of(launcher)) &&
                   load_acquire32(&job->process_count) > 1 && (!launcher || part_of(pid) >= least);
    if (refused) {
        shared_offset text = shared_allocate(strlen(sentence) + 1);
        if (!text)
            die("%s", sentence);
        memcpy(shared_at(text), sentence, strlen(sentence));
        compare_swap(&job->refusal, 0, text);
    }
    if (job && !was_attached)
        detach();
    free(sentence);
    return refused;
}

/* A rank that has joined may exec another MPI program, which is then a job of its own. */
bool refuse_lost_environment(void)
{
    return refuse(getpid(), WOULD_BE_RANK,
                  format_string("%s has lost the environment that mpiexec gave it, so it cannot "
                                "join the job; whatever starts it (env -i, sudo, a script) must "
                                "pass on the variable " JOB_VARIABLE,
                                program_of(getpid())));
}

static const char *advice_about(pid_t pid, const char *library)
{
    if (is_standard_library(library))
        return "take its folder out of the search path, or see docs/cluster.md";
    if (pid == getpid())
        return "a program that is built with Chalk MPI's mpicc needs all its parts built so";
    if (is_mpich_library(library, ""))
        return "Chalk MPI could not stand in for MPICH here, so preload it as docs/mpich.md says";
    return "builds for MPICH run here, but not those for Open MPI or others, so rebuild it with "
           "Chalk MPI's mpicc, or install its build for MPICH (conda install mpich, or apt's "
           "package with mpich in its name)";
}

bool refuse_foreign_library(pid_t pid, const char *path)
{
    return refuse(pid, JOINED_RANK,
                  format_string("%s loads %s, which is another MPI's library, but this is Chalk "
                                "MPI's mpiexec; %s",
                                program_of(pid), path, advice_about(pid, path)));
}
