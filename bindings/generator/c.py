"""The C side: prototypes, the tables that reports read, and the entries."""

from collections.abc import Iterator

from .table import C_FLAGS, HANDLES, INTEGERS, TWO_WIDTHS, Call, Parameter

NOTICE = "/* Generated from bindings/calls by bindings/generator. Do not edit. */"
LISTS = {"argv": "char *{}[]", "commands": "char *{}[]", "argvs": "char **{}[]",
         "range": "int {}[][3]"}


def declare(p: Parameter, wide: bool) -> str:
    item = p.c_type(wide)
    const = "" if p.is_written else "const "
    if p.kind in LISTS:
        return f"char ***{p.name}" if p.is_written else LISTS[p.kind].format(p.name)
    if p.is_callback or p.kind in ("address", "value", "int_value"):
        return f"{item} *{p.name}"
    # Compilers warn when a marker such as MPI_UNWEIGHTED is passed for a declared array.
    if p.is_array and p.kind not in ("weights", "Status"):
        return f"{const}{item} {p.name}[]"
    if p.is_written or p.kind in ("buffer", "string", "weights", "Status"):
        return f"{const}{item} *{p.name}"
    return f"{item} {p.name}"


def result_type(call: Call) -> str:
    kind = call.flags.get("returns", "int")
    return kind if kind.islower() else "MPI_" + kind


def signature(call: Call, name: str, wide: bool) -> str:
    parameters = [declare(p, wide) for p in call.parameters]
    if "variadic" in call.flags:
        parameters.append("...")
    return f"{result_type(call)} {name}({', '.join(parameters) or 'void'})"


def is_counts(p: Parameter) -> bool:
    return p.is_array and p.kind in TWO_WIDTHS


def is_number(p: Parameter) -> bool:
    return (not p.is_array and not p.is_written
            and p.kind in (*INTEGERS, *TWO_WIDTHS, "Aint", "Count", "Offset"))


def call_id(name: str) -> str:
    return "CALL_ID_" + name.upper()


def parameter_id(p: Parameter) -> str:
    return "NAMED_" + p.name.upper()


def public_header(calls: list[Call]) -> Iterator[str]:
    yield NOTICE
    yield "/* Every call, and its twin for profiling tools. Include mpi.h, not this file. */"
    for prefix in ("MPI_", "PMPI_"):
        yield ""
        for call in calls:
            for name, wide in call.forms:
                yield signature(call, prefix + name, wide) + ";"


def guarded(guard: str, lines: list[str]) -> list[str]:
    return [NOTICE, f"#ifndef {guard}", f"#define {guard}", "", *lines, "", "#endif"]


def api_header(calls: list[Call]) -> list[str]:
    lines = ['#include "src/base/call.h"', ""]
    for call in calls:
        if "same" not in call.flags:
            parameters = ", ".join(f"struct counts {p.name}" if is_counts(p) else declare(p, True)
                                   for p in call.api_parameters)
            lines.append(f"{result_type(call)} {call.api_name}({parameters or 'void'});")
    return guarded("CHALK_API_CALLS_H", lines)


def ids_header(calls: list[Call]) -> list[str]:
    ids = [f"    {call_id(name)}," for call in calls for name, _ in call.forms]
    names = sorted({f"    {parameter_id(p)}," for call in calls for p in call.parameters})
    return guarded("CHALK_CALL_IDS_H",
                   ["enum call_id {", "    CALL_ID_NONE,", *ids, "    CALL_ID_LIMIT", "};", "",
                    "enum parameter_id {", *names, "};"])


def parameter_kind(p: Parameter) -> str:
    if p.kind in (*HANDLES, "Status", "rank", "tag", "buffer", "string"):
        return p.kind.upper()
    if p.is_count:
        return "COUNT"
    if p.kind in (*INTEGERS, *TWO_WIDTHS, "Aint", "Count", "Offset"):
        return "NUMBER"
    return "POINTER"


def item_bytes(p: Parameter, wide: bool) -> str:
    if p.kind in ("buffer", "argv", "commands", "argvs") or p.is_callback:
        return "0"
    if not (p.is_array or p.is_written or p.kind == "Status"):
        return "0"
    item = p.c_type(wide)
    return f"sizeof({'int[3]' if p.kind == 'range' else 'void *' if item == 'void' else item})"


def call_flags(call: Call, wide: bool) -> str:
    flags = {"CALL_WIDE": wide,
             "CALL_ANYTIME": "anytime" in call.flags or "bare" in call.flags,
             "CALL_NONBLOCKING": call.makes_request and "persistent" not in call.flags,
             "CALL_FILE_ERRORS": call.has("File") or "file_errors" in call.flags,
             **{"CALL_" + flag.upper(): flag in call.flags for flag in C_FLAGS}}
    return " | ".join(flag for flag, holds in flags.items() if holds) or "0"


