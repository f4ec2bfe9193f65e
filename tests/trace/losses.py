"""Where time was lost: the named patterns, what is no loss, the advice, and the three outputs."""

import json
import os
import re
import subprocess
from pathlib import Path

import page_data
from scenes import place, run


def load(path):
    return json.loads(Path(path).read_text())


def losses(options, scene):
    run(f"--trace run.json --report report.json {options}", scene)
    return load("report.json")["losses"]


def page(options, scene):
    run(f"--trace run.html {options}", scene)
    return page_data.load()


def check_first(options, scene, kind, caused_by, seconds):
    first = losses(options, scene)[0]
    assert (first["kind"], first["caused_by"]) == (kind, caused_by), first
    assert 0.85 * seconds < first["seconds"] < 1.3 * seconds, first
    return first


# Rank 2 is 0.2 s late, and three ranks wait for it.
first = check_first("-n 4 --simulate", "imbalance", "imbalance", [2], 0.6)
assert first["places"][1] == place("sum")

# Threads that wait beside the ranks' work lose nothing.
check_first("-n 4 --simulate", "listener", "imbalance", [2], 0.6)
assert losses("-n 8 --simulate", "nothing") == []

# Each of 5 ranks holds up the 4 others for 0.05 s, in a receive or at the end.
first = losses("-n 5 --simulate", "chain")[0]
assert (first["kind"], sorted(first["caused_by"])) == ("chain", [0, 1, 2, 3, 4]), first
assert 0.9 < first["seconds"] < 1.3, first

NETWORK = "--network 50ms,1GB/s"
assert losses(f"-n 5 {NETWORK}", "loop")[0]["kind"] == "send_loop"
assert {each["kind"]: each["caused_by"] for each in losses(f"-n 5 {NETWORK}", "collect")}[
    "receive_loop"] == [0]
assert {each["kind"] for each in losses(f"-n 16 {NETWORK}", "tree")} == {"communication"}

assert "MPI_Irecv" in check_first("-n 2 --simulate", "sender", "late_sender", [0], 0.2)["advice"]
first = check_first("-n 2 --simulate", "nonblocking", "late_sender", [0], 0.2)
assert not re.search("MPI_I|nonblocking", first["advice"]), first

assert "little data" in losses("-n 4 --network 1ms,1GB/s", "halo 50")[0]["advice"]
assert {each["kind"] for each in losses("-n 4 --seed 1", "imbalance")} <= {"imbalance",
                                                                           "imbalance_at_end"}

first = losses("-n 4 --network 1ms,1GB/s", "counter")[0]
assert (first["kind"], first["places"]) == (
    "lock", [place("take the counter"), place("release the counter")]), first
assert "MPI_Fetch_and_op" not in first["advice"], "the program uses that already"

first = losses("-n 6 --simulate", "holders")[0]
assert (first["kind"], sorted(first["caused_by"])) == ("lock", [1, 2]), first
assert 0.9 < first["seconds"] < 1.1, first
# The log ends before the holder lets go, which is no reason to blame those who wait.
for each in losses("-n 4 --simulate -x CHALK_TRACE_MEMORY=512K", "holders 100000"):
    assert each["caused_by"] == [1], each

# A rank that starts late is no loss, whatever call the others wait in.
Path("late.sh").write_text('[ "$CHALK_RANK" = 1 ] && sleep 1; exec "$@"')
for scene in "halo 3", "collectives", "windows":
    command = f"mpiexec -n 3 --profile --report report.json sh late.sh ./scenes {scene}"
    subprocess.run(command.split(), check=True, capture_output=True)
    report = load("report.json")
    assert report["profile"]["waiting_seconds"] > 1.5
    assert sum(each["seconds"] for each in report["losses"]) < 1, report["losses"]

# The terminal says what the report does.
text = run("-n 2 --simulate --profile --report report.json", "sender")
first = load("report.json")["losses"][0]
assert f"{first['title']}. {first['text']} {first['advice']}" in " ".join(text.split()), text
assert "where time was lost" in run("--scaling 2,4", "imbalance")
assert "where time was lost" not in run("-n 2 --trace run.json", "deadlock", status=120)
assert not load("report.json")["losses_cut_off"]
assert "lost in the first" in run("-n 2 --network 1ms,1GB/s --profile --report report.json "
                                  "-x CHALK_TRACE_MEMORY=1M", "halo 20000")
assert load("report.json")["losses_cut_off"]
run("-n 2 --report report.json", "sender")
assert "losses" not in load("report.json")

# The critical path runs through the ranks of a chain in their order, without a gap.
data = page("-n 5 --simulate", "chain")
path = list(zip(*[iter(data["criticalPath"])] * 3))
assert [lane for lane, start, end in path if end - start > 4e7] == [0, 1, 2, 3, 4], path
assert all(one[2] == other[1] for one, other in zip(path, path[1:])) and path[-1][2] == data["end"]

# One rank at a time holds an exclusive lock, whose target is named by its lane.
run("-n 4 --trace run.json --profile --report report.json", "counter")
edges = [each for each in load("run.json")["traceEvents"] if each["cat"] == "epoch"]
assert {each["name"] for each in edges} == {"exclusive lock on rank 3 (rank 0 of the window)"}
held = sorted((begin["ts"], end["ts"]) for begin, end in zip(edges[::2], edges[1::2]))
assert len(held) == 1200 and all(one[1] <= other[0] for one, other in zip(held, held[1:]))
fetch = load("report.json")["profile"]["functions"]["MPI_Fetch_and_op"]
assert (fetch["bytes_sent"], fetch["bytes_received"]) == (0, 4800), "MPI_NO_OP sends nothing"

os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
first = losses("-n 4", "busy")[0]
assert first["kind"] == "too_few_cores" and "--simulate" in first["advice"], first
assert page("-n 4", "busy")["starvedPercent"] >= 20
assert "too_few_cores" not in [each["kind"] for each in losses("-n 4 --simulate", "busy")]
