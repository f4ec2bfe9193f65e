/* The variables that tell a script which rank it is. */
#ifndef CHALK_MPIEXEC_LAUNCH_RANK_VARIABLES_H
#define CHALK_MPIEXEC_LAUNCH_RANK_VARIABLES_H

#include "tools/mpiexec/options/words.h"

void assign_rank_variables(struct words *environment, int index);

#endif
