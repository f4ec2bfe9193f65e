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

/* Starts the programs as one world, which gets the block `parent` before any of them runs. They get
 * the caller's environment. Returns the first one's id once they have started, not waiting for
 * their MPI_Init. If any cannot start, none runs: the result is then 0, `*problem` is a sentence to
 * free, and the block is still the caller's. */
int job_spawn(const struct spawn_program *programs, int program_count, shared_offset parent,
              size_t parent_bytes, char **problem);

/* The mpiexec beside the library's folder, or else its bare name, for a search of PATH. A signal
 * handler may ask. */
char *find_launcher(void);

/* What mpiexec finds at a process's `spawn_request`. Each string of the text opens with a letter
 * that says what it is. An empty one ends the text. */
struct spawn_request {
    atomic32 answered;
    shared_offset parent;
    size_t parent_bytes;
    int first_id; /* the answer, or 0 */
    char problem[512];
    char text[];
};

enum spawn_letter {
    SPAWN_COUNT = 'n', /* opens a program */
    SPAWN_DIRECTORY = 'd',
    SPAWN_ARGUMENT = 'a',
    SPAWN_VARIABLE = 'v',
};

#endif
