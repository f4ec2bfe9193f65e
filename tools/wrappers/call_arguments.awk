# Finds what mpif.h lets pass: a call with too few arguments, a status that is too small, or a default
# INTEGER where 8 bytes are needed. Reads the table of calls, then gfortran's -fdump-fortran-original,
# then the sources, since the dump has no lines. Prints a line for each. The last is only a warning,
# since it often works by luck; the others make this fail.

BEGIN { STATUS_SIZE = 8 }

# Splits "((p:a(2)) (')') (538))" into "p:a(2)", "')'" and "538". Returns how many there are.
function split_dumped(text, arguments,    n, depth, i, c, start, quoted) {
    for (i = 2; i < length(text); i++) {
        c = substr(text, i, 1)
        if (c == "'")
            quoted = !quoted
        if (c == "(" && !quoted && depth++ == 0)
            start = i + 1
        if (c == ")" && !quoted && --depth == 0)
            arguments[++n] = substr(text, start, i - start)
    }
    return n + 0
}

# `detail` tells this call from others in the source: how many arguments it has, or its status.
function note(call, detail, sentence,    key) {
    key = scope SUBSEP call SUBSEP detail
    if (!(key in sentence_of))
        mistakes[++mistake_count] = key
    sentence_of[key] = sentence
}

# The number of integers in a status argument: 0 for a scalar, -1 if that is not known. A dummy
# argument may pass on more than it declares.
function size_of(argument,    name) {
    name = argument
    sub(/\(FULL\)$/, "", name)
    if (argument ~ /^-?[0-9]+$/)
        return 0
    return name in integers ? integers[name] : -1
}

function judge(call, text,    name, spelt, count, arguments, at, size, variable) {
    name = call
    sub(/^p/, "", name)
    if (!(name in spelling))
        return
    spelt = (call == name ? "" : "P") spelling[name]
    count = split_dumped(text, arguments)
    at = status_at[name]
    if (name == "mpi_abort" && count == needed[name] - 1) {
        # It never returns, so it never sets ierror.
        if (warns)
            note(call, count, spelt " lacks its last argument, ierror")
        is_warning[scope, call, count] = 1
    } else if (count < needed[name]) {
        note(call, count, sprintf("%s has %d argument%s here, but takes %d: %s", spelt,
                                  count, count == 1 ? "" : "s", needed[name], parameters[name]))
    } else if (at && (size = size_of(arguments[at])) >= 0 && size < STATUS_SIZE) {
        variable = arguments[at]
        gsub(/^.*:|\(FULL\)$/, "", variable)
        note(call, "=" variable,
             sprintf("the %s of %s needs MPI_STATUS_SIZE integers%s, but '%s' %s",
                     status_name[name], spelt, status_name[name] == "status" ? "" : " each",
                     variable, size ? "has only " size : "is no array"))
    }
    for (at = 1; warns && count == needed[name] && at <= count; at++) {
        variable = arguments[at]
        if (!((name, at) in kind_of) || !(variable in is_narrow || variable ~ /^-?[0-9]+$/))
            continue
        sub(/^.*:/, "", variable)
        note(call, at "=" variable,
             sprintf("the %s of %s must be an INTEGER(KIND=%s), but '%s' has only 4 bytes",
                     name_of[name, at], spelt, kind_of[name, at], variable))
        is_warning[scope, call, at "=" variable] = 1
    }
}

# ---- The table: "MPI_Wait 2 request status ierror", with the position of a status or 0.
# A wide integer has its kind: "disp(MPI_OFFSET_KIND)". ----

part == "table" {
    name = tolower($1)
    spelling[name] = $1
    needed[name] = NF - 2
    status_at[name] = $2
    status_name[name] = $($2 + 2)
    for (i = 3; i <= NF; i++) {
        if (split($i, words, /[()]/) > 1)
            kind_of[name, i - 2] = words[2]
        name_of[name, i - 2] = words[1]
        parameters[name] = parameters[name] (i > 3 ? ", " : "") words[1]
    }
}

# ---- The dump ----

