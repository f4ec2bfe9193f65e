"""Every place in a report, a timeline or a verdict is a line of the script, in mpi4py's words."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from scripts import DEADLOCK, FINDING, STAND_IN, START, TIMEOUT, findings, install, mpiexec, run

run(r"""
    def swap():
        return comm.recv(source=1 - rank)  # row: comm.recv +MPI_Mprobe\(source=1
    swap()  # row: called from the script
    """, DEADLOCK, "Use comm.sendrecv, .* with comm.irecv")
place = findings()[0]["places"][0]
assert (place["call"], place["method"], place["function"]) == ("MPI_Mprobe", "comm.recv", "swap")

run(r"""
    request = comm.Irecv(array("d", [0]), 1 - rank)  # row: comm.Irecv +stuck on MPI_Irecv\(
    request.Wait()  # row: request.Wait +MPI_Wait
    """, DEADLOCK, "Wait for the receives only after the sends")

run(r"""
    comm.Recv(array("d", [0]), 1 - rank)  # row: comm.Recv +MPI_Recv
    """, DEADLOCK, "Use comm.Sendrecv, .* with comm.Irecv")

# Names of any kind; and a rank that has come to its end.
run("""
    def größe():
        comm.Barrier()  # row: comm.Barrier
    def 𝔣():
        größe()  # row: called from f
    if rank:
        f()  # row: called from
    """, DEADLOCK, "übung€😀.py:end +MPI_Finalize", "make the call to comm.Barrier",
    name="übung€😀.py")
assert "größe" in [place["function"] for place in findings()[0]["places"]]

# Advice does not take the calls that mpi4py makes for the script's own.
run("""
    comm.reduce(1)
    if rank == 0:
        comm.reduce(1)  # row: comm.reduce
    """, DEADLOCK, "is in comm.reduce .*, a collective call")
run("""
    comm.sendrecv(0, dest=rank, source=1 - rank)  # row: comm.sendrecv
    """, DEADLOCK, "Rank 0 did send to rank 0")

run(r"""
    if rank == 0:
        comm.Send(array("l", [1]), 1)  # row: comm.Send +the message was sent by MPI_Send,
    else:
        comm.Recv(array("d", [0]), 0)  # row: comm.Recv +MPI_Recv\(
    """, FINDING, "same dtype", options="-n 2 --check")

# The duplicate that `reduce` keeps is no leak of the script's.
run("""
    copy = comm.Dup()  # row: comm.Dup +made by MPI_Comm_dup
    copy.reduce(1)
    """, FINDING, "Call comm.Free on it", options="-n 2 --strict")
assert len(findings()) == 1

# Packages and the standard library stand aside, unless there is nothing else.
install("solver.py", """
    import contextlib
    @contextlib.contextmanager
    def together(comm):
        yield
        comm.recv()
    if __name__ == "__main__":
        from mpi4py import MPI
        MPI.COMM_WORLD.recv()
    """)
run("""
    import solver
    with solver.together(comm): pass  # row: MPI_Mprobe
    """, DEADLOCK)
mpiexec("-n 2 python -m solver", DEADLOCK, "solver.py:9 +MPI.COMM_WORLD.recv")

# Python frees each of these pieces of code, and puts the next at its address.
run(r"""
    requests = []
    for blank_lines in range(3):
        line = "requests.append(comm.Irecv(array('d', [0]), 1 - rank))"
        exec(compile("\n" * (blank_lines + 9) + line, "script.py", "exec"))


    # These lines stand for theirs.
    # row: MPI_Irecv
    # row: MPI_Irecv
    # row: MPI_Irecv
    """, FINDING, "call req.Cancel and then req.Wait", options="-n 2 --check")

# Long jumps in the table of lines.
run("def far():\n" + "    x = 1\n" * 200 + "\n" * 5000 + "    comm.recv()  # row: comm.recv\n" +
    "far()  # row: called", DEADLOCK)

run("""
    import time
    def spin():
        while True: pass  # row: in spin
    def nap():
        time.sleep(100)  # row: in nap
    [spin, nap][rank]()  # row: called from the script
    """, TIMEOUT, options="-n 2 --timeout 3")

Path("work.py").write_text(START + """
import time
time.sleep(0.2 * (rank == 0))
comm.bcast(0)
comm.Barrier()  # the second call
""")
mpiexec("-n 2 --trace trace.json python work.py", 0)
text = json.dumps(json.loads(Path("trace.json").read_text()))
assert set(re.findall(r"\w+\.\w+:(?:\d+|end)", text)) == {f"work.py:{n}" for n in (1, 4, 5, "end")}
mpiexec("-n 2 --trace run.html python work.py", 0)
page = Path("run.html").read_text()
assert "comm.Barrier()  # the second call" in page and '"method":"comm.bcast"' in page
mpiexec("--scaling 1,2 python work.py", 0, r"work.py:4 \(comm.bcast\)")

# An unknown version, or one that is not as its number says, costs only the lines.
for version in ("0x03630000", "0x030a0000 if sys.version_info[1] > 10 else 0x030b0000",
                "0x030d0000 if sys.version_info[1] < 13 else 0x030c0000"):
    Path("other.py").write_text(f"import sys; sys.hexversion = {version}\n{START}\ncomm.recv()\n")
    assert "other.py" not in mpiexec("-n 2 python other.py", DEADLOCK, "MPI_Mprobe")

# Without mpiexec, a ready-built mpi4py would load its own MPI.
Path("alone.py").write_text(START + "\ncomm.recv()\n")
alone = subprocess.run([sys.executable, "alone.py"], text=True, capture_output=True,
                       env={**os.environ, "PYTHONPATH": STAND_IN})
assert alone.returncode == DEADLOCK and "alone.py:2  comm.recv" in alone.stderr, alone
