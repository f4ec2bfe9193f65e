/* Finds the function around a return address, and lists its lines and variables. */
#include "instruments/memory/scopes.h"

#include "instruments/memory/pushes.h"
#include "instruments/memory/source.h"
#include "src/shm/foreign.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static void add_line(struct call_scope *scope, const char *file, int line)
{
    Dwarf_Die unit;
    if (!file || !dw.dwarf_diecu(&scope->function, &unit, NULL, NULL))
        return;
    const char *folder = *file == '/' ? NULL : entry_string(&unit, DW_AT_comp_dir);
    char *path = format_string("%s/%s", folder ? folder : "", file);
    scope->lines = reallocate(scope->lines, (size_t)scope->line_count + 1, sizeof *scope->lines);
    scope->lines[scope->line_count++] =
        (struct source_line){file, line, source_statement(path, line, scope->language)};
    free(path);
}

static void declare(struct call_scope *scope, struct declaration declaration)
{
    declaration.layout = layout_of(&declaration.entry);
    scope->declarations =
        reallocate(scope->declarations, (size_t)scope->declaration_count + 1, sizeof declaration);
    scope->declarations[scope->declaration_count++] = declaration;
}

/* `model` says what holds for all variables of the block. */
static void read_block(struct call_scope *scope, Dwarf_Die *block, Dwarf_Addr code,
                       struct declaration model)
{
    Dwarf_Die entry;
    EACH_CHILD(entry, block)
    {
        int tag = dw.dwarf_tag(&entry);
        struct declaration inner = model;
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            inner.entry = entry;
            inner.name = entry_string(&entry, DW_AT_name);
            inner.is_parameter = tag == DW_TAG_formal_parameter;
            if (inner.name && !dw.dwarf_hasattr(&entry, DW_AT_declaration))
                declare(scope, inner);
        } else if (tag == DW_TAG_common_block) {
            read_block(scope, &entry, code, inner);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
            /* A block without addresses is as wide as the one around it. */
            inner.is_in_scope &=
                dw.dwarf_haspc(&entry, code) > 0 ||
                (tag == DW_TAG_lexical_block && !dw.dwarf_hasattr(&entry, DW_AT_low_pc) &&
                 !dw.dwarf_hasattr(&entry, DW_AT_ranges));
            if (tag == DW_TAG_inlined_subroutine)
                inner.has_returned = !inner.is_in_scope;
            Dwarf_Word line;
            if (inner.is_in_scope && entry_number(&entry, DW_AT_call_line, &line))
                add_line(scope, entry_file(&entry, DW_AT_call_file), (int)line);
            read_block(scope, &entry, code, inner);
        }
    }
}

/* A function may be inside a module, a namespace or another function, or a class within that. */
static bool find_function(Dwarf_Die *parent, Dwarf_Addr code, bool is_local, Dwarf_Die *function)
{
    Dwarf_Die entry;
    EACH_CHILD(entry, parent)
    {
        int tag = dw.dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram && dw.dwarf_haspc(&entry, code) > 0) {
            *function = entry;
            return true;
        }
        bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        if ((is_code || tag == DW_TAG_module || tag == DW_TAG_namespace ||
             (is_local && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type))) &&
            find_function(&entry, code, is_local || is_code, function))
            return true;
    }
    return false;
}

static bool is_from_gcc(Dwarf_Die *unit)
{
    const char *producer = entry_string(unit, DW_AT_producer);
    return producer && starts_with(producer, "GNU");
}

/* GCC lists its options. Clang describes calls only when it optimises. */
static bool is_optimized(Dwarf_Die *unit, Dwarf_Die *function)
{
    const char *producer = entry_string(unit, DW_AT_producer), *level = NULL;
    if (!is_from_gcc(unit))
        return dw.dwarf_hasattr(function, DW_AT_call_all_calls) ||
               dw.dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
    for (const char *option = producer; (option = strstr(option, " -O")); option++)
        level = option;
    return level ? level[3] != '0' : !strstr(producer, " -");
}

bool scope_names(const struct call_scope *scope, const char *name)
{
    for (int i = 0; i < scope->line_count; i++)
        if (statement_names(scope->lines[i].statement, name))
            return true;
    return false;
}

const struct declaration *declaration_of_global(struct data_symbol *global)
{
    if (!global->declaration) {
        struct declaration made = {global->entry,       global->name,     layout_of(&global->entry),
                                   .is_in_scope = true, .is_named = true, .is_global = true};
        global->declaration = duplicate(&made, 1, sizeof made);
    }
    return global->declaration;
}

static void find_named(struct call_scope *scope)
{
    bool has_source = scope->line_count && scope->lines[scope->line_count - 1].statement;
    for (int i = 0; i < scope->declaration_count; i++) {
        struct declaration *variable = &scope->declarations[i];
        /* Without the text, parameters are the best guess: they are never unset. */
        bool is_implied =
            variable->is_parameter && (!has_source || strcmp(variable->name, "this") == 0);
        variable->is_named =
            variable->is_in_scope && (is_implied || scope_names(scope, variable->name));
    }
    const struct data_symbols *globals = &scope->file->globals;
    for (size_t i = 0; has_source && i < globals->count; i++)
        if (scope_names(scope, globals->items[i].name))
            declare(scope, *declaration_of_global(&globals->items[i]));
}

/* Clang writes no index of addresses, so this asks each unit. */
static void read_scope(struct call_scope *scope)
{
    const struct loaded_file *file = loaded_file_at(scope->return_address - 1);
    if (!file || !file->debug_info)
        return;
    Dwarf_Addr code = scope->return_address - 1 - file->bias;
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dw.dwarf_get_units(file->debug_info, unit, &unit, NULL, NULL, &entry, NULL) == 0;) {
        if (dw.dwarf_haspc(&entry, code) <= 0 ||
            !find_function(&entry, code, false, &scope->function))
            continue;
        scope->file = file;
        scope->language = entry_language(&entry);
        scope->is_optimized = is_optimized(&entry, &scope->function);
#ifdef __x86_64__
        if (!is_from_gcc(&entry))
            scope->pushed = bytes_pushed_at(file->unwinding, &scope->function, code);
#endif
        read_block(scope, &scope->function, code, (struct declaration){.is_in_scope = true});
        Dwarf_Line *row = dw.dwarf_getsrc_die(&entry, code);
        int line;
        if (row && dw.dwarf_lineno(row, &line) == 0 && line > 0)
            add_line(scope, dw.dwarf_linesrc(row, NULL, NULL), line);
        find_named(scope);
        return;
    }
}

static int compare_scopes(const void *left, const void *right)
{
    uintptr_t first = ((const struct call_scope *)left)->return_address;
    uintptr_t second = ((const struct call_scope *)right)->return_address;
    return (first > second) - (first < second);
}

const struct call_scope *scope_at(uintptr_t return_address)
{
    static void *known_scopes;
    struct call_scope scope = {.return_address = return_address};
    struct call_scope **known = tfind(&scope, &known_scopes, compare_scopes);
    if (!known) {
        read_scope(&scope);
        known = tsearch(duplicate(&scope, 1, sizeof scope), &known_scopes, compare_scopes);
        if (!known)
            die("out of memory");
    }
    return (*known)->file ? *known : NULL;
}

const struct source_line *scope_users_line(const struct call_scope *scope)
{
    for (int i = scope ? scope->line_count : 0; i-- > 0;)
        if (!strstr(scope->lines[i].file, "/include/c++/") &&
            !starts_with(scope->lines[i].file, "/usr/include/"))
            return &scope->lines[i];
    return NULL;
}
