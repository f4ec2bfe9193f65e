"""A rank that cannot join the job fails it, with the cause; and nothing else is disturbed.

The other MPIs are mocks: libraries of the same names, whose MPI_Init returns at once.
"""
import os
import platform
import shutil
import sys
from pathlib import Path

from common import (BUILD, finish, hellos, main, mpiexec, program, run, skip, sorted_lines, start)

actor = program("actor")
HERE = Path.cwd()
NAMES = ("libmpi.so.40", "libmpi.so.20", "libmpi_abi.so.1", "libmpi-1a2b3c4d.so.12",
         "libvendor.so.1")
MPI = "int MPI_Init(void) { return 0; } int PMPI_Init(void) { return 0; }"
CALLER = "int MPI_Init(void); int main(void) { return MPI_Init(); }"
OPENER = """#include <dlfcn.h>
            int main(int count, char **words) { return !dlopen(words[count - 1], RTLD_LAZY); }"""
DLOPEN = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])"]
SUBPROCESS = "import subprocess, sys; subprocess.run(sys.argv[1:], close_fds=True%s)"
HIDING = ["sh", "-c", '"$@" >/dev/null 2>&1; exit 0', "sh"]
WRAPPERS = ([], HIDING, ["timeout", 100], ["setsid", "-w"], [sys.executable, "-c", SUBPROCESS % ""])

if not (BUILD / "libexec/chalk-mpi/auditor.so").exists():
    skip("this C library has no auditors")


def build(output, source, *flags, compiler="cc"):
    Path(output).parent.mkdir(exist_ok=True)
    Path("source.c").write_text(source)
    run(compiler, "source.c", "-o", output, "-Wl,--no-as-needed", *flags, f"-Wl,-rpath,{HERE}",
        f"-Wl,-rpath-link,{HERE}")
    return str(HERE / output)


def library(name, source=MPI, *flags):
    return build(name, source, "-shared", "-fPIC", f"-Wl,-soname,{Path(name).name}", *flags)


def check_refused(*command, says="libmpi.so.40", **options):
    job = start("mpiexec", "-n", 2, *command, **options)
    finish(job, 126, says)
    assert "Chalk MPI's mpiexec" in job.errors and job.errors.count("\n") == 1, job.errors


def check_lost(*command):
    job = start("mpiexec", *command)
    assert finish(job, 126, "has lost the environment") == ""
    assert "actor" in job.errors and "CHALK_JOB" in job.errors


open_mpi = library("libmpi.so.40")
foreign = build("foreign", CALLER, open_mpi)


def test_every_name():
    for name in NAMES:
        for style in ("gnu", "sysv"):
            path = library(f"named/{name}", MPI, f"-Wl,--hash-style={style}")
            check_refused(build("linked", CALLER, path, f"-Wl,-rpath,{HERE}/named"), says=path)


def test_every_way_to_load_behind_every_wrapper():
    middle = library("libmiddle.so", "int MPI_Init(void); int go(void) { return MPI_Init(); }",
                     open_mpi)
    indirect = build("indirect", "int go(void); int main(void) { return go(); }", middle)
    opener = build("opener", OPENER, "-ldl")
    for command in ([foreign], [indirect], [opener, "libmpi.so.40"], [opener, middle],
                    [*DLOPEN, open_mpi], ["env", f"LD_PRELOAD={open_mpi}", "true"]):
        for wrapper in WRAPPERS:
            check_refused(*wrapper, *command)


def test_the_refusal_says_what_works():
    check_refused(foreign, says="install its build for MPICH")


def test_one_program_of_several():
    check_refused(actor, "hello", ":", *HIDING, foreign)
    check_refused("sh", "-c", f"{actor} hello; {foreign}; true")


def test_another_library_of_the_standard_abi():
    library("other/libmpi_abi.so.1")
    ours = build("ours", "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }",
                 compiler="mpicc")
    for wrapper in ([], HIDING):
        for folders in (f"/none:{HERE}/other", "other"):
            check_refused(*wrapper, ours, says="other/libmpi_abi.so.1",
                          env={"LD_LIBRARY_PATH": folders})


def test_beside_our_own_library():
    both = "#include <mpi.h>\n#include <dlfcn.h>\nint main(int count, char **words) { %s }"
    for name, body, flags in (
            ("linked", "return 0;", [open_mpi]),
            ("opened", "MPI_Init(0, 0); dlopen(words[1], RTLD_NOW); return MPI_Finalize();", [])):
        binary = build(name, both % body, "-ldl", *flags, compiler="mpicc")
        for wrapper in ([], HIDING):
            check_refused(*wrapper, binary, open_mpi)


def test_built_in():
    check_refused(build("whole", MPI + CALLER), says="built in")


