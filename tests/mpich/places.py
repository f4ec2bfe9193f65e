"""Reports name the program's lines, and none of the translation or of MPICH's Fortran library."""
import json
import re
import shutil

from built import build, library, mock
from common import finish, main, mpiexec, skip, start

mpich = mock("libmpi.so.12")
# Two frames deep, and of a size that varies.
fortran = library("libmpifort.so.12", """
    static int inner(int *n, int count, int to) { return MPI_Send(n, count, INT, to, 0, WORLD); }
    void mpi_send_(int *n, int count, int to, int room) {
        volatile char scratch[room];
        scratch[0] = inner(n, count, to);
    }""", mpich)


def program(name, body):
    """The body starts on line 2."""
    return build(name, "void mpi_send_(int *, int, int, int); int main(void) { int rank, n[4] = "
                 "{0}, handle; MPI_Init(0, 0); MPI_Comm_rank(WORLD, &rank);\n" + body +
                 "\nreturn MPI_Finalize(); }", fortran, mpich)


def report(*arguments):
    job = start("mpiexec", "-n", 2, *arguments)
    job.errors = job.communicate()[1].decode()
    assert not re.search(r"libmpi|mpich_|convert\.", job.errors), job.errors
    return job.errors


def check(text, *patterns):
    assert all(re.search(pattern, text) for pattern in patterns), text


def test_deadlock():
    check(report(program("wait", "MPI_Recv(n, 1, INT, -2, -1, WORLD, (void *)1);")),
          r"wait.c:2 +MPI_Recv\(count=1, MPI_INT, source=MPI_ANY_SOURCE, tag=MPI_ANY_TAG")


def test_both_sides_of_an_error():
    check(report(program("long", "if (rank) mpi_send_(n, 4, 0, 8);\n"
                                 "else MPI_Recv(n, 1, INT, 1, 0, WORLD, (void *)1);")),
          "MPI_ERR_TRUNCATE", r"rank 0 +long.c:3", r"rank 1 +long.c:2")


def test_call_in_a_library_without_lines():
    solver = library("libsolver.so", "void solve(void) { MPI_Barrier(0); }", "-g0", mpich)
    text = report(build("solving", "void solve(void); int main(void) { MPI_Init(0, 0);\nsolve(); }",
                        solver, mpich))
    check(text, r"solve\(\) in libsolver.so", "solving.c:2 +called from main")
    assert "compile with" not in text


def test_bad_handles():
    check(report(program("kind", "MPI_Barrier(INT);")), "but is the handle of MPI_INT")
    for number in "0", "0x101", "-1", "(int)0x85000400":
        check(report(program("unset", f"MPI_Barrier({number});")), "was it ever set")
    for earlier in 0, 126, 127, 300:
        check(report(program("stale", f"for (int i = 0; i <= {earlier}; i++) {{"
                             "MPI_Comm_dup(SELF, &handle); n[0] = handle;\n"
                             "MPI_Comm_free(&handle); }\nMPI_Barrier(n[0]);")),
              "it has been freed", r"stale.c:3 +it was freed by")


def test_numbers_are_the_programs():
    for dest, tag, says in ((-3, 0, "dest is -3,.*dest=-3"), (-4, 0, "dest is -4,.*dest=-4"),
                            (-2, 0, "dest is -2 .MPI_ANY_SOURCE"), (0, -2, "tag is -2,.*tag=-2"),
                            (0, -1, "tag is -1 .MPI_ANY_TAG")):
        check(report(program("number", f"MPI_Send(n, 1, INT, {dest}, {tag}, WORLD);")),
              "(?s)" + says)
    check(report(program("small", "MPI_Send(n, 1, 4, 0, 0, WORLD);")), "datatype is 0x4,")


def apart_valgrind():
    if not shutil.which("valgrind"):
        skip("valgrind is missing")
    binary = program("clean", "for (int i = 0; i < 9; i++) mpi_send_(n, 1, -1, 8 + i % 3 * 64);")
    for size in 1, 2:
        mpiexec("-n", size, "valgrind", "-q", "--error-exitcode=9", binary)


def test_leak():
    check(report("--strict", program("leak", "MPI_Comm_dup(WORLD, &handle);")), "leak.c:2")
    marked = "MPI_Type_struct(2, (int[]){1, 1}, (long[]){0, 16}, (int[]){INT, 0x4c000011}, n);"
    check(report("--strict", program("marked", marked)), "marked.c:2 .*MPI_Type_create_resized")


def test_every_call_of_a_trace():
    binary = program("loop", "for (int i = 0; i < 40; i++) {\n"
                             "mpi_send_(n, 1, -1, 8 + i % 3 * 64);\n"
                             "mpi_send_(n, 1, -1, i < 30 ? 8 : 9000); }")
    finish(start("mpiexec", "-n", 1, "--trace", "trace.json", binary))
    with open("trace.json") as file:
        events = json.load(file)["traceEvents"]
    lines = [re.search(r"loop\.c:(\d)", json.dumps(event))[1]
             for event in events if event["name"] == "MPI_Send"]
    assert lines == ["3", "4"] * 40, lines


def test_simulated():
    mpiexec("-n", 2, "--network", "50s,1GB/s", "--profile", program("slow", "MPI_Barrier(WORLD);"),
            says="50.0 s")


main()
