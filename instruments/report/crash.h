/* Explains a crash from what its signal tells. Signal handlers call this. */
#ifndef CHALK_REPORT_CRASH_H
#define CHALK_REPORT_CRASH_H

#include "instruments/report/records.h"

/* Adds where the thread is, and what is known of the cause. */
void explain_crash(struct finding *finding, const siginfo_t *details);

#endif
