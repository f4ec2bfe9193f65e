/* The heap block or the variable that an address is in.
 *
 * The callers of this folder's functions hold memory_lock, but for those of heap blocks.
 */
#ifndef CHALK_MEMORY_STORAGE_H
#define CHALK_MEMORY_STORAGE_H

#include "instruments/memory/allocator_hooks.h"
#include "instruments/memory/scopes.h"

void memory_lock(void);
void memory_unlock(void);

/* Null unless the preloaded allocator is recording. */
extern struct allocator *allocator;
void allocator_find(void);

/* Those of the bindings' copies of array sections have no caller. */
static inline bool block_is_section(const struct heap_block *block)
{
    return !block->allocated_by.addresses[0];
}

/* The call in the user's own source that allocated it, or null. */
const struct call_scope *block_origin(const struct heap_block *block);

struct variable_place {
    const struct declaration *declaration;
    uintptr_t start, end;
};

struct storage {
    enum {
        STORAGE_UNKNOWN,
        STORAGE_HEAP,
        STORAGE_STACK,
        STORAGE_STATIC,
    } kind;
    uintptr_t start, end;
    uintptr_t limit; /* past `end` if a larger variable shares the place */
    bool is_certain; /* it cannot be a temporary that shares the place; see source.h */
    struct heap_block block;
    const char *symbol; /* of static storage */
    int frame;          /* of storage on the stack */

    /* Any that may be meant. The likeliest is first. */
    int variable_count;
    struct variable_place variables[8];
};

struct storage storage_at(struct call_frames *frames, uintptr_t address);

/* Null if this one of the frames has no debug information. */
const struct call_scope *scope_of_frame(struct call_frames *frames, int frame,
                                        struct surroundings *around);

/* "halo.c:12". Empty for null. */
struct phrase line_phrase(const struct source_line *line);

/* "'a' has 40 bytes and is declared at halo.c:12." `pointer` may be null. */
struct phrase describe_storage(const struct storage *storage, const char *pointer);

#endif