def test_spawned():
    source = """#include <mpi.h>
        int main(int count, char **words) {
            MPI_Comm children;
            MPI_Init(0, 0);
            MPI_Comm_spawn(words[1], words + 2, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &children, 0);
            return MPI_Finalize(); }"""
    parent = build("parent", source, compiler="mpicc")
    for launcher in ([], ["mpiexec", "-n", 1]):
        finish(start(*launcher, parent, foreign), 126, "libmpi.so.40")
        finish(start(*launcher, parent, "env", "-i", actor, "hello"), 126, "has lost")


def test_without_the_auditor():
    """These programs never end, so mpiexec has time to find the library itself."""
    endless = build("endless", "#include <unistd.h>\nint main(void) { pause(); }", open_mpi)
    check_refused("env", "-i", endless)
    check_refused(*HIDING, "env", "-u", "LD_AUDIT", endless)


def test_lost_environment():
    for wrapper in WRAPPERS:
        for losing in (["env", "-i"], ["env", "-u", "CHALK_JOB"],
                       [sys.executable, "-c", SUBPROCESS % ", env={}"]):
            check_lost("-n", 2, *wrapper, *losing, actor, "hello")
    check_lost(actor, "hello", ":", "env", "-i", actor, "hello")


def test_one_rank_may_be_anything():
    for wrapper in ([], ["sh", "-c", '"$@" && echo fine', "sh"]):
        mpiexec("-n", 1, *wrapper, foreign)
        assert "rank 0 of 1" in mpiexec("-n", 1, *wrapper, "env", "-i", actor, "hello")


def test_jobs_of_their_own():
    for wrapper in WRAPPERS[:1] + WRAPPERS[2:]:
        children = f"{foreign} && env -i {foreign} && env -i {actor} hello"
        assert mpiexec("-n", 2, *wrapper, actor, "children", children) == "rank 0 of 1\n" * 2
    mpiexec("-n", 2, "sh", "-ec", f"mpiexec -n 1 {foreign}; mpiexec -n 1 env -i {actor} hello")
    inner = f"mpiexec -n 2 {foreign} 2>/dev/null; echo $?"
    assert mpiexec("-n", 2, "sh", "-c", inner) == "126\n" * 2
    other_launcher = shutil.copy(shutil.which("timeout"), HERE / "hydra_pmi_proxy")
    mpiexec("-n", 2, other_launcher, 100, foreign)


def test_libraries_that_are_no_mpi():
    opener = build("opener", OPENER, "-ldl")
    for name, source in (("libmpiseq.so", "int MPI_Init(void) { return 0; }"),
                         ("libmpi_helpers.so", "int help;"),
                         ("libmpiP.so", "int PMPI_Init(void) __attribute__((weak));"
                                        "int MPI_Init(void) { return PMPI_Init(); }")):
        mpiexec("-n", 2, opener, library(name, source))
    mpiexec("-n", 2, opener, BUILD / ".libs/libmpi_abi.so.1")
    assert mpiexec("-n", 2, "ldd", foreign).count(open_mpi) == 2


def test_programs_that_are_not_ours():
    empty = "int main(void) { return 0; }"
    storage = library("libstorage.so",
                      "__thread char bytes[100000]; char *get(void) { return bytes; }",
                      "-ftls-model=initial-exec")
    echo = '#include <stdio.h>\nint main(int count, char **words) { puts(words[1]); }'
    for wrapper in ([], ["sh", "-c", '"$@"; exit', "sh"]):
        mpiexec("-n", 2, *wrapper, build("static", empty, "-static"))
        assert mpiexec("-n", 2, *wrapper, build("stores", echo, storage), "a b") == "a b\n" * 2


def apart_32_bit_programs():
    if platform.machine() != "x86_64" or not os.path.exists("/lib/ld-linux.so.2"):
        skip("there is no 32-bit loader")
    source = 'void _start(void) { __asm__("int $0x80" : : "a"(1), "b"(0)); }'
    libc = Path("/lib/ld-linux.so.2").resolve().with_name("libc.so.6")
    small = build("small", source, "-m32", "-nostdlib", libc, "-Wl,--allow-shlib-undefined")
    if start(small).wait() != 0:
        skip("the kernel runs no 32-bit programs")
    mpiexec("-n", 2, small)
    mpiexec("-n", 2, "sh", "-c", f"{small}; exit")


def test_the_users_own_auditor_stays():
    source = """#include <unistd.h>
                unsigned la_version(unsigned version) { return write(1, "+", 1); }"""
    empty = build("empty", "int main(void) { return 0; }")
    assert mpiexec("-n", 2, "-x", f"LD_AUDIT={library('libaudit.so', source)}", empty) == "++"


def test_our_programs_have_no_auditor():
    assert mpiexec("-n", 2, actor, "children", "echo ${LD_AUDIT:-none}") == "none\n" * 2
    nested = f"mpiexec -n 2 {actor} children 'echo ${{LD_AUDIT:-none}}'"
    assert mpiexec("-n", 2, "sh", "-c", nested) == "none\n" * 4


def test_wrapped_programs_still_join():
    for wrapper in WRAPPERS[2:]:
        assert sorted_lines(mpiexec("-n", 3, *wrapper, actor, "hello")) == hellos(3)


main()
