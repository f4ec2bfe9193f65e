/* Runs loop programs: to pack, to unpack, or to list the runs for a walk.
 *
 * `traverse` seeks and follows the nesting. At the bottom, whole rows of runs go to tight loops
 * that are compiled once for each common length. Addresses are integers, since the base may be
 * null.
 */
#include "src/type/type.h"

#include <string.h>

#define STAGING_BYTES 8192
#define BAND_ITEMS 64

struct pass {
    bool unpacking;
    char *packed;      /* advances */
    struct walk *walk; /* if set, nothing is copied */
    bool full;         /* the walk has no room for another run */
};

/* With a constant length this is one load and one store. Other short runs take two that overlap,
 * which beats a call. */
INLINE void copy_run(char *to, const char *from, size_t length)
{
    if (__builtin_constant_p(length) || length > 32) {
        memcpy(to, from, length);
    } else if (length >= 16) {
        memcpy(to, from, 16);
        memcpy(to + length - 16, from + length - 16, 16);
    } else if (length >= 8) {
        memcpy(to, from, 8);
        memcpy(to + length - 8, from + length - 8, 8);
    } else if (length >= 4) {
        memcpy(to, from, 4);
        memcpy(to + length - 4, from + length - 4, 4);
    } else {
        to[0] = from[0];
        to[length / 2] = from[length / 2];
        to[length - 1] = from[length - 1];
    }
}

/* Equal runs, evenly spaced on both sides; or on the user's side at the offsets in `table`. */
struct strided_row {
    uintptr_t address;
    MPI_Count stride;
    const struct table_entry *table;
    char *packed;
    MPI_Count packed_stride;
    MPI_Count count;
};

INLINE void copy_row_of(struct strided_row row, bool unpacking, size_t length)
{
    if (row.table && unpacking) {
        for (MPI_Count i = 0; i < row.count; i++)
            copy_run((char *)(row.address + row.table[i].offset), row.packed + i * length, length);
    } else if (row.table) {
        for (MPI_Count i = 0; i < row.count; i++)
            copy_run(row.packed + i * length, (char *)(row.address + row.table[i].offset), length);
    } else {
        char *to = unpacking ? (char *)row.address : row.packed;
        const char *from = unpacking ? row.packed : (char *)row.address;
        MPI_Count to_stride = unpacking ? row.stride : row.packed_stride;
        MPI_Count from_stride = unpacking ? row.packed_stride : row.stride;
#pragma GCC unroll 4
        for (MPI_Count i = 0; i < row.count; i++)
            copy_run(to + i * to_stride, from + i * from_stride, length);
    }
}

static void copy_row(const struct strided_row *row, bool unpacking, size_t length)
{
    switch (length) {
    case 1:
        copy_row_of(*row, unpacking, 1);
        break;
    case 2:
        copy_row_of(*row, unpacking, 2);
        break;
    case 3: /* a pixel */
        copy_row_of(*row, unpacking, 3);
        break;
    case 4:
        copy_row_of(*row, unpacking, 4);
        break;
    case 8:
        copy_row_of(*row, unpacking, 8);
        break;
    case 16:
        copy_row_of(*row, unpacking, 16);
        break;
    default:
        copy_row_of(*row, unpacking, length);
    }
}

static void list_run(struct pass *pass, MPI_Count offset, size_t length)
{
    struct walk *walk = pass->walk;
    struct run *next = &walk->runs[walk->count];
    if (walk->count > 0 && next[-1].offset + (MPI_Count)next[-1].length == offset) {
        next[-1].length += length;
    } else if (walk->count < (int)LENGTH(walk->runs)) {
        *next = (struct run){offset, length};
        walk->count++;
    } else {
        pass->full = true;
        return;
    }
    walk->from += length;
    walk->bytes -= length;
}

INLINE void visit_run(struct pass *pass, uintptr_t address, size_t length)
{
    if (pass->walk) {
        if (!pass->full)
            list_run(pass, (MPI_Count)address, length);
        return;
    }
    if (pass->unpacking)
        copy_run((char *)address, pass->packed, length);
    else
        copy_run(pass->packed, (char *)address, length);
    pass->packed += length;
}

/* Where run number `index` of a strided loop or a table is. */
static uintptr_t run_address(const struct loop *loop, uintptr_t address, MPI_Count index)
{
    return address + (loop->kind == LOOP_TABLE ? (uintptr_t)loop->table[index].offset
                                               : (uintptr_t)index * loop->stride);
}

