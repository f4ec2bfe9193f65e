/* Takes the place of the C library's timers, sleeps and time-outs in a simulated program. Until MPI
 * starts, and in a process that never starts it, each only calls the function that it replaces.
 *
 * Every wait still takes its length in real time. A deadline that the program has worked out from
 * a simulated timer is therefore moved to the same distance on the host's.
 */
#include "instruments/simulation/timer_hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

/* Three years. A longer wait is as good as one without a time-out. */
#define LONGEST_SECONDS 100000000

static const struct timer_hooks *volatile hooks;

static void *find_next(const char *name)
{
#ifdef __GLIBC__
    /* Before glibc 2.36, dlsym finds the version of 2002. */
    void *newer = __builtin_strcmp(name, "pthread_cond_timedwait")
                      ? NULL
                      : dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    if (newer)
        return newer;
#endif
    return dlsym(RTLD_NEXT, name);
}

/* Defines `next`, the function that this one replaces. */
#define FIND_NEXT(name)                                                                            \
    static __typeof__(name) *next;                                                                 \
    if (!next)                                                                                     \
    *(void **)&next = find_next(#name)

static int host_time(clockid_t clock, struct timespec *time)
{
    FIND_NEXT(clock_gettime);
    return next(clock, time);
}

timers_attacher chalk_attach_timers;

EXPORT clock_reader *chalk_attach_timers(const struct timer_hooks *new_hooks)
{
    hooks = new_hooks;
    return host_time;
}

static int64_t ns_of(const struct timespec *time)
{
    return time->tv_sec * SECOND + time->tv_nsec;
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
}

static int64_t host_ns(clockid_t clock)
{
    struct timespec now = {0};
    host_time(clock, &now);
    return ns_of(&now);
}

/* ---- Timers ---- */

EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    uint64_t ns;
    if (!hooks || !hooks->read(clock, &ns))
        return host_time(clock, time);
    *time = timespec_of(ns);
    return 0;
}

/* Its own name, since C libraries differ in its prototype. */
int time_of_day(struct timeval *time, void *zone) __asm__("gettimeofday");

EXPORT int time_of_day(struct timeval *time, void *zone)
{
    static int (*next)(struct timeval *, void *);
    if (!next)
        *(void **)&next = find_next("gettimeofday");
    int result = next(time, zone);
    uint64_t ns;
    if (time && hooks && hooks->read(CLOCK_REALTIME, &ns))
        *time = (struct timeval){(time_t)(ns / SECOND), (long)(ns % SECOND / 1000)};
    return result;
}

EXPORT time_t time(time_t *result)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (result)
        *result = now.tv_sec;
    return now.tv_sec;
}

EXPORT int timespec_get(struct timespec *time, int base)
{
    FIND_NEXT(timespec_get);
    return base != TIME_UTC ? next(time, base) : clock_gettime(CLOCK_REALTIME, time) ? 0 : base;
}

EXPORT clock_t clock(void)
{
    struct timespec used;
    return clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) ? -1 : ns_of(&used) / 1000;
}

/* ---- What all waits share ---- */

struct timed_wait {
    uint64_t token, length_ns; /* the token is 0 if the wait is not simulated */
    struct timespec deadline;  /* on the host's clock */
};

static bool is_valid(const struct timespec *time, time_t most_seconds)
{
    return time && time->tv_sec >= 0 && time->tv_sec < most_seconds && time->tv_nsec >= 0 &&
           time->tv_nsec < SECOND;
}

static struct timed_wait wait_for(const struct timespec *length)
{
    if (!hooks || !is_valid(length, LONGEST_SECONDS) || !ns_of(length))
        return (struct timed_wait){0};
    return (struct timed_wait){hooks->wait_begins((uint64_t)ns_of(length)),
                               .length_ns = (uint64_t)ns_of(length)};
}

static struct timed_wait wait_for_ms(int ms)
{
    return wait_for(ms > 0 ? &(struct timespec){ms / 1000, ms % 1000 * 1000000L} : NULL);
}

