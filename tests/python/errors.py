"""Exceptions and crashes are reported at the script's line."""

import signal
import subprocess
from pathlib import Path

from scripts import DEADLOCK, run

SEGFAULT = 128 + signal.SIGSEGV

run("""
    import json, time
    def read():
        json.loads("{")  # row: raised here
    read() if rank else time.sleep(100)  # row: called from
    """, 1, "Traceback", "exception: rank 1 ended with an uncaught JSONDecodeError")

run(r"""
    if rank == 0:
        comm.Send(array("d", [0] * 8), 1)  # row: comm.Send +the message was sent by
    else:
        comm.Recv(array("d", [0] * 4), 0)  # row: comm.Recv +raised here
    """, 1, "MPI.Exception: MPI_Recv failed with MPI_ERR_TRUNCATE",
    "compare the sizes and the dtypes")

run(r"""
    if rank == 0:
        comm.send(1.5, 1)  # row: comm.send +the message was sent by
    else:
        comm.Recv(array("d", [0]), 0)  # row: comm.Recv +raised here
    """, 1, "comm.send sends a pickled object, but comm.Recv expects")

run(r"""
    if rank == 0:
        comm.send(list(range(100000)), 1)  # row: comm.send +the message was sent by
    else:
        request = comm.irecv(source=0)  # row: comm.irecv +the receive was started by
        request.wait()  # row: request.wait +raised here
    """, 1, "comm.irecv has room for only a small object")

run("""
    import atexit
    atexit.register(comm.Barrier)
    1 / (rank - 1)  # row: raised here
    comm.recv(source=1)
    """, 1, "exception: rank 1 ended with an uncaught ZeroDivisionError")

run(r"""
    import atexit
    if rank == 0:
        comm.Send(array("d", [0] * 8), 1)  # row: comm.Send +the message was sent by
        comm.recv(source=1)
    atexit.register(comm.Barrier)
    comm.Recv(array("d", [0] * 4), 0)  # row: comm.Recv +raised here
    """, 1, "MPI_Recv failed with MPI_ERR_TRUNCATE")

for leave in "sys.exit", "exit":
    run(f"""
        import sys
        def main():
            if rank == 0:
                {leave}("no input")  # row: called exit here
        main()
        comm.Barrier()  # row: comm.Barrier
        """, DEADLOCK, "rank 1 waits for rank 0, which has called exit", "comm.Abort")

run("""
    comm.Send(array("d", [0]), 2)  # row: comm.Send +raised here
    """, 1, "MPI_Send failed with MPI_ERR_RANK", "MPI[.]PROC_NULL stands for none")

run("""
    comm.recv(source=5)  # row: comm.recv +raised here
    """, 1, "The call of MPI_Mprobe is a step of comm.recv")

# A traceback that the script survives fails nothing.
run("""
    import ctypes
    ctypes.pythonapi.PyRun_SimpleString(b"1 / 0")
    """, 0, "ZeroDivisionError")

# The clean-up never ends, so Python never prints the exception.
run(r"""
    try:
        if rank:
            raise ValueError("no\x1f input")  # row: while it handles ValueError: no  input,
        comm.recv(source=1)  # row: comm.recv
    finally:
        comm.Barrier()  # row: comm.Barrier
    """, DEADLOCK)
run("""
    try:
        1 / (rank - 1)  # row: while it handles ZeroDivisionError
    except ArithmeticError:
        comm.Abort(3)  # row: comm.Abort
    """, 3)

run("""
    import ctypes
    def read():
        ctypes.string_at(8)  # row: in read, inside
    rank and read()  # row: called from the script
    """, SEGFAULT, "null pointer", "native code that Python called")

Path("own.c").write_text("""#include <pthread.h>
void *store(void *address) { *(volatile int *)address = 1; return 0; }
void in_thread(void) { pthread_t t; pthread_create(&t, 0, store, 0); pthread_join(t, 0); }
""")
subprocess.run(["mpicc", "-shared", "-fPIC", "-pthread", "own.c", "-o", "own.so"], check=True)
run("""
    import ctypes
    rank and ctypes.CDLL("./own.so").store(None)  # row: called from the script
    """, SEGFAULT, "own.c:2 +in store")
run("""
    import ctypes
    rank and ctypes.CDLL("./own.so").in_thread()  # row: the main thread was here
    """, SEGFAULT, "own.c:2 +in store")
