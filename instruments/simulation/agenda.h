/* The agenda keeps a simulated job in order: conservative parallel discrete-event simulation.
 *
 * Processes run freely, each with a clock of its own. One that is about to do what depends on the
 * others' timing sleeps with an *alarm*, and gets its *turn* when nobody can act earlier: every
 * other process has a later clock, or is asleep in MPI. A running process that is behind is the
 * *laggard*. It tells its time at each MPI call, and in between its timekeeper does.
 *
 * There is no scheduler thread. Whoever changes the agenda gives the turns that have come.
 */
#ifndef CHALK_SIMULATION_AGENDA_H
#define CHALK_SIMULATION_AGENDA_H

#include "instruments/simulation/flight.h"

static inline struct participant *participant_of(int process)
{
    return &agenda->participants[process];
}

static inline struct participant *own_participant(void)
{
    return participant_of(self->index);
}

/* A process counts with its `clock_ns`, which may have gone back. Gives the latest turn's time. */
struct instant agenda_attend(int process, enum attendance attendance);

/* After this process has raised its `clock_ns`. Cheap unless it is the laggard. */
void agenda_tell_time(void);

struct sleep_plan {
    uint64_t alarm_ns; /* or NEVER */
    uint64_t doze_ns;  /* or NEVER; else it is also woken, in this order, if all others only poll */
    bool only_polls, is_held_up;
};

struct awakening {
    struct instant now;
    uint64_t turn_ns; /* up to which it has its turn; or 0 */
    bool is_roused;   /* from dozing */
};

/* When this process has fallen asleep with this reading of its doorbell, and when it has woken. */
void agenda_fall_asleep(uint32_t doorbell, struct sleep_plan plan);
struct awakening agenda_wake_up(void);

/* Around a ring of a doorbell, so that no turn is given between the news and its effect. */
void agenda_ring_begins(void);
void agenda_ring_ends(struct process *process);

/* This process acts on what others can see, at this time. */
void agenda_note_action(struct instant time);

/* A process that has dozed counts as one that only polls until it has news, or says otherwise. */
void agenda_stop_polling(void);
bool agenda_others_work(void);

void agenda_add_flight(shared_offset flight);

/* False if the flight has landed. Else its end will be among this process's landings. */
bool agenda_watch_flight(shared_offset flight, enum flight_side side);
shared_offset agenda_take_landings(void);

/* For a timekeeper: its process has got this far. Gives how far it is still behind, or 0 if nobody
 * needs to know. */
uint64_t agenda_report(uint64_t clock_ns);

/* For mpiexec, now and then: asks the laggard for its time even if all cores are busy. */
void agenda_insist(void);

/* No turn will come unless a process is woken. */
bool agenda_is_idle(void);

#endif
