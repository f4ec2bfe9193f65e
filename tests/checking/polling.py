"""A rank that only polls gets a possible deadlock. One that works, or whose partner may, gets none.

Whether a loop that spins does any work is a matter of nanoseconds, so that case is on its own.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

GOES_ON = "end it with Ctrl-C"
NEAR_MISS = "but with tag 7; rank {} waits for tag 8"
CASES = [
    ("mpiexec -n 2", "probe", NEAR_MISS.format(1)),
    ("mpiexec -n 2 --check", "probe", NEAR_MISS.format(1)),
    ("", "probe", NEAR_MISS.format(0)),
    ("mpiexec -n 2", "test", "Ranks 0 and 1 have polled in vain"),
    ("mpiexec -n 2", "window", "needs an MPI_Win_post"),
    ("mpiexec -n 2", "computes", ""),
    ("mpiexec -n 2", "partner_is_busy", ""),
    ("mpiexec -n 1", "multiple_threads", ""),
    ("mpiexec -n 2", "leaves_loop", ""),
]
SPINNING = [("mpiexec -n 2", "spin", "rank 0 waits for rank 1, which has reached MPI_Finalize")]


def run(case: tuple[str, str, str]) -> None:
    launcher, name, expected = case
    with subprocess.Popen([*launcher.split(), "./polls", name], stderr=subprocess.PIPE,
                          text=True) as job:
        assert job.stderr
        report = ""
        while GOES_ON not in report and (line := job.stderr.readline()):
            report += line
        goes_on = job.poll() is None
        if report:
            job.terminate()
        report += job.stderr.read()
    if expected:
        assert goes_on and ": possible deadlock: " in report and expected in report, (case, report)
    else:
        assert not report and job.returncode == 0, (case, report)


subprocess.run(["mpicc", "-w", "-pthread", f"{os.environ['SRCDIR']}/polls.c", "-o", "polls"],
               check=True)
with ThreadPoolExecutor(len(CASES)) as pool:
    list(pool.map(run, SPINNING if "spinning" in sys.argv else CASES))
