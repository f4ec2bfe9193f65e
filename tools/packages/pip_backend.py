"""What pip calls to build from source (PEP 517). It runs `make wheel` in a copy of the tree."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pack_wheel import METADATA, NAME, TOP, dist_info

# What earlier builds have left, in a folder of their own or in the tree.
LEFTOVERS = shutil.ignore_patterns(
    ".git", "_build*", "autom4te.cache", "__pycache__", ".mypy_cache", "config.status", "Makefile",
    "*.o", "*.lo", "*.la", "*.mod", ".libs", ".deps", "for-*", "*.whl", "*.deb", "test-output")


def copy_tree(folder: str) -> Path:
    def ignore(parent: str, names: list[str]) -> set[str]:
        environments = {name for name in names if Path(parent, name, "pyvenv.cfg").exists()}
        built = {"bin", "include", "libexec", "share", "man"} if Path(parent) == TOP else set()
        return LEFTOVERS(parent, names) | environments | built

    return Path(shutil.copytree(TOP, Path(folder, NAME), symlinks=True, ignore=ignore))


def check_prerequisites() -> None:
    missing = set(subprocess.check_output(["sh", TOP / "bootstrap", "missing"], text=True).split())
    missing -= {"g++", "python3"}  # the library has no C++, and this Python will do
    if os.environ.get("CC"):
        missing -= {"gcc"}
    if (TOP / "configure").exists():
        missing -= {"autoconf", "automake", "libtool"}
    if missing:
        sys.exit("To build Chalk MPI from source, first install what Debian and Ubuntu call:\n\n"
                 f"    {' '.join(sorted(missing))}\n\n"
                 "docs/building.md has Fedora's names. A ready wheel needs none of them.")


def run(tree: Path, *command: str) -> None:
    # The flags of a make that has started pip are not for this one.
    if subprocess.call(command, cwd=tree, env={**os.environ, "MAKEFLAGS": ""}):
        sys.exit(f"Chalk MPI was not built: `{' '.join(command)}` failed, as shown above.")


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: object = None) -> str:
    for name, data in dist_info().items():
        Path(metadata_directory, name).parent.mkdir(exist_ok=True)
        Path(metadata_directory, name).write_bytes(data)
    return f"{NAME}.dist-info"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    check_prerequisites()
    with tempfile.TemporaryDirectory() as folder:
        tree = copy_tree(folder)
        if not (tree / "configure").exists():
            run(tree, "autoreconf", "-i")
        run(tree, "./configure", "--quiet", "--disable-java", "--disable-dependency-tracking",
            "CFLAGS=" + os.environ.get("CFLAGS", "-O2"))
        run(tree, "make", "-s", f"-j{len(os.sched_getaffinity(0))}", "wheel",
            f"PYTHON='{sys.executable}'")
        wheel, = tree.glob("*.whl")
        shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (copy_tree(folder) / "PKG-INFO").write_text(METADATA)
        stem = os.path.abspath(Path(sdist_directory, NAME))
        return Path(shutil.make_archive(stem, "gztar", folder, NAME)).name
