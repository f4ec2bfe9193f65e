/* The source text of a place, if it is the text that ran. */
#ifndef CHALK_MPIEXEC_REPORT_SOURCE_H
#define CHALK_MPIEXEC_REPORT_SOURCE_H

#include "tools/mpiexec/report/places.h"

#include <stdio.h>

/* Before any rank starts, so that later edits can be told from earlier ones. */
void source_note_start(void);

/* Why the text cannot be trusted, as a sentence to free; or null if it can. */
char *source_problem(const struct place *place);

/* Null if there is such a problem. */
FILE *source_open(const struct place *place);

/* The place's own line, to free; or null. */
char *source_line(const struct place *place);

#endif
