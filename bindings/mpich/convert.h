/* Converts arguments between MPICH's ABI and the standard ABI, which Chalk's library has.
 *
 * to_X makes the standard's form of an X, and from_X makes MPICH's. In this folder, MPI_ names mean
 * the standard's types, constants and functions. ENTRY defines a function of MPICH's ABI.
 */
#ifndef CHALK_MPICH_CONVERT_H
#define CHALK_MPICH_CONVERT_H

#include "mpich_names.h"

#include "bindings/chalk_private.h"
#include "bindings/mpich/handles.h"
#include "bindings/mpich/site.h"
#include "src/p2p/status.h"

#include <limits.h>
#include <stdlib.h>

/* As in the standard ABI, each function has a PMPI_ name too, and its MPI_ name is weak. */
#define DEFINE_ENTRY(type, function, symbol, ...)                                                  \
    EXPORT type function(__VA_ARGS__) __asm__("P" symbol);                                         \
    EXPORT type weak_##function(__VA_ARGS__) __asm__(symbol)                                       \
        __attribute__((weak, alias("P" symbol)));                                                  \
    type function(__VA_ARGS__)
#define TYPED_ENTRY(type, name, ...) DEFINE_ENTRY(type, mpich_##name, #name, __VA_ARGS__)
#define ENTRY(name, ...) DEFINE_ENTRY(int, mpich_##name, #name, __VA_ARGS__)

/* Another name for an entry of the same file. */
#define SYNONYM(name, entry)                                                                       \
    EXPORT __typeof__(mpich_##entry) mpich_##name __asm__("P" #name)                               \
        __attribute__((alias("P" #entry)));                                                        \
    EXPORT __typeof__(mpich_##entry) weak_##name __asm__(#name)                                    \
        __attribute__((weak, alias("P" #entry)))

/* What a result holds until the call has written it. */
#define UNWRITTEN INT_MIN

/* ---- Error codes and keyvals ---- */

COLD int to_error(int code);
COLD int from_error(int code);

/* What an entry returns. */
static inline int finish(int error)
{
    return UNLIKELY(error) ? from_error(error) : MPI_SUCCESS;
}

/* Like handles, keyvals that a program makes are negative. */
static inline int to_keyval(int keyval)
{
    return keyval < 0 ? keyval & INT_MAX : to_predefined_keyval(keyval);
}

static inline int from_keyval(int keyval)
{
    return keyval >> INDEX_BITS ? keyval | INT_MIN : from_predefined_keyval(keyval);
}

/* ---- Buffers ---- */

/* MPI_IN_PLACE and MPI_BUFFER_AUTOMATIC are -1 and -2 for MPICH, and 1 and 2 in the standard. */
static inline void *to_buffer(const void *buffer)
{
    return (void *)((uintptr_t)buffer >= (uintptr_t)-2 ? -(uintptr_t)buffer : (uintptr_t)buffer);
}

static inline void from_detached(void **buffer)
{
    if (*buffer == MPI_BUFFER_AUTOMATIC)
        *buffer = (void *)-2;
}

/* ---- Statuses ---- */

struct mpich_status {
    unsigned low_bytes, high_bytes_and_cancelled;
    int source, tag, error;
};

/* MPICH's MPI_STATUS_IGNORE is 1. */
static inline bool is_status(const struct mpich_status *status)
{
    return (uintptr_t)status > 1;
}

static inline void mark_status(MPI_Status *ours)
{
    ours->MPI_SOURCE = ours->MPI_ERROR = UNWRITTEN;
}

/* The error stays behind: most statuses have none, and only MPI_Status_get_error reads it. */
static inline void to_status(const struct mpich_status *theirs, MPI_Status *ours)
{
    uint64_t bytes = (uint64_t)(theirs->high_bytes_and_cancelled >> 1) << 32 | theirs->low_bytes;
    status_fill(ours, to_rank(theirs->source), to_tag(theirs->tag), (MPI_Count)bytes);
    ours->MPI_internal[STATUS_CANCELLED] = (int)(theirs->high_bytes_and_cancelled & 1);
    ours->MPI_ERROR = UNWRITTEN;
}

static inline void from_status(const MPI_Status *ours, struct mpich_status *theirs)
{
    if (ours->MPI_ERROR != UNWRITTEN)
        theirs->error = finish(ours->MPI_ERROR);
    if (ours->MPI_SOURCE == UNWRITTEN)
        return;
    uint64_t bytes = (uint64_t)status_bytes(ours);
    theirs->low_bytes = (unsigned)bytes;
    theirs->high_bytes_and_cancelled =
        (unsigned)(bytes >> 32 << 1) | (ours->MPI_internal[STATUS_CANCELLED] != 0);
    theirs->source = from_rank(ours->MPI_SOURCE);
    theirs->tag = from_tag(ours->MPI_TAG);
}

/* ---- Arrays ---- */

/* Room for the converted items, on the stack if they are few. */
#define FEW_ITEMS 64
#define TAKE_ARRAY(type, name, length)                                                             \
    type name##_on_stack[FEW_ITEMS];                                                               \
    __typeof__(type) *(name) =                                                                     \
        (length) <= FEW_ITEMS ? name##_on_stack : reallocate(NULL, (size_t)(length), sizeof(type))
#define FREE_ARRAY(name) ((name) == name##_on_stack ? (void)0 : free(name))

#endif
