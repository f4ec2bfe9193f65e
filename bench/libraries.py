"""The MPI libraries in a comparison: how to compile for each, and how to launch on it."""
from __future__ import annotations

import os
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = Path(__file__).parent

# The peers open sockets even on one machine, so they get a network of their own.
LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net",
                 "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@dataclass
class Library:
    name: str
    compiler: list[str]
    launcher: list[str]
    link_flags: list[str] = field(default_factory=list)
    two_rank_flags: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)

    def build(self, program: str, folder: Path) -> Path:
        binary = folder / f"{program}-{self.name.replace(' ', '')}"
        sources = [SOURCES / f"{program}.c", *SOURCES.rglob("*.h")]
        if not binary.exists() or binary.stat().st_mtime < max(s.stat().st_mtime for s in sources):
            subprocess.run([*self.compiler, "-O2", "-w", "-pthread", str(sources[0]),
                            "-o", str(binary), *self.link_flags],
                           env={**os.environ, **self.environment}, check=True)
        return binary

    def start(self, binary: Path, ranks: int, *arguments: str) -> subprocess.Popen[str]:
        command = [*self.launcher, *(self.two_rank_flags if ranks == 2 else []),
                   "-n", str(ranks), str(binary), *arguments]
        return subprocess.Popen(command, env={**os.environ, **self.environment},
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)

    def run(self, binary: Path, ranks: int, *arguments: str) -> dict[str, float]:
        """The program's results by name, and the nanoseconds of the whole job under ""."""
        start = time.perf_counter_ns()
        job = self.start(binary, ranks, *arguments)
        output = job.communicate()[0]
        if job.returncode:
            raise subprocess.CalledProcessError(job.returncode, job.args)
        results = {"": float(time.perf_counter_ns() - start)}
        for line in output.splitlines():
            name, tab, value = line.partition("\t")
            if tab:
                results[name] = float(value)
        return results


def chalk(tools: Path) -> Library:
    return Library("Chalk", [str(tools / "mpicc")], [str(tools / "mpiexec")])


def find_tool(tool: str, variable: str, debian_suffix: str) -> str | None:
    prefix = os.environ.get(variable)
    return f"{prefix}/bin/{tool}" if prefix else shutil.which(f"{tool}.{debian_suffix}")


def installed_peers() -> list[Library]:
    """Those under $MPICH_ROOT, $OPENMPI_ROOT and $I_MPI_ROOT, or else Debian's."""
    peers = []
    compiler, launcher = (find_tool(t, "MPICH_ROOT", "mpich") for t in ("mpicc", "mpiexec"))
    if compiler and launcher:
        peers.append(Library("MPICH", [compiler], [*LOOPBACK_ONLY, launcher],
                             link_flags=[f"-Wl,-rpath,{Path(compiler).parents[1]}/lib"],
                             two_rank_flags=["-bind-to", "core"], environment={"MPICH_CC": "cc"}))

    compiler, launcher = (find_tool(t, "OPENMPI_ROOT", "openmpi") for t in ("mpicc", "mpiexec"))
    if compiler and launcher:
        flags = ("--allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,sm "
                 "--mca osc ^ucx --mca coll ^ucc").split()
        peers.append(Library("Open MPI", [compiler], [*LOOPBACK_ONLY, launcher, *flags],
                             environment={"OMPI_CC": "cc"}))

    # Intel's run-time package has no header, but shares MPICH's ABI.
    intel, mpich = os.environ.get("I_MPI_ROOT"), os.environ.get("MPICH_ROOT")
    if intel and mpich:
        peers.append(Library("Intel MPI", ["cc", f"-I{mpich}/include"],
                             [*LOOPBACK_ONLY, f"{intel}/bin/mpiexec"],
                             link_flags=[f"{intel}/lib/libmpi.so.12", f"-Wl,-rpath,{intel}/lib"],
                             environment={"I_MPI_FABRICS": "shm"}))
    return peers
