/* The program's own types, from debug information: which kind of number lies where. */
#ifndef CHALK_MEMORY_LAYOUTS_H
#define CHALK_MEMORY_LAYOUTS_H

#include "instruments/memory/frames.h"
#include "instruments/report/records.h"

enum layout_kind {
    LAYOUT_ANY, /* it may hold anything: characters, a union, or a type that is not described */
    LAYOUT_VOID,
    LAYOUT_SIGNED,
    LAYOUT_UNSIGNED,
    LAYOUT_ENUM,
    LAYOUT_LOGICAL,
    LAYOUT_REAL,
    LAYOUT_POINTER, /* a reference too, and the descriptor of a Fortran array */
    LAYOUT_ARRAY,   /* a complex number too */
    LAYOUT_STRUCT,
};

struct layout_member {
    const char *name; /* null for a base class */
    size_t offset;
    const struct source_type *layout;
};

/* Each is made once, and lasts. */
struct source_type {
    Dwarf_Die entry;
    enum layout_kind kind;
    size_t bytes;     /* 0 if that is not known, or not constant */
    const char *name; /* as the program's language has it */
    bool is_typedef;
    bool has_pointers;
    bool is_polymorphic;
    bool is_container;                 /* a std::vector or std::string */
    const struct source_type *element; /* of an array */
    int member_count;
    struct layout_member *members;
};

/* The type of a variable, or what a pointer's entry points to. */
const struct source_type *layout_of(const Dwarf_Die *entry);

/* What an array of any rank is made of; any other type is its own. */
static inline const struct source_type *layout_item(const struct source_type *layout)
{
    while (layout->kind == LAYOUT_ARRAY)
        layout = layout->element;
    return layout;
}

/* Like `bytes`, but also for an array whose length is in a frame. */
size_t layout_bytes(const struct source_type *layout, const struct surroundings *around);

/* A struct that ends in an array of no or one element, which stands for a longer one. */
bool layout_is_open_ended(const struct source_type *layout);

/* Numbers of one type in a row, or padding. */
struct stretch {
    const struct source_type *layout; /* null for padding */
    size_t before, after; /* its bytes before the offset in question, and from there on */
    const struct source_type *container; /* the outermost that starts at the offset, or null */
};

/* What lies at an offset into an endless array of this type. `path`, unless it is null, gets the
 * names of the members on the way: ".position.x". */
struct stretch layout_at(const struct source_type *layout, size_t offset, struct phrase *path);

#endif
