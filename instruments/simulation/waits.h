/* Waiting in simulated time: when a wait may simply jump to its end, and when it needs a turn.
 *
 * A wait for a message from a named sender ends when that arrives, whatever else happens. So the
 * clock jumps there, and such ranks run as freely as without a simulation. Every other wait goes
 * from event to event, with a turn for each.
 */
#ifndef CHALK_SIMULATION_WAITS_H
#define CHALK_SIMULATION_WAITS_H

#include "src/shm/wait.h"

void waits_start(void);

/* For the seam. */
bool wait_jumps(void);
bool wait_must_sleep(void);

/* Whether all that any process does up to this time has been done, and its messages are here. */
bool is_known_until(uint64_t ns);

/* Waits until that is so, or until the condition comes true. True in the second case. */
bool await_time(uint64_t ns, wait_condition *is_moot, void *argument);

/* The same, but holding nobody up, and only until the process is roused or has news. */
bool await_time_dozing(uint64_t ns, uint64_t order_ns, wait_condition *is_moot, void *argument);

/* For an action that others can see, after this delay. */
void take_turn(uint64_t delay_ns);

/* For a wildcard receive that is held, whose thread does not wait. */
void want_turn(bool wanted);
bool wants_turn(void);
bool wanted_turn_has_come(void);

/* How often this process has been asleep in MPI. */
extern uint64_t sleeps_in_mpi;

/* Set while this thread is in a call that other processes end by their turns, and not by messages.
 */
extern _Thread_local bool follows_turns __attribute__((tls_model("initial-exec")));

#endif
