/* The copies that --stdin all makes of mpiexec's stdin. */
#ifndef CHALK_MPIEXEC_LAUNCH_BROADCAST_H
#define CHALK_MPIEXEC_LAUNCH_BROADCAST_H

#include <stdbool.h>

/* Makes a pipe for the next rank. Returns the end to read, which the caller closes, or -1. */
int broadcast_add_reader(void);

/* Starts a thread that feeds those pipes, if there are any. False with errno set. */
bool broadcast_start(void);

#endif
