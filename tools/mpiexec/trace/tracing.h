/* mpiexec's side of --trace and --profile. The ranks record; when they have ended, this writes. */
#ifndef CHALK_MPIEXEC_TRACING_H
#define CHALK_MPIEXEC_TRACING_H

#include <stdio.h>

/* Before any rank starts. Returns null, or a sentence to free. */
char *tracing_prepare(void);

/* As soon as every rank has ended. Adds the profile to the closing words. */
void tracing_stop(void);

/* Adds where time was lost to the closing words of a job that has ended well. */
void tracing_explain(void);

/* Writes the trace, once the closing words are complete. */
void tracing_write(void);

/* Adds the profile and the losses, if there are any, to the object of --report. */
void tracing_write_json(FILE *file);

#endif
