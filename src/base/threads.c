/* The library's lock. threads.h has the rules.
 *
 * Calls are short, so a thread that finds the lock taken spins for it, and then yields, in case the
 * holder has lost its core. Sleeping at once would cost the holder a wake-up in every call.
 *
 * A mutex goes to whoever asks while it is free, so a thread that calls again and again can keep it
 * from the others. One that has waited long closes a turnstile behind itself, where they then
 * queue.
 */
#include "src/base/threads.h"

#include "src/base/atomic.h"
#include "src/base/support.h"

#include <sched.h>
#include <signal.h>

#define SPINS 32
#define YIELDS 8

/* Some calls are safe from any thread while MPI is not running, so they take the lock then too. */
bool threads_multiple = true;

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;
static atomic32 someone_starves;
atomic64 lock_contenders;
static _Thread_local int depth __attribute__((tls_model("initial-exec")));

static bool try_to_take(void)
{
    return !load_acquire32(&someone_starves) && pthread_mutex_trylock(&library_lock) == 0;
}

static bool take_soon(void)
{
    for (int tries = 0; tries < SPINS + YIELDS; tries++) {
        if (tries < SPINS)
            cpu_relax();
        else
            sched_yield();
        if (try_to_take())
            return true;
    }
    return false;
}

void library_lock_take(void)
{
    if (depth++ > 0 || LIKELY(try_to_take()))
        return;
    fetch_add(&lock_contenders, 1);
    if (!take_soon()) {
        pthread_mutex_lock(&turnstile);
        store_release32(&someone_starves, true);
        pthread_mutex_lock(&library_lock);
        store_release32(&someone_starves, false);
        pthread_mutex_unlock(&turnstile);
    }
    fetch_add(&lock_contenders, (uint64_t)-1);
}

bool library_lock_try(void)
{
    bool taken = depth == 0 && try_to_take();
    depth += taken;
    return taken;
}

void library_lock_pass(void)
{
    library_lock_release();
    for (int tries = 0; tries < SPINS && load_relaxed(&lock_contenders); tries++)
        cpu_relax();
    if (load_relaxed(&lock_contenders))
        sched_yield();
    library_lock_take();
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
