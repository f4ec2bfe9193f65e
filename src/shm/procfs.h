/* What /proc says about other processes and threads. */
#ifndef CHALK_SHM_PROCFS_H
#define CHALK_SHM_PROCFS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* 0 if it has none, or is out of sight. */
pid_t parent_of(pid_t pid);

/* The debugger that has attached to it, or 0. */
pid_t tracer_of(pid_t pid);

bool descends_from(pid_t pid, pid_t ancestor);

/* The path of its executable, or "unknown". Valid until the next call. */
const char *program_of(pid_t pid);

/* True also if its parent has not collected it. */
bool process_has_ended(pid_t pid);

struct thread_list {
    int *ids, count; /* the first is to free */
};

struct thread_list list_threads(pid_t pid);

/* This process's, but not this one. It goes by /proc's numbers, which may be those of another PID
 * namespace. */
struct thread_list list_other_threads(void);

/* Whether any other thread of this process is on a core, waits for one, or waits for a disk. */
bool another_thread_runs(void);

/* This thread's time on a core, and in the queue for one. */
struct thread_times {
    bool is_known;
    uint64_t running_ns, queued_ns;
};

struct thread_times own_thread_times(void);

#endif