def tables(calls: list[Call]) -> Iterator[str]:
    yield from (NOTICE, '#include "src/base/call.h"', "")
    yield "const struct call_info call_table[] = {"
    yield '    {"", CALL_ID_NONE, 0, 0, 0},'
    first = 0
    for call in calls:
        for name, wide in call.forms:
            yield (f'    {{"MPI_{name}", {call_id(name.removesuffix("_c"))}, {first}, '
                   f"{len(call.parameters)}, {call_flags(call, wide)}}},")
        first += len(call.parameters)
    yield from ("};", "", "const struct parameter parameter_table[] = {")
    for call in calls:
        for p in call.parameters:
            facts = (p.direction != "out", p.is_written, p.is_array)
            yield (f'    {{"{p.name}", {parameter_id(p)}, PARAMETER_{parameter_kind(p)}, '
                   f"{', '.join(str(fact).lower() for fact in facts)}, "
                   f"{{{item_bytes(p, False)}, {item_bytes(p, True)}}}}},")
    yield "};"


def must_point(p: Parameter) -> bool:
    if p.nullable or p.is_array or p.kind == "buffer":
        return False
    if p.kind == "Status":
        return p.direction != "out"
    return p.is_written or p.kind == "string"


def recorded(p: Parameter) -> str:
    if is_number(p):
        return f"{{.number = {p.name}}}"
    cast = "(const void *)(uintptr_t)" if p.is_callback else ""
    return f"{{.pointer = {cast}{p.name}}}"


def delegate(call: Call, wide: bool) -> Iterator[str]:
    """The statements that call the api_ function, widening and narrowing around it."""
    arguments = []
    narrowed = []
    for p in call.api_parameters:
        is_int = p.c_type(wide) == "int"
        if p not in call.parameters:
            arguments.append("MPI_INFO_NULL" if p.kind == "Info" else "NULL")
        elif is_counts(p):
            arguments.append(f"(struct counts){{{p.name}, {str(not is_int).lower()}}}")
        elif p.kind in TWO_WIDTHS and p.is_written and is_int:
            start = f"*{p.name}" if p.direction == "inout" else "0"
            yield f"{p.c_type(True)} wide_{p.name} = {start};"
            arguments.append(f"&wide_{p.name}")
            narrowed.append(p.name)
        else:
            arguments.append(p.name)
    yield f"error = {call.api_name}({', '.join(arguments)});"
    for name in narrowed:
        yield "if (!error)"
        if "undefined" in call.flags:
            yield f"    *{name} = narrow_or_undefined(wide_{name});"
        else:
            yield f'    error = narrow(wide_{name}, {name}, "{name}");'


def communicates(call: Call) -> bool:
    """Such a call ends by advancing the rank's pending work. The others stay purely local."""
    if "anytime" in call.flags or "local" in call.flags:
        return False
    kinds = {p.kind for p in call.parameters}
    return "collective" in call.flags or bool(kinds & {"tag", "Request", "Message", "Win", "File"})


def entry_body(call: Call, name: str, wide: bool) -> Iterator[str]:
    if "bare" in call.flags:
        yield f"return {call.api_name}({', '.join(p.name for p in call.parameters)});"
        return
    arguments = "NULL"
    if call.parameters:
        arguments = "arguments"
        values = ", ".join(recorded(p) for p in call.parameters)
        yield f"const union argument arguments[] = {{{values}}};"
    yield "struct call call;"
    yield (f"int error = call_enter(&call, {call_id(name)}, {arguments}, "
           "__builtin_return_address(0));")
    for p in filter(must_point, call.parameters):
        yield f"if (UNLIKELY(!{p.name}) && !error)"
        yield f'    error = refuse_null("{p.name}");'
    yield "if (!error) {"
    yield from ("    " + line for line in delegate(call, wide))
    yield "}"
    if communicates(call):
        yield from ("if (!error)", "    catch_up_if_needed();")
    yield "return call_leave(&call, error);"


def entries(calls: list[Call]) -> Iterator[str]:
    yield NOTICE
    for header in ("api_calls.h", "bindings/narrow.h", "call_ids.h", "api/entry.h",
                   "src/p2p/progress.h"):
        yield f'#include "{header}"'
    for call in calls:
        for name, wide in call.forms:
            yield from ("", "EXPORT " + signature(call, "PMPI_" + name, wide), "{")
            yield from ("    " + line for line in entry_body(call, name, wide))
            yield "}"
            yield (f"EXPORT __typeof__(PMPI_{name}) MPI_{name} "
                   f'__attribute__((weak, alias("PMPI_{name}")));')
            # For bindings/mpich, whose own functions have the first two names.
            yield (f"EXPORT __typeof__(PMPI_{name}) chalk_MPI_{name} "
                   f'__attribute__((alias("PMPI_{name}")));')
