/* Windows in simulated time.
 *
 * An access is made at once, as ever, but only in its process's turn, and so in simulated order.
 * What takes time is its flight, which the call that completes it waits for. Locks, posts and
 * fences are turns too, after the latency of the messages that they would need.
 */
#ifndef CHALK_SIMULATION_WINDOWS_H
#define CHALK_SIMULATION_WINDOWS_H

#include "rma/window.h"

void windows_listen(void);

/* For the seam. */
void windows_reach_barrier(struct window *window);
int windows_first_in_line(const struct window *window, int target);

#endif
