/* A rank's census of its own threads, with what its language's runtime knows of them. */
#include "instruments/report/stuck_threads.h"

#include "instruments/report/python.h"
#include "instruments/report/records.h"
#include "src/base/threads.h"
#include "src/shm/procfs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct runtime_threads runtime;

void chalk_describe_runtime(const struct runtime_threads *threads)
{
    runtime = *threads;
}

/* ---- Signals ---- */

static bool may_have_child(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 || errno != ECHILD;
}

static bool own_handler_may_run(void)
{
    bool has_child = may_have_child();
    /* Only the main thread runs Python's handlers, and not while it waits here. */
    bool none_stops = !has_child || (python_is_running && syscall(SYS_gettid) == getpid());
    return handler_may_run("self", has_child,
                           runtime.inner_signals | (none_stops ? runtime.stop_signals : 0));
}

/* ---- The snapshot ---- */

static bool count_thread(int thread, struct census *census)
{
    int timed = census->timed;
    bool is_known = census_add(census, "self", thread, runtime.is_internal);
    if (python_thread_role(thread) == THREAD_PROGRESS_BAR)
        census->timed = timed;
    return is_known;
}

static bool take_census(struct thread_list others, bool but_daemons, struct census *census)
{
    *census = (struct census){0};
    bool all_sleep = count_threads("self") == others.count + 1;
    for (int i = 0; all_sleep && i < others.count; i++)
        all_sleep = (but_daemons && python_thread_role(others.ids[i]) != THREAD_ORDINARY) ||
                    count_thread(others.ids[i], census);
    return all_sleep;
}

static bool snapshot_shows_all_stuck(struct thread_list others, bool but_daemons, int waiting,
                                     int helpers)
{
    struct census first, later;
    if (!take_census(others, but_daemons, &first) || first.open > helpers || own_handler_may_run())
        return false;
    if (first.timed != (runtime.count_idle ? runtime.count_idle(waiting) : 0))
        return false;
    for (int pass = 1; pass < CENSUS_PASSES; pass++)
        if (!take_census(others, but_daemons, &later) || later.switches != first.switches ||
            later.timed != first.timed || later.open != first.open)
            return false;
    return true;
}

static bool are_stuck(bool but_daemons)
{
    /* At lower levels, no thread may call MPI while another waits. */
    if (!threads_multiple)
        return true;
    int waiting = (int)load_acquire32(&self->threads_waiting);
    int helpers = (int)load_acquire32(&self->helper_threads);
    if (count_threads("self") == waiting + helpers)
        return true;

    /* A thread that waits for the library's lock would look stuck. */
    threads_unlock();
    struct thread_list others = list_other_threads();
    bool stuck = snapshot_shows_all_stuck(others, but_daemons, waiting, helpers);
    free(others.ids);
    threads_lock();
    return stuck;
}

bool other_threads_are_stuck(void)
{
    return are_stuck(false);
}

bool only_daemons_may_wake(void)
{
    return python_is_running && are_stuck(true);
}
