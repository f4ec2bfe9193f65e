"""The trace and the profile are in simulated time, and reports work as ever."""

import json

from subjects import near, run

run("mpiexec -n 4 --network 20s,1GB/s --profile --report report.json --trace run.json "
    "./subjects serial")
with open("report.json") as file:
    profile = json.load(file)["profile"]
near(profile["elapsed_seconds"], 40.3)
near(profile["ranks"][0]["computing_seconds"], 0.3)
near(profile["ranks"][3]["computing_seconds"], 0.1)
broadcast = profile["ranks"][3]["functions"]["MPI_Bcast"]
near(broadcast["seconds"], 40.2)
near(broadcast["waiting_seconds"], 20.2)

with open("run.json") as file:
    calls = [event for event in json.load(file)["traceEvents"] if event["name"] == "MPI_Bcast"]
root = next(call for call in calls if call["pid"] == 0 and call["ph"] == "X")
near(root["ts"] / 1e6, 0.2)
near(root["dur"] / 1e6, 40)

for option in "--simulate", "--network 1s,1GB/s":
    assert "deadlock" in run(f"mpiexec -n 4 {option} --trace run.html ./subjects stuck", 120)
