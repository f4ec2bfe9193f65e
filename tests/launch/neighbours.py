"""A job gets along with other jobs, with its ranks' children, and with other installations."""
import subprocess
import sys
import time
from pathlib import Path

from common import (await_ranks, finish, hellos, main, mpiexec, process_status, program,
                    sorted_lines, start, wait_for)

actor, workload = program("actor"), program("workload")


def test_blocked_ranks_do_not_run_at_all():
    job = start("mpiexec", "-n", 5, actor, "idle", stdin=subprocess.PIPE)
    ranks = await_ranks(job, 5)

    def activity():
        return [(process_status(thread.name, "State"),
                 process_status(thread.name, "voluntary_ctxt_switches"))
                for pid in ranks for thread in Path(f"/proc/{pid}/task").iterdir()]

    def all_sleep_on():
        before = activity()
        time.sleep(0.3)
        return before == activity() and all(state == "S" for state, _ in before)

    wait_for(all_sleep_on)
    finish(job, says=None)


def test_concurrent_jobs():
    jobs = {start("mpiexec", "-n", size, workload, 2): size for size in (2, 2, 2, 3)}
    for job, size in jobs.items():
        assert sorted_lines(finish(job, says=None)) == hellos(size)


def test_children_of_ranks():
    assert mpiexec("-n", 2, actor, "children", "echo shell") == "shell\n" * 2
    assert mpiexec("-n", 2, actor, "children", f"{actor} hello") == "rank 0 of 1\n" * 2
    for parent in ([actor, "children"], ["sh", "-c"]):
        nested = mpiexec("-n", 2, *parent, f"mpiexec -n 3 {actor} hello")
        assert sorted_lines(nested) == sorted(hellos(3) * 2)


def test_wrapper_that_closes_files():
    script = f"import subprocess; subprocess.run(['{actor}', 'hello'], close_fds=True)"
    assert sorted_lines(mpiexec("-n", 2, sys.executable, "-c", script)) == hellos(2)


def test_two_programs_in_one_rank():
    mpiexec("-n", 1, "sh", "-c", f"{actor} hello; {actor} hello",
            status=1, says="rank 0 has already been taken")


def test_other_launchers():
    for variable, name in (("OMPI_COMM_WORLD_SIZE", "Open MPI"), ("PMI_SIZE", "MPICH"),
                           ("SLURM_STEP_NUM_TASKS", "Slurm"), ("PMIX_RANK", "PMIx")):
        job = start(actor, "hello", env={variable: "4"})
        assert finish(job, 1, name) == "" and "Chalk MPI's library" in job.errors
        assert sorted_lines(mpiexec("-n", 2, actor, "hello", env={variable: "4"})) == hellos(2)


def test_variables_of_other_launchers():
    show = ["sh", "-c", "echo $OMPI_COMM_WORLD_RANK/$OMPI_COMM_WORLD_SIZE $PMI_RANK/$PMI_SIZE "
            "$OMPI_COMM_WORLD_LOCAL_RANK/$OMPI_COMM_WORLD_LOCAL_SIZE "
            "$MPI_LOCALRANKID/$MPI_LOCALNRANKS $OMPI_COMM_WORLD_NODE_RANK"]
    assert sorted_lines(mpiexec("-n", 3, *show, env={"PMI_RANK": "7"})) == [
        f"{rank}/3 " * 4 + str(rank) for rank in range(3)]
    assert sorted_lines(mpiexec("-n", 3, "--ranks-per-node", 2, *show, says="")) == [
        "0/3 0/3 0/2 0/2 0", "1/3 1/3 1/2 1/2 1", "2/3 2/3 0/1 0/1 0"]
    assert mpiexec("-n", 2, "mpiexec", "-n", 1, *show) == "0/1 0/1 0/1 0/1 0\n" * 2


def test_our_variables_are_not_taken_for_anothers():
    for start_it in ("", "env -u CHALK_RANK -u CHALK_SIZE", "mpiexec -n 1"):
        output = mpiexec("-n", 2, actor, "children", f"{start_it} {actor} hello")
        assert output.count("rank 0 of 1\n") == 2


def test_another_build():
    """The job's memory starts with the name of the build that made it."""
    relabel = 'IFS=: read _ file _ <<<$CHALK_JOB; printf "Chalk MPI 0.0\\0" 1<>/proc/self/fd/$file'
    version = mpiexec("--version").split()[-1]
    mpiexec("-n", 1, "bash", "-c", f"{relabel}; exec {actor} hello", status=1,
            says=f"mpiexec is from Chalk MPI 0.0, but the library is from Chalk MPI {version} (")


main()
