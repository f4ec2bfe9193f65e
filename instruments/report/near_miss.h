/* Near misses: a message that waits at a stuck rank is often the one that it was meant to get.
 * Each function explains one in the statement's account, unless that has an explanation already.
 * Advice comes with it only if it is surely the cause. */
#ifndef CHALK_REPORT_NEAR_MISS_H
#define CHALK_REPORT_NEAR_MISS_H

#include "instruments/report/describe.h"

/* For a receive or a probe that is stuck. */
void near_miss_of_receive(struct statement *statement, const struct context *context,
                          const struct envelope *pattern);

/* Under --check: a receive from MPI_ANY_SOURCE has taken this message. */
void near_miss_note_wildcard(const struct transfer *receive, const struct envelope *message);

/* For all else that waits in the two queues of this rank. */
void near_miss_of_rank(struct statement *statement);

/* "MPI_COMM_WORLD", "the communicator from grid.c:12", or else "another communicator". */
struct phrase describe_context(uint64_t id);

#endif
