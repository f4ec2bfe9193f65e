/* This process's events: the ends of flights, each of which happens when the clock reaches it. */
#ifndef CHALK_SIMULATION_EVENTS_H
#define CHALK_SIMULATION_EVENTS_H

#include "instruments/simulation/clock.h"

/* One that starts now, with one reference. 0 if shared memory is short. A flight that is not local
 * has yet to be added to the agenda. */
shared_offset flight_new(int process, size_t bytes);
void flight_retain(shared_offset flight);
void flight_release(shared_offset flight);

/* Has `arrive` called when the flight has arrived, or at this time if that is later. The end must
 * not be an event already. */
void event_add(shared_offset flight, enum flight_side side, event_handler *arrive, void *subject,
               uint64_t earliest_ns);

/* Enters those that the agenda has found a time for. True if there was any. */
bool events_take_landings(void);

/* Lets those happen whose time has come. True if there was any, or news of one. */
bool events_advance(void);

/* Or NEVER. */
uint64_t events_next_ns(void);

/* Jumps to a time no later than the next event. */
void events_jump(uint64_t ns);

/* Those whose flights have not landed; those that another process waits for. */
extern size_t events_unknown, events_urgent;

/* How much of all jumps a message of this process's was on its way. */
extern uint64_t transit_ns;

#endif
