"""However a rank or mpiexec ends, the job ends, says why, and leaves nothing."""
import os
import signal
import subprocess
from pathlib import Path

from common import (CAN_ADOPT, await_ranks, finish, has_children, main, mpiexec, process_status,
                    program, sorted_lines, start, wait_for)

actor = program("actor")
CAUSES = {
    "crash": (139, "rank 1 was killed by signal 11"),
    "kill": (137, "rank 1 was killed by signal 9"),
    "abort": (134, "rank 1 was killed by signal 6"),
    "3": (3, "rank 1 exited with status 3"),
}


def check_ending(status, says, *command):
    assert mpiexec("-n", 3, *command, status=status, says=says) == "last words\n"


def test_every_cause_at_every_stage():
    for scene in (["fail-before"], ["fail", "waiting"], ["fail", "locking"], ["fail-after"]):
        for cause, (status, says) in CAUSES.items():
            check_ending(status, says, actor, *scene, cause)


def test_halfway_through_a_slot():
    check_ending(*CAUSES["crash"], actor, "fail", "waiting", "crash-in-send")


def test_abort():
    check_ending(7, "MPI_Abort", actor, "fail", "waiting", "MPI_Abort")


def test_early_success_is_a_failure():
    check_ending(121, "rank 1 exited without calling MPI_Finalize", actor, "fail", "waiting", "0")
    check_ending(121, "rank 1 exited without calling MPI_Init", actor, "fail-before", "0")


def test_ranks_that_ignore_sigterm():
    check_ending(*CAUSES["3"], actor, "fail", "stubborn", "3")


def test_first_failure_decides():
    mpiexec("sh", "-c", "exit 3", ":", "sh", "-c", "trap 'exit 4' TERM; sleep 100 & wait",
            status=3, says="rank 0 exited with status 3")


def test_behind_a_script():
    for rest in ("; true", "; sleep 100", "& exec sleep 100"):
        check_ending(3, "with status 3", "sh", "-c", f"{actor} fail waiting 3 {rest}")
        check_ending(121, "without calling MPI_Finalize",
                     "sh", "-c", f"{actor} fail waiting kill {rest}")


def test_holding_the_lock_that_mpiexec_needs():
    mpiexec("-n", 2, actor, "die-during-spawn", status=137, says="rank 1 was killed by signal 9")


def test_mpiexec_is_killed():
    commands = [[actor, "idle"], ["sh", "-c", f"{actor} idle; true"],
                ["sh", "-c", f"setsid -w {actor} idle; true"], ["timeout", 100, actor, "idle"]]
    if CAN_ADOPT:  # gVisor spares a process that is no MPI rank
        commands += [["sh", "-c", f"{actor} idle; sleep 100"],
                     ["timeout", 100, "sh", "-c", f"sleep 100 & {actor} idle; true"],
                     ["sh", "-c", "echo process $$; sleep 100; true"]]
    for command in commands:
        job = start("mpiexec", "-n", 4, *command, stdin=subprocess.PIPE)
        await_ranks(job, 4)
        job.kill()
        job.wait()
        wait_for(lambda: not has_children())


def test_mpiexec_is_killed_before_a_detached_rank_starts():
    script = f"echo process $$; read line; exec {actor} hello"
    job = start("mpiexec", "-n", 1, "setsid", "-fw", "sh", "-c", script, stdin=subprocess.PIPE)
    await_ranks(job, 1)
    job.kill()
    job.wait()
    job.stdin.close()
    assert os.WTERMSIG(os.wait()[1]) == signal.SIGKILL
    assert os.WTERMSIG(os.wait()[1]) == signal.SIGKILL


def test_one_rank_ends_while_others_go_on():
    """gVisor and older kernels signal everyone who listens to a pipe when anyone closes it."""
    for wrapper in ([], ["sh", "-c", '"$@"; exit', "sh"], ["timeout", 100], ["setsid", "-w"]):
        for ending in ("exit", "exec"):
            assert mpiexec("-n", 3, *wrapper, actor, "outlive", ending) == "outlived\n" * 2


def test_signals_reach_the_ranks():
    for number, status in ((signal.SIGINT, -signal.SIGINT), (signal.SIGTERM, 143),
                           (signal.SIGHUP, 129), (signal.SIGUSR1, 0)):
        job = start("mpiexec", "-n", 3, actor, "catch")
        await_ranks(job, 3)
        job.send_signal(number)
        assert sorted_lines(finish(job, status)) == [f"rank {rank} got signal {number.value}"
                                                     for rank in range(3)]


def test_nohup():
    job = start("nohup", "mpiexec", "-n", 3, actor, "idle", stdin=subprocess.PIPE)
    for pid in [job.pid, *await_ranks(job, 3)]:
        os.kill(pid, signal.SIGHUP)
    finish(job, says=None)


def test_suspend_and_resume():
    job = start("mpiexec", "-n", 4, actor, "idle", stdin=subprocess.PIPE, preexec_fn=os.setpgrp)
    everyone = [job.pid, *await_ranks(job, 4)]
    for number, state in ((signal.SIGTSTP, "T"), (signal.SIGCONT, "S")) * 2:
        job.send_signal(number)
        wait_for(lambda: all(process_status(pid, "State") == state for pid in everyone))
    finish(job, says=None)


def test_time_limit():
    mpiexec("--timeout", 0.1, "-n", 2, "sleep", 100, status=124, says="time limit of 0.1 s")
    mpiexec("sleep", 100, env={"MPIEXEC_TIMEOUT": "0.1"}, status=124, says="time limit")


def test_what_ranks_start_ends_too():
    mpiexec("-n", 2, "sh", "-c", "sleep 100 &" + " setsid sleep 100 &" * CAN_ADOPT)


def test_nothing_has_a_name():
    job = start("mpiexec", "-n", 3, actor, "idle", stdin=subprocess.PIPE)
    for pid in (job.pid, *await_ranks(job, 3)):
        maps = [line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
        assert {fields[5] for fields in maps if fields[1] == "rw-s"} == {"/memfd:chalk-mpi"}
        for file in Path(f"/proc/{pid}/fd").iterdir():
            assert os.readlink(file).startswith(
                ("pipe:", "anon_inode:", "/memfd:", "/dev/null", "/dev/tty")), os.readlink(file)
    finish(job, says=None)


main()
