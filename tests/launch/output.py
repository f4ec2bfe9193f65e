"""What ranks print arrives whole and in order, and what the user types reaches rank 0."""
import hashlib
import os
import pty
import random
import resource
import subprocess
import time
from pathlib import Path

from common import (finish, hellos, main, mpiexec, process_status, program, read_until, run,
                    sorted_lines, start, wait_for)

actor = program("actor")


def check_flood(text, size, numbers, widest):
    lines = text.splitlines()
    assert len(lines) == size * len(numbers)
    for rank in range(size):
        assert [line for line in lines if line.startswith(f"{rank} ")] == [
            f"{rank} {n} {chr(ord('a') + rank) * (n * 7919 % widest)}" for n in numbers]


def test_floods():
    for lines, widest in ((4000, 100), (24, 300000)):
        job = start("mpiexec", "-n", 4, actor, "flood", lines, widest)
        check_flood(finish(job), 4, [n for n in range(lines) if n % 8 != 7], widest)
        check_flood(job.errors, 4, range(7, lines, 8), widest)
        merged = mpiexec("-n", 4, actor, "flood", lines, widest, stderr=subprocess.STDOUT)
        check_flood(merged, 4, range(lines), widest)


def test_slow_reader():
    job = start("mpiexec", "-n", 4, actor, "flood", 2000, 200, stderr=subprocess.STDOUT)
    pieces = []
    while piece := job.stdout.read(65536):
        time.sleep(0.25 if len(pieces) in (0, 9) else 0)
        pieces.append(piece)
    finish(job)
    check_flood(b"".join(pieces).decode(), 4, range(2000), 200)


def test_memory_is_bounded():
    for writer in (["yes"], ["cat", "/dev/zero"]):
        job = start("mpiexec", "-n", 3, *writer)
        time.sleep(0.2)
        unread = 120 << 20
        while unread > 0:
            unread -= len(job.stdout.read(1 << 20))
        assert int(process_status(job.pid, "VmHWM") or process_status(job.pid, "VmRSS")) < 100 << 10
        job.stdout.close()
        assert job.wait() == 141


def test_lines_keep_the_order_of_their_printing():
    assert mpiexec("-n", 5, actor, "turns").split() == [str(turn) for turn in range(300)]


def test_prompt():
    job = start("mpiexec", "-n", 2, actor, "ask", stdin=subprocess.PIPE)
    assert read_until(job.stdout, "name: ") == "Your name: "
    assert sorted_lines(finish(job, input=b"Ada\n")) == ["rank 0 greets Ada", "rank 1 greets Ada"]


def test_bytes_are_untouched():
    data = random.Random(1).randbytes(8 << 20)
    assert mpiexec("-n", 3, "cat", input=data).encode(errors="surrogateescape") == data
    sums = mpiexec("-n", 2, "--ordered-output", "sha256sum", input=data).split()[::2]
    assert sums == [hashlib.sha256(data).hexdigest(), hashlib.sha256().hexdigest()]
    assert mpiexec("-n", 1, "printf", r"a\r\n\0b") == "a\r\n\0b"


def test_a_rank_that_enlarges_its_pipe():
    script = "import fcntl, os; fcntl.fcntl(1, 1031, 65536); os.write(1, b'x' * 60000)"
    assert mpiexec("-n", 1, "python3", "-c", script) == "x" * 60000


def test_head_ends_the_job():
    assert run("bash", "-c", "mpiexec -n 3 yes | head -1; echo ${PIPESTATUS[0]}") == "y\n141\n"


def test_full_disk():
    with open("/dev/full", "w") as full:
        for writer in (["yes"], [actor, "hello"]):
            mpiexec("-n", 2, *writer, stdout=full, status=125, says="No space left on device")
    with open("log", "w") as log:
        mpiexec("-n", 2, "yes", stdout=log, limits={resource.RLIMIT_FSIZE: (4 << 20, 4 << 20)},
                status=125, says="File too large")


def test_closed_standard_files():
    run("sh", "-c", f"mpiexec -n 2 {actor} hello <&- >&- 2>&-")


def test_tags():
    for flag in ("--tag-output", "-l", "-prepend-rank"):
        assert sorted_lines(mpiexec(flag, "-n", 2, "printf", r"a\nb")) == [
            "[0] a", "[0] b", "[1] a", "[1] b"]


def test_ordered_output():
    assert mpiexec("--ordered-output", "-n", 3, actor, "turns").split() == [
        str(turn) for rank in range(3) for turn in range(rank, 300, 3)]
    assert mpiexec("--ordered-output", "-n", 9, actor, "hello").splitlines() == hellos(9)
    assert mpiexec("--ordered-output", "-n", 3, actor, "fail", "waiting", "kill",
                   status=137, says="rank 1") == "last words\n"


def test_terminal():
    """An interactive shell: typing, Ctrl-Z and fg, then Ctrl-C."""
    shell, terminal = pty.fork()
    if shell == 0:
        os.execvpe("bash", ["bash", "--norc", "--noediting", "+o", "history", "-i"],
                   {**os.environ, "PS1": "shell> "})
    Path("ask").write_text(f"[ $CHALK_RANK = 0 ] && test -t 0 && echo $$ >pid; exec {actor} ask")

    def converse(typed, *answers):
        os.write(terminal, typed.encode())
        for answer in answers:
            read_until(terminal, answer)

    converse("", "shell> ")
    converse("mpiexec -n 3 sh ask\n", "Your name: ")
    converse("\x1a", "Stopped", "shell> ")
    wait_for(lambda: process_status(int(Path("pid").read_text()), "State") == "T")
    converse("fg\n", "sh ask\r\n")
    converse("Ada\n", "rank 2 greets Ada", "shell> ")
    converse("mpiexec -n 3 sh ask\n", "Your name: ")
    converse("\x03", "shell> ")
    converse("echo status $?\n", "status 130")
    converse("exit 0\n", "exit")
    assert os.waitpid(shell, 0)[1] == 0


main()
