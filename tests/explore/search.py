"""--explore runs each order once, names the choices behind a failure, and says when it stops short.
"""

import os
import pty
import re
import signal
import subprocess
import sys
import time
from itertools import permutations
from math import factorial
from pathlib import Path

from searching import DEADLOCK, FINDING, TIMEOUT, build, line_of, mpiexec, replay_command

for source in ("orders.c", "polling.c", "windows.c"):
    build(source)
SEND, RECEIVE = line_of("ways.h", "/* the send */"), line_of("ways.h", "/* the receive */")
TEST = line_of("polling.c", "/* the test */")
LOCK, LOOK = line_of("windows.c", "/* the lock */"), line_of("windows.c", "/* the look */")


def orders(digits):
    return {"".join(order) for order in permutations(digits)}


def passes(way, ranks, outcomes, runs, options=""):
    """`runs` is their number, or a range."""
    result = mpiexec(f"--explore {options} -n {ranks} ./{way}", 0, "tried all")
    found = result.report["exploration"]
    assert found["complete"] and not result.report["warnings"], found
    assert found["runs"] == len(result.seen), (found, result.seen)
    assert found["runs"] in (runs if isinstance(runs, range) else [runs]), found
    assert outcomes is None or set(result.seen) == outcomes, result.seen
    return result


def fails(arguments, status, *patterns):
    """The printed command must fail alike, every time."""
    result = mpiexec(f"--explore {arguments}", status, *patterns)
    assert not result.report["exploration"]["complete"]
    for options in ("", "", "--trace run.json", "--check"):
        again = mpiexec(f"{options} {replay_command(result)}", status)
        assert again.stdout == result.stdout and "--replay" not in again.stderr, again
    return result


def counts():
    for senders in range(1, 5):
        passes("orders gather", senders + 1, orders("1234"[:senders]), 2 * factorial(senders))
    passes("orders gather", 4, orders("123"), 12, "--check --strict")
    passes("orders slow", 3, orders("12"), 4)
    passes("orders phases", 3, None, 2 * 2 ** 3)
    passes("orders independent", 4, {"22", "23", "32", "33"}, 2 * 2 ** 4)
    passes("orders relayed", 4, orders("12"), 4)
    passes("orders overtaken", 3, orders("12"), 3)
    passes("orders overtaken", 3, orders("12"), 3, "--check --strict")
    passes("orders probed", 3, {"112", "121", "212", "221"}, 8)
    passes("polling waitany", 4, orders("123"), 12)
    passes("polling waitsome", 3, {"120", "1020", "2010"}, 6)
    passes("polling probed_twice", 2, {"1"}, 2)
    passes("orders reduced", 4, {"1", "2"}, 3)
    passes("orders spawned", 2, {"11", "12", "21", "22"}, 8)
    passes("polling partitions", 2, {"000", "001", "010", "011", "101", "111"}, 12)
    passes("polling cancel_after_test", 2, {"00", "01", "10"}, 9)
    passes("polling cancel", 2, {"0", "1"}, 1 + 4)
    passes("windows locks", 4, orders("123"), 12)
    passes("windows locks", 4, orders("123"), 12, "--check --strict")
    passes("windows atomics", 4, set("123"), 12)
    passes("windows sums", 4, {"6"}, 2)


def loops():
    """One that gives up is tried with every number of failures. One that does not is a wait."""
    passes("polling retry", 2, set("012345"), 12)
    passes("polling slow_retry", 2, set("01234"), 10)
    passes("windows retry", 3, set("0123"), range(8, 20))
    passes("windows look_then_append", 3, {"1212", "1221", "2112", "2121"}, range(12, 24))
    assert f"wait: rank 0's MPI_Test at {TEST}" in passes("polling slow_wait", 2, None, 3).stderr
    assert f"MPI_Fetch_and_op at {LOOK}" in passes("windows atomic_flag", 3, {"9"}, 5).stderr
    passes("polling round_robin", 4, orders("123"), range(12, 60))
    passes("polling iprobe", 4, orders("123"), range(12, 16))
    passes("polling consensus", 3, {"2"}, range(2, 300))
    passes("windows plain_flag", 3, {"0"}, 2)
    passes("windows own_flag", 4, {"2", "3"}, 4)
    passes("windows spin_lock", 3, orders("12"), range(4, 12))
    passes("windows spin_lock", 4, orders("123"), range(12, 110))


