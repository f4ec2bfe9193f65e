/* A program of the command line, made ready to run: its file found, its environment complete. */
#ifndef CHALK_MPIEXEC_LAUNCH_COMMAND_H
#define CHALK_MPIEXEC_LAUNCH_COMMAND_H

#include "tools/mpiexec/options/options.h"

struct command {
    char *path;
    const char *directory; /* or null */
    struct words arguments, environment;
    const char *java_main; /* the file that java will start from, or null; never freed */
};

/* Why a world could not start. */
struct refusal {
    int status;     /* 0 if it could */
    char *sentence; /* to free */
};

/* Free the command whether or not this succeeds. */
struct refusal command_prepare(struct command *command, const struct program *program);
void command_free(struct command *command);

/* Null without /proc. */
const char *path_of_mpiexec(void);

/* The path of one of Chalk's own files, to free, from the folder above mpiexec's. Null without
 * /proc. */
char *path_in_installation(const char *tail);

/* What an errno from starting it means. */
struct refusal command_refusal(const struct command *command, int error);

#endif
