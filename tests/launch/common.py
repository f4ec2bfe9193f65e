"""Starts jobs for the tests of mpiexec, and checks that they leave no process behind.

The test adopts every orphan that its jobs leave, so "no children" means "nothing left".
"""
import ctypes
import os
import resource
import select
import subprocess
import sys
import time
from pathlib import Path

SOURCES = Path(os.environ["SRCDIR"])
TOP = Path(os.environ["TOP_SRCDIR"])
BUILD = Path(os.environ["TOP_BUILDDIR"])
PATIENCE = 60  # seconds, after which something counts as hung
PR_SET_CHILD_SUBREAPER = 36


def skip(reason):
    print(reason)
    sys.exit(77)


libc = ctypes.CDLL(None)
# Process 1 is for an older gVisor, where mpiexec cannot adopt.
CAN_ADOPT = os.getpid() != 1 and libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
if not CAN_ADOPT and os.getpid() != 1:
    skip("this kernel lets only process 1 adopt orphans")
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
started = []


def program(name, *flags):
    """Compiles NAME.c once for all the tests."""
    source = SOURCES / f"{name}.c"
    binary = BUILD / "test-output" / "launch" / "".join([name, *flags])
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        binary.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["mpicc", "-D_GNU_SOURCE", "-Wall", "-Wextra", "--no-buffer-warnings",
                        f"-I{TOP}", *flags, *os.environ.get("TEST_FLAGS", "").split(), source,
                        "-o", binary], check=True)
    return str(binary)


def start(*command, limits=None, env=None, **options):
    """`limits` maps a resource to its soft and hard limit, and `env` adds to the environment."""
    def set_limits():
        for kind, values in limits.items():
            resource.setrlimit(kind, values)

    options = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                   bufsize=0, preexec_fn=set_limits if limits else None) | options
    started.append(subprocess.Popen([str(word) for word in command],
                                    env={**os.environ, **(env or {})}, **options))
    return started[-1]


def finish(job, status=0, says="", input=None):
    """Waits for the job, checks its status and stderr, and returns its stdout."""
    output, errors = job.communicate(input, timeout=PATIENCE)
    job.errors = (errors or b"").decode(errors="replace")
    assert job.returncode == status, f"{job.args}: status {job.returncode}\n{job.errors}"
    assert says in job.errors if says is not None else not job.errors, f"{job.args}: {job.errors}"
    return (output or b"").decode(errors="surrogateescape")


def run(*command, status=0, says=None, input=None, **options):
    """A whole command. Its stderr must contain `says`, or else be empty."""
    if input is not None:
        options["stdin"] = subprocess.PIPE
    output = finish(start(*command, **options), status, says, input)
    check_nothing_left(command)
    return output


def mpiexec(*arguments, **options):
    return run("mpiexec", *arguments, **options)


def sorted_lines(text):
    return sorted(text.splitlines())


def hellos(size):
    return sorted(f"rank {rank} of {size}" for rank in range(size))


def has_children():
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            continue
    except ChildProcessError:
        return False
    return True


def check_nothing_left(culprit):
    """An mpiexec that cannot adopt orphans kills them, but cannot wait for their end."""
    if not CAN_ADOPT:
        wait_for(lambda: not has_children())
    assert not has_children(), f"{culprit} left a process behind"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)


def read_until(file, text, times=1):
    seen = b""
    while seen.count(text.encode()) < times:
        assert select.select([file], [], [], PATIENCE)[0], f"no {text!r} after {seen!r}"
        byte = os.read(file if isinstance(file, int) else file.fileno(), 1)
        assert byte, f"no {text!r} in {seen!r}"
        seen += byte
    return seen.decode()


def await_ranks(job, count):
    """The process ids that ranks in the scene "idle" print."""
    return [int(line.split()[1]) for line in read_until(job.stdout, "\n", count).splitlines()]


def process_status(pid, key):
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith(f"{key}:"):
            return line.split()[1]


def main():
    """Runs the script's test_ functions, or those that its arguments name.

    A function that may skip is called apart_NAME, and has a line of its own in tests.list.
    """
    tests = vars(sys.modules["__main__"])
    try:
        for name in sys.argv[1:] or [name for name in tests if name.startswith("test_")]:
            began = time.monotonic()
            tests[name]()
            check_nothing_left(name)
            print(f"{name}  {time.monotonic() - began:.2f} s", flush=True)
    finally:
        for job in started:
            job.kill()
