"""Output into files, --merge-stderr-to-stdout and --stdin."""
import os
import socket
import subprocess
from pathlib import Path

from common import (finish, main, mpiexec, program, read_until, sorted_lines, start, wait_for)

actor = program("actor")
BOTH = ["sh", "-c", "echo out $CHALK_RANK; echo err $CHALK_RANK >&2; echo end $CHALK_RANK"]


def files(pattern):
    return {str(path): path.read_text() for path in Path().glob(pattern) if path.is_file()}


def both(rank, tag=""):
    return "".join(f"{tag}{word} {rank}\n" for word in ("out", "err", "end"))


def test_output_filename():
    output = mpiexec("-n", 11, "--output-filename", "new/deep/100%:a", *BOTH, says="err 10")
    assert len(output.splitlines()) == 22
    assert files("new/deep/*") == {f"new/deep/100%:a.{rank:02}": both(rank) for rank in range(11)}
    for flags in ("--tag-output --output-filename log:NOCOPY", "--output tag,file=log:nocopy"):
        assert mpiexec("-n", 2, "-wdir", "new", *flags.split(), *BOTH) == ""
        assert files("log.*") == {f"log.{rank}": both(rank, f"[{rank}] ") for rank in range(2)}


def test_output_directory():
    assert mpiexec("-n", 1, "--output-directory", "a", *BOTH, says="err 0") == "out 0\nend 0\n"
    assert files("a/**/*") == {"a/1/rank.0/stdout": "out 0\nend 0\n",
                               "a/1/rank.0/stderr": "err 0\n"}
    mpiexec("-n", 1, "--output", "merge,dir=b:nojobid,nocopy", *BOTH)
    assert files("b/**/*") == {"b/rank.0/stdout": both(0)}


def test_patterns():
    assert mpiexec("-n", 2, "-outfile-pattern", "o.%r.%g.%p.%h.%%", *BOTH, says="err 1") == ""
    assert files("o.*") == {f"o.{rank}.0.0.{socket.gethostname()}.%": f"out {rank}\nend {rank}\n"
                            for rank in range(2)}
    assert mpiexec("-n", 1, "-errfile-pattern", "e.%t", "-prepend-pattern", "%r> ",
                   *BOTH) == "0> out 0\n0> end 0\n"
    assert list(files("e.[1-9]*").values()) == ["0> err 0\n"]
    mpiexec("-n", 3, "--ordered-output", "-outfile-pattern", "all", "-errfile-pattern", "./all",
            *BOTH)
    assert sorted_lines(files("all")["all"]) == sorted_lines(both(0) + both(1) + both(2))
    assert [line[-1] for line in files("all")["all"].splitlines()] == list("000111222")


def test_shared_file_has_whole_lines():
    flood = ["-n", 4, actor, "flood", 1000, 9000]
    mpiexec("-outfile-pattern", "flood", "-errfile-pattern", "flood", *flood)
    assert sorted_lines(Path("flood").read_text()) == sorted_lines(
        mpiexec("--merge-stderr-to-stdout", *flood))


def test_own_output_is_not_emptied():
    Path("kept").write_text("before\n")
    with open("kept", "a") as kept:
        mpiexec("-n", 1, "-errfile-pattern", "/dev/stdout", *BOTH, stdout=kept)
    assert Path("kept").read_text() == "before\n" + both(0)


def test_merge_leaves_reports_on_stderr():
    assert mpiexec("-n", 1, "--merge-stderr-to-stdout", *BOTH[:2], BOTH[2] + "; exit 3", status=3,
                   says="exited with status 3") == both(0)


def test_files_have_the_last_words():
    mpiexec("-n", 2, "-outfile-pattern", "crash.%r", actor, "fail", "receiving", "crash",
            status=139, says="crash")
    assert files("crash.*") == {"crash.0": "", "crash.1": "last words\n"}
    job = start("mpiexec", "-n", 2, "-outfile-pattern", "prompt.%r", "sh", "-c",
                "printf unfinished; exec sleep 100")
    wait_for(lambda: list(files("prompt.*").values()) == ["unfinished"] * 2)
    job.terminate()
    finish(job, 143)


