"""Times cases of the space on all libraries, which take turns on each case.

A machine's speed drifts, so only times taken moments apart are compared: against each peer, a case
gets the median of its rounds' ratios. Its ratio is the highest of those, against the best peer.
"""
from __future__ import annotations

import os
import select
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import axes
from axes import Case
from libraries import Library

PATIENCE_SECONDS = 15

# A peer that takes this many times as long as another sits out the rest of a case. If it does
# that on a barrier, as one that spins in a crowded job does, it sits out the whole job.
HOPELESS = 50

# A case that seems to lose by this much gets three times the rounds, to tell a loss from noise.
SUSPECT = 1.1


class Job:
    """A run of space.c, which starts with its first case, and again after a crash or a hang."""

    process: subprocess.Popen[str]

    def __init__(self, library: Library, binary: Path, ranks: int, level: str) -> None:
        self.library, self.binary, self.ranks, self.level = library, binary, ranks, level
        self.pipes: list[int] = []
        self.resources = ExitStack()

    def start(self) -> None:
        prefix = self.resources.enter_context(tempfile.TemporaryDirectory()) + "/rank"
        for rank in range(self.ranks):
            os.mkfifo(f"{prefix}{rank}")
            self.pipes.append(os.open(f"{prefix}{rank}", os.O_RDWR))
        self.process = self.resources.enter_context(
            self.library.start(self.binary, self.ranks, prefix, self.level))

    def close(self) -> None:
        while self.pipes:
            os.close(self.pipes.pop())
        self.resources.close()

    def time(self, case: Case) -> float | None:
        if not self.pipes:
            self.start()
        for pipe in self.pipes:
            os.write(pipe, case.command().encode())
        output = self.process.stdout
        assert output
        if select.select([output], [], [], PATIENCE_SECONDS)[0]:
            name, _, nanoseconds = output.readline().partition("\t")
            if name == case.call.name:
                return float(nanoseconds)
        print(f"{self.library.name} failed or hung on {case}", file=sys.stderr)
        self.process.terminate()
        self.close()
        return None


@dataclass
class Result:
    case: Case
    nanoseconds: float
    ratio: float
    peer: str


def time_peers(peers: list[Job], case: Case) -> dict[Job, float]:
    """Of those that are in the running."""
    times = {peer: time for peer in peers if (time := peer.time(case))}
    return {peer: time for peer, time in times.items() if time < HOPELESS * min(times.values())}


def compare(chalk: Job, peers: list[Job], case: Case, rounds: int) -> Result | None:
    ours: list[float] = []
    ratios: dict[str, list[float]] = {}
    ratio, best = 0.0, ""
    while len(ours) < (3 * rounds if ratio > SUSPECT else rounds):
        time = chalk.time(case)
        if time is None:
            sys.exit(1)
        ours.append(time)
        times = time_peers(peers, case)
        if not times:
            return None
        peers = list(times)
        for peer, theirs in times.items():
            ratios.setdefault(peer.library.name, []).append(time / theirs)
        ratio, best = max((statistics.median(each), name) for name, each in ratios.items())
    return Result(case, statistics.median(ours), ratio, best)


def measure(cases: list[Case], libraries: list[Library], folder: Path, rounds: int) -> list[Result]:
    """The first library is Chalk."""
    def job_of(case: Case) -> tuple[int, str]:
        return case.ranks, case.level

    binaries = [library.build("space", folder) for library in libraries]
    barrier = next(call for call in axes.CALLS if call.name == "Barrier")
    results = []
    for (ranks, level), group in groupby(sorted(cases, key=job_of), key=job_of):
        with ExitStack() as jobs:
            chalk, *peers = (jobs.enter_context(closing(Job(library, binary, ranks, level)))
                             for library, binary in zip(libraries, binaries))
            trial = Case(barrier, "blocking", 0, 0, "fixed", ranks, "single")
            time_peers(peers, trial)  # starts them
            peers = list(time_peers(peers, trial))
            results += [result for case in group if (result := compare(chalk, peers, case, rounds))]
    return results
