/* Asking mpiexec for a new world. A program that was started without mpiexec gets one first. */
#ifndef CHALK_SHM_SPAWN_H
#define CHALK_SHM_SPAWN_H

#include "src/shm/job.h"

struct spawn_program {
    const char *command;
    char *const *arguments; /* those after the name, ending with a null pointer; or null */
    int count;
    const char *directory; /* null for the caller's */
    const char *path;      /* folders to search before PATH, with colons between; or null */
};

/* Starts the programs as one world, whose `parent` field is set before any of them runs. They get
 * the caller's environment. Returns once they have started, not waiting for their MPI_Init. If any
 * cannot start, none runs: the result is then null, and `*problem` is a sentence to free. */
struct world *job_spawn(const struct spawn_program *programs, int program_count,
                        shared_offset parent, char **problem);

#endif
