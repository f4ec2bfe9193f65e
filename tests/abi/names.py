"""The names of calls and parameters are for printing. Meaning comes from flags, kinds and ids."""

import os
import re
import sys
from pathlib import Path

TOP = Path(os.environ["TOP_SRCDIR"])
sys.path.insert(0, str(TOP))
from bindings.generator import c, table  # noqa: E402

CALLS = [call for chapter in table.read_table(TOP) for call in chapter.calls]
FOLDERS = "api attr comm instruments io rma src tools/mpiexec".split()
MATCHING = re.compile(r"\b(?:str(?:case)?str|strn?(?:case)?cmp|starts_with)"
                      r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
A_NAME = (r"\b(?:site_info|call_parameter|name_of|parameter_of)\(|\b(?:call|parameter)_table\b"
          r"|\b(?:info|parameter)->name\b|\bsentence\b|\b(?:finding|report)->kind\b")
SPELT_OUT = '"MPI_|"(?:%s)"' % "|".join({p.name for call in CALLS for p in call.parameters})

# The standard names its families by rule, so here a name can check a flag.
FAMILIES = {
    "PERSISTENT": r"(?!Session_)\w+_init",
    "BUFFERED": r"I?bsend(_init)?",
    "READY": r"I?rsend(_init)?",
    "SYNCHRONOUS": r"I?ssend(_init)?",
    "PROBES": r"I?m?probe",
    "POLLS": r"Test(all|any|some)?|Im?probe|Parrived|Win_test|Request_get_status\w*",
    "FROM_ROOT": r"I?(bcast|scatterv?)(_init)?",
    "WAITS_FOR_ALL": r"I?(barrier|all(reduce|gather|toall)|reduce_scatter)\w*|Comm_split\w*"
                     r"|Win_(allocate\w*|create(_dynamic)?)|File_(read|write)(_at)?_all(_begin)?",
    "RENAMES": r"\w+_set_name",
    "FILE_ERRORS": r"File_(?!fromint)\w+|Register_datarep(_c)?",
}


def matches_on_names(path):
    text = path.read_text()
    for match in MATCHING.finditer(text):
        function = text[text.rfind("\n{\n", 0, match.start()) + 1:match.start()]
        copies = re.findall(rf"char \*(\w+) =[^;]*(?:{A_NAME})", function)
        signs = [A_NAME, *(rf"\b{copy}\b" for copy in copies)]
        # Options and host files have words such as "tag" too.
        signs += [SPELT_OUT] * (path.parent.name not in ("launch", "options"))
        if re.search("|".join(signs), match[0]):
            yield f"{path.relative_to(TOP)}: {match[0]}"


sources = [path for folder in FOLDERS for path in (TOP / folder).rglob("*.[ch]")]
assert sources
problems = [problem for path in sources for problem in matches_on_names(path)]
for path in (TOP / "tools/mpiexec/trace/page").glob("*.js"):
    problems += [f"{path.name}: {found}" for found in re.findall(
        r"test\(spot\.name|spot\.name(?: [=!]==|\.(?:\w+With|includes|match))", path.read_text())]
for flag, family in FAMILIES.items():
    for call in CALLS:
        has_flag = "CALL_" + flag in c.call_flags(call, False).split()
        if has_flag != bool(re.fullmatch(family, call.name, re.I)):
            problems.append(f"MPI_{call.name} {'has' if has_flag else 'lacks'} CALL_{flag}")
sys.exit("\n".join(problems) or 0)
