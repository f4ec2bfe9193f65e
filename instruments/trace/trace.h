/* The ranks' side of mpiexec --trace and --profile. instruments/trace/log.h has what it writes. */
#ifndef CHALK_TRACE_TRACE_H
#define CHALK_TRACE_TRACE_H

/* Once, when the process has joined its job. Does nothing unless mpiexec asked. */
void trace_init(void);

/* Events miss the start of a call that opens the library, and the end of one that closes it. */
void trace_opening(void);
void trace_closing(void);

#endif
