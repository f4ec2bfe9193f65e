/* The calls whose Fortran form needs more than its arguments converted.
 *
 * The generator reads this file: for each `fortran_NAME` here, the Fortran function of MPI_NAME
 * converts the arguments and sets the call site as usual, then calls that in place of PMPI_NAME.
 */
#ifndef CHALK_FORTRAN_SPECIAL_H
#define CHALK_FORTRAN_SPECIAL_H

#include "bindings/fortran/convert.h"

/* Any Fortran subroutine. */
typedef void procedure(void);

/* In callbacks.c. */
int fortran_op_create(procedure *function, int commute, MPI_Op *op);
int fortran_op_create_c(procedure *function, int commute, MPI_Op *op);
int fortran_errhandler_create(procedure *function, MPI_Errhandler *errhandler);
int fortran_comm_create_errhandler(procedure *function, MPI_Errhandler *errhandler);
int fortran_file_create_errhandler(procedure *function, MPI_Errhandler *errhandler);
int fortran_session_create_errhandler(procedure *function, MPI_Errhandler *errhandler);
int fortran_win_create_errhandler(procedure *function, MPI_Errhandler *errhandler);
int fortran_keyval_create(procedure *copy, procedure *discard, int *keyval, const int *state);
int fortran_comm_create_keyval(procedure *copy, procedure *discard, int *keyval,
                               const MPI_Aint *state);
int fortran_type_create_keyval(procedure *copy, procedure *discard, int *keyval,
                               const MPI_Aint *state);
int fortran_win_create_keyval(procedure *copy, procedure *discard, int *keyval,
                              const MPI_Aint *state);
int fortran_grequest_start(procedure *query, procedure *release, procedure *cancel, MPI_Aint *state,
                           MPI_Request *request);
int fortran_register_datarep(const char *name, procedure *read, procedure *write, procedure *extent,
                             const MPI_Aint *state);
int fortran_register_datarep_c(const char *name, procedure *read, procedure *write,
                               procedure *extent, const MPI_Aint *state);

/* In special.c. */
int fortran_attr_put(MPI_Comm comm, int keyval, const int *value);
int fortran_attr_get(MPI_Comm comm, int keyval, int *value, int *flag);
int fortran_comm_set_attr(MPI_Comm comm, int keyval, const MPI_Aint *value);
int fortran_comm_get_attr(MPI_Comm comm, int keyval, MPI_Aint *value, int *flag);
int fortran_type_set_attr(MPI_Datatype datatype, int keyval, const MPI_Aint *value);
int fortran_type_get_attr(MPI_Datatype datatype, int keyval, MPI_Aint *value, int *flag);
int fortran_win_set_attr(MPI_Win win, int keyval, const MPI_Aint *value);
int fortran_win_get_attr(MPI_Win win, int keyval, MPI_Aint *value, int *flag);
int fortran_info_get_string(MPI_Info info, const char *key, int *buflen, char *value, int *flag);
int fortran_session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int *length,
                                 char *name);
int fortran_f_sync_reg(void *buffer);
int fortran_address(const void *location, int *address);
int fortran_type_extent(MPI_Datatype datatype, int *extent);
int fortran_type_lb(MPI_Datatype datatype, int *displacement);
int fortran_type_ub(MPI_Datatype datatype, int *displacement);
int fortran_type_hindexed(int count, const int *lengths, const int *displacements,
                          MPI_Datatype oldtype, MPI_Datatype *newtype);
int fortran_type_struct(int count, const int *lengths, const int *displacements,
                        const MPI_Datatype *types, MPI_Datatype *newtype);

#endif
