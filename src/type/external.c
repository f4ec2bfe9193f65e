/* Converts between the packed form and external32, a stretch of equal elements at a time. */
#include "src/type/external.h"

#include "src/type/recipe.h"

#include <string.h>

#define STAGING_BYTES 4096

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "external32 reverses each number");

struct conversion {
    const struct buffer *buffer;
    bool unpacking;
    size_t position; /* in the packed form */
    unsigned char *external, *external_end;
    bool ended; /* the external data ran out */
};

static inline void reverse(unsigned char *to, const unsigned char *from, int size)
{
    for (int i = 0; i < size; i++)
        to[i] = from[size - 1 - i];
}

/* The bytes that widen a short external integer again. */
static int extension(enum format format, const unsigned char *external)
{
    return format <= FORMAT_INT64 && external[0] >= 0x80 ? 0xff : 0;
}

/* Returns false if the number did not fit. */
static bool export_number(enum format format, unsigned char *native, unsigned char *external,
                          int external_size)
{
    if (format == FORMAT_LONG_DOUBLE) {
        long double value;
        memcpy(&value, native, sizeof value);
        memcpy(native, &(float128){value}, sizeof(float128));
    }
    reverse(external, native, external_size);
    for (int i = external_size; i < format_size(format); i++)
        if (native[i] != extension(format, external))
            return false;
    return true;
}

static void import_number(enum format format, unsigned char *native, const unsigned char *external,
                          int external_size)
{
    reverse(native, external, external_size);
    for (int i = external_size; i < format_size(format); i++)
        native[i] = extension(format, external);
    if (format == FORMAT_LONG_DOUBLE) {
        float128 value;
        memcpy(&value, native, sizeof value);
        memcpy(native, &(long double){(long double)value}, sizeof(long double));
    }
}

static __attribute__((noinline)) int convert_elements(struct conversion *job,
                                                      const struct type *basic, MPI_Count count)
{
    MPI_Count available = (job->external_end - job->external) / basic->external_size;
    job->ended = available < count;
    int size = format_size(basic->format);
    int external_size = (int)(basic->external_size * size / basic->size);

    unsigned char staging[STAGING_BYTES];
    for (size_t left = MIN(count, available) * basic->size, step; left > 0; left -= step) {
        step = MIN(left, sizeof staging);
        if (!job->unpacking)
            buffer_pack(job->buffer, job->position, step, staging);
        for (size_t at = 0; at < step; at += size, job->external += external_size) {
            if (job->unpacking)
                import_number(basic->format, staging + at, job->external, external_size);
            else if (!export_number(basic->format, staging + at, job->external, external_size))
                return fail(MPI_ERR_CONVERSION,
                            "a value of type %s does not fit in the %d bytes that external32 gives "
                            "that type",
                            object_label(&basic->object), external_size);
        }
        if (job->unpacking)
            buffer_unpack(job->buffer, job->position, step, staging);
        job->position += step;
    }
    return MPI_SUCCESS;
}

static int convert(struct conversion *job, const struct type *type, MPI_Count count)
{
    if (type->size == 0 || count == 0)
        return MPI_SUCCESS;
    if (type->basic && type->basic->family != FAMILY_PAIR)
        return convert_elements(job, type->basic, count * type->elements);
    for (MPI_Count item = 0; item < count && !job->ended; item++) {
        const struct type *part;
        for (MPI_Count i = 0, items; !job->ended && (part = type_part(type, i, &items)); i++)
            TRY(convert(job, part, items));
    }
    return MPI_SUCCESS;
}

int external_pack(const struct buffer *buffer, void *external)
{
    if (buffer_bytes(buffer) == 0)
        return MPI_SUCCESS;
    struct conversion job = {.buffer = buffer, .external = external};
    job.external_end = job.external + buffer->count * buffer->type->external_size;
    return convert(&job, buffer->type, buffer->count);
}

size_t external_unpack(const struct buffer *buffer, const void *external, size_t bytes)
{
    if (bytes == 0)
        return 0;
    struct conversion job = {.buffer = buffer, .unpacking = true, .external = (void *)external};
    job.external_end = job.external + bytes;
    convert(&job, buffer->type, buffer->count);
    return job.position;
}
