/* Which hardware threads each rank may run on. */
#ifndef CHALK_MPIEXEC_LAUNCH_BINDING_H
#define CHALK_MPIEXEC_LAUNCH_BINDING_H

#include <sched.h>
#include <stdbool.h>

/* Loads the topology if the options need it. Returns null, or a sentence to free. */
char *binding_prepare(void);

/* False if the process stays unbound. Reports the choice, if the options ask for that. */
bool binding_choose(int index, cpu_set_t *threads);

#endif
