"""Jobs work inside containers' and autograders' limits, or say which limit stops them."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from resource import RLIMIT_AS, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_NPROC, getrlimit

from common import (BUILD, await_ranks, finish, hellos, main, mpiexec, program, run, skip,
                    sorted_lines, start)

actor, workload, refuse = program("actor"), program("workload"), program("refuse")
MIB = 1 << 20
NOBODY = dict(user=65534, group=65534, extra_groups=[])
UNSHARE = ["unshare", "--map-root-user", "--mount", "--net"]


def check_works(*command, size=3, **options):
    assert sorted_lines(run(*command, "-n", size, workload, 1, **options)) == hellos(size)


def need_namespaces():
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode != 0:
        skip("this machine allows no namespaces")


def need_root():
    if os.getuid() != 0:
        skip("only root can become another user")


def after_mounting(script):
    return [*UNSHARE, "sh", "-ec", f'{script}; exec "$@"', "sh"]


def test_no_environment():
    check_works("env", "-i", BUILD / "bin/mpiexec")


def apart_no_network_home_or_writable_folder():
    need_namespaces()
    check_works(*after_mounting("mount --rbind /tmp /tmp; mount -o remount,bind,ro /tmp; "
                                "mount -t tmpfs -o ro none /dev/shm"),
                "env", "-u", "HOME", "mpiexec", cwd="/")


def apart_small_dev_shm():
    need_namespaces()
    assert run(*after_mounting("mount -t tmpfs -o size=64m none /dev/shm"),
               "mpiexec", "-n", 2, actor, "windows", 80) == "works\n" * 4


def test_refused_system_calls():
    check_works(refuse, "all", "mpiexec", size=2)
    for calls in ("readv", "writev", "all"):
        assert sorted_lines(mpiexec(refuse, calls, workload, 1, ":", workload, 1)) == hellos(2)


def apart_rank_in_its_own_process_namespace():
    need_namespaces()
    assert sorted_lines(mpiexec(*UNSHARE, "--pid", "--fork", workload, 1, ":",
                                workload, 1)) == hellos(2)


def test_one_core():
    core = min(os.sched_getaffinity(0))
    check_works("taskset", "-c", core, "mpiexec")
    assert run("taskset", "-c", core, "mpiexec", actor, "hello") == "rank 0 of 1\n"


def check_control_group(version, mark, files):
    """With made-up files, since only root could make real groups."""
    need_namespaces()
    if mark not in Path("/proc/self/cgroup").read_text():
        skip(f"this machine has no control groups of version {version}")
    inside = after_mounting("mount -t tmpfs none /sys/fs/cgroup; "
                            "mkdir /sys/fs/cgroup/cpu /sys/fs/cgroup/memory" + "".join(
                                f"; echo {text} >/sys/fs/cgroup/{name}"
                                for name, text in files.items()))
    assert run(*inside, "mpiexec", actor, "hello") == "rank 0 of 1\n"
    assert run(*inside, "mpiexec", "-n", 2, actor, "windows", 100).count("available") == 4


def apart_control_groups_1():
    check_control_group(1, ":memory:", {"cpu/cpu.cfs_quota_us": 50000,
                                        "cpu/cpu.cfs_period_us": 100000,
                                        "memory/memory.limit_in_bytes": 64 * MIB})


def apart_control_groups_2():
    check_control_group(2, "0::", {"cpu.max": "50000 100000", "memory.max": 64 * MIB})


def test_address_space_limit():
    limits = {RLIMIT_AS: (1024 * MIB,) * 2}
    check_works("mpiexec", size=8, limits=limits)
    assert mpiexec("-n", 2, actor, "windows", 1100, limits=limits).count("ulimit -v") == 4


def test_file_size_limit():
    limits = {RLIMIT_FSIZE: (16 * MIB,) * 2}
    check_works("mpiexec", size=8, limits=limits)
    assert mpiexec("-n", 2, actor, "windows", 40, limits=limits) == "works\n" * 4
    assert run(actor, "windows", 40, limits=limits) == "works\n" * 2
    limits = {RLIMIT_FSIZE: (MIB,) * 2}
    check_works("mpiexec", size=2, limits=limits)
    assert mpiexec("-n", 2, actor, "windows", 70, limits=limits).count("ulimit -f") == 4
    mpiexec("-n", 300, "true", limits={RLIMIT_FSIZE: (65536,) * 2}, status=125, says="ulimit -f")
    mpiexec("true", limits={RLIMIT_FSIZE: (4096, 4096)}, status=125, says="ulimit -f")


def test_open_files_limit():
    """1,000 ranks and 1,024 files in the long mode."""
    size = int(os.environ["MANY"])
    files = size + 24
    for hard in (getrlimit(RLIMIT_NOFILE)[1], files):
        limits = {RLIMIT_NOFILE: (files, hard)}
        assert sorted_lines(mpiexec("-n", size, actor, "hello", limits=limits)) == hellos(size)
        assert mpiexec("-n", 1, "sh", "-c", "ulimit -n", limits=limits) == f"{files}\n"
    mpiexec("-n", size, "sh", "-c", "echo heard >&2", limits=limits, says="heard\n" * size)
    mpiexec("-n", files, "true", limits=limits, status=125, says="ulimit -Hn")


def test_absurd_requests():
    for count in (16385, 10**30):
        mpiexec("-n", count, "true", status=125, says="16384")
    mpiexec("-n", 16000, "true", ":", "-n", 1000, "true", status=125, says="16384")
    assert mpiexec("-n", 3, actor, "windows", 1 << 30).count("available") == 6
    mpiexec("-n", 2, actor, "extremes")


def apart_ordinary_user():
    need_root()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for file in (BUILD / "bin/mpiexec", BUILD / ".libs/libmpi_abi.so.1", actor, workload):
            os.chmod(shutil.copy(file, folder), 0o755)
        user = dict(NOBODY, cwd=folder, env={"LD_LIBRARY_PATH": folder})
        assert sorted_lines(run("./mpiexec", "-n", 2, "./workload", 1, **user)) == hellos(2)
        run("./mpiexec", "-n", 50, "./actor", "hello", limits={RLIMIT_NPROC: (20, 20)},
            status=125, says="ulimit -u", **user)


def check_memory_files(check):
    job = start("mpiexec", "-n", 2, actor, "idle", stdin=subprocess.PIPE)
    files = [file for pid in (job.pid, *await_ranks(job, 2))
             for file in Path(f"/proc/{pid}/fd").iterdir() if "memfd:" in os.readlink(file)]
    assert len(files) == 3
    for file in files:
        check(file)
    finish(job)


def test_the_memory_is_for_its_owner():
    def check(file):
        assert file.stat().st_mode & 0o777 == 0o600
    check_memory_files(check)


def apart_another_user_cannot_open_the_memory():
    def check(file):
        finish(start("head", "-c1", file, env={"LC_ALL": "C"}, **NOBODY), 1, "denied")
    need_root()
    check_memory_files(check)


main()
