"""Runs the benchmarks on Chalk and on the installed peers, in turns, and prints Markdown tables.

A ratio is Chalk's time over the best peer's. space.py says how the suite `space` takes its figures;
in the others, each is the best of several rounds.
"""
from __future__ import annotations

import argparse
import os
import statistics
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import axes
import heat_map
import libraries
import plot
import simulation
import space
import summary
from libraries import Library

# Nanoseconds by case, then by library.
Table = dict[str, dict[str, float]]


@dataclass
class Bench:
    chalk: Library
    peers: list[Library]
    folder: Path
    rounds: int
    only: str
    seed: int
    per_call: int

    def measure(self, program: str, ranks: int, *others: Library) -> Table:
        table: Table = {}
        for _ in range(self.rounds):
            for library in [self.chalk, *others, *self.peers]:
                binary = library.build(program, self.folder)
                results = library.run(binary, ranks, *([self.only] if self.only else []))
                whole_job = results.pop("")
                if program == "job":
                    results = {"Init, Barrier and Finalize as a whole job": whole_job}
                for case, nanoseconds in results.items():
                    row = table.setdefault(case, {})
                    row[library.name] = min(row.get(library.name, nanoseconds), nanoseconds)
        return table

    def show(self, title: str, table: Table) -> None:
        names = list(next(iter(table.values()), {}))
        print(f"\n### {title}\n\n| case | {' | '.join(names)} | ratio |")
        print("| --- |" + " ---: |" * (len(names) + 1))
        ratios = []
        for case, row in table.items():
            if self.peers:
                ratios.append(row["Chalk"] / min(row[peer.name] for peer in self.peers))
            figures = " | ".join(duration(row[name]) for name in names)
            print(f"| {case} | {figures} | {f'{ratios[-1]:.2f}' if ratios else '-'} |")
        if len(ratios) > 1:
            print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")

    def measure_each(self, program: str, *rank_counts: int) -> Table:
        return {f"{ranks} ranks: {case}": row for ranks in rank_counts
                for case, row in self.measure(program, ranks).items()}


def duration(nanoseconds: float) -> str:
    for unit, scale in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= scale:
            return f"{nanoseconds / scale:.3g} {unit}"
    return f"{nanoseconds:.3g} ns"


def sample_space(bench: Bench) -> None:
    cases = [case for case in axes.sample(bench.seed, bench.per_call) if bench.only in str(case)]
    if not bench.peers or not cases:
        sys.exit("the suite space needs a peer, and a case that --only lets through")
    results = space.measure(cases, [bench.chalk, *bench.peers], bench.folder, bench.rounds)
    print(f"\n### The space of calls, with seed {bench.seed}")
    summary.show(results)
    picture = bench.folder / "space.svg"
    picture.write_text(heat_map.draw(summary.by_ranks(results)), encoding="utf-8")
    print(f"\nThe heat map is in {picture}")


def pair(bench: Bench) -> None:
    bench.show("Two ranks", bench.measure("cases", 2) | bench.measure("windows", 2))


def crowd(bench: Bench) -> None:
    bench.show("More ranks than cores", bench.measure_each("cases", 8, 64))


def jobs(bench: Bench) -> None:
    bench.show("Whole jobs", bench.measure_each("job", 2, 16, 64))


def programs(bench: Bench) -> None:
    bench.show("A solver and a file",
               bench.measure_each("solver", 2, 16) | bench.measure_each("subarray", 2))


def sizes(bench: Bench) -> None:
    two_copies = replace(bench.chalk, name="Chalk without single copy",
                         environment={"CHALK_SINGLE_COPY": "0"})
    table = bench.measure("sizes", 2, two_copies) | bench.measure("sizes", 4, two_copies)
    bench.show("Time per message against its size", table)
    panels: dict[str, dict[str, plot.Curve]] = {}
    for case, row in table.items():
        pattern, size = case.removesuffix(" B").split(", ")
        for name, nanoseconds in row.items():
            panels.setdefault(pattern, {}).setdefault(name, []).append((int(size), nanoseconds))
    (bench.folder / "sizes.svg").write_text(plot.draw(panels), encoding="utf-8")
    print(f"\nThe plot is in {bench.folder / 'sizes.svg'}")


