# Reads gfortran's -fdump-fortran-original of a file whose REALs a flag has widened. Prints a line
# for each call that sends such a buffer as a datatype of the usual width, and fails if there is one.

BEGIN {
    # By the value of the handle: its name, the Fortran type that it is for, and a wider datatype.
    know(538, "MPI_REAL", "REAL 4", "MPI_REAL8")
    know(539, "MPI_COMPLEX", "COMPLEX 4", "MPI_COMPLEX16")
    know(540, "MPI_DOUBLE_PRECISION", "REAL 8", "MPI_REAL16")
    know(541, "MPI_DOUBLE_COMPLEX", "COMPLEX 8", "MPI_COMPLEX32")
    know(560, "MPI_2REAL", "REAL 4", "MPI_2DOUBLE_PRECISION")
}

function know(handle, its_name, type, wider,    words) {
    split(type, words, " ")
    name[handle] = its_name
    widened[handle] = "(" words[1] " " 2 * words[2] ")"
    instead[handle] = wider
}

# Splits "((s:a(2)) (count = 3) (538))" into "s:a(2)", "3" and "538". Returns how many there are.
function split_arguments(text, arguments,    n, depth, i, c, start) {
    for (i = 2; i < length(text); i++) {
        c = substr(text, i, 1)
        if (c == "(" && depth++ == 0)
            start = i + 1
        if (c == ")" && --depth == 0) {
            arguments[++n] = substr(text, start, i - start)
            sub(/^[a-z_]+ = /, "", arguments[n])
        }
    }
    return n
}

$1 == "procedure" && $2 == "name" { scope = $4 }
$1 == "symtree:" { symbol = $0; sub(/.*symbol: '/, "", symbol); sub(/'.*/, "", symbol) }
$1 == "type" && $2 == "spec" { type_of[scope ":" symbol] = $4 " " $5 }

# A buffer is followed by its count and its datatype, except for the first of a reduction's two.
match($0, /^[0-9 ]*CALL p?mpi_[a-z_]+ /) {
    count = split_arguments(substr($0, RLENGTH + 1), arguments)
    call = $1 == "CALL" ? $2 : $3
    for (i = call ~ /reduce|scan/ ? 2 : 1; i + 2 <= count; i++) {
        buffer = arguments[i]
        handle = arguments[i + 2]
        if (buffer ~ /%/)
            continue
        sub(/\(.*/, "", buffer)
        if (handle in name && type_of[buffer] == widened[handle])
            wrong[call " " buffer] = handle
        else
            right[call " " buffer] = 1
    }
}

# A program that is written for both widths has a right call beside the one that it will not make.
END {
    for (use in wrong) {
        if (use in right)
            continue
        split(use, words, "[ :]")
        handle = wrong[use]
        printf "%s: error: %s passes '%s' as %s, but %s makes it twice as wide as %s: use %s\n",
            source, toupper(words[1]), words[3], name[handle], flag, name[handle], instead[handle]
        failed = 1
    }
    exit failed
}
