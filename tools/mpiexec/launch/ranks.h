/* The processes that mpiexec starts, and everything that they start in turn. */
#ifndef CHALK_MPIEXEC_LAUNCH_RANKS_H
#define CHALK_MPIEXEC_LAUNCH_RANKS_H

#include "src/shm/job.h"
#include "tools/mpiexec/launch/command.h"
#include "tools/mpiexec/launch/lifeline.h"

#include <signal.h>

/* By process index. `pid` may be a shell or a debugger; process_at(index)->pid is who calls MPI. */
extern struct rank {
    pid_t pid;
    pid_t group;
    bool running;
    int wait_status;                /* once it has ended */
    uint64_t missed_since_ns;       /* when its program was found to have ended behind a script */
    const char *java_main;          /* from its command */
    struct lifeline group_lifeline; /* if it has founded its world's group */
    struct lifeline new_group_lifeline; /* if it has left that group */
    struct lifeline own_lifeline;       /* behind a script: gVisor reaches only a group's leader */
} ranks[MAX_PROCESSES];

extern int rank_count, running_count;
extern int newest_rank; /* the first of the latest world */

/* Notes what the ranks should inherit, before mpiexec changes its own signals and limits. Returns
 * false with errno set. */
bool ranks_prepare(int job_file);

/* Starts a new world. On a refusal, none of it runs. */
struct refusal ranks_start(const struct program *programs, int program_count, shared_offset parent);

/* The host is a program that was started without mpiexec, and has started it in order to spawn. It
 * is process 0, and mpiexec's parent. It gets no signals: it exits when mpiexec does. */
void ranks_adopt_host(void);

/* Counts the host as ended if it is exiting, or `anyway`. True if this call did that. */
bool ranks_release_host(bool anyway);

/* Collects one child that has ended, without waiting. Returns false if none has. `*index` gets its
 * place in `ranks`, or -1 if it was not a rank. */
bool ranks_reap(int *index);

/* Gives a lifeline of its own to each rank that has left its world's group. */
void ranks_give_lifelines(void);

/* To every rank, and what it has started. */
void ranks_signal(int signal);

/* "rank 3", or "rank 3 of spawned world 1". Valid until the next call. */
const char *rank_name(int index);

#endif
