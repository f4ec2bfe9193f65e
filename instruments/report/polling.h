/* Tells a rank that only polls from one that computes between its polls. The first is as good as
 * waiting, and gives its statement like a rank that waits. */
#ifndef CHALK_REPORT_POLLING_H
#define CHALK_REPORT_POLLING_H

#include "src/base/call.h"

void polling_watch(void);

/* True only after a streak of polls in vain. Then each call must say where it begins and ends,
 * under the library's lock, and outside the work of other instruments. */
extern bool polls_are_timed;
void polling_call_begins(const struct call *call);
void polling_call_ends(const struct call *call);

#endif
