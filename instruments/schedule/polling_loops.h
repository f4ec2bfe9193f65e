/* Keeps polling loops from making a search endless.
 *
 * A *streak* is a series of tries that find nothing: polls that fail, and window accesses that
 * change nothing. A try that comes again within a streak may be part of a loop. Once the search has
 * made a poll fail, that poll keeps failing until the program does something else. If it never
 * does, the loop is just a wait, and the failure has made no difference.
 */
#ifndef CHALK_SCHEDULE_POLLING_LOOPS_H
#define CHALK_SCHEDULE_POLLING_LOOPS_H

#include "instruments/schedule/choices.h"

/* One kind of try: a call site, and what it looks for. */
struct vain_try {
    uint64_t key;
    uint32_t count;      /* of an access: since its target last changed */
    uint32_t step;       /* the first of a poll; the latest of an access */
    bool was_deliberate; /* the poll could have succeeded */
};

void polling_loops_start(void);

/* The streak's entry, with a count of 0 if it is new. It lasts until the next call of this file. */
struct vain_try *streak_find(uint64_t key);
void streak_lengthen(struct vain_try *entry);

/* An access that the streak has not seen shows that the locks so far were no loop. */
void streak_note_access(uint64_t key);
void streak_end(void);

/* Around a poll's choice. */
void loop_prepare_poll(struct choice *poll, uint64_t key);
void loop_note_poll(const struct choice *poll, uint64_t key, bool could_succeed);

bool loop_seems_endless(void);

#endif