def test_full_disk_loses_nothing():
    numbers = "".join(f"{number}\n" for number in range(1, 5001))
    assert mpiexec("-n", 1, "-outfile-pattern", "/dev/full", "seq", 5000, status=125,
                   says="cannot write /dev/full: No space left") == numbers
    for name in ("cut:nocopy", "cut"):
        job = start("mpiexec", "-n", 1, "--output-filename", name, "sh", "-c",
                    "prlimit --pid $PPID --fsize=10001 && seq 5000")
        rest, written = finish(job, 125, "cannot write cut.0"), Path("cut.0").read_text()
        assert len(written) == 10001
        assert numbers == (rest if name == "cut" else written[:written.rindex("\n") + 1] + rest)
    mpiexec("-n", 1, "-outfile-pattern", "/dev/full", "sh", "-c", "echo a; exit 3", status=3,
            says="cannot write /dev/full")


def test_spawned_ranks():
    spawn = ["-n", 1, actor, "spawn-hello", actor]
    mpiexec("--output-filename", "s", *spawn)
    assert files("s.*") == {"s.0": "parent\n", "s.1": "rank 0 of 2\n", "s.2": "rank 1 of 2\n"}
    mpiexec("-outfile-pattern", "t.%g.%r", *spawn)
    assert files("t.*") == {"t.0.0": "parent\n", "t.1.0": "rank 0 of 2\n", "t.1.1": "rank 1 of 2\n"}
    mpiexec("-outfile-pattern", "u.%r", *spawn)
    assert sorted_lines(files("u.0")["u.0"]) == ["parent", "rank 0 of 2"]


def test_scaling():
    Path("run.1").write_text("stale\n")
    for name in ("run.%r", "run{n}.%r"):
        mpiexec("--scaling", "1,2", "-outfile-pattern", name, actor, "hello", says="run 2 of 2")
    assert files("run*") == {"run.0": "rank 0 of 1\nrank 0 of 2\n", "run.1": "rank 1 of 2\n",
                             "run1.0": "rank 0 of 1\n", "run2.0": "rank 0 of 2\n",
                             "run2.1": "rank 1 of 2\n"}


def test_stdin():
    for choice, readers in ((0, [0]), (2, [2]), ("none", []), ("all", [0, 1, 2])):
        assert sorted_lines(mpiexec("-n", 3, "-l", "--stdin", choice, "cat", input=b"text\n")) == [
            f"[{rank}] text" for rank in readers]


def test_stdin_for_all_at_their_own_pace():
    Path("input").write_bytes(os.urandom(3 << 20))
    with open("input") as file:
        mpiexec("--stdin", "all", "-n", 2, "cmp", "input", ":", "true", ":", "sh", "-c",
                "until [ -e read ]; do sleep 0.01; done; cmp input", ":", "sh", "-c",
                "cmp input && touch read", stdin=file)
    job = start("mpiexec", "--stdin", "all", "-n", 2, "head", "-n", 1, stdin=subprocess.PIPE)
    job.stdin.write(b"the input stays open\n")
    read_until(job.stdout, "open\n", 2)
    assert job.wait() == 0


def test_stdin_for_all_keeps_only_what_is_unread():
    job = start("mpiexec", "--stdin", "all", "-n", 2, "sh", "-c",
                "head -c 33554432 >/dev/null; echo read; cat", stdin=subprocess.PIPE)
    job.stdin.write(bytes(32 << 20))
    read_until(job.stdout, "read\n", 2)
    copy, = (file for file in Path(f"/proc/{job.pid}/fd").iterdir()
             if file.readlink().name.startswith("memfd:input"))
    assert copy.stat().st_blocks * 512 < 4 << 20
    finish(job)


def test_mistakes():
    Path("precious").write_text("kept")
    for words, says in (("--stdin 2 -n 2", "--stdin: there is no rank 2"),
                        ("--stdin some", "not the number of a rank, all or none"),
                        ("--stdin 1 --scaling 1,2", "without the rank"),
                        ("--stdin 1 --gdb 0", "cannot go with --gdb"),
                        ("-outfile-pattern a.%d", "the rank is %r"),
                        ("-outfile-pattern a%", "the rank is %r"),
                        ("-outfile-pattern precious/a", '"precious/a": Not a directory'),
                        ("--output-filename :nocopy", "the name is empty"),
                        ("--output-filename out/", "out/ is a folder"),
                        ("--output-filename a -errfile-pattern b", "only one of"),
                        ("--merge-stderr-to-stdout -errfile-pattern b", "leaves nothing"),
                        ("--output xml", '"xml" is not')):
        mpiexec(*words.split(), "true", status=125, says=says)
    mpiexec("-outfile-pattern", "precious", "./absent", status=127, says="no such program")
    assert Path("precious").read_text() == "kept"


main()
