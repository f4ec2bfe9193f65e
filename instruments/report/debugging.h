/* A rank's part in mpiexec --gdb and --attach. */
#ifndef CHALK_REPORT_DEBUGGING_H
#define CHALK_REPORT_DEBUGGING_H

#include <stdbool.h>

/* If mpiexec wants this rank held, waits until a debugger has attached. */
void await_debugger(void);

/* Whether one that mpiexec knows of would take over at a signal. */
bool is_in_debugger(void);

#endif
