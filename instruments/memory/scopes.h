/* What debug information says of one call in the program: its line, and the variables around it. */
#ifndef CHALK_MEMORY_SCOPES_H
#define CHALK_MEMORY_SCOPES_H

#include "instruments/memory/files.h"
#include "instruments/memory/layouts.h"

struct declaration {
    Dwarf_Die entry;
    const char *name;
    const struct source_type *layout;
    bool is_parameter;
    bool is_in_scope;
    bool is_named;     /* by the call's statement; see source.h */
    bool is_global;    /* only those that the statement names are listed */
    bool has_returned; /* it belongs to an inlined function that the call is not in */
};

struct source_line {
    const char *file;
    int line;
    char *statement; /* or null */
};

/* Each is read once, and lasts. */
struct call_scope {
    uintptr_t return_address;
    const struct loaded_file *file;
    Dwarf_Die function;
    enum source_language language;
    bool is_optimized;
    int64_t pushed; /* see pushes.h */

    /* The call's own comes last. Before it are the calls of the functions that were inlined. */
    int line_count;
    struct source_line *lines;

    /* All of the function's, whatever their block: an optimiser may merge calls from several. */
    int declaration_count;
    struct declaration *declarations;
};

/* Null without debug information. */
const struct call_scope *scope_at(uintptr_t return_address);

const struct declaration *declaration_of_global(struct data_symbol *global);

bool scope_names(const struct call_scope *scope, const char *name);

/* The innermost that is not in a system's header, or null. */
const struct source_line *scope_users_line(const struct call_scope *scope);

#endif
