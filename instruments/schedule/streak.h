/* Keeps loops that poll or spin from making a search endless.
 *
 * A *streak* is a series of tries that find nothing: polls that fail, and window accesses that
 * change nothing. A try that comes again within a streak may be part of a loop. To find out, the
 * search keeps the loop waiting. If it gives up, each number of tries is another order. If it does
 * not, it is only a *wait*, and those numbers make no difference. polling_loops.h and spin_loops.h
 * do that.
 */
#ifndef CHALK_SCHEDULE_STREAK_H
#define CHALK_SCHEDULE_STREAK_H

#include "instruments/schedule/records.h"

#define MOST_KEYS 1024

/* One kind of try. Its key is a hash of its site and of what it looks for. */
struct vain_try {
    uint64_t key;
    call_site site;
    enum choice_kind kind;
    uint32_t count;
    uint32_t step;       /* the first of a poll; the latest of an access */
    bool was_deliberate; /* the poll could have succeeded */
};

extern struct streak {
    struct vain_try tries[MOST_KEYS];
    int key_count;
    uint64_t keys; /* their sum */
    uint32_t repeats, first_step;
    uint64_t began_ns;

    /* For polling_loops.c. */
    bool has_deliberate, is_a_wait;
    uint32_t round_end; /* the latest step when the loop came round after a deliberate failure */
} streak;

void streaks_start(void);

/* Its entry, with a count of 0 if it is new. */
struct vain_try *streak_find(uint64_t key, enum choice_kind kind);
void streak_lengthen(struct vain_try *entry);

/* The loop has found what it was waiting for; or the program has gone on by itself. */
void streak_succeed(void);
void streak_end(void);

/* Adds the current call to what names are made from. */
void streak_note_call(void);

/* For a streak with these keys, after the calls that this process has made. Alike in all runs. */
uint32_t streak_name(uint64_t keys);

bool streak_has_lasted(uint32_t repeats, double seconds);

/* It is no use keeping a deferred choice waiting for this process. */
bool streak_seems_endless(void);

#endif
