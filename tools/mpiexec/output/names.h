/* What the options call a rank's tag and files. */
#ifndef CHALK_MPIEXEC_OUTPUT_NAMES_H
#define CHALK_MPIEXEC_OUTPUT_NAMES_H

/* Before --scaling forks, so that all its runs agree on the time. */
void names_prepare(void);

/* These two return a string to free, or null if the rank has none. */
char *tag_of(int index);
char *output_file_of(int index, int stream); /* 0 for stdout, 1 for stderr */

#endif
