/* The timekeeper is a thread that tells the agenda how far its process has computed, so that others
 * need not wait for that process's next MPI call. Only a process's own threads can read its
 * processor time exactly. */
#ifndef CHALK_SIMULATION_TIMEKEEPER_H
#define CHALK_SIMULATION_TIMEKEEPER_H

#include <pthread.h>

pthread_t timekeeper_start(void);

#endif
