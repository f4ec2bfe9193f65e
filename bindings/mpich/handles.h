/* MPICH's handles are ints, but for files.
 *
 * A predefined one has the value that MPICH's header gives it. Any other is the low 31 bits of
 * Chalk's handle, with the sign bit set. The rest of its generation (see src/base/object.h) is kept
 * here by the handle's index, so that converting needs no lock.
 */
#ifndef CHALK_MPICH_HANDLES_H
#define CHALK_MPICH_HANDLES_H

#include "mpi.h"
#include "mpich_constants.h"
#include "src/base/support.h"

#include <limits.h>
#include <stdatomic.h>

#define INDEX_BITS 24
#define FIRST_MADE_INDEX 768
#define CHUNK_LENGTH 4096
#define MPICH_FILE_NULL NULL

#pragma GCC visibility push(hidden)

extern const struct predefined_slot {
    unsigned theirs, ours;
} predefined_by_slot[PREDEFINED_SLOTS];
extern const unsigned predefined_by_handle[FIRST_MADE_INDEX];

/* The newest handle of each index. A chunk is made when it is first needed. */
typedef _Atomic uintptr_t newest_handle;
extern newest_handle *_Atomic handle_chunks[(1 << INDEX_BITS) / CHUNK_LENGTH];
COLD newest_handle *add_chunk(unsigned index);

/* A number that Chalk will refuse, and name as well as it can. */
COLD void *to_bad_handle(int handle);

#pragma GCC visibility pop

static inline newest_handle *chunk_of(unsigned index)
{
    return atomic_load_explicit(&handle_chunks[index / CHUNK_LENGTH], memory_order_acquire);
}

/* For all kinds at once, so that Chalk can name a handle of the wrong kind. */
INLINE void *to_handle(int handle)
{
    unsigned index = (unsigned)handle % (1 << INDEX_BITS);
    if (handle >= 0 || index < FIRST_MADE_INDEX) {
        const struct predefined_slot *slot =
            &predefined_by_slot[(unsigned)handle % PREDEFINED_SLOTS];
        return LIKELY(slot->theirs == (unsigned)handle) ? (void *)(uintptr_t)slot->ours
                                                        : to_bad_handle(handle);
    }
    newest_handle *chunk = chunk_of(index);
    uintptr_t newest =
        chunk ? atomic_load_explicit(&chunk[index % CHUNK_LENGTH], memory_order_relaxed) : 0;
    return LIKELY(((int)newest | INT_MIN) == handle) ? (void *)newest : to_bad_handle(handle);
}

INLINE int from_handle(const void *handle)
{
    if ((uintptr_t)handle < FIRST_MADE_INDEX)
        return (int)predefined_by_handle[(uintptr_t)handle];
    unsigned index = (uintptr_t)handle % (1 << INDEX_BITS);
    newest_handle *chunk = chunk_of(index);
    if (UNLIKELY(!chunk))
        chunk = add_chunk(index);
    atomic_store_explicit(&chunk[index % CHUNK_LENGTH], (uintptr_t)handle, memory_order_relaxed);
    return (int)(uintptr_t)handle | INT_MIN;
}

static inline MPI_Message to_message(int message)
{
    return message == MPICH_MESSAGE_NULL ? MPI_MESSAGE_NULL : to_handle(message);
}

#define from_message from_handle

static inline MPI_File to_file(MPI_File file)
{
    return file == MPICH_FILE_NULL ? MPI_FILE_NULL : file;
}

static inline MPI_File from_file(MPI_File file)
{
    return file == MPI_FILE_NULL ? MPICH_FILE_NULL : file;
}

#endif
