/* --replay: the decisions that this process is to repeat. records.h has their form. */
#ifndef CHALK_SCHEDULE_SCRIPT_H
#define CHALK_SCHEDULE_SCRIPT_H

#include "instruments/schedule/records.h"

/* For a choice of the current call. Null if the recorded run never made it. If the script has
 * another choice in its place, mpiexec ends the job. */
const struct decision *script_next(enum choice_kind kind);
void script_meet(const struct decision *decision);

/* An option, or MISS. */
int scripted_pick(const struct decision *decision);

/* Whether that receive is to be cancelled. */
bool script_cancels(uint64_t receive);

#endif
