#!/bin/bash
# A program with the library built in runs, and gets the same reports as one without.
source "$TOP_SRCDIR/tests/check.sh"
[ -f "$TOP_BUILDDIR/.libs/libmpi_abi.a" ] || skip "the static library is not built"

cat >program.cpp <<'END'
#include <mpi.h>
#include <stdio.h>
#include <string.h>
extern "C" { int job, self, die; } // names that the library uses too
int barriers;
int MPI_Barrier(MPI_Comm comm) { return barriers++, PMPI_Barrier(comm); }
struct Early { Early() { MPI_Init(NULL, NULL); } } early;
__attribute__((destructor)) void late() { MPI_Finalize(); }
int main(int, char **argv)
{
    int sum = 1;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (!strcmp(argv[1], "hang")) MPI_Recv(&sum, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    if (!strcmp(argv[1], "crash")) MPI_Comm_rank(MPI_COMM_WORLD, (int *)8);
    printf("%d\n", sum * barriers);
}
END
cat >program.f90 <<'END'
program summing
    use mpi_f08
    use iso_c_binding
    integer :: total = 1, grid(4, 4) = 0
    integer, pointer :: nowhere
    character(5) :: mode

    call get_command_argument(1, mode)
    call c_f_pointer(transfer(8_c_intptr_t, c_null_ptr), nowhere)

    call MPI_Init()
    call MPI_Bcast(grid(1, :), 4, MPI_INTEGER, 0, MPI_COMM_WORLD)
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    if (mode == 'hang') call MPI_Recv(total, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
    if (mode == 'crash') call MPI_Comm_rank(MPI_COMM_WORLD, nowhere)
    print '(i0)', total
    call MPI_Finalize()
end program
END

compile=(mpicxx program.cpp)
[ "${2-}" = fortran ] && compile=(mpifort program.f90 -fno-backtrace)
mkdir shared static
if [ "$1" = -static ]; then
    $(mpicxx -showme:command) -static -xc++ - <<<'int main() {}' || skip "libc.a is not installed"
fi
"${compile[@]}" -o shared/program
"${compile[@]}" "$1" -lmpi -o static/program
check_lacks "$(ldd static/program 2>&1 || true)" libmpi

for option in --check --simulate --trace=trace.html; do
    check_equal "$(mpiexec $option -n 2 static/program sum | xargs)" "2 2"
done
check_equal "$(static/program sum)" 1

# report FOLDER MODE
report() {
    (cd "$1" && mpiexec -n 1 ./program "$2" 2>&1) || true
}

check_contains "$(report static hang)" "${compile[1]}:14"
check_contains "$(report static crash)" "${compile[1]}:15"
check_equal "$(report static hang)" "$(report shared hang)"

# Without lines, a backtrace names functions, but none of the library's.
strip --strip-debug {shared,static}/program
check_equal "$(report static crash)" "$(report shared crash)"
