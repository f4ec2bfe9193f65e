"""--scaling's figures, its sentences, its plot and its refusals."""

import json
import re
import signal
import subprocess
from xml.etree import ElementTree

from subjects import line_of, near, run

LOSSES = "imbalance", "serialisation", "transfer", "extra_work"


def report():
    with open("report.json") as file:
        return json.load(file)


def scale(arguments, counts="1,2,4", before=""):
    text = run(f"{before} mpiexec --report report.json --scaling {counts} {arguments}")
    rows = report()["scaling"]
    assert [row["ranks"] for row in rows] == sorted(map(int, counts.split(",")))
    for number, row in enumerate(rows, 1):
        near(row["efficiency"] + sum(row[loss] for loss in LOSSES), 1, 0.01)
        near(row["speedup"], row["efficiency"] * row["ranks"], 1e-4)
        assert f"run {number} of {len(rows)}, on {row['ranks']} rank" in text
        printed = re.search(rf"\n +{row['ranks']} +[\d.]+ m?s +([\d.]+) ", text)
        assert printed and abs(float(printed[1]) - row["speedup"]) < 0.006, text
    return rows, text


def check_loss(arguments, seconds, loss, *words):
    rows, text = scale(arguments)
    near(rows[-1]["seconds"], seconds, 0.02)
    near(rows[-1]["speedup"], rows[0]["seconds"] / rows[-1]["seconds"], 1e-4)
    near(rows[-1][loss], 1 - rows[-1]["efficiency"])
    assert f"most is lost to {loss.replace('_', ' ')}: " in text and "Next" not in text, text
    assert all(re.search(each, text) for each in words), text
    return text


check_loss("./subjects serial", 0.3, "serialisation", "cannot pass (2.9|3.0)",
           r"rank 0 computes alone for (19|2\d)\d ms before " + line_of("AFTER SERIAL"))
for how in "", "with-sleeps":
    check_loss(f"./subjects polled {how}", 0.3, "serialisation",
               r"alone for (19|2\d)\d ms before " + line_of("BEFORE POLLS"))
text = check_loss("./subjects uneven", 0.16, "imbalance", r"rank 3 computes for 1\d\d ms",
                  line_of("AFTER UNEVEN"))
assert "cannot pass" not in text
check_loss("./subjects chain", 0.4, "serialisation", "only 1.0 of them", line_of("IN CHAIN"))
check_loss("--network 100ms,1GB/s ./subjects talkative", 0.4, "transfer", line_of("IN TALK"))
check_loss("./subjects repeated", 0.3, "extra_work", line_of("AFTER REPEATED"),
           "cannot pass (2.9|3.0)")

rows, text = scale("./subjects given {n}00", "4,1,2")
assert "weak scaling" in text and "scales well" in text
near(rows[-1]["seconds"], 0.1, 0.02)
assert rows[-1]["speedup"] > 3.4

rows, text = scale("./subjects given 800", "2,8")
assert rows[0]["speedup"] == 2 and rows[1]["speedup"] > 7

# Every run gets the whole input, which need not end.
run("echo 400 >input")
for before, after in ("cat input |", ""), ("", "<input"), ("yes 400 |", ""):
    near(scale("./subjects given " + after, before=before)[0][-1]["seconds"], 0.1, 0.02)

run("mpiexec --scaling 1,2,4 --plot plot.svg ./subjects given 10 '<a>&' \"$(printf '\\377\\1')\"")
plot = ElementTree.parse("plot.svg").getroot()
assert "<a>&" in "".join(plot.itertext()) and plot.get("data-version") == "1"
curves = [each.get("points").split() for each in plot if each.tag.endswith("polyline")]
assert [len(points) for points in curves] == [3] * 4

text = run("mpiexec --scaling 1,2,4,8 --report report.json ./subjects stuck", 120)
assert "deadlock" in text and "run on 4 ranks has not ended well" in text and "run 4 of" not in text
assert [row["ranks"] for row in report()["scaling"]] == [1, 2]
assert report()["status"] == 120 and report()["findings"][0]["kind"] == "deadlock"
assert "has not called them" in run("mpiexec --scaling 1,2 true", 125)
run("mpiexec --scaling 1,2 ./missing", 127)

series = subprocess.Popen("mpiexec --scaling 1,2 ./subjects given 100000".split(),
                          stderr=subprocess.PIPE, text=True)
assert "run 1 of 2" in series.stderr.readline()
series.terminate()
assert "run 2" not in series.stderr.read()
assert series.wait() in (128 + signal.SIGTERM, -signal.SIGTERM)

for options, cause in (("--scaling 1,,2", "an empty place"), ("--scaling ''", "an empty place"),
                       ("--scaling 1,2,", "an empty place"), ("--scaling 1,0", '"0"'),
                       ("--scaling 1,two", '"two"'), ("--scaling 1.5", '"1.5"'),
                       ("--scaling 1,99999", "from 1 to 16384"), ("--scaling 2,4,2", "2 twice"),
                       ("--scaling 1,2 -n 4", "-n"), ("--scaling 1,2 true :", "a colon"),
                       ("--scaling 1,2 --gdb 0", "--gdb"), ("--plot a.svg", "--scaling"),
                       ("--scaling 1 --plot a.png", ".svg"),
                       ("--scaling 1 --plot none/a.svg", "cannot write")):
    text = run(f"mpiexec {options} ./subjects serial", 125)
    assert cause in text and "run 1" not in text, text
