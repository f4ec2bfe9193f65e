#!/usr/bin/env python3
"""An autograder for one exercise: write a broadcast without MPI's own. Usage: grade.py PROGRAM"""

import json
import subprocess
import sys
import tempfile

FORBIDDEN = {"MPI_Bcast", "MPI_Ibcast", "MPI_Bcast_init"}


def problems(program: str, ranks: int) -> list[str]:
    with tempfile.NamedTemporaryFile("r", suffix=".json") as file:
        job = subprocess.run(["mpiexec", "-n", str(ranks), "--strict", "--profile", "--timeout",
                              "20", "--report", file.name, program],
                             stdin=subprocess.DEVNULL, capture_output=True)
        report = json.load(file)
    found = [finding["message"] for finding in report["findings"]]
    found += [f"it calls {name}" for name in report["profile"]["functions"] if name in FORBIDDEN]
    if not found and f"reached {ranks} ranks".encode() not in job.stdout:
        found.append("its output is wrong")
    return found


failures = [f"On {ranks} ranks, {problem}" for ranks in (2, 7)
            for problem in problems(sys.argv[1], ranks)]
print("\n".join(failures) or "Passed")
sys.exit(bool(failures))
