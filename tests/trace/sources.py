"""A page shows the text that ran, or says why it cannot. The argument is the language."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from page_data import trace

HERE = Path.cwd()
CHANGED = "{} has changed since the build, so compile again."
C = """#include <mpi.h>
#include "../include/meet.h"
int main(void) {
    MPI_Init(0, 0);
    meet();
    MPI_Finalize(); /* OWNER */
}
"""
HEADER = "static inline void meet(void) { MPI_Barrier(MPI_COMM_WORLD); /* OWNER */ }\n"
FORTRAN = """program main
  use mpi_f08
  call MPI_Init()
  call MPI_Barrier(MPI_COMM_WORLD) ! OWNER
  call MPI_Finalize()
end program
"""
PYTHON = """import os, sys, time
from mpi4py import MPI
MPI.COMM_WORLD.rank
os.chdir("../bob")
MPI.COMM_WORLD.Barrier()  # OWNER
if "edit" in sys.argv:
    time.sleep(0.05)  # a file's time comes from a coarse clock
    with open(__file__, "a") as file:
        file.write("# edited")
"""
JAVA = """import mpi.*;
public class Main {
    public static void main(String[] arguments) throws MPIException {
        MPI.Init(arguments);
        MPI.COMM_WORLD.barrier(); // OWNER
        MPI.Finalize();
    }
}
"""


def hand_in(name, text):
    """Two students have files of the same name."""
    for owner in "ann", "bob":
        path = HERE / owner / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("OWNER", f"by {owner}"))
    return HERE / "ann" / name


def build(command):
    subprocess.run(command.split(), cwd="ann", check=True)


def spot(arguments, folder="bob", name="MPI_Barrier"):
    run = trace(f"-n 1 {arguments}", folder=folder)
    assert "by bob" not in str(run)
    assert all(bool(each["source"]) != bool(each["sourceNote"]) for each in run["spots"])
    return next(each for each in run["spots"] if each["name"] == name)


def is_shown(spot):
    return spot["source"] and "by ann" in spot["source"][spot["line"] - spot["firstLine"]]


def edit(path, compiled):
    while path.stat().st_mtime_ns <= compiled.stat().st_mtime_ns:
        path.write_text("\n" + path.read_text().lstrip())


def c():
    source, header = hand_in("src/main.c", C), hand_in("include/meet.h", HEADER)
    hand_in("src/main.cpp", C)
    for command in "mpicc -gdwarf-4 src/main.c", "mpicxx -O2 src/main.cpp", "mpicc src/main.c":
        build(f"{command} -o main")
        assert is_shown(spot("../ann/main")), command
        assert is_shown(spot("../ann/main", name="MPI_Finalize")), command

    Path("ann/main").rename("bob/moved")
    assert is_shown(spot("./moved"))
    edit(header, Path("bob/moved"))
    assert spot("./moved")["sourceNote"] == CHANGED.format(HERE / "ann/src/../include/meet.h")
    assert is_shown(spot("./moved", name="MPI_Finalize"))

    # As when a grader unpacks the next submission in the same place. It keeps its old mtime.
    time.sleep(0.05)
    shutil.copy2("bob/src/main.c", source)
    assert spot("./moved", name="MPI_Finalize")["sourceNote"] == CHANGED.format(source)
    source.unlink()
    assert spot("./moved", name="MPI_Finalize")["sourceNote"] == (
        f"The source file was not found at {source}.")

    hand_in("src/main.c", C)
    build(f"mpicc -fdebug-prefix-map={HERE}/ann=. src/main.c -o main")
    assert "does not record where" in spot("../ann/main")["sourceNote"]
    build("mpicc -g0 src/main.c -o main")
    assert spot("../ann/main")["sourceNote"] == "Compile with -g to see the source."


def fortran():
    source = hand_in("src/main.f90", FORTRAN)
    build("mpifort src/main.f90 -o main")
    assert is_shown(spot("../ann/main"))
    edit(source, Path("ann/main"))
    assert spot("../ann/main")["sourceNote"] == CHANGED.format(source)


def python():
    os.environ["PYTHONPATH"] = os.environ["TOP_SRCDIR"] + "/tests/python/site-packages"
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    source = hand_in("main.py", PYTHON)
    Path("ann/runner.py").write_text("import runpy; runpy.run_path('main.py')")
    for script in "main.py", "runner.py":
        found = spot(f"-wdir ../ann {sys.executable} {script}")
        assert is_shown(found) and found["method"] == "MPI.COMM_WORLD.Barrier", found
    found = spot(f"-wdir ../ann {sys.executable} main.py edit")
    assert found["sourceNote"] == f"{source} has changed since the job started, so run it again."
    assert "method" not in found


def java():
    source = hand_in("Main.java", JAVA)
    assert is_shown(spot("java ../ann/Main.java"))
    build("mpijavac -d classes Main.java")
    assert "beside its class file" in spot("java -cp ../ann/classes Main")["sourceNote"]
    build("mpijavac Main.java")
    assert is_shown(spot("java Main", folder="ann")) and is_shown(spot("java -cp ../ann Main"))
    edit(source, Path("ann/Main.class"))
    assert spot("-wdir ../ann java Main")["sourceNote"] == CHANGED.format(source)


globals()[sys.argv[1]]()
