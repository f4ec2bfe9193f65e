/* mpiexec --simulate: the job runs as if each rank had a core of its own.
 *
 * Each process has a clock (clock.h), which messages (messages.h) and windows (windows.h) carry
 * from one to the other. Whatever depends on timing waits for its turn in the agenda (agenda.h).
 * The gate (instruments/schedule/gate.h) does the matching.
 */
#ifndef CHALK_SIMULATION_SIMULATION_H
#define CHALK_SIMULATION_SIMULATION_H

#include "instruments/simulation/records.h"
#include "src/p2p/request.h"

static inline bool is_simulated(void)
{
    return agenda;
}

/* Before all other instruments, so that their time is not the program's. The second comes after
 * the trace's start, so that its waits lie within their calls. */
void simulation_start(void);
void simulation_order_calls(void);

/* The rest is only for a simulated job. These three belong to those of instruments.h. */
void simulation_open(void);
void simulation_finalize(void);
void simulation_close(void);

/* For the gate. */
bool simulation_prolong_poll(wait_condition *is_over, void *argument);
int simulation_pick_request(struct request_set *set);
bool simulation_is_quiet(void);

#endif
