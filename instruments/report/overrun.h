/* Finds a block from malloc that has been overrun, after the fact. Only glibc's heap shows that. */
#ifndef CHALK_REPORT_OVERRUN_H
#define CHALK_REPORT_OVERRUN_H

#include "instruments/report/records.h"

/* A signal handler may call these. The second adds the block to a finding, and replaces its advice.
 */
bool heap_is_damaged(void);
void explain_overrun(struct finding *finding);

#endif
