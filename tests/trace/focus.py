"""A failed job's page names the failure, and only the ranks that ended by themselves get a fate."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from page_data import load, trace

NUMBERS_PER_CALL = 6
subprocess.run(["mpicc", "-pthread", Path(os.environ["SRCDIR"]) / "failures.c", "-o", "failures"],
               check=True)


def focus(run):
    """The rank, and the name of the call or None."""
    calls = [(index, run["spots"][spot]["name"]) for index, lane in enumerate(run["lanes"])
             for spot in lane["events"][::NUMBERS_PER_CALL]]
    lane, call = run["focus"]["lane"], run["focus"]["call"]
    assert call == -1 or calls[call][0] == lane
    return run["lanes"][lane]["process"], calls[call][1] if call >= 0 else None


def fates(run):
    return {lane["process"]: lane["fate"] for lane in run["lanes"] if lane["fate"]}


def check(way, status, rank, call, fate, options=""):
    run = trace(f"-n 4 {options} ./failures {way}", status)
    assert focus(run) == (rank, call), (way, options, focus(run))
    assert fates(run) == ({rank: fate} if fate else {}), (way, options, fates(run))
    assert all(lane["began"] <= lane["ended"] <= run["end"] for lane in run["lanes"])
    return run


run = trace("-n 4 ./failures none")
assert run["focus"] is None and not fates(run)

for options in "", "--simulate":
    check("badrank", 121, 2, "MPI_Send", "error", options)
    check("trunc", 121, 0, "MPI_Recv", "error", options)
    check("segv", 139, 2, None, "crash", options)
    check("inmpi", 139, 2, "MPI_Pack", "crash", options)
    check("assert", 134, 2, None, "crash", options)
    check("abort", 3, 2, "MPI_Abort", "abort", options)
    check("exit", 1, 2, None, "early exit", options)
    check("ret0", 121, 2, None, "early exit", options)
    check("_exit", 1, 2, None, "exit 1", options)
    check("giveup", 1, 2, "MPI_Send", "early exit", options)
    check("late", 1, 2, None, None, options)
    check("killinmpi", 137, 2, "MPI_Reduce_local", "killed by SIGKILL", options)
    run = check("kill", 137, 2, None, "killed by SIGKILL", options)
    assert run["lanes"][2]["ended"] < run["end"]

    # Ranks 0 and 1 only wait for those that the report names.
    check("cycle", 120, 2, "MPI_Recv", None, options)
    check("deadend", 120, 3, "MPI_Recv", None, options)
    check("extra", 120, 2, "MPI_Recv", None, options)

run = check("thread", 121, 2, "MPI_Send", "error")
assert run["lanes"][run["focus"]["lane"]]["thread"] == 1
assert check("cut", 121, 2, None, "error", "-x CHALK_TRACE_MEMORY=256K")["isCut"]

check("mismatch", 122, 0, "MPI_Recv", "type mismatch", "--check")
check("mismatch", 122, 0, "MPI_Recv", None, "--check --keep-going")
assert focus(trace("-n 4 --strict ./failures leak", 122)) == (2, "MPI_Comm_dup")

run = trace("-n 4 ./failures early", 139)
assert focus(run)[1] is None and fates(run)[focus(run)[0]] == "crash"
run = trace("-n 1 ./failures none : -n 1 true", 121)
assert focus(run) == (1, None) and fates(run) == {1: "exit 0"}

Path("hide.sh").write_text("./failures kill; exec sleep 100")
run = trace("-n 4 sh hide.sh", 121)
assert focus(run) == (2, None) and fates(run) == {2: "ended"}

assert focus(trace("--timeout 0.2 -n 1 sleep 100", 124)) == (0, None)

# All wait, directly or not, for the one that is outside MPI.
job = subprocess.Popen("mpiexec -n 4 --trace run.html ./failures spin".split(),
                       stdout=subprocess.PIPE)
pids = [int(job.stdout.readline()) for _ in range(4)]
while not all(") S " in Path(f"/proc/{pid}/stat").read_text() for pid in pids * 2):
    time.sleep(0.01)
job.send_signal(signal.SIGINT)
assert job.wait() == -signal.SIGINT
assert focus(load()) == (2, None) and not fates(load())

subprocess.run("mpiexec -n 4 --trace run.json ./failures kill".split())
events = json.loads(Path("run.json").read_text())["traceEvents"]
assert [(each["name"], each["pid"]) for each in events if each["ph"] == "i"] == [
    ("killed by SIGKILL", 2)]
