#!/bin/bash
# A backtrace leaves out the frames of the bindings' native half, as it does the library's.
source "$TOP_SRCDIR/tests/check.sh"
cat >crash.c <<'END'
#include <mpi.h>
int JNI_OnLoad(void *machine, void *reserved);
int main(void)
{
    MPI_Init(0, 0);
    JNI_OnLoad(0, 0);
    return MPI_Finalize();
}
END
mpicc -g crash.c -o crash -L"$TOP_BUILDDIR/.libs" -lmpi_java

report=$(mpiexec -n 1 ./crash 2>&1 || true)
check_contains "$report" "crash.c:6  in main"
check_lacks "$report" "JNI_OnLoad"
