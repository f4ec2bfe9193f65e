"""Perfetto draws every message forwards, from its sender to its receiver, and shows its bytes.

Its rule: events are read in order of time; at one time, the longer "X" first and the rest as in the
file. Each end of a flow attaches to the latest slice that its thread has begun. The arrow leaves
the end of whichever of the two slices began first, and points at the start of the other. A flow's
own arguments are dropped.
"""

import json
import os
import subprocess
from collections import Counter
from decimal import Decimal
from pathlib import Path

from scenes import run


def check():
    """Returns the sizes of the messages."""
    events = json.loads(Path("run.json").read_text(), parse_float=Decimal)["traceEvents"]
    assert all(each["name"].startswith("MPI_") for each in events if each["ph"] == "X")
    latest, starts, sizes = {}, {}, []
    for event in sorted(events, key=lambda each: (each["ts"], -each.get("dur", 0))):
        if event["ph"] == "X" or (event["ph"] in "iI" and event["s"] == "t"):
            latest[event["tid"]] = event
        elif event["ph"] == "s":
            starts[event["id"]] = event, latest[event["tid"]]
        elif event["ph"] == "f":
            (start, tail), head = starts.pop(event["id"]), latest[event["tid"]]
            assert (event["bp"], event["name"], event["cat"]) == ("e", start["name"], start["cat"])
            assert tail["ts"] + tail.get("dur", 0) <= head["ts"], (tail, head)
            assert (tail["ts"], head["ts"]) == (start["ts"], event["ts"])
            sizes.append(start["args"]["bytes"])
            assert event["args"] == start["args"]
            assert tail["args"] == head["args"] == {"bytes": sizes[-1], "from": start["pid"],
                                                    "to": event["pid"]}
    assert sizes and not starts
    return sizes


run("-n 2 --trace run.json", "messages")
assert not Counter([4, 8, 12, 400000]) - Counter(check())
run("-n 2 --trace run.json", "threads")
assert len(check()) == 600
run("-n 4 --trace run.json --network 1us,1GB/s", "imbalance")
check()

# Workers wait for their tasks, so most receives begin first. Simulated messages take no time.
subprocess.run(["mpicc", os.environ["TOP_SRCDIR"] + "/examples/workers.c", "-o", "workers", "-lm"],
               check=True)
for options in "", "--simulate", "--network 50us,100MB/s":
    subprocess.run(f"mpiexec -n 4 --trace run.json {options} ./workers".split(), check=True)
    check()
