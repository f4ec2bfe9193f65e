"""python3 -m bindings.generator.java OUTPUT_FOLDER JAVA_FILE...

Writes a native method, and its C side, for each call that the Java files use. A method takes its
call's arguments, less the single results, which it returns: one as itself, several as a long[].
Handles and addresses are longs, strings are byte arrays, and a status is an int array.

A call that has a nonblocking form stands for all its forms. Its method takes a mode first, and
returns the request if there is one.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from .c import NOTICE
from .table import HANDLES, Call, Parameter, read_table

TOP = Path(__file__).resolve().parents[2]
POINTERS = {"buffer": "void *", "address": "void *", "argv": "char **", "commands": "char **",
            "argvs": "char ***"}


def is_java_array(p: Parameter) -> bool:
    return p.kind not in POINTERS and (p.is_array or p.kind in ("string", "Status"))


def is_result(p: Parameter) -> bool:
    return p.is_written and p.kind != "buffer" and not is_java_array(p)


def is_argument(p: Parameter) -> bool:
    return not is_result(p) or p.direction == "inout"


def item_type(p: Parameter) -> str:
    if p.kind == "string":
        return "byte"
    if p.kind == "logical" and not p.is_array:
        return "boolean"
    return "int" if p.c_type(False) in ("int", "MPI_Status") else "long"


def c_type(p: Parameter) -> str:
    if not is_java_array(p):
        return POINTERS.get(p.kind, p.c_type(False))
    return "int (*)[3]" if p.kind == "range" else p.c_type(False) + " *"


def other_forms(call: Call, table: dict[str, Call]) -> list[Call]:
    """The nonblocking form and then the persistent one, as far as they exist."""
    def inputs(form: Call) -> list[str]:
        return [p.kind for p in form.parameters if p.kind not in ("Status", "Request")]

    lower = call.name.lower()
    names = ("I" + lower, "R" + lower, call.name.replace("File_", "File_i"), call.name + "_init")
    forms = [table[name] for name in names if name in table and table[name].makes_request]
    return [form for form in forms if form != call and inputs(form) == inputs(call)]


def result_type(call: Call, forms: list[Call]) -> str:
    results = [p for p in call.parameters if is_result(p)]
    if forms:
        return "long"
    if "returns" in call.flags:
        return call.flags["returns"]
    return "long[]" if len(results) > 1 else item_type(results[0]) if results else "void"


def arguments(call: Call, forms: list[Call]) -> list[tuple[str, str]]:
    return [("int", "mode")] * bool(forms) + [
        (item_type(p) + "[]" * is_java_array(p), p.name + "_")
        for p in call.parameters if is_argument(p)]


def c_call(form: Call, named_as: Call) -> str:
    """A form's inputs have the kinds of the blocking call's, but not always their names."""
    values = [f"&{p.name}" if is_result(p) else p.name for p in named_as.parameters
              if form == named_as or p.kind != "Status"]
    return f"MPI_{form.name}({', '.join(values + ['&started'] * (form != named_as))})"


def jni_type(java_type: str) -> str:
    return "void" if java_type == "void" else "j" + java_type.replace("[]", "Array")


def body(call: Call, forms: list[Call]) -> Iterator[str]:
    result = result_type(call, forms)
    if "returns" in call.flags:
        yield f"return {c_call(call, call)};"
        return
    if "bare" not in call.flags and "anytime" not in call.flags:
        yield f'if (!enter_call(env, "MPI_{call.name}"))'
        yield "    return;" if result == "void" else "    return 0;"
    for p in call.parameters:
        value = f"{p.name}_" if is_argument(p) else "0"
        if is_java_array(p):
            absent = "MPI_UNWEIGHTED" if p.kind == "weights" else "NULL"
            elements = f"(*env)->Get{item_type(p).title()}ArrayElements(env, {value}, NULL)"
            yield f"void *{p.name} = {value} ? {elements} : {absent};"
        else:
            yield f"{c_type(p)} {p.name} = ({c_type(p)}){value};"
    if forms:
        yield "MPI_Request started = MPI_REQUEST_NULL;"
    choices = [f"mode == {mode} ? {c_call(form, call)} : " for mode, form in enumerate(forms, 1)]
    yield f"int error = {''.join(choices)}{c_call(call, call)};"
    for p in filter(is_java_array, call.parameters):
        yield f"if ({p.name}_)"
        yield (f"    (*env)->Release{item_type(p).title()}ArrayElements(env, {p.name}_, {p.name}, "
               f"{0 if p.is_written else 'JNI_ABORT'});")
    yield "throw_on_error(env, error);"
    results = ["started"] if forms else [p.name for p in call.parameters if is_result(p)]
    if result == "long[]":
        values = ", ".join(f"(jlong){name}" for name in results)
        yield f"return long_array(env, {len(results)}, (jlong[]){{{values}}});"
    elif results:
        yield f"return ({jni_type(result)}){results[0]};"


def c_side(used: list[tuple[Call, list[Call]]]) -> Iterator[str]:
    yield from (NOTICE, '#include "bindings/java/native.h"')
    for call, forms in used:
        declared = "".join(f", {jni_type(kind)} {name}" for kind, name in arguments(call, forms))
        name = f"MPI_{call.name}".replace("_", "_1")
        yield ""
        yield (f"JNIEXPORT {jni_type(result_type(call, forms))} "
               f"Java_mpi_Calls_{name}(JNIEnv *env, jclass owner{declared})")
        yield from ("{", *("    " + line for line in body(call, forms)), "}")


def java_side(used: list[tuple[Call, list[Call]]]) -> Iterator[str]:
    yield from (NOTICE, "package mpi;", "", "final class Calls {", "    static { Native.load(); }")
    yield "    static final int BLOCKING = 0, NONBLOCKING = 1, PERSISTENT = 2;"
    header = (TOP / "mpi.h").read_text()
    for name, kind, value in re.findall(r"#define (MPI_\w+) \(\(MPI_(\w+)\)(0x\w+)\)", header):
        if kind in HANDLES:
            yield f"    static final long {name} = {value};"
    for call, forms in used:
        declared = ", ".join(f"{kind} {name}" for kind, name in arguments(call, forms))
        yield f"    static native {result_type(call, forms)} MPI_{call.name}({declared});"
    yield from ("}", "", "class Constants {")
    for name, value in re.findall(r"#define MPI_(?![TF]_)(\w+) \(?(-?\d+)\)?(?:\s|$)", header):
        yield f"    public static final int {name} = {value};"
    yield "}"


def main(output: Path, java_files: list[str]) -> None:
    table = {call.name: call for chapter in read_table(TOP) for call in chapter.calls}
    names = {name for file in java_files
             for name in re.findall(r"\bMPI_(\w+)\(", Path(file).read_text())}
    used = [(table[name], other_forms(table[name], table)) for name in sorted(names)]
    output.mkdir(exist_ok=True)
    (output / "java_calls.c").write_text("\n".join(c_side(used)) + "\n")
    (output / "Calls.java").write_text("\n".join(java_side(used)) + "\n")


main(Path(sys.argv[1]), sys.argv[2:])
