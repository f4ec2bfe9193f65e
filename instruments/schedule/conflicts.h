/* --explore, for locks and atomic accesses: dynamic partial-order reduction.
 *
 * Such a step has one option, to go now. Two steps *conflict* if their order can matter. When a
 * step conflicts with an earlier one that it does not depend on, that one could have been deferred.
 * A deferred step becomes a new option once a conflicting step has gone before it.
 */
#ifndef CHALK_SCHEDULE_CONFLICTS_H
#define CHALK_SCHEDULE_CONFLICTS_H

#include "instruments/schedule/choices.h"

struct contender {
    atomic64 *latest; /* the latest step of its kind at its target */
    uint64_t from, end;
    int effect;
    uint32_t fences; /* that the window has had */
    uint64_t key;    /* in its streak */
};

/* For a choice_type: says in the choice whether the access is vain, and in the candidate which
 * step has overtaken it. */
void conflicts_look(const struct contender *contender, struct choice *choice,
                    struct candidate *candidate);

/* Once it has been made. `granted` is in its past, but was not when it was asked for. */
void conflicts_settle(const struct contender *contender, const struct choice *choice,
                      past_id granted);

/* Once it is known whether the access, or the lock's epoch, has changed the window. */
void conflicts_conclude(uint64_t key, uint32_t step, bool has_changed);

#endif
