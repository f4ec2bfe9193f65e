"""valgrind and AddressSanitizer find the program's own faults, and no others."""
import shutil
import sys

from common import finish, hellos, main, mpiexec, program, sorted_lines, start

if not shutil.which("valgrind"):
    print("valgrind is not installed")
    sys.exit(77)

VALGRIND = ["valgrind", "-q", "--error-exitcode=9", "--leak-check=full", "--show-leak-kinds=all",
            "--errors-for-leak-kinds=all"]
WITH_FILE = {"WORKLOAD_FILE": "data"}


def test_valgrind():
    workload = program("workload", "-O1")
    assert sorted_lines(mpiexec("-n", 2, *VALGRIND, workload, 1, env=WITH_FILE)) == hellos(2)
    assert sorted_lines(mpiexec(*VALGRIND, workload, 1, ":", "-n", 2, workload, 1)) == hellos(3)


def test_valgrind_under_trace():
    job = mpiexec("--trace", "run.json", "-n", 1, *VALGRIND, program("actor"), "hello")
    assert sorted_lines(job) == hellos(1)


def test_valgrind_has_no_warnings():
    job = start("mpiexec", "-n", 1, "valgrind", program("actor"), "hello")
    finish(job, says="All heap blocks were freed")
    assert "warning" not in job.errors.lower(), job.errors


def test_address_sanitizer():
    workload = program("workload", "-fsanitize=address")
    for size in (2, 3):
        assert sorted_lines(mpiexec("-n", size, workload, 1, env=WITH_FILE)) == hellos(size)


def test_behind_a_script():
    """There a program inherits mpiexec's auditor, which none of these tools can bear."""
    script = ["sh", "-c", '"$@"; exit', "sh"]
    output = mpiexec("-n", 2, *script, *VALGRIND, program("actor"), "hello")
    assert sorted_lines(output) == hellos(2)
    for sanitizer in ("address", "thread"):
        actor = program("actor", f"-fsanitize={sanitizer}")
        output = mpiexec("-n", 2, *script, actor, "children", "echo ${LD_AUDIT:-none}")
        assert output == "none\n" * 2


def test_own_faults_still_show():
    for fault, valgrind_says, sanitizer_says in (
            ("overrun", "Invalid read", "heap-buffer-overflow"),
            ("leak", "definitely lost", "detected memory leaks")):
        mpiexec("-n", 1, *VALGRIND, program("faults"), fault, status=9, says=valgrind_says)
        mpiexec("-n", 1, program("faults", "-fsanitize=address"), fault,
                status=1, says=sanitizer_says)


main()
