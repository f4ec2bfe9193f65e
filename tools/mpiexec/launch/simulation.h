/* mpiexec's side of --simulate. The ranks keep time among themselves (instruments/simulation/). */
#ifndef CHALK_MPIEXEC_LAUNCH_SIMULATION_H
#define CHALK_MPIEXEC_LAUNCH_SIMULATION_H

#include "tools/mpiexec/options/words.h"

/* Once there is a job. Without --simulate, none of these does anything. */
void simulation_prepare(void);

void simulation_add_variables(struct words *environment);

/* Now and then while the job runs. */
void simulation_tick(void);

/* The program's time now, as this process would read it. Also without --simulate. */
uint64_t simulation_time_of(int process);

#endif
