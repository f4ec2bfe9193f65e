"""Runs the tests that tests/*/tests.list name, from a build folder. See tests/README.md."""

import argparse
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

TOP = Path(__file__).resolve().parents[1]
BUILD = Path.cwd()
# The folder of an MPICH whose wrappers are to compile the programs. They still run on this build.
MPICH = os.environ.get("TEST_MPICH")
OUTPUT = BUILD / ("test-output/for-mpich" if MPICH else "test-output")
SKIPPED = 77
EMULATOR = shlex.split(os.environ.get("TEST_EMULATOR", ""))
# Otherwise a test inherits the signals that our caller ignores, as nohup and "&" do.
FRESH_SIGNALS = ["env", "--default-signal"]

C_FLAGS = ["-D_GNU_SOURCE", "-pthread", "-Wall", "-Wextra", f"-iquote{TOP}",
           "-g" if MPICH else "--no-buffer-warnings"]
BIN = f"{MPICH}/bin/" if MPICH else ""
COMPILERS = {".c": [BIN + "mpicc", *C_FLAGS], ".cpp": [BIN + "mpicxx", *C_FLAGS],
             **dict.fromkeys((".f", ".f90", ".F90"), [BIN + "mpifort"])}
INTERPRETERS = {".sh": ["bash"], ".py": [sys.executable, "-B"]}
MODES: dict[str, list[str]] = {
    "plain": [], "cells": [], "check": ["--check", "--strict"], "simulate": ["--simulate"],
    "network": ["--network", "2us,1GB/s", "--ranks-per-node", "2"],
    "explore": ["--explore", "--max-runs", "2"]}
SWITCHES = ("threads", "long", "erroneous", "unsimulated", "unexplored", "exercise",
            "standard_abi", "mpich")
SETTINGS = ("status", "limit", "needs", "flags")


@dataclass
class Test:
    name: str
    source: Path
    ranks: list[str]
    options: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)

    @property
    def is_script(self) -> bool:
        return self.source.suffix in INTERPRETERS

    @property
    def program(self) -> Path:
        return OUTPUT / self.name

    @property
    def is_available(self) -> bool:
        tool = "mpifort" if self.source.suffix.lower().startswith(".f") else None
        tool = self.options.get("needs", tool)
        return not tool or (BUILD / "bin" / tool).exists()


def parse_test(folder: Path, words: list[str]) -> Test:
    name, ranks, *options = words if len(words) > 1 else [*words, "-"]
    sources = [path for suffix in ("", *INTERPRETERS, *COMPILERS)
               if (path := folder / (name + suffix)).is_file()]
    if not sources:
        sys.exit(f"{folder}/tests.list: {name} has no source file")
    test = Test(f"{folder.name}/{sources[0].stem}", sources[0], ranks.split(","))
    if "--" in options:
        split = options.index("--")
        options, test.arguments = options[:split], options[split + 1:]
    for option in options:
        key, _, value = option.partition("=")
        if not key.isupper() and key not in SWITCHES + SETTINGS:
            sys.exit(f"{folder}/tests.list: {name} has the unknown option {option}")
        (test.environment if key.isupper() else test.options)[key] = value
    return test


def find_tests(wanted: list[str]) -> list[Test]:
    tests = [parse_test(path.parent, words) for path in sorted(TOP.glob("tests/*/tests.list"))
             if not wanted or any(name.split("/")[0] == path.parent.name for name in wanted)
             for line in path.read_text().splitlines()
             if (words := shlex.split(line, comments=True))]
    for name in wanted:
        if not any(name in (test.name, test.source.parent.name) for test in tests):
            sys.exit(f"there is no test or topic called {name}")
    return [test for test in tests
            if test.name in wanted or test.source.parent.name in wanted
            or not wanted and "exercise" not in test.options]


def compile_test(test: Test) -> Optional[str]:
    """Returns the compiler's complaints if it failed."""
    command = [*COMPILERS[test.source.suffix], str(test.source), "-o", str(test.program), "-lm",
               *shlex.split(test.options.get("flags", "")),
               *shlex.split(os.environ.get("TEST_FLAGS", ""))]
    inputs = [test.source, test.source.parent / "tests.list", TOP / "mpi.h",
              *TOP.glob("tests/*.h"), *test.source.parent.glob("*.h"),
              *test.source.parent.glob("*.inc"), *BUILD.glob("include/*")]
    if test.program.exists() and all(path.stat().st_mtime < test.program.stat().st_mtime
                                     for path in inputs):
        return None
    test.program.parent.mkdir(parents=True, exist_ok=True)
    result = subprocess.run(command, cwd=test.program.parent, capture_output=True, text=True)
    if result.returncode:
        return result.stderr
    print(result.stderr, end="")
    return None


