# Reads the real mpi.h, then the assembly that the mpi.h of this folder marked, and prints a warning
# for each buffer that contradicts its datatype or is too small for its count.

# Each entry is a C type, its kind, the size of one number in it, and the datatypes that suit it.
function know(list,    entries, field, names, n, i, j) {
    n = split(list, entries, ";")
    for (i = 1; i <= n; i++) {
        split(entries[i], field, ":")
        c_type[i] = field[1]; kind[i] = field[2]; width[i] = field[3]
        for (j = split(field[4], names, " "); j > 0; j--)
            item_of["MPI_" names[j]] = i
        suits[i] = "MPI_" names[1]
    }
}

BEGIN {
    # In the order of CHALK_ITEMS. A pair counts as its first member.
    know("char:byte:1:CHAR CHARACTER;signed char:byte:1:SIGNED_CHAR INT8_T;" \
         "unsigned char:byte:1:UNSIGNED_CHAR UINT8_T BYTE PACKED;bool:integer:1:C_BOOL CXX_BOOL;" \
         "short:integer:2:SHORT INT16_T SHORT_INT;unsigned short:integer:2:UNSIGNED_SHORT UINT16_T;" \
         "int:integer:4:INT INT32_T INTEGER LOGICAL 2INT;unsigned:integer:4:UNSIGNED UINT32_T;" \
         "long:integer:8:LONG INT64_T AINT COUNT OFFSET LONG_INT;" \
         "unsigned long:integer:8:UNSIGNED_LONG UINT64_T;long long:integer:8:LONG_LONG;" \
         "unsigned long long:integer:8:UNSIGNED_LONG_LONG;float:real:4:FLOAT REAL FLOAT_INT;" \
         "double:real:8:DOUBLE DOUBLE_PRECISION DOUBLE_INT;" \
         "long double:real:16:LONG_DOUBLE LONG_DOUBLE_INT;" \
         "float complex:real:4:C_FLOAT_COMPLEX CXX_FLOAT_COMPLEX COMPLEX;" \
         "double complex:real:8:C_DOUBLE_COMPLEX CXX_DOUBLE_COMPLEX DOUBLE_COMPLEX;" \
         "long double complex:real:16:C_LONG_DOUBLE_COMPLEX CXX_LONG_DOUBLE_COMPLEX")
    CONTAINER = 19
    POINTER = 100
}

# The bytes that one item of the datatype takes, at least.
function size_of(datatype,    size) {
    size = width[item_of[datatype]]
    if (datatype ~ /COMPLEX/)
        return 2 * size
    return datatype ~ /^MPI_(2|.*_)INT$/ ? size + 4 : size
}

function wrong_type(    wanted, target) {
    wanted = item_of[datatype]
    if (datatype ~ /BYTE|PACKED/)
        return ""
    if (item == CONTAINER && buffer ~ /data *\( *\)$/)
        return "holds containers, whose items lie elsewhere; keep the data in one vector"
    if (item == CONTAINER)
        return "is the address of a container, not of its items; pass its data()"
    if (item >= POINTER) {
        # An address may travel as a wide integer, or as characters.
        target = item - POINTER
        if (kind[wanted] == "integer" && width[wanted] == 8 &&
            (target != wanted || count == 1 || datatype != suits[wanted] || room != 8))
            return ""
        if (kind[wanted] == "byte" && (count > 0 ? count % 8 == 0 : kind[target] != "byte"))
            return ""
        if (buffer ~ /^&/)
            return "is the address of a pointer, not of the data; leave out the &"
        return "holds pointers, but " datatype " describes " c_type[wanted] \
               "; keep the data in one block, and pass that"
    }
    # Structs and raw bytes may hold anything, and anything may be sent as whole items of bytes.
    if (!item || kind[item] == "byte" || (kind[wanted] == "byte" && (count < 0 || count % width[item] == 0)))
        return ""
    if (kind[item] == kind[wanted] && width[item] == width[wanted])
        return ""
    return "holds " c_type[item] ", but " datatype " describes " c_type[wanted] "; use " suits[item] \
           (call ~ /[Rr]educe|[Ss]can/ ? " if that suits both buffers, or change this one's type" : "")
}

function too_small() {
    if (room <= 0 || count * size_of(datatype) <= room)
        return ""
    return sprintf("has room for %d byte%s, but %d of %s need%s %.0f%s", room, room == 1 ? "" : "s",
                   count, datatype, count == 1 ? "s" : "", count * size_of(datatype),
                   datatype ~ /^MPI_.*_INT$/ ? " and their padding" : "")
}

NR == FNR {
    if ($3 ~ /^\(\(MPI_Datatype\)/ && $2 in item_of)
        name_of[$3] = $2
    next
}

/^main:/ { has_main = 1 }

$1 == "chalk-call" {
    split(substr($0, index($0, "chalk-call")), field, "\t")
    call = field[2]; where = field[3]; buffer = field[4]; file = field[5]
}

$1 == "chalk-facts" && call {
    item = $3; datatype = name_of[sprintf("((MPI_Datatype)0x%x)", $4)]; count = $5; room = $6
    problem = ""
    if (datatype && count != 0 && !$7 && !(problem = wrong_type()))
        problem = too_small()
    text = sprintf("%s:%d: warning: %s: the buffer '%s' %s", file, $2, call, buffer, problem)
    if (problem && !(text in seen)) {
        seen[text] = 1
        warnings[++found] = text
        doubtful[found] = where == "some" ? call : ""
    } else if (!problem && where == "some") {
        has_other_branch[call] = 1
    }
    call = ""
}

# Where a buffer matters only at the root, other ranks may pass a dummy. So it counts only in a
# main program that makes this call in no other way.
END {
    for (i = 1; i <= found; i++)
        if (!doubtful[i] || (has_main && !(doubtful[i] in has_other_branch)))
            print warnings[i]
}
