/* The private part of an MPI_Status: a 64-bit count of bytes, and the cancelled flag.
 * A status is only aligned for int, hence the memcpy. */
#ifndef CHALK_P2P_STATUS_H
#define CHALK_P2P_STATUS_H

#include "mpi.h"

#include <stdbool.h>
#include <string.h>

enum {
    STATUS_BYTES = 0,
    STATUS_CANCELLED = 2
};

static inline MPI_Count status_bytes(const MPI_Status *status)
{
    MPI_Count bytes;
    memcpy(&bytes, &status->MPI_internal[STATUS_BYTES], sizeof bytes);
    return bytes;
}

static inline void status_set_bytes(MPI_Status *status, MPI_Count bytes)
{
    memcpy(&status->MPI_internal[STATUS_BYTES], &bytes, sizeof bytes);
}

/* Accepts MPI_STATUS_IGNORE. Leaves MPI_ERROR alone, as most calls must. */
static inline void status_fill(MPI_Status *status, int source, int tag, MPI_Count bytes)
{
    if (status == MPI_STATUS_IGNORE)
        return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    status_set_bytes(status, bytes);
    status->MPI_internal[STATUS_CANCELLED] = false;
}

static inline void status_fill_empty(MPI_Status *status)
{
    status_fill(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
}

#endif
