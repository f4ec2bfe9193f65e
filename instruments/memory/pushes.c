/* Reads the depth of the stack from the rows of the table for unwinding. */
#include "instruments/memory/pushes.h"

#include <stdlib.h>

#define RSP 7
#define DEPTH_AT_ENTRY 8

struct unwinding_row {
    int64_t depth; /* -1 unless the frame is found by the stack pointer */
    bool has_saved_registers;
    Dwarf_Addr end;
};

static struct unwinding_row row_at(Dwarf_CFI *unwinding, Dwarf_Addr code)
{
    static const int preserved[] = {3, 6, 12, 13, 14, 15};
    struct unwinding_row row = {.depth = -1};
    Dwarf_Frame *frame;
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dw.dwarf_cfi_addrframe(unwinding, code, &frame) != 0)
        return row;
    dw.dwarf_frame_info(frame, NULL, &row.end, NULL);
    if (dw.dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 && ops->atom == DW_OP_bregx &&
        ops->number == RSP)
        row.depth = (int64_t)ops->number2;
    for (size_t i = 0; i < LENGTH(preserved); i++)
        row.has_saved_registers |=
            dw.dwarf_frame_register(frame, preserved[i], room, &ops, &count) == 0 && count > 0;
    free(frame);
    return row;
}

/* Clang lists the saved registers where its prologue ends. Without any, that has only one step. */
int64_t bytes_pushed_at(Dwarf_CFI *unwinding, Dwarf_Die *function, Dwarf_Addr code)
{
    struct unwinding_row call = row_at(unwinding, code), row = {.depth = DEPTH_AT_ENTRY};
    if (call.depth < 0 || dw.dwarf_lowpc(function, &row.end) != 0)
        return -1;
    while (row.depth == DEPTH_AT_ENTRY ||
           (row.depth > 0 && row.has_saved_registers != call.has_saved_registers))
        row = row_at(unwinding, row.end);
    return row.depth > 0 && row.depth <= call.depth ? call.depth - row.depth : -1;
}