def failures():
    result = fails("-n 4 ./orders gather 312", 3,
                   f"this happens when the receive at {RECEIVE} takes rank 3's message "
                   rf"\({SEND}\) before rank 1's \(on rank 0\)\n\n")
    assert result.stdout == "saw 312\n" and len(result.report["exploration"]["choices"]) == 1
    fails("-n 4 ./orders gather 321", 3, "rank 3's message .* before rank 1's",
          r"and when .* rank 2's message .* before rank 1's \(rank 0's 2nd time there\)")
    fails("-n 4 ./orders gather 123", 3, "takes rank 1's message .* before rank 2's")
    fails("-n 4 ./orders relayed 21", 3, "takes rank 2's message .* before rank 1's")
    fails("-n 3 ./orders overtaken 21", 3, "takes rank 2's message")
    fails("-n 2 ./orders unsafe", DEADLOCK, "standard sends are not buffered",
          "this happens when no send is buffered")
    fails("-n 3 ./orders probed 212", 3, "the probe at .* finds rank 2's", "takes rank 1's")
    fails("-n 3 ./polling waitany 21", 3, "MPI_Waitany at .* from rank 2 before .* from rank 1")
    fails("-n 3 ./polling waitsome 1020", 3, "MPI_Waitsome at .* does not yet return .* rank 2")
    fails("-n 2 ./polling retry 5", 3, f"MPI_Test at {TEST} fails 5 times in a row")
    fails("-n 3 ./windows retry 3", 3, "rank 2's MPI_Accumulate at .* comes only after all")
    fails("-n 2 ./polling cancel_after_test 00", 3, "MPI_Test at .* does not succeed yet")
    fails("-n 2 ./orders spawned 22", 3, "takes .* message")
    fails("-n 3 ./polling waitsome 120", 3, "MPI_Waitsome at .* already returns .* from rank 1")
    fails("-n 2 ./windows crossed_locks", DEADLOCK, "when rank 0's MPI_Win_lock .* before rank 1's")
    assert "clock" not in mpiexec("--explore -n 2 ./polling counted 3", 3, "fails 3 times").stderr
    result = mpiexec("--explore -n 2 ./polling deadline 0", 3, "That loop goes by the clock")
    assert not result.report["exploration"]["repeats"]
    fails("-n 2 ./polling cancel 1", 3, "has not got rank 1's message")
    fails("-n 3 ./windows locks 21", 3, f"rank 2's MPI_Win_lock at {LOCK} comes before rank 1's")
    fails("-n 3 ./windows atomics 1", 3, "rank 2's MPI_Fetch_and_op at .* comes before rank 1's")
    fails("--check -n 3 ./orders mistyped", FINDING, "type mismatch", "takes rank 2's message")
    fails("-n 3 ./windows sums 3", 3, "in the plain order")
    result = fails("--record 'my run' -n 3 ./orders gather 21", 3, "--replay 'my run' -n 3")
    assert result.report["exploration"]["file"] == "my run"
    assert "plain order" not in mpiexec("--explore -n 2 ./absent", 127).stderr


