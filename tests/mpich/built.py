"""Builds programs as MPICH's wrappers would, against a mock of its library that only fails."""
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "launch"))
from common import BUILD, run, skip  # noqa: E402

HERE = Path.cwd()
FOLDER = BUILD / "libexec/chalk-mpi/mpich"
CALLS = "Init Finalize Comm_rank Comm_size Comm_spawn Send Recv Barrier Comm_dup Comm_free " \
        "Type_struct"
HEADER = ("#include <stdio.h>\n#include <stdlib.h>\n"
          "enum { WORLD = 0x44000000, SELF, INT = 0x4c000405, NO_INFO = 0x1c000000 };\n"
          "int MPI_Init(void *, void *), MPI_Finalize(void), MPI_Barrier(int),"
          "MPI_Comm_rank(int, int *), MPI_Comm_size(int, int *), MPI_Comm_dup(int, int *),"
          "MPI_Comm_free(int *), MPI_Send(void *, int, int, int, int, int),"
          "MPI_Recv(void *, int, int, int, int, int, void *),"
          "MPI_Type_struct(int, int *, long *, int *, int *),"
          "MPI_Comm_spawn(char *, char **, int, int, int, int, int *, int *);\n#line 1\n")

if not (BUILD / "libexec/chalk-mpi/auditor.so").exists():
    skip("this C library has no auditors")


def build(output, source, *flags):
    """The program has a DT_RPATH, as conda's have."""
    Path(f"{output}.c").write_text(HEADER + source)
    run("cc", "-g", f"{output}.c", "-o", output, "-Wl,--no-as-needed", *flags,
        f"-Wl,--disable-new-dtags,-rpath,{HERE}")
    return str(HERE / output)


def library(name, source, *flags):
    return build(name, source, "-shared", "-fPIC", f"-Wl,-soname,{name}", *flags)


def mock(name):
    Path("mock.c").write_text("#include <stdlib.h>\n" + "".join(
        f"int MPI_{call}(void) {{ exit(99); }}\n" for call in CALLS.split()))
    run("cc", "mock.c", "-o", f"{name}.6.1", "-shared", "-fPIC", f"-Wl,-soname,{name}")
    Path(name).symlink_to(f"{name}.6.1")
    return str(HERE / name)