/* Points `*deadline` into the wait, if it has to be moved. */
static void wait_until(struct timed_wait *wait, clockid_t clock, const struct timespec **deadline)
{
    uint64_t now;
    *wait = (struct timed_wait){0};
    if (!hooks || clock == CLOCK_PROCESS_CPUTIME_ID || !hooks->read(clock, &now) ||
        !is_valid(*deadline, (time_t)(now / SECOND) + LONGEST_SECONDS))
        return;
    struct timespec length = timespec_of(MAX((uint64_t)ns_of(*deadline), now) - now);
    *wait = wait_for(&length);
    wait->deadline = timespec_of((uint64_t)(host_ns(clock) + ns_of(&length)));
    *deadline = &wait->deadline;
}

static void end_sleep(const struct timed_wait *wait, uint64_t slept_ns, bool is_plain)
{
    int error = errno;
    if (wait->token)
        hooks->wait_ends(wait->token, slept_ns, is_plain);
    errno = error;
}

static void end_wait(const struct timed_wait *wait, bool has_timed_out)
{
    end_sleep(wait, has_timed_out ? wait->length_ns : 0, false);
}

/* ---- Sleeps ---- */

EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left)
{
    FIND_NEXT(clock_nanosleep);
    struct timed_wait wait;
    if (flags & TIMER_ABSTIME)
        wait_until(&wait, clock, &time);
    else
        wait = wait_for(time);
    int64_t began_ns = wait.token ? host_ns(CLOCK_MONOTONIC) : 0;
    int error = next(clock, flags, time, left);
    uint64_t slept_ns = error ? (uint64_t)(host_ns(CLOCK_MONOTONIC) - began_ns) : wait.length_ns;
    end_sleep(&wait, MIN(slept_ns, wait.length_ns), true);
    return error;
}

/* Inside the C library, these do not call each other by name. */
EXPORT int nanosleep(const struct timespec *length, struct timespec *left)
{
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

EXPORT int usleep(useconds_t us)
{
    return nanosleep(&(struct timespec){us / 1000000, us % 1000000 * 1000L}, NULL);
}

EXPORT unsigned sleep(unsigned seconds)
{
    struct timespec left = {seconds, 0};
    return nanosleep(&left, &left) ? (unsigned)left.tv_sec : 0;
}

EXPORT int thrd_sleep(const struct timespec *length, struct timespec *left)
{
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
    return !error ? 0 : error == EINTR ? -1 : -2;
}

/* ---- Time-outs that are lengths ---- */

#define WITH_LENGTH(name, parameters, arguments, begin, timed_out)                                 \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        FIND_NEXT(name);                                                                           \
        struct timed_wait wait = begin;                                                            \
        int result = next arguments;                                                               \
        end_wait(&wait, timed_out);                                                                \
        return result;                                                                             \
    }

static struct timed_wait wait_for_timeval(const struct timeval *length)
{
    return wait_for(length && length->tv_sec < LONGEST_SECONDS && length->tv_usec < SECOND
                        ? &(struct timespec){length->tv_sec + length->tv_usec / 1000000,
                                             length->tv_usec % 1000000 * 1000}
                        : NULL);
}

// clang-format off
WITH_LENGTH(select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *length),
            (count, in, out, odd, length), wait_for_timeval(length), result == 0)
WITH_LENGTH(pselect, (int count, fd_set *in, fd_set *out, fd_set *odd,
                      const struct timespec *length, const sigset_t *mask),
            (count, in, out, odd, length, mask), wait_for(length), result == 0)
WITH_LENGTH(poll, (struct pollfd *files, nfds_t count, int ms),
            (files, count, ms), wait_for_ms(ms), result == 0)
WITH_LENGTH(ppoll, (struct pollfd *files, nfds_t count, const struct timespec *length,
                    const sigset_t *mask),
            (files, count, length, mask), wait_for(length), result == 0)
WITH_LENGTH(epoll_wait, (int file, struct epoll_event *events, int count, int ms),
            (file, events, count, ms), wait_for_ms(ms), result == 0)
WITH_LENGTH(epoll_pwait, (int file, struct epoll_event *events, int count, int ms,
                          const sigset_t *mask),
            (file, events, count, ms, mask), wait_for_ms(ms), result == 0)
