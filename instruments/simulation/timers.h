/* The program's timers, MPI_Wtime among them, and its sleeps. */
#ifndef CHALK_SIMULATION_TIMERS_H
#define CHALK_SIMULATION_TIMERS_H

#include "src/base/support.h"

/* The first before any other thread of the library's runs, and the second once there is an epoch.
 * The program has seen no later time than `arrived_ns` on the host's clock. */
void timers_find(void);
void timers_start(uint64_t arrived_ns);

/* Goes up whenever a thread that calls MPI reads a timer. */
uint64_t timer_readings(void);

#endif
