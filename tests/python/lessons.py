"""Does the lessons in Python: each command of examples/README.md, then each "Try"."""

import os
import re
import shutil
from pathlib import Path

from scripts import DEADLOCK, FINDING, mpiexec

EXAMPLES = Path(os.environ["TOP_SRCDIR"]) / "examples"
OUTCOMES = {
    "hello": (0, "Hello from rank 3 of 4"),
    "ring": (0, "The token came back as 6"),
    "swap.py receive-first": (DEADLOCK, r"swap.py:13 +comm.recv", "Use comm.sendrecv"),
    "--check python python/swap.py send-first": (DEADLOCK, r"swap.py:17 +comm.send"),
    "swap": (0, "Rank 0 got 101", "Rank 1 got 100"),
    "pi.py": (0, "Pi is about 3.14159265"),
    "broadcast": (0, "The loop reached 8 ranks", "The tree reached 8 ranks"),
}

shutil.copytree(EXAMPLES / "python", "python")
commands = re.findall(r"^ +mpiexec (.* python .*)", (EXAMPLES / "README.md").read_text(), re.M)
assert all(any(str(script) in command for command in commands)
           for script in Path().glob("python/*"))
for command in commands:
    outcome = next(outcome for words, outcome in OUTCOMES.items() if words in command)
    mpiexec(command if "swap" in command else f"--check --strict {command}", *outcome)


def attempt(name, old, new, arguments, status, *patterns):
    before, found, after = (EXAMPLES / "python" / name).read_text().rpartition(old)
    assert found
    Path(name).write_text(before + new + after)
    mpiexec(arguments.format(f"python {name}"), status, *patterns)


attempt("hello.py", "print", "1 / (comm.rank - 1); print", "-n 4 {}", 1, "hello.py:6 +raised here")
attempt("ring.py", "left, tag=0", "left, tag=1", "-n 4 {}", DEADLOCK, "but with tag 0")
attempt("ring.py", "(comm.rank + 1) % comm.size", "comm.rank + 1", "-n 4 {}", 1, "dest is 4")
attempt("swap.py", 'way == "receive-first"', "comm.rank > other", "-n 2 --check {} send-first", 0,
        "Rank 0 got 101")
attempt("pi.py", "strips = comm.bcast", "    strips = comm.bcast", "-n 4 --check {} 9", FINDING,
        "pi.py:13 +comm.bcast", "pi.py:19 +comm.reduce")
attempt("broadcast.py", '"loop", by_loop', '"library", lambda: comm.Bcast(data)', "-n 4 {}", 0,
        "The library reached 4 ranks")
