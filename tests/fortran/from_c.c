/* The C half of mixed.sh. */
#include "tests/check.h"

void read_in_c(MPI_Fint comm, MPI_Fint win, MPI_Fint datatype, const int keyvals[4],
               MPI_Fint *ignore);
void MPI_COMM_SIZE(const int *comm, int *size, int *ierror);
void pmpi_comm_size__(const int *comm, int *size, int *ierror);

/* Reads what Fortran set, then replaces it by an address. */
void read_in_c(MPI_Fint comm, MPI_Fint win, MPI_Fint datatype, const int keyvals[4],
               MPI_Fint *ignore)
{
    MPI_Aint *wide;
    int *narrow, found, size = 0, error;
    MPI_Comm_get_attr(MPI_Comm_f2c(comm), keyvals[0], &wide, &found);
    CHECK(found && *wide == 1LL << 40);
    MPI_Win_get_attr(MPI_Win_f2c(win), keyvals[1], &wide, &found);
    CHECK(found && *wide == 2);
    MPI_Type_get_attr(MPI_Type_f2c(datatype), keyvals[2], &wide, &found);
    CHECK(found && *wide == 3);
    MPI_Comm_get_attr(MPI_Comm_f2c(comm), keyvals[3], &narrow, &found);
    CHECK(found && *narrow == -4);
    MPI_Win_set_attr(MPI_Win_f2c(win), keyvals[1], (void *)0x123456789);
    CHECK_EQ(ignore, MPI_F_STATUS_IGNORE);

    MPI_COMM_SIZE(&comm, &size, &error);
    CHECK_EQ(size, 2);
    size = 0;
    pmpi_comm_size__(&comm, &size, &error);
    CHECK_EQ(size, 2);
}