def output():
    result = mpiexec("--explore -n 3 ./orders prints", 0,
                     "warning: varying output: line 1 of rank 0",
                     'is "rank 0 saw "12""', 'is "rank 0 saw "21"" when the receive .* rank 2')
    assert sorted(result.stdout.splitlines()) == ['rank 0 saw "12"', 'rank 1 saw ""',
                                                  'rank 2 saw ""']
    assert [warning["kind"] for warning in result.report["warnings"]] == ["varying output"]
    assert result.report["exploration"]["runs"] == 4 and result.report["exploration"]["complete"]
    result = mpiexec("--explore --strict -n 3 ./orders prints", FINDING)
    assert [finding["kind"] for finding in result.report["findings"]] == ["varying output"]
    mpiexec("--explore --strict --ignore varying-output -n 3 ./orders prints", 0)

    result = mpiexec("--explore -n 2 ./polling counted", 0, 'It is "1 failed" when MPI_Test')
    assert "clock" not in result.stderr
    result = mpiexec("--explore -n 3 ./orders timed", 0, "output does not repeat itself")
    assert not result.report["warnings"] and result.report["exploration"]["complete"]
    for ranks in (2, 3):
        found = mpiexec(f"--explore -n {ranks} ./orders by_the_clock", 0,
                        "program does not repeat itself").report["exploration"]
        assert not found["complete"] and not found["repeats"]

    Path("input").write_text("7\n")
    with open("input") as file, subprocess.Popen(["yes", "7"], stdout=subprocess.PIPE) as endless:
        for streams in ({"input": "7"}, {"stdin": file}, {"stdin": endless.stdout}):
            result = mpiexec("--explore -n 3 ./orders reads", 0, **streams)
            assert sorted(result.seen) == ["712", "712", "721", "721"], result.seen
        endless.kill()


def terminal():
    Path("seen").write_text("")
    ours, theirs = pty.openpty()
    with subprocess.Popen("mpiexec --explore -n 5 ./orders reads".split(), stdin=theirs,
                          stdout=theirs, stderr=theirs) as job:
        os.write(ours, b"7\n")
        shown = b""
        while b"tried all 48 orders" not in shown:
            shown += os.read(ours, 4096)
    assert job.returncode == 0 and re.search(rb"\r\033\[Kmpiexec: --explore: run 1", shown), shown
    assert {line[0] for line in Path("seen").read_text().split()} == {"7"}


def limits():
    def stops(arguments, pattern):
        result = mpiexec(f"--explore {arguments}", 0, "there may be more", pattern)
        assert not result.report["exploration"]["complete"] and "tried all" not in result.stderr
        return result

    # The first to be tried are one departure from the plain order.
    seen = stops("--max-runs 8 -n 4 ./orders gather", "limit of 8 runs").seen
    assert set(seen) == {"123", "213", "312", "132"} and len(seen) == 8, seen
    stops("--max-runs 11 -n 4 ./orders gather", "limit of 11 runs")
    passes("orders gather", 4, None, 12, "--max-runs 12")
    stops("--timeout 2 -n 9 ./orders gather", "time limit of 2 s")
    stops("-n 2 ./polling chatty", "32 in a row")
    mpiexec("--explore --timeout 5 -n 3 ./orders hangs", TIMEOUT, "takes rank 2's message")

    Path("seen").write_text("")
    with subprocess.Popen("mpiexec --explore -n 9 ./orders prints".split(), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        while len(Path("seen").read_text().split()) < 9:
            time.sleep(0.01)
        job.send_signal(signal.SIGTERM)
        printed, said = job.communicate()
    assert job.returncode == 128 + signal.SIGTERM and printed.count("saw") == 9, (job, printed)
    assert "there may be more" in said and "signal 15" in said, said


def livelock():
    mpiexec("--explore -n 3 ./polling polls_for_ever", DEADLOCK, "possible deadlock",
            "this run ends here", "takes rank 2's message")
    mpiexec("--explore -n 2 ./windows plain_flag", DEADLOCK, "rank 1 spins on a window")


def examples():
    top = Path(os.environ["TOP_SRCDIR"])
    for source in sorted((top / "examples").glob("*.c")):
        subprocess.run(["mpicc", "-O2", source, "-o", "lesson"], check=True)
        arguments = {"swap": "-n 2 ./lesson sendrecv", "rounds": "-n 3 ./lesson tags",
                     "amdahl": "-n 3 ./lesson 1000"}.get(source.stem, "-n 4 ./lesson")
        result = mpiexec(f"--explore --strict --max-runs 20 {arguments}", 0, "none fails")
        assert not result.report["warnings"] and result.report["exploration"]["repeats"], source


def fortran():
    build("in_fortran.f90", "mpifort")
    mpiexec("--explore -n 4 ./in_fortran", 0, "tried all 12 orders")
    fails("-n 4 ./in_fortran 3", 1, r"receive at in_fortran.f90:\d+ takes rank 3's message")


globals()[sys.argv[1]]()
