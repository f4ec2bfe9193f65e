/* The values of --gdb and --attach, such as 0,2-3 or all. */
#ifndef CHALK_MPIEXEC_OPTIONS_DEBUG_H
#define CHALK_MPIEXEC_OPTIONS_DEBUG_H

#include "src/shm/job.h"

struct debug_options {
    enum {
        NO_DEBUGGER,
        GDB_STARTS,   /* --gdb with one rank */
        GDB_ATTACHES, /* --gdb with several */
        USER_ATTACHES
    } way;
    const char *option; /* its name, for errors */
    bool chosen[MAX_PROCESSES];
    int last; /* the highest rank that is named by its number */
};

/* For the table of options. Both return null, or a sentence to free. */
char *take_gdb(char *const *values);
char *take_attach(char *const *values);

#endif
