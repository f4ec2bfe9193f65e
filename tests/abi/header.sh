#!/bin/bash
# mpi.h is clean in every dialect, has the ABI's layout, and warns about removed calls.
source "$TOP_SRCDIR/tests/check.sh"

cat >layout.c <<'END'
#include <mpi.h>
#include <mpi.h>
typedef char has_stddef[sizeof NULL == sizeof(size_t) ? 1 : -1];
typedef char status[sizeof(MPI_Status) == 32 && offsetof(MPI_Status, MPI_ERROR) == 8 ? 1 : -1];
typedef char wide[sizeof(MPI_Aint) + sizeof(MPI_Count) + sizeof(MPI_Offset) == 24 ? 1 : -1];
#if MPI_VERSION != 5 || MPI_SUBVERSION != 0 || MPI_ABI_VERSION != 1 || !defined CHALK_MPI
#error
#endif
int graph(MPI_Comm *made, MPI_Request *requests);
int graph(MPI_Comm *made, MPI_Request *requests)
{
    int peer = 0;
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &peer, MPI_UNWEIGHTED, 1, &peer,
                                          MPI_UNWEIGHTED, MPI_INFO_NULL, 0, made);
}
END
strict=(-O2 -pedantic -Wall -Wextra -Wshadow -Wconversion -Wcast-qual -Wundef -Werror -c)
for dialect in c89 c99 c11; do
    mpicc -std=$dialect "${strict[@]}" -Wstrict-prototypes layout.c
done
for dialect in c++98 c++17; do
    mpicxx -std=$dialect "${strict[@]}" -xc++ layout.c
done

cat >removed.c <<'END'
#include <mpi.h>
int old(MPI_Aint *result)
{
    return MPI_Address(result, result) || MPI_Type_extent(MPI_INT, result) ||
           MPI_Errhandler_set(MPI_Comm_f2c(0), MPI_ERRORS_RETURN);
}
END
warnings=$(mpicc -c removed.c 2>&1)
check_contains "$warnings" "use MPI_Get_address"
check_contains "$warnings" "use MPI_Type_get_extent"
check_contains "$warnings" "use MPI_Comm_set_errhandler"
check_equal "$(nm -u removed.o | grep -o 'MPI_.*' | sort | xargs)" \
    "MPI_Comm_fromint MPI_Comm_set_errhandler MPI_Get_address MPI_Type_get_extent"
