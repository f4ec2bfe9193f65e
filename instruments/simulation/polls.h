/* Polls in simulated time: MPI_Test, MPI_Iprobe and their kin, and reading a flag in a window.
 *
 * A poll may fail only once nothing earlier can come, which takes a turn. In a *streak* of polls
 * that find nothing, the turns become rarer, so a message may be seen late by a small part of the
 * time that has been spent polling.
 *
 * A long streak with next to no work between its polls is taken for a wait. The process then
 * *dozes*: it sleeps until there is news, and its clock jumps there. That is wrong for a loop that
 * would have ended by itself. So a place in the program must first have polled for long, dozers
 * go on whenever nobody has anything else to do, and a loop that proves the guess wrong is noted.
 */
#ifndef CHALK_SIMULATION_POLLS_H
#define CHALK_SIMULATION_POLLS_H

#include "src/shm/wait.h"

#define WATCHES_ALL (-1)
#define WATCHES_NOTHING (-2)

/* A poll has found nothing so far. True if its condition has come true after all. `watched` is the
 * process whose window it reads, or one of the two above. */
bool polls_prolong(wait_condition *is_over, void *argument, int watched);

/* The streak is over: a poll has found something, or the program has turned to other things. */
void polls_succeed(void);
void polls_give_up(void);

/* Something has come that a poll may find. */
void polls_hear_news(void);

/* This process has changed a window of that one, or any with WATCHES_ALL. */
void polls_stir(int process);

/* Whether the process has done nothing but poll for a while. */
bool polls_are_idle(void);

/* Of the time that the program has computed or slept, that which was only waiting between polls. */
extern uint64_t polls_waited_ns;

#endif
