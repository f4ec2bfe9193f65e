/* The frames of this thread's stack, and the values that debug information finds in them. */
#ifndef CHALK_MEMORY_FRAMES_H
#define CHALK_MEMORY_FRAMES_H

#include "instruments/memory/libdw.h"

struct stack_frame {
    uintptr_t return_address; /* into its function, from the call that it is in */
    uintptr_t start, end;     /* of its memory; the end is DWARF's canonical frame address */
    uintptr_t registers[32];  /* only those that a call preserves */
};

/* The program's part of the stack. Set `site`, and `count` to -1; it is unwound on first use. */
struct call_frames {
    uintptr_t site; /* the return address into the innermost frame that matters; 0 for no frames */
    int count;
    bool is_whole;
    struct stack_frame frames[40];
};

/* Gives the count. */
int frames_take(struct call_frames *frames);

/* Anywhere in this thread's stack. */
bool stack_is_own(uintptr_t address);

/* Between the caller's frame and the top of this thread's stack. */
bool is_on_own_stack(uintptr_t address);

/* Reads the program's memory, which may be unset, without alarming valgrind or a sanitizer. */
uintptr_t peek_word(uintptr_t address);

/* What an expression of DWARF may refer to. For a global variable, there is only the bias. */
struct surroundings {
    uintptr_t bias; /* what the loader has added to the file's addresses */
    const struct stack_frame *frame;
    Dwarf_Die *function;
    int64_t pushed; /* to add to the stack pointer; -1 if that is not known */
};

struct location {
    enum {
        LOCATION_UNKNOWN,
        LOCATION_MEMORY,
        LOCATION_VALUE, /* it is in a register, or can be computed */
    } kind;
    uintptr_t word; /* the address, or the value */
};

/* Evaluates an attribute, such as DW_AT_location. */
struct location locate(Dwarf_Die *entry, unsigned attribute, const struct surroundings *around);

#endif
