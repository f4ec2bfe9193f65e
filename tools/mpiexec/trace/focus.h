/* What a failed job's page opens on. */
#ifndef CHALK_MPIEXEC_TRACE_FOCUS_H
#define CHALK_MPIEXEC_TRACE_FOCUS_H

struct focus {
    int lane;  /* -1 if the job ended well */
    int event; /* -1 if the rank was outside MPI, or the log was cut off before */
};

/* After read_logs. */
struct focus find_focus(void);

#endif
