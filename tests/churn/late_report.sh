# Reports and tags count spawned ranks from the job's start, whichever places they have taken.
source "$TOP_SRCDIR/tests/check.sh"

cat >late.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    MPI_Comm inter;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&inter);
    if (inter != MPI_COMM_NULL && argc > 1) {
        puts("last");
        MPI_Send(0, 0, MPI_INT, 7, 0, inter);
    }
    for (int i = 1; inter == MPI_COMM_NULL && i <= 200; i++) {
        MPI_Comm_spawn(argv[0], (char *[]){i == 200 ? "fail" : 0, 0}, 1, MPI_INFO_NULL, 0,
                       MPI_COMM_SELF, &inter, MPI_ERRCODES_IGNORE);
        MPI_Comm_disconnect(&inter);
    }
    if (inter != MPI_COMM_NULL)
        MPI_Comm_disconnect(&inter);
    return MPI_Finalize();
}
END
mpicc late.c -o late
status=0
mpiexec --tag-output --report report.json -n 1 ./late >out 2>err || status=$?
check_equal $status 121
check_equal "$(cat out)" "[200] last"
check_contains "$(cat err)" "rank 0 of spawned world 200  late.c:10"
check_contains "$(cat report.json)" '"ranks": 201,'
check_contains "$(cat report.json)" '"ranks": [200]'
