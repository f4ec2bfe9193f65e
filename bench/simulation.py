"""How near --simulate comes to formulas and to a real run, and what it costs, beside SimGrid."""
from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from libraries import LOOPBACK_ONLY, Library

PROGRAMS = ("amdahl imbalance pipeline farm polled-farm counter locked-counter polled-barrier "
            "net-overlap net-no-overlap net-loop net-tree").split()
RANKS = (4, 16, 64, 256)
PATIENCE_SECONDS = 20

# Each host has a link to a switch, so a message crosses two.
PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="all" prefix="host" suffix="" radical="0-{last}" speed="1Gf" bw="{bandwidth}"
           lat="{latency}" sharing_policy="SPLITDUPLEX"/>
</platform>
"""

# SimGrid's plain model of latency and bandwidth, without its corrections for TCP.
SIMGRID_SETTINGS = ("smpi/host-speed:1Gf network/model:CM02 network/crosstraffic:0 "
                    "network/TCP-gamma:1e12").split()


def simulated(chalk: Library, program: str) -> Library:
    option = "--network=50us,100MB/s" if program.startswith("net-") else "--simulate"
    return replace(chalk, launcher=[*chalk.launcher, option])


def simgrid(folder: Path, program: str) -> Library | None:
    if not shutil.which("smpirun"):
        return None
    bandwidth, latency = ("100MBps", "25us") if program.startswith("net-") else ("10GBps", "75ns")
    platform = folder / "platform.xml"
    platform.write_text(PLATFORM.format(last=max(RANKS) - 1, bandwidth=bandwidth, latency=latency))
    return Library("SimGrid", ["smpicc"],
                   [*LOOPBACK_ONLY, "timeout", str(PATIENCE_SECONDS), "smpirun", "-quiet",
                    "-platform", str(platform), "--log=root.thres:error",
                    *(f"--cfg={setting}" for setting in SIMGRID_SETTINGS)])


@contextmanager
def load() -> Iterator[None]:
    """Two busy programs for each core."""
    others = [subprocess.Popen([sys.executable, "-c", "while True: pass"])
              for _ in range(2 * len(os.sched_getaffinity(0)))]
    try:
        yield
    finally:
        for other in others:
            other.kill()
            other.wait()


def median_run(library: Library, binary: Path, ranks: int, rounds: int,
               *arguments: str) -> dict[str, float]:
    runs = [library.run(binary, ranks, *arguments) for _ in range(rounds)]
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def error_of(run: dict[str, float]) -> str:
    return f"{run['seen'] / run['formula'] - 1:+.1%}"


def compare_with_formula(chalk: Library, folder: Path, rounds: int, program: str,
                         ranks: int) -> str:
    binary = chalk.build("formulas", folder)
    plain = median_run(chalk, binary, ranks, rounds, program)[""]
    ours = median_run(simulated(chalk, program), binary, ranks, rounds, program)
    with load():
        loaded = median_run(simulated(chalk, program), binary, ranks, rounds, program)
    cells = [error_of(ours), error_of(loaded), f"{ours[''] / plain:.2f}", "-", "-"]
    peer = simgrid(folder, program)
    try:
        if peer:
            theirs = median_run(peer, peer.build("formulas", folder), ranks, 1, program)
            cells[3:] = error_of(theirs), f"{theirs[''] / plain:.2f}"
    except subprocess.CalledProcessError:
        cells[3] = "failed"
    return f"| {program} | {ranks} | {' | '.join(cells)} |"


def compare_with_reality(chalk: Library, folder: Path, rounds: int) -> None:
    core = str(min(os.sched_getaffinity(0)))
    on_one_core = replace(chalk, launcher=["taskset", "-c", core, *chalk.launcher, "--simulate"])
    binary = chalk.build("solver", folder)
    # In turns, and the best of each: a virtual machine's cores change their speed.
    runs = [[library.run(binary, 2) for library in (chalk, on_one_core)] for _ in range(5 * rounds)]
    for case in filter(None, runs[0][0]):
        real, predicted = (min(pair[side][case] for pair in runs) for side in (0, 1))
        print(f"\n{case}, on 2 ranks: {real / 1000:.1f} µs on two cores, and "
              f"{predicted / 1000:.1f} µs simulated on one "
              f"({predicted / real - 1:+.0%})")


def show(chalk: Library, folder: Path, rounds: int, only: str) -> None:
    print("\n### Simulated time against formulas\n\nA cost is real time over the plain run's.\n\n"
          "| program | ranks | error | under load | cost | SimGrid's error | SimGrid's cost |\n"
          "| --- |" + " ---: |" * 6)
    for program in PROGRAMS:
        for ranks in RANKS if only in program else ():
            print(compare_with_formula(chalk, folder, rounds, program, ranks), flush=True)
    compare_with_reality(chalk, folder, rounds)
