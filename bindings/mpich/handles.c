/* The tables of handles.h, and its rare cases. */
#include "bindings/mpich/handles.h"

#include <stdlib.h>

const struct predefined_slot predefined_by_slot[PREDEFINED_SLOTS] = {PREDEFINED_BY_SLOT};
const unsigned predefined_by_handle[FIRST_MADE_INDEX] = {PREDEFINED_BY_HANDLE};

newest_handle *_Atomic handle_chunks[(1 << INDEX_BITS) / CHUNK_LENGTH];

newest_handle *add_chunk(unsigned index)
{
    newest_handle *made = allocate(CHUNK_LENGTH, sizeof *made), *found = NULL;
    if (atomic_compare_exchange_strong(&handle_chunks[index / CHUNK_LENGTH], &found, made))
        return made;
    free((void *)made);
    return found;
}

void *to_bad_handle(int handle)
{
    unsigned index = (unsigned)handle % (1 << INDEX_BITS);
    newest_handle *chunk = handle < 0 && index >= FIRST_MADE_INDEX ? chunk_of(index) : NULL;
    uintptr_t newest = chunk ? chunk[index % CHUNK_LENGTH] : 0;
    /* A stale handle is the latest before the newest that has its bits. */
    uintptr_t age = (newest - (unsigned)handle) & INT_MAX;
    if (newest > age)
        return (void *)(newest - age);
    /* A small number must not pass for one of the standard's predefined handles. */
    bool is_ours = (unsigned)handle < FIRST_MADE_INDEX && predefined_by_handle[handle];
    return (void *)((is_ours ? (uintptr_t)0xbad << 52 : 0) | (unsigned)handle);
}
