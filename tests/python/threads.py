"""Other threads cost a report neither its lines nor much time."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from scripts import DEADLOCK, START, install, mpiexec, run

if not all(os.access(f"/proc/self/{name}", os.R_OK) for name in ["syscall", "timers"]):
    print("this kernel does not show what a thread waits for")
    sys.exit(77)

run("""
    import threading
    def end():
        comm.Abort(3)  # row: comm.Abort
    if rank:
        threading.Timer(0.1, end).start()
    comm.recv()
    """, 3)

# Once the main thread is in MPI, another takes the interpreter's lock for ever.
run("""
    import ctypes, os, threading
    LIBRARY = os.environ["TOP_BUILDDIR"] + "/.libs/libmpi_abi.so"
    SELF, INT = ctypes.c_void_p(0x102), ctypes.c_void_p(0x209)
    def hold():
        ctypes.CDLL(LIBRARY).MPI_Recv(None, 0, INT, 0, 1, SELF, None)
        ctypes.PyDLL(LIBRARY).MPI_Probe(0, 2, SELF, None)  # row: MPI_Probe
    threading.Thread(target=hold).start()
    arguments = None, 0, INT, 0, 1, None, 0, INT, 0, 3, SELF, None
    ctypes.CDLL(LIBRARY).MPI_Sendrecv(*arguments)  # row: MPI_Sendrecv
    """, DEADLOCK)

# A daemon thread may yet send, so the job goes on; but the warning comes before the usual 10 s.
Path("daemon.py").write_text(START + """
import threading
def spin():
    while True: pass
def late():
    threading.Event().wait(9)
    print("too late")
threading.Thread(target=spin if rank else late, daemon=True).start()
comm.recv(source=1 - rank)
""")
job = subprocess.Popen(["mpiexec", "-n", "2", sys.executable, "daemon.py"], text=True,
                       stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
first = job.stdout.readline()
job.send_signal(signal.SIGTERM)
rest = job.communicate()[0]
assert "possible deadlock" in first and "daemon.py:9  comm.recv" in rest, first + rest

# tqdm's monitor is known to send nothing, whether it starts before MPI or after.
install("tqdm/__init__.py", "")
install("tqdm/_monitor.py", """
    import threading
    class TMonitor(threading.Thread):
        def run(self):
            while True:
                threading.Event().wait(10)
    TMonitor(daemon=True).start()
    """)
for start in (f"import tqdm._monitor; {START}", f"{START}; import tqdm._monitor"):
    run("comm.recv(source=1 - rank)  # row: comm.recv", DEADLOCK, ": deadlock:", start=start)

# No line of the script is on this thread's stack.
Path("bare.py").write_text(f"""{START}
import threading
thread = threading.Thread(target=comm.recv)
thread.start()
thread.join()""")
assert "<" not in mpiexec("-n 2 python bare.py", DEADLOCK, "MPI_Mprobe")
