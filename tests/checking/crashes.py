"""Crashes whose reports need a real malloc, OpenMP or Fortran. An argument says which."""

import platform
import subprocess
import sys
from pathlib import Path

HEAP = """
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    static char data[200] = {[0 ... 199] = 'x'};
    MPI_Init(&argc, &argv);
    char *small = malloc(100000), *next = malloc(100000), *end = small + 100000 - 100;
    if (argv[1][0] == 'm')
        MPI_Sendrecv(data, 200, MPI_CHAR, 0, 0, end, 200, MPI_CHAR, 0, 0, MPI_COMM_SELF, 0);
    if (argv[1][0] == 'o')
        memcpy(end, data, 200);
    if (argv[1][1] == 'c')
        abort();
    MPI_Recv(next, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF, 0);
}
"""

STACK = """
#include <mpi.h>
static void receive(int count) {
    static char data[200] = {[0 ... 199] = 1};
    char small[8];
    MPI_Sendrecv(data, count, MPI_CHAR, 0, 0, small, count, MPI_CHAR, 0, 0, MPI_COMM_SELF, 0);
}
int main(int argc, char **argv) {
    MPI_Init(0, 0);
    receive(argv[1][0] == 'm' ? 200 : 8);
    *(volatile int *)0 = 0;
}
"""

THREAD = """
#include <mpi.h>
#include <pthread.h>
static void *descend(void *depth) {
    volatile char frame[100];
    frame[0] = descend((char *)depth + 1) != 0;
    return 0;
}
int main(void) {
    pthread_t thread;
    MPI_Init(0, 0);
    pthread_create(&thread, 0, descend, 0);
    pthread_join(thread, 0);
}
"""

FORTRAN = """
program p
  use mpi_f08
  use omp_lib
  character(8) :: how
  integer :: a(5)
  call get_command_argument(1, how)
  if (how == 'main') call large()
  call MPI_Init()
  if (how == 'bounds') a(len_trim(how)) = 1
  if (how == 'error') error stop
  if (how == 'stop') stop
  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) call large()
  !$omp end parallel
contains
  subroutine large()
    integer :: w(100000000)
    w = 1
    print *, sum(w)
  end subroutine
end program
"""


def build(command: str, name: str, source: str) -> None:
    Path(name).write_text(source)
    subprocess.run([*command.split(), "-w", "-O0", name, "-o", "program"], check=True)


def expect(argument: str, *pieces: str) -> None:
    script = 'ulimit -S -s 8192; exec mpiexec -n 1 ./program "$0"'
    report = subprocess.run(["sh", "-c", script, argument], capture_output=True, text=True).stderr
    for piece in pieces:
        assert piece[1:] not in report if piece[0] == "!" else piece in report, (piece, report)


if sys.argv[1] == "heap":
    if platform.libc_ver()[0] != "glibc":
        print("only glibc's heap can be walked")
        sys.exit(77)
    build("mpicc", "heap.c", HEAP)
    for ending in "c", "d":
        expect("m" + ending, "MPI_Sendrecv (heap.c:10) was given a buffer for 200 bytes",
               "--check", "!own partner")
        expect("o" + ending, "something has written past a block", "!was given a buffer")
        expect("-" + ending, "mpiexec: ", "!heap of")
    build("mpicc -fstack-protector-all", "stack.c", STACK)
    expect("m", "into a local variable is 200 bytes, in MPI_Sendrecv (stack.c:6)")
    expect("-", "null pointer", "!overwritten")
elif sys.argv[1] == "thread":
    build("mpicc -pthread", "thread.c", THREAD)
    expect("", "A thread ran out of stack", "thread.c:", "recursion", "!array")
else:
    build("mpifort -fopenmp -fcheck=bounds", "p.f90", FORTRAN)
    expect("main", "It ran out of stack", "p.f90:", "ulimit -s", "!recursion")
    expect("thread", "A thread ran out of stack", "in large", "OMP_STACKSIZE")
    expect("bounds", "was ended by a Fortran runtime error", "p.f90:10", "!Finalize")
    expect("error", "was ended by ERROR STOP", "!Finalize")
    expect("stop", "must call MPI_Finalize before a STOP")
