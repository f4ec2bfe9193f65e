/* mpiexec's side of MPI_Comm_spawn. src/shm/spawn.h has the ranks' side. */
#ifndef CHALK_MPIEXEC_LAUNCH_SPAWNING_H
#define CHALK_MPIEXEC_LAUNCH_SPAWNING_H

/* Starts the worlds that running ranks have asked for, and answers each. */
void serve_spawn_requests(void);

#endif
