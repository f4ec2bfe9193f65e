"""--replay repeats what --record has saved, and says why it cannot."""

import shutil
import subprocess
import sys
from pathlib import Path

from searching import DEADLOCK, REFUSED, SOURCES, build, mpiexec

for source in ("orders.c", "polling.c", "windows.c"):
    build(source)


def repeats():
    """The ranks of these dawdle, so no two plain runs are alike."""
    subprocess.run(["mpicc", "-O2", SOURCES / "../checking/seeded.c", "-o", "seeded"], check=True)
    ways = ("recv", "test", "probe", "improbe", "waitany", "testany", "some", "gossip", "sessions")
    for number, way in enumerate(ways):
        # The gossip relies on buffering.
        for options in ("", f"--seed {number}", "--check" * (way != "gossip")):
            recorded = mpiexec(f"{options} --record run -n 4 ./seeded {way}", 0).stdout
            for instrument in ("", "--check", "--trace run.html"):
                again = mpiexec(f"--replay run {instrument} ./seeded {way}", 0)
                assert again.stdout == recorded and "--replay" not in again.stderr, (way, options)
    for ranks, way in [(7, "windows locks"), (7, "windows atomics"), (7, "windows spin_lock"),
                       (7, "polling round_robin"), (7, "polling waitsome"), (7, "polling iprobe"),
                       (7, "polling consensus"), (2, "polling cancel_after_test"),
                       (2, "polling partitions"), (3, "windows retry"), (2, "orders spawned")]:
        for _ in range(3):
            recorded = mpiexec(f"--record run -n {ranks} ./{way}", 0).seen
            for instrument in ("", "--check"):
                assert mpiexec(f"--replay run {instrument} ./{way}", 0).seen == recorded, way

    # Buffering is the recorded run's, whatever the replay's options ask for.
    mpiexec("--record run -n 2 ./orders unsafe", 0)
    mpiexec("--replay run --check ./orders unsafe", 0)
    for options in ("--check", "-x CHALK_EAGER_LIMIT=0"):
        mpiexec(f"{options} --record run -n 2 ./orders unsafe", DEADLOCK)
        mpiexec("--replay run ./orders unsafe", DEADLOCK)


VERSION_1 = """Chalk MPI choices, version 1
program ./orders gather
ranks 4
buffering 65536
status 0
rank 0
  MPI_Recv sender 3
  MPI_Recv sender 1
  MPI_Recv sender 2
rank 1
rank 2
rank 3
end
"""


def replay(text, status, *patterns, program="./orders gather"):
    Path("run").write_bytes(text.encode("utf-8", "surrogateescape"))
    return mpiexec(f"--replay run {program}", status, *patterns)


def files():
    for text in (VERSION_1, VERSION_1.replace("\n", "\r\n"), "\ufeff" + VERSION_1.upper(),
                 VERSION_1.replace("\n", " \t\n\n# a remark\n"), VERSION_1.rstrip(),
                 VERSION_1.replace("sender 3", "sender 3  # a remark")):
        assert replay(text.replace("./ORDERS", "./orders"), 0).seen == ["312"]

    for old, new, pattern in [
            (VERSION_1, "", "run is empty"),
            (VERSION_1, "\x7fELF\0", "run:1: this is not plain text"),
            ("Chalk", "int main", "run:1: this is no file of --record"),
            ("version 1", "version 2", "run:1: .* only version 1"),
            ("ranks 4", "ranks many", 'run:3: this line should read "ranks COUNT"'),
            ("buffering 65536\n", "", 'run:4: this line should read "buffering'),
            ("MPI_Recv sender 1", "MPI_Rec", 'run:8: "MPI_Rec" is not an MPI call'),
            ("sender 1", "sendr 1", "run:8: a word such as"),
            ("sender 1", "sender -1", "run:8: a number from 0"),
            ("sender 1", "sender 1 2", 'run:8: only "at"'),
            ("rank 2\n", "", "run:11: rank 2 should come next"),
            ("rank 3\n", "", "run:12: rank 3 is missing"),
            ("end\n", "", "run:12: the file is cut off"),
            (VERSION_1[VERSION_1.index("nder 2"):], "", "run:9: the file is cut off"),
            ("end\n", "end\nend\n", "run:14: nothing may follow")]:
        assert not replay(VERSION_1.replace(old, new), REFUSED, pattern).seen

    for old, new, pattern in [
            ("sender 1", "sender 3", 'line 8: rank 0 cannot do as "MPI_Recv sender 3" says'),
            ("sender 1", "sender 9", "line 8: rank 0 cannot do as"),
            ("  MPI_Recv sender 2\n", "",
             r"line 8: rank 0 calls MPI_Recv at ways.h:\d+, but .* no more"),
            ("rank 2\n", "rank 2\nMPI_Test succeeds\n", "line 12: rank 2 never gets to"),
            ("sender 3", "sender 3 at other.c:5", "line 7: rank 0 makes its choice at ways.h")]:
        assert "deadlock" not in replay(VERSION_1.replace(old, new), REFUSED, pattern).stderr
    replay(VERSION_1, REFUSED, "run:3: that run had 4 ranks, but this job has 3",
           program="-n 3 ./orders gather")
    replay(VERSION_1, REFUSED, 'line 7: rank 0 calls MPI_Waitany .* has "MPI_Recv sender 3"',
           "recorded with ./orders gather, and this is ./polling waitany",
           program="./polling waitany")
    replay(VERSION_1.replace("sender 3", "sender 3 at ways.h:1"), 0, "the program has changed")
    cut_short = VERSION_1.replace("status 0", "status 1").replace("  MPI_Recv sender 2\n", "")
    assert replay(cut_short, 0, "from there on, .* plain order").seen == ["312"]

    shutil.copy("orders", "renamed")
    mpiexec("--record run -n 3 ./orders gather", 0)
    assert not mpiexec("--replay run ./renamed gather", 0).stderr

    kept = Path("run").read_text()
    mpiexec("--record run ./mistyped", 127)
    assert Path("run").read_text() == kept
    mpiexec("--record renamed gather", REFUSED, "renamed is no file of choices")
    assert Path("renamed").read_bytes() == Path("orders").read_bytes()
    for options, pattern in [("--replay absent", "cannot open absent"),
                             ("--record no/folder", "cannot write no/folder"),
                             ("--record run --replay run", "a file of its own"),
                             ("--record", "a file's name must follow"),
                             ("--max-runs 5", "needs that too"),
                             ("--explore --max-runs 0", "not a number from 1"),
                             ("--explore --replay run", "cannot go with --replay"),
                             ("--explore --seed 1", "cannot go with --seed"),
                             ("--explore --gdb 0", "cannot go with --gdb"),
                             ("--explore --output-filename out", "cannot write it to files"),
                             ("--record run --simulate", "simulated time")]:
        mpiexec(f"{options} -n 3 ./orders gather", REFUSED, pattern)


def gdb():
    if not shutil.which("gdb"):
        sys.exit(77)
    Path("run").write_text(VERSION_1)
    result = mpiexec("--replay run --gdb 0 ./orders gather", 0,
                     input="set debuginfod enabled off\nrun\nquit\n")
    if "ptrace" in result.stderr:
        sys.exit(77)
    assert result.seen == ["312"]


globals()[sys.argv[1]]()