/* A strided loop, or a table whose runs have one length. */
static void traverse_equal_runs(const struct loop *loop, uintptr_t address, MPI_Count from,
                                MPI_Count bytes, struct pass *pass)
{
    MPI_Count length = loop->length, index = 0, count = loop->count;
    if (bytes < loop->size) {
        index = from / length;
        MPI_Count skipped = from % length;
        if (skipped) {
            MPI_Count head = MIN(bytes, length - skipped);
            visit_run(pass, run_address(loop, address, index++) + skipped, head);
            bytes -= head;
        }
        count = bytes / length;
    }
    if (pass->walk) {
        for (MPI_Count i = 0; i < count && !pass->full; i++)
            visit_run(pass, run_address(loop, address, index + i), length);
    } else {
        bool listed = loop->kind == LOOP_TABLE;
        struct strided_row row = {.address = listed ? address : run_address(loop, address, index),
                                  .stride = loop->stride,
                                  .table = listed ? loop->table + index : NULL,
                                  .packed = pass->packed,
                                  .packed_stride = length,
                                  .count = count};
        copy_row(&row, pass->unpacking, length);
        pass->packed += count * length;
    }
    if (bytes > count * length)
        visit_run(pass, run_address(loop, address, index + count), bytes - count * length);
}

/* The run of a table, or the part of a sequence, that holds packed byte `from`. */
static MPI_Count search(const struct loop *loop, MPI_Count from)
{
    MPI_Count low = 0, high = from > 0 ? loop->count : 0;
    while (high - low > 1) {
        MPI_Count middle = low + (high - low) / 2;
        if ((loop->kind == LOOP_TABLE ? loop->table[middle].start : loop->parts[middle].start) >
            from)
            high = middle;
        else
            low = middle;
    }
    return low;
}

static void traverse_table(const struct loop *loop, uintptr_t address, MPI_Count from,
                           MPI_Count bytes, struct pass *pass)
{
    MPI_Count end = from + bytes;
    for (const struct table_entry *run = &loop->table[search(loop, from)];
         from < end && !pass->full; run++) {
        MPI_Count stop = MIN(end, run[1].start);
        visit_run(pass, address + run->offset + (from - run->start), stop - from);
        from = stop;
    }
}

/* An array of structs is copied a band of items at a time: a tight loop for each field in turn. */
static bool suits_bands(const struct loop *body)
{
    return (body->kind == LOOP_STRIDED || body->kind == LOOP_TABLE) && body->count <= 8 &&
           body->size <= 256;
}

static void copy_band(const struct loop *loop, uintptr_t address, MPI_Count height,
                      struct pass *pass)
{
    const struct loop *body = loop->body;
    struct strided_row row = {.stride = loop->stride,
                              .packed = pass->packed,
                              .packed_stride = body->size,
                              .count = height};
    for (MPI_Count i = 0; i < body->count; i++) {
        MPI_Count length =
            body->length ? body->length : body->table[i + 1].start - body->table[i].start;
        row.address = run_address(body, address + body->offset, i);
        copy_row(&row, pass->unpacking, length);
        row.packed += length;
    }
    pass->packed += height * body->size;
}

static void traverse(const struct loop *loop, uintptr_t address, MPI_Count from, MPI_Count bytes,
                     struct pass *pass);

static void traverse_repeat(const struct loop *loop, uintptr_t address, MPI_Count from,
                            MPI_Count bytes, struct pass *pass)
{
    MPI_Count size = loop->body->size;
    bool banded = !pass->walk && suits_bands(loop->body);
    address += (uintptr_t)(from / size) * loop->stride;
    for (from %= size; bytes > 0 && !pass->full; from = 0) {
        MPI_Count passes = banded && from == 0 ? MIN(BAND_ITEMS, bytes / size) : 0;
        if (passes > 1) {
            copy_band(loop, address, passes, pass);
            address += (uintptr_t)passes * loop->stride;
            bytes -= passes * size;
        } else {
            MPI_Count taken = MIN(bytes, size - from);
            traverse(loop->body, address, from, taken, pass);
            address += loop->stride;
            bytes -= taken;
        }
    }
}

