/* The files that take the ranks' output. Streams that name one file share its sink. */
#ifndef CHALK_MPIEXEC_OUTPUT_FILES_H
#define CHALK_MPIEXEC_OUTPUT_FILES_H

#include "tools/mpiexec/output/lines.h"

#include <stdio.h>

/* Before --scaling forks: a file is emptied once, and its later runs add to it. Returns null, or a
 * sentence to free. */
char *files_prepare(void);

/* Makes the file, and the folders above it. If a write fails, the rest goes to `spare`, unless that
 * is null. `*is_first` tells whether rank `index` was the first to ask. Null with errno set. */
struct sink *files_open(const char *path, int index, struct sink *spare, bool *is_first);

/* Once for each files_open, from the thread that writes. */
void files_close(struct sink *sink);

/* Once all are closed. */
bool files_have_failed(void);
void files_report_failures(FILE *report);

#endif
