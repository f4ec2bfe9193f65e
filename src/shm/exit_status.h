/* A job's exit statuses. Otherwise the status is the first failed rank's own, or MPI_Abort's code.
 */
#ifndef CHALK_SHM_EXIT_STATUS_H
#define CHALK_SHM_EXIT_STATUS_H

enum exit_status {
    EXIT_DEADLOCK = 120,
    EXIT_MPI_ERROR = 121,
    EXIT_CHECK_FINDING = 122,
    EXIT_TIMEOUT = 124,
    EXIT_LAUNCHER = 125, /* mpiexec's own failures, and mistakes in its command line */
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL = 128, /* plus the signal's number */
};

/* A status has 8 bits, and MPI_Abort(256) must not look like success. */
static inline int exit_status_of_abort(int code)
{
    return code && !(code & 255) ? 1 : code & 255;
}

#endif
