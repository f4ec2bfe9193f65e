"""Does the course as a student would: each command of examples/README.md, then each "Try"."""

import os
import re
import subprocess
from pathlib import Path

EXAMPLES = Path(os.environ["TOP_SRCDIR"]) / "examples"
DEADLOCK, ERROR, FINDING = 120, 121, 122


def build(name, *edits):
    """Returns the compiler's warnings. An edit is a pattern, and what its last match becomes."""
    text = (EXAMPLES / f"{name}.c").read_text()
    for pattern, replacement in edits:
        *_, match = re.finditer(pattern, text, re.S)
        text = text[:match.start()] + match.expand(replacement) + text[match.end():]
    Path(f"{name}.c").write_text(text)
    checks = [] if any("MPI_FLOAT" in edit for edit in edits) else ["--no-buffer-warnings"]
    return subprocess.run(["mpicc", *checks, f"{name}.c", "-o", name], check=True, text=True,
                          stderr=subprocess.PIPE).stderr


def run(command, status, *phrases):
    result = subprocess.run(["mpiexec", *command.split()], text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
    assert result.returncode == status, (command, result.returncode, result.stdout)
    for phrase in phrases:
        assert re.search(phrase, result.stdout), (command, phrase, result.stdout)


# 1000 times the binomial coefficient C(80, 40), over 2 to the 80th.
HOTTEST = "The hottest cell is now at 88.928 degrees"
OUTCOMES = {
    "./hello": (0, "Hello from rank 3 of 4"),
    "./ring": (0, "The token came back as 6"),
    "./swap receive-first": (DEADLOCK, r"swap.c:\d+ +MPI_Recv"),
    "--check ./swap send-first": (DEADLOCK, r"swap.c:\d+ +MPI_Send"),
    "./swap": (0, "Rank 0 got 101", "Rank 1 got 100"),
    "./pi": (0, "Pi is about 3.14159265"),
    "./broadcast": (0, "The loop reached 16 ranks", "The tree reached 16 ranks"),
    "./heat": (0, HOTTEST),
    "./columns": (0, "Rank 2 has column 2 12 22"),
    "./workers": (0, "There are 41538 primes below 500000"),
    "./rows": (0, "The ranks of row 1 add up to 12"),
    "./library": (0, "Rank 1 holds 3, after 1 duplicate"),
    "./merge": (0, "Rank 1 heard 6 and is now rank 3"),
    "./counter": (0, "The counter is at 100"),
    "./list": (0, "The list has 12 nodes, which add up to 18"),
    "./amdahl": (0, "384000 sequences has 778 steps", r"\n +64 +[\d.]+ m?s "),
    "./rounds tags": (0, "Round 2 has 4 votes", "tried all 8 orders"),
    ".choices": (1, "Round 1 has 3 votes"),
    "./rounds": (0, "Round 2 has 4 votes"),
    "./overlap": (0, "In turn: the sum is 13736", "At once: the sum is 13736"),
}

commands = re.findall(r"^    mpiexec (.*)", (EXAMPLES / "README.md").read_text(), re.M)
for source in EXAMPLES.glob("*.c"):
    assert any(f"./{source.stem}" in command for command in commands), source
    build(source.stem)
for command in commands:
    outcome = next(outcome for words, outcome in OUTCOMES.items() if words in command)
    run(command, *outcome)
    if "./swap" not in command and "./rounds" not in command:
        run(f"--check --strict {command}", *outcome)
run("-n 1 ./heat", 0, HOTTEST)


def attempt(name, edits, options, status, *phrases):
    build(name, *edits)
    run(f"{options} ./{name}", status, *phrases)


attempt("hello", [(r"MPI_Finalize\(\);", "")], "-n 4", ERROR, "without calling MPI_Finalize")
attempt("ring", [("left, 0", "left, 1")], "-n 4", DEADLOCK, "but with tag 0")
attempt("ring", [(r"\(rank \+ 1\) % size", "rank + 1")], "-n 4", ERROR, "dest is 4")

build("swap", (r'strcmp\(way, "receive-first"\) == 0', "rank > other"))
run("-n 2 --check ./swap send-first", 0, "Rank 0 got 101")

attempt("pi", [(r"MPI_Bcast\(", "if (rank == 0) MPI_Bcast(")], "-n 4", DEADLOCK, "pi.c")
run("-n 4 --check ./pi", FINDING, "rank 0 calls MPI_Bcast")

attempt("broadcast", [("int main", "static void by_library(void) { MPI_Bcast(data, COUNT, "
                                   "MPI_DOUBLE, 0, MPI_COMM_WORLD); }\nint main"),
                      ('"loop", by_loop', '"library", by_library')],
        "-n 8 --network 50us,100MB/s", 0, "The library reached 8 ranks")

OVERLAPPED = """MPI_Request requests[4];
    MPI_Irecv(&rod[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&rod[count + 1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&rod[count], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&rod[1], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    double before = rod[1], second = rod[2];
    for (int i = 2; i < count; i++) {
        double here = rod[i];
        rod[i] = (before + 2 * here + rod[i + 1]) / 4;
        before = here;
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    rod[1] = (rod[0] + 2 * rod[1] + second) / 4;
    rod[count] = (before + 2 * rod[count] + rod[count + 1]) / 4;"""
overlap = (r"MPI_Sendrecv.*before = here;\s*}", OVERLAPPED)
attempt("heat", [overlap], "-n 4 --check", 0, HOTTEST)
attempt("heat", [overlap, ("i < count", "i <= count")], "-n 4 --check", FINDING, "MPI_Isend")

attempt("columns", [(r"MPI_Type_commit\(&column\);", "")], "-n 4", ERROR, "not been committed")
assert "holds int" in build("columns", ("MPI_INT", "MPI_FLOAT"))
run("-n 4 ./columns", 0, "Rank 2 has column 2 12 22")
run("-n 4 --check ./columns", FINDING, "wrong datatype")

attempt("workers", [("TASKS 20", "TASKS 4"), ("RANGE 25000", "RANGE 125000")], "-n 4", 0, "41538")
attempt("rows", [(r"MPI_Comm_free\(&row\);", "")], "-n 6 --check", 0, "warning: .* never freed")
attempt("library", [(r"private_duplicate\(comm\)", "comm")], "-n 4", DEADLOCK, "Sendrecv_replace")
attempt("merge", [("between, odd", "between, !odd")], "-n 5", 0, "Rank 1 heard 6 and is now rank 0")

shared = ("MPI_LOCK_EXCLUSIVE", "MPI_LOCK_SHARED")
atomic = (r"MPI_Get\(.*MPI_Put\(.*?;",
          "MPI_Fetch_and_op(&(int){1}, &value, MPI_INT, 0, 0, MPI_SUM, window);")
attempt("counter", [shared], "-n 4 --check", FINDING, "window conflict")
attempt("counter", [shared, atomic], "-n 4 --check", 0, "The counter is at 100")
attempt("list", [(r"MPI_Win_attach\(window, node.*?;", "")], "-n 4", ERROR, "has not attached")

attempt("amdahl", [("NUMBER 10", "NUMBER 1")], "--scaling 1,4", 0, "strong scaling")
run("--scaling 1,4 ./amdahl {n}0000", 0, "weak scaling", "of 40000 sequences")

EARLY_WAIT = (r"(double sum = search\(block\);)\s*(MPI_Waitall.*?;)", r"\2 \1")
attempt("overlap", [EARLY_WAIT], "-n 8 --network 50us,100MB/s", 0, "At once: the sum is 13736")

QUICK = ("usleep.50000.", "")
build("rounds", QUICK)
run("-n 4 --explore ./rounds tags", 0, "tried all 72 orders")
run("-n 3 --explore ./rounds", 1,
    "receive at rounds.c:14 takes rank 1's message .* before rank 2's")
attempt("rounds", [QUICK, (r"(MPI_Send.*?\})", r"\1 MPI_Barrier(MPI_COMM_WORLD);")],
        "-n 3 --explore", 0, "tried all 8 orders")
attempt("rounds", [QUICK, ("MPI_Send", "MPI_Ssend")], "-n 3 --explore", 1, "this happens when")
