"""--profile counts every call and byte, in its table and in --report."""

import json
import re

from scenes import run


def profile(options, scene, status=0):
    table = run(f"--profile --report report.json {options}", scene, status)
    with open("report.json") as file:
        return json.load(file)["profile"], table


def counts(part, name):
    function = part["functions"][name]
    return function["calls"], function["bytes_sent"], function["bytes_received"]


job, table = profile("-n 3", "messages")
first, second, third = job["ranks"]
assert counts(first, "MPI_Send") == (5, 400024, 0), "MPI_Send_c counts as MPI_Send"
assert counts(second, "MPI_Recv") == (4, 0, 400024), "the messages count, not the buffers"
assert counts(third, "MPI_Startall") == (5, 40, 40)
assert counts(job, "MPI_Startall") == (15, 120, 120)
assert counts(job, "MPI_Init_thread") == counts(job, "MPI_Finalize") == (3, 0, 0)
assert "MPI_Send" not in third["functions"] and "MPI_Bcast" not in job["functions"]
assert job["calls"] == sum(each["calls"] for each in job["functions"].values())
assert second["computing_seconds"] > 0.199 and job["elapsed_seconds"] > 0.199
assert 0 < job["waiting_seconds"] <= job["seconds"] < 3 * job["elapsed_seconds"]
assert re.search(r"rank 1 .*\n(    .*\n)*    MPI_Recv +4 +- +400 kB ", table), table

for network in "", "--network 0,1TB/s":
    job, _ = profile(f"-n 4 {network}", "collectives")
    first, second = job["ranks"][:2]
    assert counts(second, "MPI_Bcast") == (10, 4000, 0)
    assert counts(first, "MPI_Bcast") == (10, 0, 4000)
    assert counts(first, "MPI_Allreduce") == (10, 120, 120)
    assert counts(first, "MPI_Gather") == (1, 8, 32) and counts(second, "MPI_Gather") == (1, 8, 0)
    assert counts(first, "MPI_Scatter") == (1, 48, 12)
    assert counts(second, "MPI_Ialltoall") == (1, 80, 80)
    assert counts(second, "MPI_Start") == (2, 0, 56)
    assert counts(job, "MPI_File_write_at_all") == (4, 160, 0)
    assert counts(job, "MPI_File_open") == (4, 0, 0), "the library's own messages do not count"

job, _ = profile("-n 2 --check", "windows")
assert counts(job, "MPI_Put") == (4, 80, 0) and counts(job, "MPI_Get") == (2, 0, 24)
assert counts(job, "MPI_Fetch_and_op") == (2, 8, 8)

job, _ = profile("-n 2", "threads")
assert counts(job["ranks"][1], "MPI_Sendrecv") == (300, 1200, 1200)

job, _ = profile("-n 2 --trace cut.json -x CHALK_TRACE_MEMORY=64K", "halo 5000")
assert counts(job, "MPI_Recv") == (10000, 0, 320000), "a full trace does not stop the counting"

job, table = profile("-n 2", "deadlock", status=120)
assert counts(job, "MPI_Recv") == (2, 0, 0) and "MPI_Finalize" not in job["functions"]
assert table.index("profile of 2 ranks") < table.index("deadlock"), "the report comes last"

assert "profile" not in run("-n 2 --report report.json", "halo")
assert "profile" not in open("report.json").read()
