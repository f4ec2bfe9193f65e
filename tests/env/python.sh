#!/bin/bash
# Reports on Python ranks. ctypes stands in for mpi4py, and like it calls MPI_Finalize at exit.
source "$TOP_SRCDIR/tests/check.sh"

cat >script.py <<'END'
import atexit, ctypes, os, sys, threading, time
mpi = ctypes.CDLL(os.environ["TOP_BUILDDIR"] + "/.libs/libmpi_abi.so")
WORLD, MULTIPLE = ctypes.c_void_p(0x101), 4096
mpi.MPI_Init_thread(None, None, MULTIPLE, ctypes.byref(ctypes.c_int()))
atexit.register(mpi.MPI_Finalize)
def meet():
    mpi.MPI_Barrier(WORLD)
case, rank = sys.argv[1], int(os.environ["CHALK_RANK"])
if case == "raise":
    {0: time.sleep}[rank](100)
if case == "stuck" and rank == 1:
    meet()
if case == "abort" and rank == 1:
    threading.Timer(0.5, lambda: mpi.MPI_Abort(WORLD, 3)).start()
    meet()
if case == "interpreter's lock" and rank == 1:
    threading.Timer(0.2, ctypes.PyDLL(mpi._name).MPI_Barrier, (WORLD,)).start()
    mpi.MPI_Probe(0, 0, WORLD, None)
if case == "printed":
    ctypes.pythonapi.PyRun_SimpleString(b"1 / 0")
END

run() {
    status=0
    output=$(mpiexec -n 2 python3 script.py "$1" 2>&1) || status=$?
}

run raise
check_equal "$status" 1
check_contains "$output" "Traceback"
check_contains "$output" "exception: rank 1 ended with an uncaught KeyError"
check_contains "$output" "script.py:10  raised here"

run stuck
check_equal "$status" 120
check_contains "$output" "script.py:7   MPI_Barrier(MPI_COMM_WORLD)"
check_contains "$output" "script.py:12  called from"
check_lacks "$output" "compile with"

# Any thread's call has its line.
run abort
check_equal "$status" 3
check_contains "$(tr -s " " <<<"$output")" "script.py:14 MPI_Abort("

# A thread that waits in MPI and keeps the interpreter's lock costs the lines, but not the report.
run "interpreter's lock"
check_equal "$status" 120
check_contains "$output" "MPI_Probe("

# A traceback that the script survives fails nothing.
run printed
check_contains "$output" ZeroDivisionError
check_equal "$status" 0
