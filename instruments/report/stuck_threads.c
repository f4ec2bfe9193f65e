/* Takes a consistent snapshot of the threads from /proc, which shows only one at a time.
 *
 * The threads are read in three passes, each with its state, then its count of context switches,
 * then the system call that it is blocked in. A thread with equal counts in the first and the third
 * pass, which the second found blocked, slept from the first pass to the second. So all slept at
 * the moment between those passes. tests/models/threads.pml checks this argument.
 */
#include "instruments/report/stuck_threads.h"

#include "instruments/report/python.h"
#include "instruments/report/records.h"
#include "src/base/threads.h"
#include "src/shm/procfs.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PASSES 3

static struct runtime_threads runtime;

void chalk_describe_runtime(const struct runtime_threads *threads)
{
    runtime = *threads;
}

/* ---- Reading /proc ---- */

/* The whole file, to free; or null. */
static char *read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity;
    bool is_empty = getdelim(&text, &capacity, '\0', file) < 0, failed = !feof(file);
    fclose(file);
    if (!is_empty && !failed)
        return text;
    free(text);
    return failed ? NULL : strdup("");
}

static char *read_about_thread(int thread, const char *file)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, file);
    return read_text(path);
}

static bool read_field(const char *status, const char *label, int base, uint64_t *value)
{
    const char *line = status ? strstr(status, label) : NULL;
    if (line)
        *value = strtoull(line + strlen(label), NULL, base);
    return line;
}

static bool read_own_field(const char *label, int base, uint64_t *value)
{
    char *status = read_text("/proc/self/status");
    bool found = read_field(status, label, base, value);
    free(status);
    return found;
}

/* 0 if that is not known. */
static int count_threads(void)
{
    uint64_t count;
    return read_own_field("\nThreads:", 10, &count) ? (int)count : 0;
}

static bool is_in_private_memory(uintptr_t address)
{
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    if (!maps)
        return false;
    uintptr_t start, end;
    char mode[5];
    bool found = false;
    while (!found && fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &start, &end, mode) == 3)
        found = start <= address && address < end;
    fclose(maps);
    return found && mode[3] == 'p';
}

/* ---- Signals ---- */

static bool may_have_child(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 || errno != ECHILD;
}

/* One from timer_create, which can send any signal. */
static bool may_have_timer(void)
{
    char *timers = read_text("/proc/self/timers");
    bool any = !timers || *timers;
    free(timers);
    return any;
}

/* A handler may post a semaphore, or interrupt a wait for one. */
static bool handler_may_run(void)
{
    /* Only a thread that runs causes these. */
    uint64_t quiet = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) |
                     SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGTRAP) |
                     SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ) |
                     SIGNAL_BIT(SIGXCPU) | SIGNAL_BIT(SIGPROF) | SIGNAL_BIT(QUESTION_SIGNAL);
    for (int of_libc = SIGSYS + 1; of_libc < SIGRTMIN; of_libc++)
        quiet |= SIGNAL_BIT(of_libc);
    quiet |= runtime.inner_signals;

    /* gfortran handles SIGQUIT for a backtrace, and readline SIGWINCH. */
    if (!may_have_child())
        quiet |=
            SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGWINCH) | runtime.stop_signals;
    /* Only the main thread runs Python's handlers, and not while it waits here. */
    if (python_is_running && syscall(SYS_gettid) == getpid())
        quiet |= runtime.stop_signals;
    uint64_t handled;
    return !read_own_field("\nSigCgt:", 16, &handled) || handled & ~quiet || may_have_timer();
}

/* ---- The snapshot ---- */

struct census {
    uint64_t switches; /* each thread's count only grows, so equal sums mean equal counts */
    int timed;         /* threads that would be stuck but for a time-out */
    int open;          /* threads that wait for something outside the process */
};

/* False if the thread runs, or the kernel does not tell. */
static bool count_wait(int thread, struct census *census)
{
    char *call = read_about_thread(thread, "syscall");
    long number;
    uintptr_t word, operation, timeout;
    bool is_blocked = call && sscanf(call, "%ld %" SCNxPTR " %" SCNxPTR " %*s %" SCNxPTR, &number,
                                     &word, &operation, &timeout) == 4;
    free(call);
    if (!is_blocked)
        return false;
    int command = (int)operation & FUTEX_CMD_MASK;
    if (number != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
        !(operation & FUTEX_PRIVATE_FLAG || is_in_private_memory(word)))
        census->open++;
    else if (timeout)
        census->timed++;
    return true;
}

static bool never_runs_program(const char *status)
{
    char name[16] = "";
    return runtime.is_internal && sscanf(status, "Name:\t%15[^\n]", name) == 1 &&
           runtime.is_internal(name);
}

/* False unless the thread sleeps or is of no concern. A main thread that has left is a zombie. */
static bool count_thread(int thread, struct census *census)
{
    char *status = read_about_thread(thread, "status");
    bool is_ignored = status && (never_runs_program(status) || strstr(status, "\nState:\tZ"));
    uint64_t voluntary, forced;
    bool sleeps = status && read_field(status, "\nvoluntary_ctxt_switches:", 10, &voluntary) &&
                  read_field(status, "\nnonvoluntary_ctxt_switches:", 10, &forced) &&
                  strstr(status, "\nState:\tS");
    free(status);
    if (is_ignored || !sleeps)
        return is_ignored;
    census->switches += voluntary + forced;
    int timed = census->timed;
    bool is_known = count_wait(thread, census);
    if (python_thread_role(thread) == THREAD_PROGRESS_BAR)
        census->timed = timed;
    return is_known;
}

static bool take_census(struct thread_list others, bool but_daemons, struct census *census)
{
    *census = (struct census){0};
    bool all_sleep = count_threads() == others.count + 1;
    for (int i = 0; all_sleep && i < others.count; i++)
        all_sleep = (but_daemons && python_thread_role(others.ids[i]) != THREAD_ORDINARY) ||
                    count_thread(others.ids[i], census);
    return all_sleep;
}

static bool snapshot_shows_all_stuck(struct thread_list others, bool but_daemons, int waiting,
                                     int helpers)
{
    struct census first, later;
    if (!take_census(others, but_daemons, &first) || first.open > helpers || handler_may_run())
        return false;
    if (first.timed != (runtime.count_idle ? runtime.count_idle(waiting) : 0))
        return false;
    for (int pass = 1; pass < PASSES; pass++)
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
    if (count_threads() == waiting + helpers)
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
