/* Checks and results that the calls on groups and communicators share. */
#ifndef CHALK_API_COMM_ARGUMENTS_H
#define CHALK_API_COMM_ARGUMENTS_H

#include "api/arguments.h"
#include "comm/comm.h"

/* For calls that work on only one of the two kinds of communicator. */
int resolve_intracomm(MPI_Comm handle, const char *argument, struct comm **comm);
int resolve_intercomm(MPI_Comm handle, const char *argument, struct comm **comm);

/* For a number that must be a rank of `group`, which the sentence calls `whose`. */
int check_member(int rank, const char *argument, const struct group *group, const char *whose,
                 int error_class);

/* The same for each item of an array, and a group of `size`. */
int check_members(const int *ranks, int count, const char *argument, int size, const char *whose);

/* Gives the process of a rank of `peers`, which must be outside the `local` group. */
int resolve_remote_leader(int rank, const struct group *peers, const char *whose,
                          struct group *local, int *process);

/* For a length that is not a count of data. */
int check_length(int length, const char *argument);

/* Each turns the library's reference into the user's handle. A null `comm` gives MPI_COMM_NULL,
 * and `errhandler`, which is usually the parent's, may be null. */
MPI_Comm hand_over_comm(struct comm *comm, struct object *errhandler);
MPI_Group hand_over_group(struct group *group);

#endif
