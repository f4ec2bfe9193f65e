/* Has the loader put one of Chalk's own small libraries before all others. */
#ifndef CHALK_MPIEXEC_LAUNCH_PRELOADING_H
#define CHALK_MPIEXEC_LAUNCH_PRELOADING_H

#include "tools/mpiexec/options/words.h"

/* `file` is in the installation's libexec/chalk-mpi. */
void preload(struct words *environment, const char *file);

#endif
