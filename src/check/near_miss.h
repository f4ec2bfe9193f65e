/* Near misses: a message that waits at a stuck rank is often the one that it was meant to get.
 * Each function fills in an explanation and advice, unless the account has them already. */
#ifndef CHALK_CHECK_NEAR_MISS_H
#define CHALK_CHECK_NEAR_MISS_H

#include "src/check/describe.h"

/* For a receive or a probe that is stuck. */
void near_miss_of_receive(struct finding *account, const struct context *context,
                          const struct envelope *pattern);

/* For all else that is unmatched on this rank. */
void near_miss_of_rank(struct finding *account, enum obstacle obstacle);

/* "MPI_COMM_WORLD", "the communicator from grid.c:12", or else "another communicator". */
struct phrase describe_context(uint64_t id);

static inline bool is_users_context(uint64_t id)
{
    return id % CONTEXT_IDS == 0;
}

#endif
