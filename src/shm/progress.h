/* The progress engine: all the work that goes on after the call that started it has returned.
 *
 * No thread does that work in the background. Each layer that has some adds a hook, and the hooks
 * run whenever this process waits or polls, and at the end of calls that communicate.
 */
#ifndef CHALK_SHM_PROGRESS_H
#define CHALK_SHM_PROGRESS_H

#include "src/base/support.h"

/* Any of the functions may be null, and none may wait. */
struct progress_hook {
    bool (*advance)(void);      /* true if it got anything done */
    bool (*may_sleep)(void);    /* the last look, while drowsy; see doorbell.h */
    uint64_t (*alarm_ns)(void); /* when it will have work although nobody rings; or 0 */
    struct progress_hook *next;
    bool added;
};

extern struct progress_hook *progress_hooks;

/* Adding one again does nothing. Every poll runs it, so add it only once it has work. */
void progress_add(struct progress_hook *hook);

/* The operations of this process that only progress can finish. Whoever starts one counts it. */
extern size_t pending_work;

/* Runs each hook once. True if any got something done. */
static inline bool progress(void)
{
    bool advanced = false;
    for (const struct progress_hook *hook = progress_hooks; hook; hook = hook->next)
        advanced |= hook->advance && hook->advance();
    return advanced;
}

/* Goes on while there is something to do, but not for ever under a flood of messages. */
void progress_all(void);

/* Asks all hooks but `except`, which may be null. If they agree, gives their earliest alarm. */
bool progress_may_sleep(const struct progress_hook *except, uint64_t *alarm_ns);

/* Of two times, where 0 is never. */
static inline uint64_t earlier_alarm(uint64_t first_ns, uint64_t second_ns)
{
    return first_ns && (!second_ns || first_ns < second_ns) ? first_ns : second_ns;
}

#endif
