/* A process's doorbell: the futex that it sleeps on, whatever it waits for.
 *
 * The sleeper turns DROWSY, looks once more at all that it waits for, and only then turns ASLEEP.
 * The waker first makes its news visible, and then looks at the doorbell. Each has a full fence
 * between its write and its read, so at least one of them sees the other, and no wake-up is lost.
 *
 * ASLEEP therefore means "no wake-up is pending". The bits above the state count the sleeps, so two
 * equal readings prove that a process slept all the time between them.
 */
#ifndef CHALK_SHM_DOORBELL_H
#define CHALK_SHM_DOORBELL_H

#include "src/shm/job.h"

enum doorbell_state {
    AWAKE,
    DROWSY,
    ASLEEP,
    NAPPING /* until an alarm, so its wait will end without anybody's help */
};

#define DOORBELL_STATES 4

static inline enum doorbell_state doorbell_state(uint32_t doorbell)
{
    return (enum doorbell_state)(doorbell % DOORBELL_STATES);
}

void doorbell_ring(struct process *process);

/* For a caller that has made a full fence since it wrote its news, as every atomic update does. */
static inline void wake_after_fence(struct process *process)
{
    if (UNLIKELY(doorbell_state(load_acquire32(&process->doorbell)) != AWAKE))
        doorbell_ring(process);
}

/* Call this after writing anything that the process may be waiting for. */
static inline void wake(struct process *process)
{
    full_fence(); /* between the news and the look; pairs with doorbell_grow_drowsy */
    wake_after_fence(process);
}

/* The sleeper's steps, for wait.c. doorbell_sleep follows a last look that found nothing. */
void doorbell_grow_drowsy(void);
void doorbell_stay_awake(void);
void doorbell_sleep(uint64_t alarm_ns); /* 0 for no alarm */

/* For a word in shared memory that has a sleeper of its own, such as a helper thread. */
void futex_wait(atomic32 *word, uint32_t expected);
void futex_wait_until(atomic32 *word, uint32_t expected, uint64_t alarm_ns);
void futex_wake(atomic32 *word);

#endif
