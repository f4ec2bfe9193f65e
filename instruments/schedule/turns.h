/* Whose turn it is to make a choice.
 *
 * The job is *quiescent* when every process is asleep in MPI or has finished with it. Then nothing
 * more can happen until somebody chooses, so all candidates are known. The process that falls
 * asleep last proves this, and gives the turn to one of those that have a choice. Between two
 * turns, MPI's rules decide everything; that is why a seed repeats its order.
 *
 * A rank may wait outside MPI for something that needs the choice. So after some seconds without a
 * turn, the job gives up being *exact*. From then on, a rank takes its turn by itself after 50 ms.
 * Under --seed it stops waiting at all after 1 s in total. --check alone is never exact, and stops
 * after 0.1 s.
 */
#ifndef CHALK_SCHEDULE_TURNS_H
#define CHALK_SCHEDULE_TURNS_H

#include "src/base/support.h"

void turns_start(void);

/* A process takes part from its start until it leaves, or exits. It may join again. */
void turns_join(void);
void turns_leave(void);

bool turns_are_exact(void);
bool turns_are_worth_waiting_for(void);

/* Whenever this process comes to have a choice, or no longer has one. */
void turn_set_wanted(bool wanted);

/* True once for each turn. */
bool turn_has_come(void);

/* Before each sleep, with HAS_NO_CHOICE or a claim. Under --explore and --replay the strongest
 * claim gets the turn, and else a lot decides. */
void turn_prepare_sleep(uint32_t claim);

/* In a claim: it may change with each step of --explore, so turns_wake_followers is to wake us. */
#define FOLLOWS_STEPS 1
void turns_wake_followers(void);

/* When this process would stop waiting for its turn; or 0. */
uint64_t turn_deadline_ns(void);

#endif
