/* Lets `mpiexec java Main` find the Java bindings with no class path from the user. */
#ifndef CHALK_MPIEXEC_LAUNCH_JAVA_H
#define CHALK_MPIEXEC_LAUNCH_JAVA_H

#include "tools/mpiexec/launch/command.h"

/* Does nothing if the bindings were not built. */
void java_add_bindings(struct command *command);

#endif
