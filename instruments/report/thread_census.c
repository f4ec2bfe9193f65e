/* Reads each thread's state, then its count of context switches, then its system call. */
#include "instruments/report/thread_census.h"

#include "instruments/report/records.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

/* The whole file, to free; or null. */
static char *read_about(const char *process, const char *name)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%s/%s", process, name);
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

char *read_about_thread(const char *process, int thread, const char *file)
{
    char path[64];
    snprintf(path, sizeof path, "task/%d/%s", thread, file);
    return read_about(process, path);
}

bool read_field(const char *status, const char *label, int base, uint64_t *value)
{
    const char *line = status ? strstr(status, label) : NULL;
    if (line)
        *value = strtoull(line + strlen(label), NULL, base);
    return line;
}

static bool read_status(const char *process, const char *label, int base, uint64_t *value)
{
    char *status = read_about(process, "status");
    bool found = read_field(status, label, base, value);
    free(status);
    return found;
}

int count_threads(const char *process)
{
    uint64_t count;
    return read_status(process, "\nThreads:", 10, &count) ? (int)count : 0;
}

static bool is_in_private_memory(const char *process, int thread, uintptr_t address)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%s/task/%d/maps", process, thread);
    FILE *maps = fopen(path, "re");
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

/* False if the thread runs, or the kernel does not tell. */
static bool count_wait(const char *process, int thread, struct census *census)
{
    char *call = read_about_thread(process, thread, "syscall");
    long number;
    uintptr_t word, operation, timeout;
    bool is_blocked = call && sscanf(call, "%ld %" SCNxPTR " %" SCNxPTR " %*s %" SCNxPTR, &number,
                                     &word, &operation, &timeout) == 4;
    free(call);
    if (!is_blocked)
        return false;
    int command = (int)operation & FUTEX_CMD_MASK;
    if (number != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
        !(operation & FUTEX_PRIVATE_FLAG || is_in_private_memory(process, thread, word)))
        census->open++;
    else if (timeout)
        census->timed++;
    return true;
}

bool census_add(struct census *census, const char *process, int thread,
                bool (*is_internal)(const char *name))
{
    char *status = read_about_thread(process, thread, "status"), name[16] = "";
    /* A main thread that has left is a zombie. */
    bool is_ignored =
        status &&
        (strstr(status, "\nState:\tZ") ||
         (is_internal && sscanf(status, "Name:\t%15[^\n]", name) == 1 && is_internal(name)));
    uint64_t voluntary, forced;
    bool sleeps = status && read_field(status, "\nvoluntary_ctxt_switches:", 10, &voluntary) &&
                  read_field(status, "\nnonvoluntary_ctxt_switches:", 10, &forced) &&
                  strstr(status, "\nState:\tS");
    free(status);
    if (is_ignored || !sleeps)
        return is_ignored;
    census->switches += voluntary + forced;
    return count_wait(process, thread, census);
}

/* One from timer_create, which can send any signal. */
static bool may_have_timer(const char *process)
{
    char *timers = read_about(process, "timers");
    bool any = !timers || *timers;
    free(timers);
    return any;
}

bool handler_may_run(const char *process, bool may_have_child, uint64_t quiet)
{
    /* Only a thread that runs causes these. */
    quiet |= SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGILL) |
             SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGPIPE) |
             SIGNAL_BIT(SIGXFSZ) | SIGNAL_BIT(SIGXCPU) | SIGNAL_BIT(SIGPROF) |
             SIGNAL_BIT(QUESTION_SIGNAL);
    for (int of_libc = SIGSYS + 1; of_libc < SIGRTMIN; of_libc++)
        quiet |= SIGNAL_BIT(of_libc);
    /* gfortran handles SIGQUIT for a backtrace, and readline SIGWINCH. */
    if (!may_have_child)
        quiet |= SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGWINCH);
    uint64_t handled;
    return !read_status(process, "\nSigCgt:", 16, &handled) || handled & ~quiet ||
           may_have_timer(process);
}
