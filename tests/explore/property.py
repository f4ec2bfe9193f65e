"""--explore finds exactly the outcomes that a brute-force model allows, on random programs.

Usage: property.py [FIRST_SEED COUNT]. With VERBOSE set, it prints a line for each program.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from model import ANY, KINDS, MAY_FAIL, check_known_counts
from programs import describe, encode, generate

DEFAULT_SEEDS = range(200)
DEADLOCK = 120


def features(case):
    """What a program puts to the test."""
    found = case.buffered.exercised | case.unbuffered.exercised | {f"{len(case.program)} ranks"}
    if case.buffered.outcomes != case.unbuffered.outcomes:
        found.add("buffering matters")
    for ops in case.program:
        found |= {"second communicator" for op in ops if op.comm}
        found |= {"any tag" for op in ops if op.tag == ANY}
        found |= {f"{n} tests in a row" for n in (2, 3) for line, op in enumerate(ops)
                  if op.kind in MAY_FAIL and ops[line:line + n] == [op] * n}
    return found


def check(seed, case, deadlocks):
    """Returns the number of runs, or None after describing a mismatch."""
    program, log, report = Path("prog"), Path("log"), Path("r.json")
    program.write_text(encode(case.program))
    log.write_text("")
    report.unlink(missing_ok=True)
    result = subprocess.run(["mpiexec", "--explore", "--report", report, "-n",
                             str(len(case.program)), "./interpreter", program, log],
                            capture_output=True, text=True)
    exploration = json.loads(report.read_text()).get("exploration", {}) if report.exists() else {}
    logged = {line.strip() for line in log.read_text().splitlines()}
    allowed = case.buffered.outcomes | case.unbuffered.outcomes

    def when(outcome):
        if outcome not in case.unbuffered.outcomes:
            return "only if buffered"
        return "either way" if outcome in case.buffered.outcomes else "only if unbuffered"

    problems = [f"invented: {outcome}" for outcome in sorted(logged - allowed)]
    if result.returncode != (status := DEADLOCK if deadlocks else 0):
        problems.append(f"the status is {result.returncode}, not {status}")
    if not deadlocks:
        problems += [f"missed ({when(outcome)}): {outcome}" for outcome in sorted(allowed - logged)]
        if exploration.get("complete") is not True:
            problems.append(f"the exploration is not complete: {exploration}")
    if not problems:
        return exploration.get("runs", 0) if deadlocks else exploration["runs"]
    print(f"seed {seed}", describe(case.program), sep="\n")
    for name, behaviour in (("buffered", case.buffered), ("unbuffered", case.unbuffered)):
        print(f"the model, {name}: {len(behaviour.outcomes)} outcomes,",
              "can deadlock" if behaviour.deadlocks else "no deadlock")
    print(*problems, result.stderr, sep="\n")
    return None


def main():
    seeds = DEFAULT_SEEDS
    if sys.argv[1:]:
        first, count = map(int, sys.argv[1:])
        seeds = range(first, first + count)
    check_known_counts()
    # Without optimisation each call site stays one, which is how a polling loop is recognised.
    subprocess.run(["mpicc", "-O0", "-g", os.environ["SRCDIR"] + "/interpreter.c", "-o",
                    "interpreter"], check=True)

    exercised, failed, all_outcomes, all_runs = set(), [], 0, 0
    for seed in seeds:
        case = generate(seed)
        deadlocks = case.buffered.deadlocks or case.unbuffered.deadlocks
        # Exploration ends at a deadlock, so such a program may leave its operations untried.
        exercised |= {"deadlock"} if deadlocks else features(case)
        outcomes = len(case.buffered.outcomes) + len(case.unbuffered.outcomes)
        runs = check(seed, case, deadlocks)
        if runs is None:
            failed.append(seed)
            continue
        all_outcomes += outcomes
        all_runs += runs
        if os.environ.get("VERBOSE"):
            print(f"seed {seed}: {outcomes} outcomes, {runs} runs" + ", deadlock" * deadlocks)
    print(f"{len(seeds) - len(failed)} programs, {all_outcomes} outcomes, {all_runs} runs")
    if failed:
        sys.exit(f"mismatches with {len(failed)} more programs, seeds {failed}")
    if seeds is DEFAULT_SEEDS:
        wanted = {*KINDS, "skipped line", "last source", "second communicator", "any tag",
                  "2 tests in a row", "3 tests in a row", "2 ranks", "3 ranks", "4 ranks",
                  "buffering matters", "deadlock"}
        assert wanted <= exercised, wanted - exercised


if __name__ == "__main__":
    main()