WITH_LENGTH(sigtimedwait, (const sigset_t *set, siginfo_t *info, const struct timespec *length),
            (set, info, length), wait_for(length), result < 0 && errno == EAGAIN)
// clang-format on

/* ---- Time-outs that are deadlines ---- */

#define WITH_DEADLINE(name, parameters, arguments, clock, timed_out)                               \
    int name parameters;                                                                           \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        FIND_NEXT(name);                                                                           \
        struct timed_wait wait;                                                                    \
        wait_until(&wait, clock, &end);                                                            \
        int result = next arguments;                                                               \
        end_wait(&wait, timed_out);                                                                \
        return result;                                                                             \
    }

/* A condition variable does not tell which clock it has. But one counts from 1970, and the other
 * from the machine's start. */
static clockid_t clock_of(const struct timespec *deadline)
{
    return deadline->tv_sec > host_ns(CLOCK_REALTIME) / SECOND / 2 ? CLOCK_REALTIME
                                                                   : CLOCK_MONOTONIC;
}

#define END const struct timespec *end
#define RETURNS_TIMEOUT (result == ETIMEDOUT)
#define SETS_TIMEOUT (result < 0 && errno == ETIMEDOUT)

// clang-format off
WITH_DEADLINE(pthread_cond_timedwait, (pthread_cond_t *signal, pthread_mutex_t *lock, END),
              (signal, lock, end), clock_of(end), RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_cond_clockwait, (pthread_cond_t *signal, pthread_mutex_t *lock,
                                       clockid_t clock, END),
              (signal, lock, clock, end), clock, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_mutex_timedlock, (pthread_mutex_t *lock, END),
              (lock, end), CLOCK_REALTIME, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_mutex_clocklock, (pthread_mutex_t *lock, clockid_t clock, END),
              (lock, clock, end), clock, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, END),
              (lock, end), CLOCK_REALTIME, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, END),
              (lock, end), CLOCK_REALTIME, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_rwlock_clockrdlock, (pthread_rwlock_t *lock, clockid_t clock, END),
              (lock, clock, end), clock, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_rwlock_clockwrlock, (pthread_rwlock_t *lock, clockid_t clock, END),
              (lock, clock, end), clock, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_timedjoin_np, (pthread_t thread, void **value, END),
              (thread, value, end), CLOCK_REALTIME, RETURNS_TIMEOUT)
WITH_DEADLINE(pthread_clockjoin_np, (pthread_t thread, void **value, clockid_t clock, END),
              (thread, value, clock, end), clock, RETURNS_TIMEOUT)
WITH_DEADLINE(sem_timedwait, (sem_t *semaphore, END),
              (semaphore, end), CLOCK_REALTIME, SETS_TIMEOUT)
WITH_DEADLINE(sem_clockwait, (sem_t *semaphore, clockid_t clock, END),
              (semaphore, clock, end), clock, SETS_TIMEOUT)
WITH_DEADLINE(cnd_timedwait, (cnd_t *signal, mtx_t *lock, END),
              (signal, lock, end), CLOCK_REALTIME, result == thrd_timedout)
WITH_DEADLINE(mtx_timedlock, (mtx_t *lock, END),
              (lock, end), CLOCK_REALTIME, result == thrd_timedout)
// clang-format on

/* C++'s futures and Rust's locks call the kernel's futex this way. */
EXPORT long syscall(long number, ...)
{
    FIND_NEXT(syscall);
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);

    struct timed_wait wait = {0};
    const struct timespec *timeout = (const struct timespec *)words[3];
    int operation = number == SYS_futex ? (int)words[1] & FUTEX_CMD_MASK : -1;
    if (operation == FUTEX_WAIT)
        wait = wait_for(timeout);
    else if (operation == FUTEX_WAIT_BITSET && timeout)
        wait_until(&wait, words[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                   &timeout);
    long result = next(number, words[0], words[1], words[2], timeout, words[4], words[5]);
    end_wait(&wait, SETS_TIMEOUT);
    return result;
}
