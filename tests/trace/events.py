"""--trace FILE.json: calls, messages and epochs, however the job ends."""

import json
import signal
import subprocess
from collections import Counter

from scenes import place, run


def load():
    with open("run.json") as file:
        return json.load(file)


def trace(options, scene, status=0):
    run(f"--trace run.json {options}", scene, status)
    return load()["traceEvents"]


def calls(events, name, rank):
    return [each for each in events if (each["ph"], each["name"], each["pid"]) == ("X", name, rank)]


def call_around(events, end):
    return [each["name"] for each in events if each["ph"] == "X" and each["tid"] == end["tid"]
            and each["ts"] <= end["ts"] <= each["ts"] + each["dur"] + 0.001][-1]


def flows(events):
    ends = {each["id"]: each for each in events if each["ph"] == "f"}
    pairs = [(each, ends[each["id"]]) for each in events if each["ph"] == "s"]
    assert all(start["ts"] <= end["ts"] for start, end in pairs)
    return sorted(pairs, key=lambda pair: pair[0]["ts"])


def unfinished(events):
    return {each["pid"]: each["name"] for each in events if each.get("args", {}).get("unfinished")}


events = trace("-n 2", "messages")
assert load()["version"] == 1 and load()["otherData"] == {"status": 0, "cut_off": False}
sends = [each["args"] for each in calls(events, "MPI_Send", 0)]
assert [each["count"] for each in sends] == [1, 2, 3, 100000, 5]
del sends[1]["waiting_us"]
assert sends[1] == {"place": place("three sends"), "count": 2, "dest": 1, "tag": 7,
                    "datatype": "MPI_INT", "comm": "MPI_COMM_WORLD"}
assert sends[4]["dest"] == "MPI_PROC_NULL"
assert [(each["args"]["source"], each["args"]["tag"]) for each in calls(events, "MPI_Recv", 1)] == [
    ("MPI_ANY_SOURCE", 7)] * 3 + [(0, "MPI_ANY_TAG")]
assert len(flows(events)) == 14
assert [(start["args"]["bytes"], call_around(events, start), call_around(events, end))
        for start, end in flows(events)[:4]] == [(size, "MPI_Send", "MPI_Recv")
                                                 for size in (4, 8, 12, 400000)]

events = trace("-n 2", "windows")
assert Counter(each["name"] for each in events if each["ph"] == "b") == {
    "fence epoch": 2, "exposure epoch": 2, "access epoch": 2, "exclusive lock on rank 0": 2}
assert calls(events, "MPI_Get", 1)[0]["args"]["win"] == f"window from {place('window')}"
held = {each["ph"]: each["ts"] for each in events if "lock on" in each["name"] and each["pid"]}
assert held["e"] - held["b"] > 99000

events = trace("-n 1", "names")
assert [each["args"]["comm"] for each in calls(events, "MPI_Barrier", 0)] == [
    f"communicator from {place('duplicate')}", '</script><b id="bold">\ufffd']
outer, inner = calls(events, "MPI_Comm_free", 0)
assert outer["ts"] < inner["ts"] and inner["ts"] + inner["dur"] <= outer["ts"] + outer["dur"]

events = trace("-n 2", "threads")
assert len(flows(events)) == 600
assert len({each["tid"] for each in calls(events, "MPI_Sendrecv", 0)}) <= 2, "lanes are reused"
assert len({each["tid"] for each in events if each["pid"] == 0}) >= 2

events = trace("-n 1", "spawn")
assert [(start["pid"], end["pid"]) for start, end in flows(events)] == [(0, 1)]
assert {"name": "rank 0 of spawned world 1"} in [each["args"] for each in events if "args" in each]

polls = calls(trace("-n 1", "polling 200000"), "MPI_Iprobe", 0)
assert sum(each["args"].get("polls", 1) for each in polls) == 200000 and len(polls) < 100000

# On a network, a collective shows its messages.
events = trace("-n 4 --network 1us,1GB/s", "imbalance")
assert {start["name"] for start, _ in flows(events)} == {"step of a collective"}

assert "run.json is cut off" in run("-n 2 --trace run.json -x CHALK_TRACE_MEMORY=64K", "halo 5000")
events = load()["traceEvents"]
assert load()["otherData"]["cut_off"] and 0 < len(calls(events, "MPI_Send", 0)) < 2000
assert max(each["ts"] for each in events) == events[-1]["ts"] and "cut off" in events[-1]["name"]

assert unfinished(trace("-n 2", "deadlock", status=120)) == {0: "MPI_Recv", 1: "MPI_Recv"}
events = trace("-n 2", "crash", status=134)
assert [(each["name"], each["pid"]) for each in events if each["ph"] == "i"] == [("crash", 1)]
assert calls(trace("-n 1", "error", status=121), "MPI_Send", 0)[0]["args"]["failed"]

job = subprocess.Popen("mpiexec -n 1 --trace run.json ./scenes endless".split(),
                       stdout=subprocess.PIPE)
job.stdout.readline()
job.send_signal(signal.SIGINT)
assert job.wait() == -signal.SIGINT and calls(load()["traceEvents"], "MPI_Barrier", 0)

subprocess.run("mpiexec -n 2 --trace run.json true".split(), check=True)
assert {each["ph"] for each in load()["traceEvents"]} == {"M"}
assert "does not end in .html" in run("--trace scenes.c", "halo", status=125)
assert "cannot write missing/run.html" in run("--trace missing/run.html", "halo", status=125)
assert "cannot both" in run("--trace run.json --report run.json", "halo", status=125)
