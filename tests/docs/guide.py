"""The guide names only files and identifiers that exist, and the README's sizes are true."""

import os
import re
from pathlib import Path

TOP = Path(os.environ["TOP_SRCDIR"])
CORE = ("src", "attr", "comm", "rma")
REST = ("io", "api", "instruments", "tools", "bindings")


def c_source(folders):
    return "".join(path.read_text() for folder in folders
                   for path in (TOP / folder).rglob("*.[ch]"))


core, whole = c_source(CORE), c_source(CORE + REST)
calls = "".join(path.read_text() for path in TOP.glob("bindings/calls/*.txt"))
known = set(re.findall(r"\w+", whole + calls + (TOP / "mpi.h").read_text()))

guide = (TOP / "docs/architecture.md").read_text()
quoted = re.findall(r"(?<!`)`([^`\n]+)`", guide)
names = [word for word in quoted if re.fullmatch(r"\w+_\w+", word)]
names += re.findall(r"\b[a-z]+_\w+", "".join(guide.split("```")[1::2]))
paths = [word for word in quoted if re.fullmatch(r"[\w.]+/[\w./]*", word)]
assert len(names) > 50 and len(paths) > 50
missing = [name for name in names if name not in known]
missing += [path for path in paths
            if not (TOP / path).exists() and not any(TOP.glob(f"tests/{path}.*"))]
assert not missing, missing

sizes = re.search(r"about ([\d,]+) lines of C, of ([\d,]+)", (TOP / "README.md").read_text())
for stated, text in zip(sizes.groups(), (core, whole)):
    lines = text.count("\n")
    assert abs(int(stated.replace(",", "")) - lines) < 0.05 * lines, (stated, lines)
