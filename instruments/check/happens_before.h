/* Carries vector clocks along with messages and collectives. */
#ifndef CHALK_CHECK_HAPPENS_BEFORE_H
#define CHALK_CHECK_HAPPENS_BEFORE_H

#include "src/base/call.h"

void happens_before_start(void);

/* Acquires the news that a call has brought. */
void happens_before_after(const struct call *call, int error);

#endif
