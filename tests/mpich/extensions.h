/* What the tests use of MPICH's header, for the linter, which reads them with ours. */
#include "tests/check.h"

#ifndef MPICH
#define MPICH_ERR_LAST_CLASS 81
#define MPIR_ERRORS_THROW_EXCEPTIONS MPI_ERRORS_RETURN
#define MPIX_C_FLOAT16 MPI_REAL2
int MPIX_Comm_revoke(MPI_Comm comm);
int MPIX_Op_create_x(void (*function)(void *, void *, MPI_Count, MPI_Datatype, void *),
                     void (*destructor)(void *), int commute, void *state, MPI_Op *op);
#endif
