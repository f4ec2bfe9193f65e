/* Why the job ends: its exit status, and what mpiexec prints after the ranks' own output. */
#ifndef CHALK_MPIEXEC_LAUNCH_ENDING_H
#define CHALK_MPIEXEC_LAUNCH_ENDING_H

#include "src/base/support.h"
#include "src/shm/exit_status.h"

#include <stdio.h>

struct ending {
    bool decided; /* the first cause stands */
    int status;
    char *cause;   /* its sentence, if it has no report */
    int signal;    /* that mpiexec got, if that is the cause */
    bool stopping; /* the ranks that still run are to be ended */

    /* If the cause is the end of a process that has left no report. */
    bool has_culprit;
    int culprit;
};

extern struct ending ending;

/* What is written here goes to stderr, last. */
FILE *closing_words(void);

/* Sets the status and writes the line "mpiexec: ...", unless an earlier cause has. A null format
 * writes nothing. Returns whether this was the first cause. */
bool fail_job(int status, const char *format, ...) PRINTF(2, 3);

/* The same, but the other ranks run on. */
bool spoil_job(int status, const char *format, ...) PRINTF(2, 3);

bool have_closing_words(void);
void print_closing_words(void);

#endif
