/* The reports of MPI errors, and of exceptions that a script has not caught. */
#ifndef CHALK_REPORT_FATAL_H
#define CHALK_REPORT_FATAL_H

#include "instruments/report/records.h"

/* A draft, for the error that the current call has just met. */
struct finding *describe_error(const char *kind, int error);

/* MPI_ERRORS_ARE_FATAL and MPI_ERRORS_ABORT: reports the error and ends the job. */
_Noreturn void end_with_error(int error);

/* mpi4py calls MPI_Finalize or MPI_Abort after an uncaught exception. Ends the job with that. */
void end_if_script_failed(void);

/* For a collective call whose ranks disagree about its data. */
struct phrase advice_on_amounts(call_site site);

#endif
