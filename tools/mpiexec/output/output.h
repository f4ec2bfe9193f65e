/* Relays the ranks' output, in a thread of its own, so that a slow reader delays nothing else. */
#ifndef CHALK_MPIEXEC_OUTPUT_OUTPUT_H
#define CHALK_MPIEXEC_OUTPUT_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

/* Before --scaling forks. Returns null, or a sentence to free. */
char *output_prepare(void);

/* Null, or sees all that the ranks write, in the relay's thread. A stream's number is twice the
 * process's, plus 1 for a stderr that has a pipe of its own. */
extern void (*output_tap)(int stream, const char *bytes, size_t length);

/* Whether mpiexec's stdout and stderr are one file. */
bool output_is_merged(void);

/* These two return false with errno set. */
bool output_start(void);

/* Gives the files for a rank's stdout and stderr, which may be one. The caller closes them. If an
 * output file is at fault, `*problem` gets a sentence to free. */
bool output_open(int index, int files[2], char **problem);

/* Returns how many open files each rank takes. If the first world cannot have 2, its ranks
 * write straight to mpiexec's stderr, unless an option says otherwise. */
int output_fit(size_t files_per_rank);

/* The errno that lost some output, or 0. ENOBUFS means that --ordered-output had too much. */
int output_error(void);

/* Passes on all that is left. If `message_follows`, leaves stderr at the start of a line. */
void output_finish(bool message_follows);

#endif
