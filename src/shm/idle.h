/* What a rank does with its core while it has nothing to do. */
#ifndef CHALK_SHM_IDLE_H
#define CHALK_SHM_IDLE_H

#include "src/base/support.h"

/* How long nothing has happened. Zero it whenever something does. */
struct idleness {
    unsigned polls, yields;
    bool moves_away; /* from a core that it shares with another rank */
    bool has_rested;
    uint64_t since_ns;
};

/* A hint: the process that the latest operation needs, or -1 if it may be any. */
extern int expected_process;
bool expected_process_runs(void);

/* Lets a moment pass on the core. False if it is time to give the core up instead. */
bool spin(struct idleness *idle);

/* Lets a moment pass. False if it is time to sleep instead. */
bool spin_or_yield(struct idleness *idle);

/* Lets other processes run, and other threads enter the library. */
void yield_core(void);

/* For a process that is in the middle of a short step for us, and will not wake us: call this in a
 * loop, with `*tries` starting at 0. */
void wait_briefly(unsigned *tries);

#endif
