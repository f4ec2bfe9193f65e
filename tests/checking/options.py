"""--report, --seed, --gdb and Ctrl-C, and where lines come from."""

import json
import os
import signal
import subprocess
from pathlib import Path

SOURCE = Path(os.environ["SRCDIR"]) / "subject.c"


def line_of(label):
    lines = SOURCE.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {label}"))


def mpicc(*arguments):
    subprocess.run(["mpicc", "-O2", "-w", "-pthread", *arguments], check=True)


def mpiexec(*arguments, **options):
    return subprocess.run(["mpiexec", *arguments], capture_output=True, text=True, **options)


def test_report():
    assert mpiexec("--report", "r.json", "-n", "3", "./subject", "hang").returncode == 120
    report = json.loads(Path("r.json").read_text())
    assert (report["version"], report["status"], report["ranks"]) == (1, 120, 3), report
    (finding,) = report["findings"]
    assert (finding["kind"], finding["ranks"]) == ("deadlock", [1, 2]), finding
    (place,) = (place for place in finding["places"] if place["call"] == "MPI_Recv")
    assert (place["ranks"], place["file"], place["line"]) == ([1, 2], str(SOURCE), line_of("stuck"))

    assert mpiexec("--report", "r.json", "-n", "1", "./subject", "hang").returncode == 0
    assert json.loads(Path("r.json").read_text())["findings"] == []
    assert mpiexec("--report", "r.json", "-n", "1", "false").returncode == 1
    assert json.loads(Path("r.json").read_text())["findings"][0]["kind"] == "failure"
    refused = mpiexec("--report", "missing/r.json", "true")
    assert refused.returncode == 125 and "missing/r.json" in refused.stderr


def test_before_init():
    run = mpiexec("-n", "3", "./subject", "early")
    assert run.returncode == 121 and run.stderr.count("call MPI_Init first") == 1, run
    assert f"subject.c:{line_of('early')}  MPI_Barrier(MPI_COMM_WORLD)" in run.stderr, run


def test_seed():
    for way, options in (("recv", []), ("recv", ["--check"]), ("irecv", []), ("waitany", [])):
        orders = set()
        for seed in range(200):
            run = mpiexec(*options, "--seed", str(seed), "-n", "4", "./subject", "order", way)
            assert (run.returncode, sorted(run.stdout)) == (0, list("123")), run
            orders.add(run.stdout)
            if len(orders) == 6:
                break
        assert len(orders) == 6, (way, orders)
    assert "not a whole number" in mpiexec("--seed", "x", "true").stderr


def test_interrupt():
    job = subprocess.Popen(["mpiexec", "-n", "2", "./subject", "read"], text=True,
                           stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert job.stdout.readline() == "reading\n"
    job.send_signal(signal.SIGINT)
    report = job.stderr.read()
    assert job.wait() == -signal.SIGINT
    assert report.startswith("mpiexec: interrupted") and "rank 1" in report, report
    assert any(f"subject.c:{line_of('reading') - back}" in report for back in (0, 1)), report


def test_lines():
    stuck = f"subject.c:{line_of('stuck')}"
    mpicc("-shared", "-fPIC", "-Dmain=run", SOURCE, "-o", "libsubject.so")
    Path("main.c").write_text("int main(int argc, char **argv) { run(argc, argv); }\n")
    mpicc("-include", "subject.h", "main.c", "-L.", "-lsubject", "-Wl,-rpath,$ORIGIN", "-o", "main")
    report = mpiexec("-n", "2", "./main", "hang").stderr
    assert stuck in report and "main.c:1" in report and "-g" not in report, report

    mpicc("-g0", "-fno-inline", SOURCE, "-o", "bare")
    report = mpiexec("-n", "2", "./bare", "hang").stderr
    assert "wait_for_rank_0() in bare" in report and "with mpicc and -g" in report, report


def test_gdb():
    assert "there is no rank 2" in mpiexec("--gdb", "2", "-n", "2", "./subject").stderr
    for words, says in (("--attach 0-2", "--attach: there is no rank 2"),
                        ("--gdb 1-0", "a list such as"), ("--gdb 0,", "a list such as"),
                        ("--gdb 0 --attach 1", "cannot go with --gdb")):
        assert says in mpiexec(*words.split(), "-n", "2", "./subject").stderr


mpicc(SOURCE, "-o", "subject")
Path("subject.h").write_text("int run(int, char **);\n")
for test in (test_report, test_before_init, test_seed, test_interrupt, test_lines, test_gdb):
    test()