part == "dump" && $1 == "procedure" && $2 == "name" {
    scope = home = $4
    is_own[scope] = 1
}
part == "dump" && $1 == "BLOCK" { home = "block" }
part == "dump" && $1 == "symtree:" {
    symbol = $0
    sub(/.*symbol: '/, "", symbol)
    sub(/'.*/, "", symbol)
    variable = home ":" symbol
    is_number = is_integer = 0
}
part == "dump" && $1 == "type" && $2 == "spec" {
    is_number = $4 ~ /INTEGER|REAL|LOGICAL/
    is_integer = $4 == "(INTEGER" && $5 == "4)"
}
part == "dump" && $1 == "attributes:" {
    if (/MODULE-PROC|INTERNAL-PROC|BIND\(C\)|PROCEDURE.* DUMMY/)
        is_own[symbol] = 1
    delete integers[variable]
    delete is_narrow[variable]
    if (is_integer && !/DIMENSION/)
        is_narrow[variable] = 1
    is_integer = is_integer && !/DUMMY|POINTE/
    if (is_number && !/DIMENSION|DUMMY|POINTE/)
        integers[variable] = 0
}
part == "dump" && is_integer && /^ *Array spec:\(1 \[0\] AS_EXPLICIT -?[0-9]+ -?[0-9]+ \)/ {
    integers[variable] = $6 - $5 + 1
}
part == "dump" && match($0, /^[0-9 ]*CALL p?mpi_[a-z0-9_]+ /) {
    text = substr($0, RLENGTH + 1)
    gsub(/block@[0-9]+:/, "block:", text)
    judge($1 == "CALL" ? $2 : $3, text)
}

# ---- The sources ----

function end_call(    name, words, at) {
    name = call
    sub(/^p/, "", name)
    split(listed, words, ",")
    place(call SUBSEP (listed == "" ? 0 : commas + 1))
    if (name in status_at && status_at[name] && commas + 1 >= needed[name])
        place(call SUBSEP "=" words[status_at[name]])
    for (at = 1; at <= commas; at++)
        place(call SUBSEP at "=" words[at])
    call = ""
}

function severity(key) {
    return key in is_warning ? "warning" : "error"
}

function place(rest,    key) {
    key = unit SUBSEP rest
    if (!(key in sentence_of))
        key = "MAIN__" SUBSEP rest
    if (key in sentence_of && (unit == "" || index(key, unit SUBSEP) == 1) && !(call in is_own)) {
        printf "%s:%d: %s: %s\n", FILENAME, call_line, severity(key), sentence_of[key]
        is_placed[key] = 1
    }
}

# Lists a call's arguments, without what they have in parentheses or quotes.
function read_call(text,    i, c) {
    for (i = 1; i <= length(text) && call != ""; i++) {
        c = substr(text, i, 1)
        if (quote != "")
            quote = c == quote ? "" : quote
        else if (c == "'" || c == "\"")
            listed = listed (quote = c)
        else if (c == "!")
            return
        else if (c == "(" || c == "[")
            depth++
        else if ((c == ")" || c == "]") && --depth == 0 || c == ";")
            end_call()
        else if (depth == 1 && c !~ /[ \t&]/) {
            listed = listed c
            commas += c == ","
        }
    }
}

part == "source" && !mistake_count { exit }
part == "source" {
    text = tolower($0)
    is_fixed = tolower(FILENAME) ~ /\.(f|for|ftn|fpp)$/
    if (text ~ /^[ \t]*(!|#|$)/ || is_fixed && text ~ /^[c*]/)
        next
    continues = is_fixed ? text ~ /^(     [^ 0]|\t[1-9])/ : goes_on
    goes_on = text ~ /&[ \t]*(!.*)?$/
    if (call != "" && !continues)
        end_call()
    if (FNR == 1 || text ~ /^[ \t]*end[ \t]*(!.*)?$/)
        unit = ""
    if (is_fixed && continues)
        sub(/^(......|\t.)/, "", text)
    if (text ~ /^[ \t]*(abstract +)?interface/ || text ~ /^[ \t]*end *interface/)
        in_interface = text !~ /^[ \t]*end/
    if (text ~ /^[ \t]*end/ && !in_interface && text ~ /end *(program|subroutine|function)/)
        unit = ""
    else if (!in_interface && match(text, /^[^!'"]*(program|subroutine|function) +[a-z0-9_]+/)) {
        unit = substr(text, 1, RLENGTH)
        sub(/.* /, "", unit)
    }
    read_call(text)
    while (call == "" && match(text, /call *p?mpi_[a-z0-9_]+/) && substr(text, 1, RSTART) !~ /!/) {
        call = substr(text, RSTART + 4, RLENGTH - 4)
        text = substr(text, RSTART + RLENGTH)
        sub(/^ */, "", call)
        call_line = FNR
        depth = commas = 0
        listed = quote = ""
        read_call(text)
    }
}

END {
    for (i = 1; i <= mistake_count; i++) {
        split(mistakes[i], words, SUBSEP)
        if (words[2] in is_own)
            continue
        if (!(mistakes[i] in is_placed))
            printf "%s: %s: in %s, %s\n", source, severity(mistakes[i]), words[1],
                   sentence_of[mistakes[i]]
        failed = failed || !(mistakes[i] in is_warning)
    }
    if (failed)
        print "mpifort: --no-call-check compiles such calls all the same"
    exit failed
}
