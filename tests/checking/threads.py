"""A thread that can wake is never taken for a deadlock, and one that cannot never hides one.

Runs each case of other_thread.c under the language of the argument, and that language's own cases,
both with and without mpiexec. Further arguments choose cases. What a JVM may lack runs apart:
java:virtual is its virtual threads, and java:NAME the garbage collector of that name.
"""

import itertools
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(os.environ["TOP_SRCDIR"]) / "tests"
NATIVE = TESTS / "checking/other_thread.c"
LANGUAGE, _, PART = sys.argv[1].partition(":")
SOURCE = {"c": NATIVE, "python": NATIVE.with_suffix(".py"),
          "java": TESTS / "java/Threads.java"}[LANGUAGE]
SINGLE, FUNNELED, SERIALIZED, MULTIPLE = "0", "1024", "2048", "4096"
LAUNCHERS = [[], ["mpiexec", "-n", "2"]]
DEADLOCK = 120


def skip(reason):
    print(reason)
    sys.exit(77)


def cases_of(path):
    found = re.findall(r"( wakes_| stuck_|\(WAKES\(|\(STUCK\()(\w+)", path.read_text())
    assert found
    return {name: DEADLOCK if "stuck" in kind.lower() else 0 for kind, name in found}


def runs_in_c(cases):
    for case, status in cases.items():
        yield case, ["./other_thread", MULTIPLE, "receives"], status
        yield case, ["./other_thread", MULTIPLE, "joins"], status
    yield "semaphore", ["./other_thread", MULTIPLE, "leaves"], DEADLOCK
    # No other thread may end the wait, so it does not matter what they do.
    for level, case in itertools.product([SINGLE, FUNNELED, SERIALIZED], ["semaphore", "forever"]):
        yield case, ["./other_thread", level, "receives"], DEADLOCK


def runs_in_python(cases):
    for case, status in cases.items():
        yield case, [sys.executable, SOURCE], status


def runs_in_java(cases):
    subprocess.run(["mpijavac", "--release", "11", "-d", ".", SOURCE], check=True)
    os.environ["CLASSPATH"] = os.environ["TOP_BUILDDIR"] + "/.libs/mpi.jar:."
    version = int(subprocess.check_output(["java", "--version"], text=True)
                  .split()[1].split(".")[0].split("-")[0])
    if PART == "virtual" and version < 21:
        skip(f"JDK {version} has no virtual threads")
    if PART in ("", "virtual"):
        for case, status in cases.items():
            if case.startswith("virtual") == (PART == "virtual"):
                yield case, ["java", "Threads"], status
        return
    java = ["java", "-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{PART}GC", "-Xmx64m"]
    if subprocess.run([*java, "-version"], capture_output=True).returncode != 0:
        skip(f"this JVM has no {PART} collector")
    yield "java_no_thread", [*java, "-XX:ActiveProcessorCount=8", "Threads"], DEADLOCK
    yield "java_collections", [*java, "-XX:+ExplicitGCInvokesConcurrent", "Threads"], 0


def problem_of(run):
    (case, command, status), launcher = run
    command = ["timeout", "60", *launcher, *command]
    result = subprocess.run(command, env={**os.environ, "CASE": case}, capture_output=True,
                            text=True)
    line = SOURCE.read_text().split(" stuck\n")[0].count("\n") + 1
    if status:
        is_right = ": deadlock:" in result.stderr and f"{SOURCE.name}:{line} " in result.stderr
    else:
        is_right = ": deadlock:" not in result.stderr
    if is_right and result.returncode == status:
        return None
    return f"==== CASE={case} {command}: status {result.returncode}, not {status}\n{result.stderr}"


compiler = ["mpicc", "-pthread", "-fopenmp", NATIVE, "-o"]
subprocess.run([*compiler, "other_thread", "-lrt"], check=True)
subprocess.run([*compiler, "libother_thread.so", "-shared", "-fPIC", "-lrt"], check=True)
runs = globals()["runs_in_" + LANGUAGE]({**cases_of(NATIVE), **cases_of(SOURCE)})
runs = [run for run in runs if run[0] in sys.argv[2:] or not sys.argv[2:]]
can_prove = all(os.access(f"/proc/self/{name}", os.R_OK) for name in ["syscall", "timers"])
runs = list(itertools.product([run for run in runs if can_prove or not run[2]], LAUNCHERS))
with ThreadPoolExecutor(3 if LANGUAGE == "java" else 8) as pool:
    problems = [problem for problem in pool.map(problem_of, runs) if problem]
print(*problems, f"{len(problems)} of {len(runs)} runs went wrong", sep="\n")
if not problems and not can_prove:
    skip("this kernel does not show what a thread waits for, so no deadlock was tried")
sys.exit(bool(problems))
