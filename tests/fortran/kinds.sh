#!/bin/bash
# Flags that widen INTEGER or REAL never give wrong data in silence.
source "$TOP_SRCDIR/tests/check.sh"

# Prints what a command that must fail says.
refused() {
    if "$@" >output 2>&1; then fail "$* succeeded"; fi
    cat output
}

plain() {
    local flags
    eval "flags=($(mpifort -showme:compile) \"\$@\" $(mpifort -showme:link))"
    $(mpifort -showme:command) "${flags[@]}"
}

# write_sum BINDING DECLARATION DATATYPE
write_sum() {
    cat >sum.f90 <<END
$1
$2 :: x(2) = [1, 2], total(2) = 0
call MPI_Init(ierror)
call MPI_Allreduce(x, total, 2, $3, MPI_SUM, MPI_COMM_WORLD, ierror)
if (any(total /= 2 * x)) error stop 'wrong sum'
call MPI_Finalize(ierror)
end
END
}

for binding in "include 'mpif.h'" 'use mpi' 'use mpi_f08'; do
    write_sum "$binding" integer MPI_INTEGER
    for flag in -fdefault-integer-8 -finteger-4-integer-8; do
        check_contains "$(refused mpifort $flag sum.f90)" "$flag makes INTEGER 8 bytes wide"
        case $binding in
        include*) cause=mpi_needs_4_byte_integers ;;
        *mpi) cause='passed INTEGER(8) to INTEGER(4)' ;;
        *) cause='no specific subroutine' ;;
        esac
        check_contains "$(refused plain $flag sum.f90)" "$cause"
    done

    for flag in -fdefault-real-8 -freal-4-real-8; do
        for pair in real:MPI_REAL complex:MPI_COMPLEX; do
            write_sum "$binding" "${pair%:*}" "${pair#*:}"
            if [ "$binding" = 'use mpi_f08' ]; then
                plain -g $flag sum.f90 -o sum
                check_contains "$(refused mpiexec -n 2 ./sum)" "${pair#*:} is for"
                check_contains "$(cat output)" sum.f90:4
            else
                check_contains "$(refused mpifort $flag sum.f90)" "$flag makes it twice as wide"
            fi
        done
    done
    for pair in real:MPI_REAL8 real:MPI_DOUBLE_PRECISION 'real(4):MPI_REAL'; do
        write_sum "$binding" "${pair%:*}" "${pair#*:}"
        mpifort -fdefault-real-8 sum.f90 -o sum
        mpiexec -n 2 ./sum
    done
done

# These calls all compile, since a count of mpi_f08 may have 8 bytes.
write_sum 'use mpi_f08' integer MPI_INTEGER
sed -i 's/, ierror//; s/ierror//' sum.f90
plain -fdefault-integer-8 sum.f90 -o sum
check_contains "$(refused mpiexec -n 2 ./sum)" "is for 4-byte ones, whatever the compiler"

# The check in mpif.h is silent where two modules that include it meet.
printf "module %s\ninclude 'mpif.h'\nend\n" one two >modules.f90
printf 'use one\nuse two\nend\n' >>modules.f90
mpifort -Wall -Werror -c modules.f90

# What stays allowed: a file without MPI, a program for both widths, and one that knows better.
printf 'subroutine solve(n)\n! call MPI_Init later\nend\n' >solve.f90
mpifort -fdefault-integer-8 -c solve.f90
cat >both.f90 <<'END'
use mpi
real :: x = 1, many(538) = 1, totals(538)
call MPI_Init(ierror)
if (kind(x) == 4) call MPI_Bcast(x, 1, MPI_REAL, 0, MPI_COMM_WORLD, ierror)
if (kind(x) == 8) call MPI_Bcast(x, 1, MPI_REAL8, 0, MPI_COMM_WORLD, ierror)
call MPI_Allreduce(many, totals, 538, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
call MPI_Finalize(ierror)
end
END
mpifort -fdefault-real-8 both.f90 -o both
mpiexec -n 2 ./both
printf 'use mpi\ninteger(4) :: e\ncall MPI_Init(e)\ncall MPI_Finalize(e)\nend\n' >careful.f90
mpifort --no-kind-check -fdefault-integer-8 careful.f90 -o careful
./careful
