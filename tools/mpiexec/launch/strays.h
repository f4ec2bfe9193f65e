/* Processes that ranks started and left behind. mpiexec adopts them, and ends them with the job. */
#ifndef CHALK_MPIEXEC_LAUNCH_STRAYS_H
#define CHALK_MPIEXEC_LAUNCH_STRAYS_H

/* Before any rank starts. */
void strays_adopt(void);

/* After every rank has ended. They get `grace_ms` to finish on their own. */
void strays_end(int grace_ms);

#endif
