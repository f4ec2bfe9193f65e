/* Datatypes, and moving typed data to and from its packed form. */
#ifndef CHALK_TYPE_TYPE_H
#define CHALK_TYPE_TYPE_H

#include "src/base/object.h"

struct type {
    struct object object;
    MPI_Count size; /* bytes of data in one item */
    MPI_Count lb, extent;
    MPI_Count true_lb, true_extent;
    bool committed;
    bool dense; /* any number of items is one run of bytes, in order, that starts at true_lb */
};

/* Data as a user describes it. `base` may be MPI_BOTTOM. */
struct buffer {
    char *base;
    MPI_Count count;
    struct type *type;
};

/* Makes the predefined datatypes and operators. Calling it again does nothing. */
void types_init(void);

/* A predefined datatype, by its handle. */
static inline struct type *predefined_type(MPI_Datatype handle)
{
    return (struct type *)handle_table[(uintptr_t)handle].object;
}

static inline struct buffer byte_buffer(const void *base, size_t bytes)
{
    return (struct buffer){(char *)base, (MPI_Count)bytes, predefined_type(MPI_BYTE)};
}

static inline size_t buffer_bytes(const struct buffer *buffer)
{
    return (size_t)(buffer->count * buffer->type->size);
}

/* Where a dense buffer's bytes are. Integer arithmetic, since `base` may be null. */
static inline char *buffer_start(const struct buffer *buffer)
{
    return (char *)((uintptr_t)buffer->base + (uintptr_t)buffer->type->true_lb);
}

/* Copy `bytes` bytes of the packed form, starting at any byte `from` of it. */
void buffer_pack(const struct buffer *buffer, size_t from, size_t bytes, void *packed);
void buffer_unpack(const struct buffer *buffer, size_t from, size_t bytes, const void *packed);

/* Copies the first `bytes` bytes of data from one layout to another. */
void buffer_copy(const struct buffer *to, const struct buffer *from, size_t bytes);

#endif
