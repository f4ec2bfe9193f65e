/* Explaining a deadlock. */
#ifndef CHALK_MPIEXEC_REPORT_DEADLOCK_H
#define CHALK_MPIEXEC_REPORT_DEADLOCK_H

#include "tools/mpiexec/report/report.h"

/* Every rank that runs must have given its statement. */
struct report *deadlock_explain(void);

/* For a finding that `has_paired_calls`: adds that they may not have been meant to meet. */
void advise_on_pairing(struct report *report, const struct finding *finding);

#endif
