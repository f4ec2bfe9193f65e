"""Mistakes with threads, under the OpenMP of the build's own compiler or of Clang."""

import os
import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(os.environ["SRCDIR"]) / "with_openmp.c"
LINES = SOURCE.read_text().splitlines()
SINGLE, FUNNELED, MULTIPLE = 0, 1, 3
CAN_PROVE = Path("/proc/self/syscall").exists()


def place(label: re.Match[str]) -> str:
    line = next(n for n, text in enumerate(LINES, 1) if text.endswith(f"// {label[1]}"))
    return f"{SOURCE.name}:{line}"


def run(options: str, level: int, case: str, status: int, *pieces: str) -> None:
    """`{x}` stands for the line that ends in `// x`, and a piece after `!` must be absent."""
    launcher = f"mpiexec -n 2 --timeout 60 {options}".split() if options != "alone" else []
    job = subprocess.run([*launcher, "./hybrid", str(level), *case.split()], text=True,
                         capture_output=True)
    print("====", options, level, case, "\n" + job.stderr)
    report = " ".join(job.stderr.split())
    assert job.returncode == status and (pieces or not report), job.returncode
    for piece in (re.sub(r"\{(\w+)\}", place, piece) for piece in pieces):
        assert (piece[1:] not in report) if piece[0] == "!" else (piece in report), piece


def test_barriers() -> None:
    for level in range(MULTIPLE + CAN_PROVE):
        run("", level, "barrier", 120, "{receive} MPI_Recv",
            "ranks 0 and 1 {barrier} another thread is here, inside OpenMP",
            "rank 0 waits in MPI, another is inside OpenMP at {barrier}.")
    run("alone", FUNNELED, "barrier", 120, "{receive} MPI_Recv", "{barrier} another thread")
    run("", FUNNELED, "after_region", 120, "!thread", "!OpenMP")


def test_no_thread_in_mpi() -> None:
    run("", FUNNELED, "lock right", 0)
    # Clang's locks spin for ever.
    if CAN_PROVE and Path(f"/proc/self/task/{os.getpid()}/children").exists() and not IS_LLVM:
        run("", FUNNELED, "lock", 120, "every thread of rank 0 waits for ever", "{lock}",
            "{holder}", "rank 1 {others} MPI_Barrier")


def test_collectives() -> None:
    for noun in ("communicator", "window", "file"):
        run("--check", MULTIPLE, f"on_{noun}", 122, f"{{{noun}}} another thread is in MPI_",
            f"wrong thread: two threads of rank 0 are in collective calls on one {noun}")
        run("--strict", MULTIPLE, f"on_{noun} right", 0)


def test_single() -> None:
    run("--check", SINGLE, "call_in_region", 0, "warning: thread level: rank 0 calls MPI_Barrier "
        "in a parallel region", "{master} MPI_Barrier", "{init} MPI_Init gave MPI_THREAD_SINGLE")
    for case, row in (("region", "a parallel region starts"), ("pthread", "{pthread} the thread")):
        run("--check", SINGLE, case, 0, "warning: thread level: rank 0 starts a thread under "
            "MPI_THREAD_SINGLE", row)
    run("--strict", SINGLE, "library_thread", 0)
    for case in ("call_in_region", "region", "pthread"):
        run("--strict", SINGLE, f"{case} right", 0)
        run("--strict", FUNNELED, case, 0)


compiler = ["-cc=clang"] * (sys.argv[1] == "clang")
Path("probe.c").write_text("#include <omp.h>\nint main(void) { return omp_in_parallel(); }\n")
if subprocess.run(["mpicc", *compiler, "-fopenmp", "probe.c"]).returncode:
    sys.exit(77)
Path("pool.c").write_text("""#include <pthread.h>
int run_in_pool(void *(*work)(void *))
{
    pthread_t thread;
    return pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0);
}""")
subprocess.run(["mpicc", "-shared", "-fPIC", "-pthread", "pool.c", "-o", "libpool.so"], check=True)
subprocess.run(["mpicc", *compiler, "-O2", "-fopenmp", SOURCE, "./libpool.so", "-o", "hybrid"],
               check=True)
IS_LLVM = b"__kmpc_" in Path("hybrid").read_bytes()
for test in [value for name, value in globals().items() if name.startswith("test_")]:
    test()
