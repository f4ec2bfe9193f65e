/* Loads libdw, and reads the attributes of its entries. */
#include "instruments/memory/libdw.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#ifndef LIBDW_FILE /* a wheel has its own */
#define LIBDW_FILE "libdw.so.1"
#endif

struct libdw dw;

bool libdw_load(void)
{
    static bool was_tried, is_loaded;
    if (was_tried)
        return is_loaded;
    was_tried = true;
    /* Without a loader, dlopen succeeds, but libdw's thread-local variables do not work. */
    void *library = getauxval(AT_BASE) ? dlopen(LIBDW_FILE, RTLD_NOW | RTLD_LOCAL) : NULL;
#define LOAD(name) &&(*(void **)&dw.name = dlsym(library, #name))
    is_loaded = library LIBDW_FUNCTIONS(LOAD) && dw.elf_version(EV_CURRENT) != EV_NONE;
    return is_loaded;
}

bool entry_number(Dwarf_Die *entry, unsigned attribute, Dwarf_Word *number)
{
    Dwarf_Attribute value;
    return dw.dwarf_formudata(dw.dwarf_attr_integrate(entry, attribute, &value), number) == 0;
}

bool entry_reference(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *other)
{
    Dwarf_Attribute value;
    return dw.dwarf_formref_die(dw.dwarf_attr_integrate(entry, attribute, &value), other);
}

const char *entry_string(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    return dw.dwarf_formstring(dw.dwarf_attr_integrate(entry, attribute, &value));
}

/* dwarf_decl_file takes Clang's file 0 for none. */
const char *entry_file(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Die owner = *entry, unit;
    while (!dw.dwarf_hasattr(&owner, attribute))
        if (!entry_reference(&owner, DW_AT_abstract_origin, &owner) &&
            !entry_reference(&owner, DW_AT_specification, &owner))
            return NULL;
    Dwarf_Word index;
    Dwarf_Files *files;
    if (!entry_number(&owner, attribute, &index) || !dw.dwarf_diecu(&owner, &unit, NULL, NULL) ||
        dw.dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dw.dwarf_filesrc(files, index, NULL, NULL);
}

enum source_language entry_language(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    switch (dw.dwarf_diecu(entry, &unit, NULL, NULL) ? dw.dwarf_srclang(&unit) : -1) {
    case DW_LANG_C:
    case DW_LANG_C89:
    case DW_LANG_C99:
    case DW_LANG_C11:
        return LANGUAGE_C;
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
        return LANGUAGE_FORTRAN;
    default:
        return LANGUAGE_CXX;
    }
}
