"""Packs the installation in the given folder as a wheel, which pip unpacks over its own prefix."""

from __future__ import annotations

import base64
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
VERSION = re.findall(r'#define CHALK_MPI "(.*)"', (TOP / "mpi.h").read_text("utf-8"))[0]
NAME = f"chalk_mpi-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.1
Name: chalk-mpi
Version: {VERSION}
Summary: An MPI for one machine that explains mistakes with source lines
"""

# Every system has these, and a process can hold only one of each.
SYSTEM_LIBRARIES = r"(ld-.*|lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+)|libc\.musl-.*)\.so.*"
# Java's bindings need links, which a wheel cannot hold.
LEFT_OUT = r"bin/mpijavac|.*\.jar|lib/libmpi_java\.so|lib/chalk-mpi/.*|lib/.*\.so\.\d+\.\d+\.\d+"


def wheel_tag() -> str:
    """With glibc's version in the tag, pip refuses the wheel on a system that is too old."""
    library, version = platform.libc_ver()
    system = "manylinux_" + "_".join(version.split(".")[:2]) if library == "glibc" else "linux"
    return f"py3-none-{system}_{platform.machine()}"


def dist_info() -> dict[str, bytes]:
    wheel = "Wheel-Version: 1.0\nGenerator: chalk-mpi\nRoot-Is-Purelib: false\n"
    return {f"{NAME}.dist-info/METADATA": METADATA.encode(),
            f"{NAME}.dist-info/WHEEL": f"{wheel}Tag: {wheel_tag()}\n".encode()}


def carry_libraries(prefix: Path) -> None:
    """mpiexec needs all that the MPI library does. Makefile.mk has linked both with this folder."""
    listing = subprocess.check_output(["ldd", prefix / "bin/mpiexec"], text=True)
    folder = prefix / "libexec/chalk-mpi/lib"
    for name, path in re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
        if path == "not found":
            sys.exit(f"the wheel needs {name}, which the loader does not find: set LD_LIBRARY_PATH")
        if not re.fullmatch(SYSTEM_LIBRARIES, Path(name).name):
            shutil.copyfile(path, folder / name)


def offer_mpich_abi(prefix: Path) -> None:
    """Ready-built packages look in the environment's lib/, also without mpiexec."""
    for library in (prefix / "libexec/chalk-mpi/mpich").glob("libmpi*.so.12"):
        shutil.copy(library, prefix / "lib")


def strip(prefix: Path) -> None:
    libraries = [path for path in prefix.rglob("*.so*") if path.read_bytes().startswith(b"\x7fELF")]
    subprocess.check_call(["strip", "--strip-debug", prefix / "bin/mpiexec", *libraries])


def pack(prefix: Path) -> str:
    """A link becomes a copy."""
    files = {name: (data, 0o644) for name, data in dist_info().items()}
    for path in sorted(prefix.rglob("*")):
        name = str(path.relative_to(prefix))
        if path.is_file() and not re.fullmatch(LEFT_OUT, name):
            mode = 0o755 if os.access(path, os.X_OK) else 0o644
            files[f"{NAME}.data/data/{name}"] = path.read_bytes(), mode

    record = ""
    for name, (data, _) in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(data)}\n"
    name = f"{NAME}.dist-info/RECORD"
    files[name] = f"{record}{name},,\n".encode(), 0o644

    wheel = f"{NAME}-{wheel_tag()}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, (data, mode) in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | mode) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


if __name__ == "__main__":
    installation = Path(sys.argv[1])
    offer_mpich_abi(installation)
    strip(installation)
    carry_libraries(installation)
    print(pack(installation))
