"""Kills a rank, or mpiexec, at $KILLS seeded moments of a busy job, start-up included."""
import os
import random
import time

from common import finish, has_children, main, mpiexec, program, start, wait_for

workload = program("workload")
FOREVER = 10**9


def kill_once(seed):
    """Returns how long the job outlived the kill, start-up included."""
    chance = random.Random(seed)
    size = chance.choice((2, 2, 3, 5))
    microseconds = int(10 ** chance.uniform(1, 5))
    victim = chance.randrange(-1, size)
    env = {"CHALK_SINGLE_COPY": chance.choice("011")}
    began = time.monotonic()
    if victim >= 0:
        mpiexec("-n", size, workload, FOREVER, victim, microseconds, env=env,
                status=137, says=f"rank {victim} was killed by signal 9")
    else:
        wrapper = chance.choice(([], ["sh", "-c", '"$@"; sleep 100', "sh"]))
        job = start("mpiexec", "-n", size, *wrapper, workload, FOREVER, env=env)
        time.sleep(microseconds / 1e6)
        job.kill()
        finish(job, -9)
        wait_for(lambda: not has_children())
    return time.monotonic() - began - microseconds / 1e6


def test_random_kills():
    first, slowest = int(os.environ.get("SEED", 0)), 0
    for seed in range(first, first + int(os.environ["KILLS"])):
        print("seed", seed, flush=True)
        slowest = max(slowest, kill_once(seed))
    print(f"the slowest job ended {slowest:.2f} s after the kill")


main()
