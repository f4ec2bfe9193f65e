"""Reads the run that a page holds, without a browser."""

import json
import subprocess
from pathlib import Path


def load(path="run.html"):
    text = Path(path).read_text()
    start = '<script id="run" type="application/json">'
    return json.loads(text[text.rindex(start) + len(start):text.rindex("</script>")])


def trace(arguments, status=0, folder="."):
    command = ["mpiexec", "--trace", "run.html", *arguments.split()]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == status, result
    return load(Path(folder) / "run.html")
