/* Which steps of --explore an event depends on: its *past*.
 *
 * A past may lack a step that the event does depend on, which only costs a needless run. It never
 * has a step that the event could do without, since the search would then miss an order.
 */
#ifndef CHALK_SCHEDULE_CAUSALITY_H
#define CHALK_SCHEDULE_CAUSALITY_H

#include "instruments/schedule/records.h"

/* A number in a shared table, below MOST_STEPS. 0 is the empty past, and the only one in a job that
 * is not explored. */
typedef uint32_t past_id;

past_id past_join(past_id left, past_id right);
bool past_has(past_id past, uint32_t step);

/* Of what happens from now until the next turn. */
past_id current_past(void);
void set_current_past(past_id past);

/* Of what this process's program does next. */
past_id own_past(void);
void learn(past_id past);

/* Gives the step its past: this one, and the step itself. That becomes the current one. */
void step_follows(uint32_t step, past_id past);

/* In a message of the unexpected queue, and in a request. */
struct gate_note {
    uint64_t past : 19;
    uint64_t since : 19; /* the step in which it arrived, or was completed */
    /* A message's number among its sender's to this process. Of a request: the first step that has
     * gone on without it, or 0. */
    uint64_t mark : 19;
    uint64_t is_seen : 1;   /* the program knows that it is there, so no poll fails to find it */
    uint64_t is_probed : 1; /* by a wildcard. Programs expect the next wildcard to pick the same. */
    uint64_t may_lag : 1;   /* MPI need not tell at once that the request is complete */
} __attribute__((may_alias));

#define GATE_NOTE(owner) ((struct gate_note *)&(owner)->note)

past_id past_of_message(const struct packet *message);

/* Carries pasts along with messages and requests. */
void causality_start(void);

#endif
