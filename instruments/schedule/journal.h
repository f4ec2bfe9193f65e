/* --record: this process's decisions, for mpiexec to write. records.h has their form. */
#ifndef CHALK_SCHEDULE_JOURNAL_H
#define CHALK_SCHEDULE_JOURNAL_H

#include "instruments/schedule/records.h"

/* Of the current call. Null if nothing is recorded; else the value may be filled in later. */
struct decision *journal_add(enum choice_kind kind, int64_t value);

#endif