static void traverse_sequence(const struct loop *loop, uintptr_t address, MPI_Count from,
                              MPI_Count bytes, struct pass *pass)
{
    const struct loop *part = &loop->parts[search(loop, from)];
    for (from -= part->start; bytes > 0 && !pass->full; from = 0) {
        MPI_Count taken = MIN(bytes, part->size - from);
        traverse(part++, address, from, taken, pass);
        bytes -= taken;
    }
}

/* Visits `bytes` bytes of the program's data, at least one, from packed byte `from` on. */
static void traverse(const struct loop *loop, uintptr_t address, MPI_Count from, MPI_Count bytes,
                     struct pass *pass)
{
    address += loop->offset;
    if (loop->kind == LOOP_RUN)
        visit_run(pass, address + from, bytes);
    else if (loop->kind == LOOP_REPEAT)
        traverse_repeat(loop, address, from, bytes, pass);
    else if (loop->kind == LOOP_SEQUENCE)
        traverse_sequence(loop, address, from, bytes, pass);
    else if (loop->length)
        traverse_equal_runs(loop, address, from, bytes, pass);
    else
        traverse_table(loop, address, from, bytes, pass);
}

static void traverse_buffer(const struct buffer *buffer, size_t from, size_t bytes,
                            struct pass *pass)
{
    if (bytes == 0)
        return;
    struct loop loop = loop_repeat(&buffer->type->loop, buffer->count, buffer->type->extent);
    ASSERT(from + bytes <= (size_t)loop.size); /* the program itself never looks for its end */
    traverse(&loop, (uintptr_t)buffer->base, (MPI_Count)from, (MPI_Count)bytes, pass);
}

void buffer_pack(const struct buffer *buffer, size_t from, size_t bytes, void *packed)
{
    if (!buffer->type->dense)
        traverse_buffer(buffer, from, bytes, &(struct pass){.packed = packed});
    else if (bytes > 0)
        memmove(packed, buffer_start(buffer) + from, bytes);
}

void buffer_unpack(const struct buffer *buffer, size_t from, size_t bytes, const void *packed)
{
    if (!buffer->type->dense)
        traverse_buffer(buffer, from, bytes,
                        &(struct pass){.unpacking = true, .packed = (char *)packed});
    else if (bytes > 0)
        memmove(buffer_start(buffer) + from, packed, bytes);
}

/* Two buffers with the same evenly spaced runs need no packed form between them. */
static bool copy_alike_rows(const struct buffer *to, size_t to_start, const struct buffer *from,
                            size_t from_start, size_t bytes)
{
    struct loop loop = loop_repeat(&to->type->loop, MIN(to->count, from->count), to->type->extent);
    size_t length = (size_t)loop.length;
    if (to->type != from->type || to_start != from_start || loop.kind != LOOP_STRIDED ||
        to_start % length || bytes % length)
        return false;
    uintptr_t offset = run_address(&loop, (uintptr_t)loop.offset, (MPI_Count)(to_start / length));
    copy_row(&(struct strided_row){.address = (uintptr_t)from->base + offset,
                                   .stride = loop.stride,
                                   .packed = (char *)((uintptr_t)to->base + offset),
                                   .packed_stride = loop.stride,
                                   .count = (MPI_Count)(bytes / length)},
             false, length);
    return true;
}

void buffer_copy_part(const struct buffer *to, size_t to_start, const struct buffer *from,
                      size_t from_start, size_t bytes)
{
    if (bytes == 0)
        return;
    if (from->type->dense) {
        buffer_unpack(to, to_start, bytes, buffer_start(from) + from_start);
    } else if (to->type->dense) {
        buffer_pack(from, from_start, bytes, buffer_start(to) + to_start);
    } else if (!copy_alike_rows(to, to_start, from, from_start, bytes)) {
        char staging[STAGING_BYTES];
        for (size_t done = 0; done < bytes; done += sizeof staging) {
            size_t step = MIN(sizeof staging, bytes - done);
            buffer_pack(from, from_start + done, step, staging);
            buffer_unpack(to, to_start + done, step, staging);
        }
    }
}

void walk_start(struct walk *walk, const struct buffer *buffer, size_t from, size_t bytes)
{
    walk->buffer = (struct buffer){NULL, buffer->count, buffer->type};
    walk->from = from;
    walk->bytes = bytes;
    walk->next = walk->count = 0;
}

bool walk_refill(struct walk *walk)
{
    walk->next = walk->count = 0;
    traverse_buffer(&walk->buffer, walk->from, walk->bytes, &(struct pass){.walk = walk});
    return walk->count > 0;
}
