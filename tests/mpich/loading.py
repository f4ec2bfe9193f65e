"""However a rank comes to load MPICH's library, it gets Chalk's."""
import shutil
import sys
from pathlib import Path

from built import FOLDER, HERE, build, library, mock
from common import finish, hellos, main, mpiexec, run, skip, sorted_lines, start

HELLO = """int hello(void) { int rank, size; MPI_Init(0, 0); MPI_Comm_rank(WORLD, &rank);
           MPI_Comm_size(WORLD, &size); printf("rank %d of %d\\n", rank, size);
           return MPI_Finalize(); }"""
MAIN = "int hello(void); int main(void) { return hello(); }"
CTYPES = """import ctypes, sys
mpi, rank, size = ctypes.CDLL(sys.argv[1]), ctypes.c_int(), ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Comm_rank(0x44000000, ctypes.byref(rank))
mpi.MPI_Comm_size(0x44000000, ctypes.byref(size))
sys.stdout.write(f"rank {rank.value} of {size.value}\\n")
mpi.MPI_Finalize()"""

mpich, debians = mock("libmpi.so.12"), mock("libmpich.so.12")
hello = build("hello", HELLO + MAIN, mpich)


def check_runs(*command, size=2, **options):
    assert sorted_lines(mpiexec("-n", size, *command, **options)) == hellos(size)


def test_the_mock_fails_by_itself():
    run(hello, status=99)


def test_linked():
    middle = library("libmiddle.so", HELLO, debians)
    for program in (hello, build("debian", HELLO + MAIN, debians), build("indirect", MAIN, middle),
                    build("both", MAIN, middle, mpich)):
        for size in 1, 3:
            check_runs(program, size=size)
        check_runs("sh", "-c", '"$@"; exit', "sh", program)


def test_opened():
    Path("libmpi.so").symlink_to("libmpi.so.12.6.1")
    Path("links").mkdir()
    Path("links/libmpi.so").symlink_to(HERE / "libmpi.so")
    for name in ("libmpi.so.12", mpich, mpich + ".6.1", HERE / "libmpi.so", "libmpi.so"):
        check_runs(sys.executable, "-c", CTYPES, name, env={"LD_LIBRARY_PATH": f"{HERE}/links"})


def test_mpichs_library_of_the_standard_abi_is_passed_over():
    Path("other").mkdir()
    Path("other/libmpi_abi.so.1").symlink_to(mpich)
    check_runs(hello, env={"LD_LIBRARY_PATH": f"{HERE}/other"})


def test_with_ranks_of_the_standard_abi():
    Path("ours.c").write_text("""#include <mpi.h>
        int main(void) { int n = 7; MPI_Init(0, 0); MPI_Send(&n, 1, MPI_INT, 1, 5, MPI_COMM_WORLD);
                         return MPI_Finalize(); }""")
    run("mpicc", "ours.c", "-o", "ours")
    theirs = build("theirs", """int main(void) { int n, status[5] = {[4] = 42}; MPI_Init(0, 0);
        MPI_Recv(&n, 1, INT, -2, -1, WORLD, status);
        printf("%d:", n); for (int i = 0; i < 5; i++) printf(" %d", status[i]);
        return MPI_Finalize(); }""", mpich)
    assert mpiexec("./ours", ":", theirs) == "7: 4 0 0 5 42"


def test_spawned():
    parent = build("parent", """int main(int count, char **words) { int children; MPI_Init(0, 0);
        MPI_Comm_spawn(words[1], 0, 2, NO_INFO, 0, SELF, &children, 0);
        return MPI_Finalize(); }""", mpich)
    assert sorted_lines(mpiexec("-n", 1, parent, hello)) == hellos(2)


def test_preloaded():
    for program in (hello, build("debian", HELLO + MAIN, debians)):
        both = f"{FOLDER}/libmpi.so.12:{FOLDER}/libmpich.so.12"
        assert run(program, env={"LD_PRELOAD": both}) == "rank 0 of 1\n"
        check_runs("env", "-u", "LD_AUDIT", f"LD_PRELOAD={both}", program)


def check_without_auditor(program):
    """The library is preloaded instead, but not into the program's children."""
    assert sorted_lines(mpiexec("-n", 2, program)) == ["[]", "[]", *hellos(2)]


WITH_CHILD = HELLO + 'int main(void) { return hello() || system("echo [$LD_PRELOAD]"); }'


def test_much_thread_local_storage():
    storage = library("libstorage.so", "__thread char all[9999]; char *get(void) { return all; }",
                      "-ftls-model=initial-exec")
    check_without_auditor(build("stores", WITH_CHILD, storage, mpich))


def apart_sanitizer():
    Path("empty.c").write_text("int main(void) { return 0; }")
    if start("sh", "-c", "cc -fsanitize=address empty.c && ./a.out").wait():
        skip("AddressSanitizer does not work here")
    check_without_auditor(build("sanitized", WITH_CHILD, "-fsanitize=address", mpich))


def test_mpichs_own_launcher_keeps_its_library():
    launcher = shutil.copy(shutil.which("timeout"), HERE / "hydra_pmi_proxy")
    finish(start("mpiexec", "-n", 1, launcher, 100, hello), 99)


def test_both_abis_in_one_program():
    Path("mixed.c").write_text(MAIN)
    run("mpicc", "mixed.c", "-o", "mixed", "-Wl,--no-as-needed",
        library("libpart.so", HELLO, mpich), f"-Wl,-rpath,{HERE}", "-lmpi_abi")
    finish(start("mpiexec", "-n", 2, "./mixed"), 126, "needs all its parts built so")
    finish(start("mpiexec", "-n", 2, "sh", "-c", "./mixed; exit"), 1,
           "build all parts with one MPI")


main()
