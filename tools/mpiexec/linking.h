/* A program that loads another MPI's library cannot join our job: each copy would be rank 0 of 1.
 */
#ifndef CHALK_MPIEXEC_LINKING_H
#define CHALK_MPIEXEC_LINKING_H

#include "tools/mpiexec/command.h"

/* Looks only at the libraries that the program's own file names. In doubt, it refuses nothing. */
struct refusal linking_prepare(struct command *command, bool has_peers);

#endif
