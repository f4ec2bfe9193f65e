/* mpiexec's side of --simulate. The ranks keep time among themselves (instruments/simulation/). */
#ifndef CHALK_MPIEXEC_LAUNCH_SIMULATION_H
#define CHALK_MPIEXEC_LAUNCH_SIMULATION_H

#include "tools/mpiexec/options/words.h"

/* Once there is a job. Without --simulate, none of these does anything. */
void simulation_prepare(void);

void simulation_add_variables(struct words *environment);

/* Now and then while the job runs. */
void simulation_tick(void);

#endif
