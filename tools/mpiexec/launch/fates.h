/* How a rank has ended, if it did so by itself and not as it should. */
#ifndef CHALK_MPIEXEC_LAUNCH_FATES_H
#define CHALK_MPIEXEC_LAUNCH_FATES_H

#include <stdint.h>

struct fate {
    char name[32];       /* "killed by SIGKILL" */
    uint64_t program_ns; /* on the program's clock */
};

/* Only a rank's first fate is kept. */
void fate_note(int process, const char *name);
void fate_note_status(int process, int wait_status);

/* Or null. */
const struct fate *fate_of(int process);

#endif
