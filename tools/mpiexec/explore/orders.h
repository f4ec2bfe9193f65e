/* The tree of orders that --explore has found, in memory that all its runs share.
 *
 * An order is its parent with one more departure, at a later step (instruments/schedule/records.h).
 * The two roots are the ways of buffering. Those with the fewest departures are run first, so the
 * first that fails needs no reducing.
 */
#ifndef CHALK_MPIEXEC_EXPLORE_ORDERS_H
#define CHALK_MPIEXEC_EXPLORE_ORDERS_H

#include "instruments/schedule/records.h"

typedef uint32_t order_id; /* 0 is none */

#define PLAIN_ORDER 1

/* False with errno set. */
bool orders_prepare(int most_runs);

/* Forgets all but the roots, which are to be run again. */
void orders_restart(void);

/* The next to run, or 0. The second takes it off the queue. */
order_id orders_peek(void);
order_id orders_take(void);

/* There was no room for some. */
bool orders_were_dropped(void);

bool is_unbuffered(order_id order);

/* The rest is for a run, and uses `plan`. */

void order_plan(order_id order);

/* The step of the first departure that has not met what the parent's run did; or 0. */
uint32_t order_first_surprise(order_id order);

/* Queues the orders that this run has shown. False if the run was like another. */
bool order_expand(order_id order);

#endif
