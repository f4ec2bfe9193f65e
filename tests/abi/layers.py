"""A folder of the library includes only itself and the folders below it."""

import os
import re
import sys
from pathlib import Path

TOP = Path(os.environ["TOP_SRCDIR"])
LAYERS = ["api", "instruments/check instruments/trace", "rma", "io", "comm", "src/coll", "src/p2p",
          "src/type", "attr", "src/shm", "src/base"]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer.split()}
ANYWHERE = {"mpi.h", "call_ids.h", "layout.h"}
FOR_API = {"api_calls.h", "bindings/chalk_private.h"}

problems = [f"{path.relative_to(TOP)} is in no layer" for path in TOP.glob("src/*/")
            if path.is_dir() and f"src/{path.name}" not in DEPTH]
seen = 0
for folder, depth in DEPTH.items():
    for path in (TOP / folder).rglob("*.[ch]"):
        for header in re.findall(r'^\s*#\s*include "(.*)"', path.read_text(), re.M):
            seen += 1
            home = os.path.dirname(header)
            if not (home == folder or DEPTH.get(home, -1) > depth or header in ANYWHERE
                    or folder == "api" and header in FOR_API):
                problems.append(f"{path.relative_to(TOP)} includes {header}")
assert seen > 0
sys.exit("\n".join(problems) or 0)
