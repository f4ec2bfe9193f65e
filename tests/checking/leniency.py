"""Warnings, --strict, --keep-going, --ignore and --ignore-in."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(os.environ["SRCDIR"])


@dataclass
class Run:
    status: int
    out: str
    err: str
    report: Any

    def kinds(self) -> tuple[int, list[str], list[str]]:
        errors, warnings = ([f["kind"] for f in self.report[k]] for k in ("findings", "warnings"))
        return self.status, sorted(errors), sorted(warnings)


def run(options: str, mistakes: str, program: str = "./untidy", **settings: str) -> Run:
    command = ["mpiexec", "--report", "r.json", "--timeout", "100", "-n", "2", *options.split()]
    job = subprocess.run([*command, program, *mistakes.split()], capture_output=True, text=True,
                         env={**os.environ, **settings})
    return Run(job.returncode, job.stdout, job.stderr, json.loads(Path("r.json").read_text()))


def alone(mistakes: str, **settings: str) -> Run:
    job = subprocess.run(["./untidy", *mistakes.split()], capture_output=True, text=True,
                         env={**os.environ, "CHALK_CHECK": "1", **settings})
    return Run(job.returncode, job.stdout, job.stderr, None)


def test_warnings() -> None:
    assert run("", "leak").kinds() == (0, [], [])
    job = run("--check", "leak")
    assert job.kinds() == (0, [], ["leak"]) and job.report["status"] == 0, job
    assert job.err.startswith("mpiexec: warning: leak: rank 0 never freed a datatype"), job
    assert job.report["warnings"][0]["ranks"] == [0, 1] and "--ignore" not in job.err, job
    assert run("--check", "leak unfinished").kinds() == (122, ["unfinished request"], ["leak"])
    for options in ("--strict", "--check --strict"):
        job = run(options, "leak")
        assert job.kinds() == (122, ["leak"], []) and job.err.startswith("mpiexec: leak:"), job


def test_leftovers() -> None:
    for mistake, status, said, unsaid in (
            ("unmatched", 122, "call MPI_Cancel", "Complete every"),
            ("unfinished", 122, "Complete every", "MPI_Cancel"),
            ("probed", 122, "matched by MPI_Mprobe", "leak"),
            ("group_twice", 0, "given out again by MPI_Comm_group", "receive"),
            ("leak", 0, "MPI_Type_free on it,", "each")):
        job = run("--check --ignore-in sloppy", mistake)
        assert job.status == status and said in job.err and unsaid not in job.err, job


def test_keep_going() -> None:
    job = run("--check", "misread unfinished")
    assert job.kinds() == (122, ["type mismatch"], []) and not job.out, job
    job = run("--keep-going", "misread_often unfinished leak")
    assert job.kinds() == (122, ["type mismatch", "unfinished request"], ["leak"]), job
    assert job.out == "the end\n" * 2 and "happened 200000 times, on ranks 0 and 1" in job.err, job
    assert job.report["findings"][0]["times"] == 200000, job
    assert run("--keep-going", "misread hang").kinds() == (122, ["deadlock", "type mismatch"], [])


def test_ignore() -> None:
    for options in ("--ignore leak,Type_Mismatch", "--ignore=LEAK --ignore type-mismatch"):
        job = run(f"--strict {options}", "misread leak")
        assert job.kinds() == (0, [], []) and not job.err, job
    job = run("--check --ignore leak", "misread leak unfinished", CHALK_IGNORE="type mismatch")
    assert job.kinds() == (122, ["unfinished request"], []), job
    for kind in ("leek", "deadlock"):
        job = run(f"--ignore leak,{kind}", "")
        assert job.status == 125 and f'"{kind}"' in job.err and "buffer in use, " in job.err, job


def test_ignore_in() -> None:
    job = run("--check", "library")
    assert job.status == 120 and "Rank 0 waits inside libsloppy.so.3.24." in job.err, job
    job = run("--check", "library_leak")
    assert "inside libsloppy.so.3.24." in job.err and "--ignore-in libsloppy " in job.err, job
    assert "compile with" not in job.err + run("--check", "leak").err, job
    for name in ("sloppy", "other,Sloppy", "libsloppy", "libsloppy.so.3.24", "libsloppy.so.3.24.1",
                 "lib/libsloppy.so.3.24", "./lib"):
        job = run(f"--strict --ignore-in {name}", "library")
        assert job.kinds() == (0, [], []) and not job.err, (name, job)
    for name in ("slop", "libsloppy.so.3.2", "untidy"):
        job = run(f"--strict --ignore-in {name}", "library_leak")
        assert job.status == 122 and f"--ignore-in {name} fits no shared library" in job.err, job
    assert run("--ignore-in no/such.so", "").status == 125


def test_own_code_beside_ignored_library() -> None:
    options = "--check --ignore-in sloppy"
    for mistake, found in (("leak", (0, [], ["leak"])), ("leak_in_callback", (0, [], ["leak"])),
                           ("send_to_library", (122, ["type mismatch"], [])),
                           ("send_first", (120, ["deadlock"], [])),
                           ("outrun", (120, ["deadlock"], [])), ("half_library", (0, [], []))):
        job = run(options, f"library {mistake}")
        assert job.kinds() == found, (mistake, job)


def test_static_library() -> None:
    subprocess.run(["mpicc", "-O2", "-c", FOLDER / "untidy_library.c"], check=True)
    subprocess.run(["ar", "rc", "libwhole.a", "untidy_library.o"], check=True)
    subprocess.run(["mpicc", FOLDER / "untidy.c", "libwhole.a", "-o", "whole"], check=True)
    job = run("--check --ignore-in libwhole.a", "library leak", "./whole")
    assert job.kinds() == (0, [], ["leak"]) and "datatype" in job.err, job
    assert "fits no" not in job.err, job
    assert "its .a file" in run("--check --ignore-in whole", "library_leak", "./whole").err
    whole = Path("libwhole.a").read_bytes()
    for length in (0, 9, len(whole) - 100):
        Path("cut.a").write_bytes(whole[:length])
        job = run("--strict --ignore-in cut.a", "library_leak", "./whole")
        assert job.status == 122 and "cut.a fits no function" in job.err, job


def test_without_mpiexec() -> None:
    job = alone("leak")
    assert job.status == 0 and job.err.startswith("Chalk MPI: warning: leak:"), job
    assert alone("leak", CHALK_STRICT="1").status == 122
    job = alone("misread unfinished", CHALK_KEEP_GOING="1")
    assert (job.status, job.out, job.err.count("Chalk MPI: ")) == (122, "the end\n", 2), job
    job = alone("misread hang", CHALK_KEEP_GOING="1")
    assert job.status and "type mismatch: " in job.err and "deadlock: " in job.err, job
    job = alone("misread library_leak", CHALK_IGNORE="type mismatch", CHALK_IGNORE_IN="sloppy")
    assert (job.status, job.err) == (0, ""), job
    job = alone("", CHALK_IGNORE="leek")
    assert job.status and 'CHALK_IGNORE: "leek"' in job.err, job


Path("lib").mkdir()
subprocess.run(["mpicc", "-O2", "-s", "-shared", "-fPIC", "-Wl,-soname,libsloppy.so.3.24",
                FOLDER / "untidy_library.c", "-o", "lib/libsloppy.so.3.24.1"], check=True)
Path("lib/libsloppy.so.3.24").symlink_to("libsloppy.so.3.24.1")
subprocess.run(["mpicc", FOLDER / "untidy.c", "lib/libsloppy.so.3.24", "-Wl,-rpath,$ORIGIN/lib",
                "-o", "untidy"], check=True)
for test in [value for name, value in globals().items() if name.startswith("test_")]:
    test()
