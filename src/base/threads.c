/* The library's lock. threads.h has the rules.
 *
 * A mutex goes to whoever asks while it is free, so a thread that calls again and again can keep it
 * from one that sleeps for it. Taking strict turns would cost a wake-up in every call. So only a
 * thread that has waited long closes a turnstile behind itself, where the others then queue.
 */
#include "src/base/threads.h"

#include "src/base/atomic.h"
#include "src/base/support.h"

#include <signal.h>
#include <time.h>

#define PATIENCE_NS 100000
#define SECOND_NS 1000000000

/* Some calls are safe from any thread while MPI is not running, so they take the lock then too. */
bool threads_multiple = true;

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;
static atomic32 someone_starves;
static _Thread_local int depth __attribute__((tls_model("initial-exec")));

static bool take_within(long patience_ns)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += (limit.tv_nsec + patience_ns) / SECOND_NS;
    limit.tv_nsec = (limit.tv_nsec + patience_ns) % SECOND_NS;
    return pthread_mutex_timedlock(&library_lock, &limit) == 0;
}

void library_lock_take(void)
{
    if (depth++ > 0 || (!load_acquire32(&someone_starves) &&
                        (pthread_mutex_trylock(&library_lock) == 0 || take_within(PATIENCE_NS))))
        return;
    pthread_mutex_lock(&turnstile);
    store_release32(&someone_starves, true);
    /* Under gVisor, a thread whose patience ends just as it is woken swallows our wake-up. */
    while (!take_within(100 * PATIENCE_NS))
        continue;
    store_release32(&someone_starves, false);
    pthread_mutex_unlock(&turnstile);
}

void library_lock_release(void)
{
    ASSERT(depth > 0);
    if (--depth == 0)
        pthread_mutex_unlock(&library_lock);
}

bool a_thread_starves(void)
{
    return threads_multiple && load_acquire32(&someone_starves);
}

int start_own_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    int error = pthread_sigmask(SIG_SETMASK, &all, &before);
    if (error)
        return error;
    error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}
