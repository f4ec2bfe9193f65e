/* A lock is one word, and whoever finds it free takes it. Handing it over in order would cost a
 * context switch each time when there are more ranks than cores.
 *
 * So that nobody starves, a rank that has waited long says so, and the others let it go first.
 * That courtesy must not deadlock a correct program: a holder of a shared lock may be waiting for
 * the very rank that stands back. So a rank that stands back never sleeps, and courtesy is paid
 * only in every other period, each twice as long as the last.
 *
 * In simulated time there is no such courtesy: a lock that is free goes to the first in line.
 */
#include "rma/lock.h"

#include "rma/waits.h"

/* Grows with the window, or a long queue of waiters would keep all of them starving. */
#define PATIENCE_NS_PER_RANK 500000

struct lock_attempt {
    struct window_wait wait;
    struct lock *lock;
    enum access_state mode;
    uint64_t since_ns, patience_ns;
    bool taken;
};

/* Claims the turn for the longest of the starving waiters. True if it is another's just now. */
static bool must_stand_back(const struct lock_attempt *attempt)
{
    uint64_t theirs = load_acquire(&attempt->lock->starving_since), now = now_ns();
    if (theirs && theirs < attempt->since_ns)
        return __builtin_clzl((now - theirs) / attempt->patience_ns | 1) % 2;
    if (theirs != attempt->since_ns && now - attempt->since_ns > attempt->patience_ns)
        compare_swap(&attempt->lock->starving_since, theirs, attempt->since_ns);
    return false;
}

/* The condition of the wait. It takes the lock if it can. */
static bool lock_attempt_ends(void *wait)
{
    struct lock_attempt *attempt = CONTAINER_OF(wait, struct lock_attempt, wait);
    atomic64 *word = &attempt->lock->word;
    const struct window *window = attempt->wait.window;
    bool stands_back = !pace && must_stand_back(attempt);
    for (;;) {
        uint64_t seen = load_acquire(word);
        if (!lock_is_open(seen, attempt->mode) ||
            (pace && seen <= WANTED &&
             pace->first_in_line(window, attempt->wait.target) != window->rank)) {
            if (seen & WANTED || compare_swap(word, seen, seen | WANTED))
                return false;
        } else if (stands_back || compare_swap(word, seen, seen + lock_share(attempt->mode))) {
            attempt->taken = !stands_back;
            return true;
        }
    }
}

static void wake_waiters(struct window *window, int target, bool all)
{
    int first = all ? MPI_PROC_NULL : pace->first_in_line(window, target);
    if (first != MPI_PROC_NULL)
        wake(window_process(window, first));
    for (int rank = 0; all && rank < window->size; rank++)
        if (load_acquire8(&pair_of(window, rank, target)->access) == ACCESS_AWAITS_LOCK)
            wake_after_fence(window_process(window, rank));
}

void lock_await(struct window *window, int target, enum access_state mode)
{
    ASSERT(mode == ACCESS_SHARED || mode == ACCESS_EXCLUSIVE);
    struct lock_attempt attempt = {.wait = {window, FOR_LOCK, .target = target},
                                   .lock = &part_of(window, target)->lock,
                                   .mode = mode,
                                   .since_ns = now_ns(),
                                   .patience_ns = (uint64_t)window->size * PATIENCE_NS_PER_RANK};
    store_release8(&window->pairs[target].access, ACCESS_AWAITS_LOCK);
    /* Puts that before our look at the word, which makes no update if WANTED is set already. Pairs
     * with the compare-and-swap in lock_wake_waiters: either it sees us waiting, or we see the word
     * as it left it. */
    full_fence();
    for (;;) {
        wait_until(WAIT_WINDOW, lock_attempt_ends, &attempt.wait);
        if (attempt.taken)
            break;
        poll_once(); /* it is standing back */
    }
    compare_swap(&attempt.lock->starving_since, attempt.since_ns, 0);
    /* The next in line may share the lock, or else must ask to be woken. */
    if (pace) {
        store_release8(&window->pairs[target].access, mode);
        wake_waiters(window, target, mode == ACCESS_SHARED);
    }
}

void lock_wake_waiters(struct window *window, int target)
{
    atomic64 *word = &part_of(window, target)->lock.word;
    /* The update puts the clearing of WANTED before the looks at who waits; see lock_await. */
    uint64_t seen;
    do
        seen = load_relaxed(word);
    while (!compare_swap(word, seen, seen & ~(uint64_t)WANTED));
    wake_waiters(window, target, !pace);
}