def run_test(test: Test, ranks: str, mode: str) -> tuple[Optional[int], str]:
    """Returns the exit status, or None past the time limit, and all that the test printed."""
    environment = dict(os.environ, SRCDIR=str(test.source.parent), RANKS=ranks, **test.environment)
    if mode == "cells":
        environment["CHALK_SINGLE_COPY"] = "0"
    if test.is_script:
        command = [*INTERPRETERS[test.source.suffix], str(test.source)]
    elif ranks == "-":
        command = [*EMULATOR, str(test.program)]
    else:
        command = [*EMULATOR, str(BUILD / "bin/mpiexec"), *MODES[mode], "-n", ranks, *EMULATOR,
                   str(test.program)]

    scratch = OUTPUT / f"{test.name}.scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    log = OUTPUT / f"{test.name}.log"
    status: Optional[int] = None
    with log.open("w") as output:
        process = subprocess.Popen(FRESH_SIGNALS + command + test.arguments, cwd=scratch,
                                   env=environment, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=output, start_new_session=True)
        try:
            status = process.wait(float(test.options.get("limit", 120)))
        except subprocess.TimeoutExpired:
            pass
        finally:
            if status is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
    if status == 0:
        shutil.rmtree(scratch)
    return status, log.read_text(errors="replace")


def runs_in(mode: str, test: Test, ranks: str) -> bool:
    if MODES[mode] and ("erroneous" in test.options or ranks == "-"):
        return False
    if mode in ("simulate", "network", "explore") and "unsimulated" in test.options:
        return False
    if mode == "explore" and "unexplored" in test.options:
        return False
    return mode == "plain" or not test.is_script


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TOPIC[/TEST]")
    parser.add_argument("--mode", action="append", choices=MODES, help="may be repeated")
    parser.add_argument("--long", action="store_true", help="also run the tests marked long")
    parser.add_argument("--threads", action="store_true", help="only the tests marked threads")
    parser.add_argument("--programs", action="store_true", help="leave out the scripts")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the running test ends too
    os.environ["CHALK_ASSERTIONS"] = "1"
    os.environ.update(PATH=f"{BUILD / 'bin'}:{os.environ['PATH']}", TOP_SRCDIR=str(TOP),
                      TOP_BUILDDIR=str(BUILD))
    tests = [test for test in find_tests(options.names)
             if ("long" not in test.options or options.long or test.name in options.names)
             and ("standard_abi" if MPICH else "mpich") not in test.options
             and ("threads" in test.options or not options.threads)
             and not (test.is_script and options.programs)]
    programs = {test.name: test for test in tests if test.is_available and not test.is_script}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        complaints = dict(zip(programs, pool.map(compile_test, programs.values())))

    passed = failed = skipped = 0
    for mode, test, ranks in ((mode, test, ranks) for mode in options.mode or ["plain"]
                              for test in tests for ranks in test.ranks
                              if runs_in(mode, test, ranks)):
        label = " ".join([test.name, *test.arguments, *["-n", ranks] * (ranks != "-"),
                          *[f"({mode})"] * (mode != "plain")])
        start = time.monotonic()
        status: Optional[int]
        if not test.is_available:
            status, output = SKIPPED, "its language is not built"
        elif complaint := complaints.get(test.name):
            status, output = -1, complaint
        else:
            status, output = run_test(test, ranks, mode)
        if status == SKIPPED:
            skipped += 1
            print(f"skip {label}: {output.strip()}")
        elif status == int(test.options.get("status", 0)):
            passed += 1
            print(f"ok   {label}  {time.monotonic() - start:.2f} s", flush=True)
        else:
            failed += 1
            print(f"FAIL {label}: {'out of time' if status is None else f'status {status}'}")
            print("\n".join("     " + line for line in output.splitlines()[-40:]), flush=True)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed + skipped else 0


if __name__ == "__main__":
    sys.exit(main())
