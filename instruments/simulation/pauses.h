/* The host of a virtual machine may pause a core, and Linux then often counts the pause as the
 * running thread's processor time. A paused core takes no timer ticks, which gives it away. */
#ifndef CHALK_SIMULATION_PAUSES_H
#define CHALK_SIMULATION_PAUSES_H

#include <stdint.h>

/* How much of this thread's processor time since the last call was a pause, to within a tick.
 * `used_ns` is that time now. */
uint64_t paused_ns(uint64_t used_ns);

#endif
