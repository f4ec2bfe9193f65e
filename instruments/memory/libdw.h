/* libdw and libelf, as `dw.dwarf_tag(...)`. They are loaded on first use, so that a plain run does
 * not pay for them. */
#ifndef CHALK_MEMORY_LIBDW_H
#define CHALK_MEMORY_LIBDW_H

#include "src/base/support.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_attr) F(dwarf_attr_integrate) F(dwarf_begin_elf) F(dwarf_bytesize) F(dwarf_child)      \
    F(dwarf_diecu) F(dwarf_diename) F(dwarf_filesrc) F(dwarf_formref_die) F(dwarf_formstring)      \
    F(dwarf_formudata) F(dwarf_get_units) F(dwarf_getlocation_addr) F(dwarf_getlocation_attr)      \
    F(dwarf_formaddr) F(dwarf_getsrc_die) F(dwarf_getsrcfiles) F(dwarf_hasattr) F(dwarf_haspc)     \
    F(dwarf_lineno) F(dwarf_linesrc) F(dwarf_siblingof) F(dwarf_srclang) F(dwarf_tag)              \
    F(elf64_getshdr) F(elf_begin) F(elf_cntl) F(elf_getdata) F(elf_nextscn) F(elf_strptr)          \
    F(dwarf_cfi_addrframe) F(dwarf_frame_cfa) F(dwarf_frame_info) F(dwarf_frame_register)          \
    F(dwarf_getcfi_elf) F(dwarf_lowpc) F(elf_version)
/* clang-format on */

#define LIBDW_POINTER(name) __typeof__(name) *name;

extern struct libdw {
    LIBDW_FUNCTIONS(LIBDW_POINTER)
} dw;

/* False if it cannot be had. */
bool libdw_load(void);

#define EACH_CHILD(child, parent)                                                                  \
    for (int child##_end = dw.dwarf_child((parent), &(child)); !child##_end;                       \
         child##_end = dw.dwarf_siblingof(&(child), &(child)))

/* These follow an inlined or completed entry to its original. False or null if there is none. */
bool entry_number(Dwarf_Die *entry, unsigned attribute, Dwarf_Word *number);
bool entry_reference(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *other);
const char *entry_string(Dwarf_Die *entry, unsigned attribute);

/* The file that DW_AT_decl_file or DW_AT_call_file names, or null. */
const char *entry_file(Dwarf_Die *entry, unsigned attribute);

enum source_language {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
};

enum source_language entry_language(Dwarf_Die *entry);

#endif
