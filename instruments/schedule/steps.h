/* A run of --explore: whose choice is next, and what it takes.
 *
 * A step splits the orders that are left: one part for each option on offer, and one in which the
 * choice is *deferred*, and takes an option that has yet to come. So no order is run twice. The
 * last part is mostly empty, and is run only if some run has shown such an option (late.h,
 * conflicts.h).
 */
#ifndef CHALK_SCHEDULE_STEPS_H
#define CHALK_SCHEDULE_STEPS_H

#include "instruments/schedule/choices.h"

void steps_start(void);

/* For the process's standing (turns.h); 0 if the choice cannot be made now. A replay uses it too.
 */
uint32_t step_claim(struct choice *choice);

/* Whether no younger choice of the same kind has a stronger claim. */
bool is_urgent(uint32_t claim);

/* Gives the pick, or UNDECIDED if the choice is deferred. */
int step_take(struct choice *choice);
void step_end_deferral(struct choice *choice);

/* The step's choice could have waited for another option. */
void step_could_defer(uint32_t step);

/* The rest of this run shows nothing that other runs do not. */
void steps_are_not_new_after(uint32_t step);

/* For exploration.noted_sites. */
bool is_noted(call_site site);
void note_site(call_site site);

bool departures_remain(void);
void note_blind_spot(enum blind_spot spot);

/* The same in every run of a program, wherever it is loaded. */
uint64_t site_key(call_site site);

#endif
