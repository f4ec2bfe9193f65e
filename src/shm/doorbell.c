/* Falling asleep and being woken. doorbell.h has the argument for why it is safe. */
#include "src/shm/doorbell.h"

#include "src/base/threads.h"
#include "src/shm/memcheck.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void futex(atomic32 *word, int operation, uint32_t value, const struct timespec *timeout)
{
    memcheck_show(word, sizeof *word);
    if (syscall(SYS_futex, word, operation, value, timeout) < 0 && errno != EAGAIN &&
        errno != EINTR && errno != ETIMEDOUT)
        die("the kernel refuses futex, without which a rank cannot wait: %s", strerror(errno));
}

void futex_wait(atomic32 *word, uint32_t expected)
{
    futex(word, FUTEX_WAIT, expected, NULL);
}

void futex_wait_until(atomic32 *word, uint32_t expected, uint64_t alarm_ns)
{
    /* As a length, which means the same whichever clock the program's C library tells. */
    uint64_t now = now_ns(), ns = MAX(alarm_ns, now) - now;
    futex(word, FUTEX_WAIT, expected,
          &(struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)});
}

void futex_wake(atomic32 *word)
{
    futex(word, FUTEX_WAKE, INT_MAX, NULL);
}

static uint32_t with_state(uint32_t doorbell, enum doorbell_state state)
{
    return doorbell - doorbell_state(doorbell) + state;
}

void doorbell_ring(struct process *process)
{
    uint32_t seen = load_acquire32(&process->doorbell);
    if (doorbell_state(seen) == AWAKE)
        return;
    NOTIFY(ring_begins);
    while (doorbell_state(seen) != AWAKE &&
           !compare_swap32(&process->doorbell, seen, with_state(seen, AWAKE)))
        seen = load_acquire32(&process->doorbell);
    NOTIFY(ring_ends, process);
    if (doorbell_state(seen) > DROWSY) {
        fetch_add(&job->sleepers, (uint64_t)-1);
        NOTIFY(waking_begins);
        futex_wake(&process->doorbell);
        NOTIFY(waking_ends);
    }
}

void doorbell_grow_drowsy(void)
{
    ASSERT(doorbell_state(load_acquire32(&self->doorbell)) == AWAKE);
    uint32_t next_sleep = load_acquire32(&self->doorbell) + DOORBELL_STATES;
    store_release32(&self->doorbell, with_state(next_sleep, DROWSY));
    full_fence(); /* before the last look; pairs with the waker's, in wake() or in its update */
}

void doorbell_stay_awake(void)
{
    doorbell_ring(self);
}

void doorbell_sleep(uint64_t alarm_ns)
{
    uint32_t drowsy = with_state(load_acquire32(&self->doorbell), DROWSY);
    uint32_t asleep = with_state(drowsy, alarm_ns ? NAPPING : ASLEEP);
    if (!compare_swap32(&self->doorbell, drowsy, asleep))
        return;
    fetch_add(&job->sleepers, 1);
    NOTIFY(fell_asleep, asleep);
    store_release32(&self->is_off_core, true);
    threads_unlock();
    if (alarm_ns) {
        futex_wait_until(&self->doorbell, asleep, alarm_ns);
        doorbell_ring(self);
    }
    while (load_acquire32(&self->doorbell) == asleep)
        futex_wait(&self->doorbell, asleep);
    threads_lock();
    store_release32(&self->is_off_core, false);
}
