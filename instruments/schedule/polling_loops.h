/* Once the search has made a poll fail, that poll keeps failing until its streak ends (streak.h).
 * If it does not end, the run has come round to where it was, and shows nothing new. */
#ifndef CHALK_SCHEDULE_POLLING_LOOPS_H
#define CHALK_SCHEDULE_POLLING_LOOPS_H

#include "instruments/schedule/choices.h"

/* Before and after a poll's choice. */
void loop_prepare_poll(struct choice *poll, uint64_t key);
void loop_note_poll(const struct choice *poll, uint64_t key, bool could_succeed);

#endif
