"""--explore and --replay name a script's lines."""

import re
import sys
from pathlib import Path

from scripts import START, mpiexec

Path("race.py").write_text(f"""{START}; import sys
if rank:
    comm.send(rank, dest=0)
else:
    senders = [comm.recv(source=MPI.ANY_SOURCE) for _ in range(2)]
    assert senders[0] != int(sys.argv[1])
""")
mpiexec("--explore -n 3 python race.py 0", 0, "tried all 4 orders")
said = mpiexec("--explore -n 3 python race.py 2", 1, "AssertionError",
               r"receive at race.py:5 takes rank 2's message \(race.py:3\) before rank 1's")
saved = re.search(rf"--replay (\S+) -n 3 {sys.executable} race.py 2", said)[1]
mpiexec(f"--check --replay {saved} python race.py 2", 1, "AssertionError")
Path(saved).unlink()
