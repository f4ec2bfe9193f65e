/* Reductions and barriers by a combining tree in an area. Nobody waits until it needs the result.
 */
#ifndef CHALK_COLL_COMBINING_H
#define CHALK_COLL_COMBINING_H

#include "src/coll/area.h"
#include "src/coll/schedule.h"

/* Of a predefined datatype. A member gets the items of the result that start at `wanted_from`, as
 * many as `out` holds. */
struct reduction {
    struct buffer in, out;
    MPI_Count wanted_from;
    struct op *op;
};

int combining_tree_reduce(struct area *area, const struct reduction *reduction);

/* Within the current round, waits until every member has called this. */
void combining_tree_barrier(struct area *area);

static inline int check_amounts(struct amounts amounts, int sender, size_t expected)
{
    if (LIKELY(amounts.least == expected && amounts.most == expected))
        return MPI_SUCCESS;
    return refuse_amount(sender, amounts.most != expected ? amounts.most : amounts.least, expected);
}

#endif
