/* Fills this process's `struct samples`, for mpiexec --scaling. */
#ifndef CHALK_SIMULATION_SAMPLES_H
#define CHALK_SIMULATION_SAMPLES_H

#include "src/base/call.h"

void samples_start(uint64_t start_ns);

/* This is what the process has done since the last record. A mere query, such as MPI_Comm_rank,
 * leaves that to the next call. */
void samples_record(uint64_t until_ns, call_site sample);

/* What it did since then has turned out to be waiting. */
void samples_mark_waiting(uint64_t from_ns);

#endif
