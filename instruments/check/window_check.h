/* mpiexec --check, for windows: buffers that change too early, conflicts, and stores. */
#ifndef CHALK_CHECK_WINDOW_CHECK_H
#define CHALK_CHECK_WINDOW_CHECK_H

void window_checks_start(void);

#endif
