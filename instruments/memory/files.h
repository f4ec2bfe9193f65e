/* The program and the libraries that it has loaded: their symbols and their global variables. */
#ifndef CHALK_MEMORY_FILES_H
#define CHALK_MEMORY_FILES_H

#include "instruments/memory/libdw.h"

struct data_symbol {
    uintptr_t start;
    size_t bytes; /* 0 in `globals` */
    const char *name;
    Dwarf_Die entry;                 /* only in `globals` */
    struct declaration *declaration; /* see declaration_of_global */
};

/* In order of address. */
struct data_symbols {
    size_t count;
    struct data_symbol *items;
};

/* Each is read once, and lasts. */
struct loaded_file {
    struct loaded_file *next;
    char *path;
    uintptr_t bias;
    Dwarf *debug_info;    /* or null */
    Dwarf_CFI *unwinding; /* or null */
    struct data_symbols symbols, globals;
};

/* The file whose code or data has this address; null if there is none, or if it cannot be read. */
const struct loaded_file *loaded_file_at(uintptr_t address);

/* The last that starts at or before the address, or null. */
struct data_symbol *symbol_before(const struct data_symbols *symbols, uintptr_t address);

#endif
