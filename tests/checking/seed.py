"""A seed repeats its order, however the ranks dawdle, and other seeds give other orders."""

import os
import subprocess
from pathlib import Path

subprocess.run(["mpicc", "-O2", os.environ["SRCDIR"] + "/seeded.c", "-o", "seeded"], check=True)


def run(seed, *arguments, options=()):
    return subprocess.run(["mpiexec", "--seed", str(seed), *options, "-n", "4", "./seeded",
                           *arguments], capture_output=True, text=True)


def order(seed, *arguments, options=()):
    result = run(seed, *arguments, options=options)
    assert result.returncode == 0 and result.stdout, result
    assert all("--network" in options and "--simulate: " in line
               for line in result.stderr.splitlines()), result
    return result.stdout


def check_repeats(*arguments, options=()):
    orders = [{order(seed, *arguments, options=options) for _ in range(3)} for seed in range(4)]
    assert all(len(runs) == 1 for runs in orders), (arguments, options, orders)
    assert len(set.union(*orders)) > 1, (arguments, options, orders)


for way in ("recv", "test", "probe", "improbe", "waitany", "testany", "some", "gossip"):
    check_repeats(way)
    check_repeats(way, "multiple")
for way in ("recv", "test", "waitany"):
    check_repeats(way, options=["--check"])
    check_repeats(way, options=["--network", "100us,1GB/s"])

# A sender that is late is a candidate all the same.
assert any(order(seed, "late").startswith("3") for seed in range(40))

assert {order(seed, "order") for seed in range(4)} == {"1234"}

for way in ("behind", "later"):
    assert {order(seed, way) for seed in range(24)} == {"1", "2"}, way
check_repeats("sessions")

assert {order(seed, "cancel", options=["--check"]) for seed in range(4)} == {"0"}
checked = subprocess.run("mpiexec --check -n 2 ./seeded cancel".split(), capture_output=True)
assert (checked.returncode, checked.stdout) == (0, b"0"), checked

Path("broken").write_text("#!/no/such/interpreter\n")
Path("broken").chmod(0o755)
assert sorted(order(1, "processes")) == list("1123")

deadlock = run(1, "deadlock")
assert "mpiexec: deadlock" in deadlock.stderr and sorted(deadlock.stdout) == list("123"), deadlock

outside = run(1, "outside")
assert outside.returncode == 0 and outside.stdout in ("123", "213"), outside
assert outside.stderr.count("may not repeat") == 1, outside