def abi(bench: Bench) -> None:
    """One binary on MPICH and on Chalk, beside Chalk's own build. Ratios are medians of rounds."""
    mpich = next((peer for peer in bench.peers if peer.name == "MPICH"), None)
    if not mpich:
        sys.exit("the suite abi needs MPICH")
    through = replace(mpich, name="Chalk for MPICH", launcher=bench.chalk.launcher,
                      two_rank_flags=[])
    one_round = replace(bench, peers=[mpich], rounds=1)
    rounds = [one_round.measure("cases", 2, through) for _ in range(bench.rounds)]
    print("\n### Through MPICH's ABI\n\n| case | time | over Chalk's own ABI | over MPICH |"
          "\n| --- | ---: | ---: | ---: |")
    for case in rounds[0]:
        rows = [table[case] for table in rounds]
        ratios = [statistics.median(row[through.name] / row[other] for row in rows)
                  for other in ("Chalk", "MPICH")]
        print(f"| {case} | {duration(min(row[through.name] for row in rows))} "
              f"| {ratios[0]:.2f} | {ratios[1]:.2f} |")


def start_empty_processes(count: int) -> float:
    start = time.perf_counter_ns()
    for child in [os.posix_spawn("/bin/true", ["true"], dict[str, str]()) for _ in range(count)]:
        os.waitpid(child, 0)
    return time.perf_counter_ns() - start


def scale(bench: Bench) -> None:
    """Chalk alone: how its costs grow."""
    job = bench.chalk.build("job", bench.folder)
    print("\n### Many ranks\n\n| ranks | whole job | as many empty processes | ratio "
          "| memory per rank | after an Alltoall |\n|" + " ---: |" * 6)
    for ranks in (256, 1024):
        ours = min(bench.chalk.run(job, ranks)[""] for _ in range(bench.rounds))
        empty = min(start_empty_processes(ranks) for _ in range(bench.rounds))
        memory = bench.chalk.run(job, ranks, "memory")
        print(f"| {ranks} | {duration(ours)} | {duration(empty)} | {ours / empty:.2f} "
              f"| {memory['after a barrier'] / 1024:.0f} KiB "
              f"| {memory['after an Alltoall'] / 1024:.0f} KiB |")

    growth = bench.chalk.build("growth", bench.folder)
    print("\n### Large amounts\n\n| work | time | memory | time for a tenth | memory for a tenth |"
          "\n| --- |" + " ---: |" * 4)
    for work, amount, label in (("message", 4_400_000_000, "one message of 4.4 GB"),
                                ("communicators", 100_000, "100,000 live communicators"),
                                ("unexpected", 500_000, "500,000 unexpected messages")):
        runs = [min((bench.chalk.run(growth, 2, work, str(part)) for _ in range(bench.rounds)),
                    key=lambda run: run["time"]) for part in (amount, amount // 10)]
        figures = [f"{duration(run['time'])} | {run['memory'] / 2**20:.1f} MiB" for run in runs]
        print(f"| {label} | {' | '.join(figures)} |")


def simulate(bench: Bench) -> None:
    simulation.show(bench.chalk, bench.folder, bench.rounds, bench.only)


def main() -> None:
    suites = {suite.__name__: suite
              for suite in (pair, crowd, jobs, programs, sizes, abi, scale, simulate)}
    suites["space"] = sample_space
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE",
                        help=f"any of {', '.join(suites)}; by default the first four")
    parser.add_argument("--build", type=Path, default=Path("."), help="Chalk's build folder")
    parser.add_argument("--rounds", type=int, help="by default 3 for space, and 5 for the others")
    parser.add_argument("--seed", type=int, default=1, help="picks the sample of space")
    parser.add_argument("--per-call", type=int, default=12, help="cases in that sample")
    parser.add_argument("--only", default="", help="only the cases whose name has this in it")
    options = parser.parse_args()
    for unknown in set(options.suites) - set(suites):
        parser.error(f"there is no suite {unknown}; there are {', '.join(suites)}")

    build = options.build.resolve()
    folder = build / "bench-output"
    folder.mkdir(exist_ok=True)
    bench = Bench(libraries.chalk(build / "bin"), libraries.installed_peers(), folder,
                  5, options.only, options.seed, options.per_call)
    if not bench.peers and options.suites != ["simulate"]:
        print("No peer was found, so there are no ratios: see docs/performance.md.")
    for name in options.suites or list(suites)[:4]:
        suites[name](replace(bench, rounds=options.rounds or (3 if name == "space" else 5)))


if __name__ == "__main__":
    main()
