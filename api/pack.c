/* MPI_Pack and its kin. The packed form is the data's own bytes, with no header. */
#include "api/arguments.h"
#include "api_calls.h"
#include "src/type/external.h"

#include <string.h>

static int check_comm(MPI_Comm comm)
{
    struct object *object;
    return RESOLVE(comm, KIND_COMM, &object);
}

static int check_datarep(const char *datarep)
{
    if (strcmp(datarep, "external32") != 0)
        return fail(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is \"%s\", but must be \"external32\"",
                    datarep);
    return MPI_SUCCESS;
}

/* Checks that a packed buffer holds `bytes` more bytes. Its arguments' names start with `side`. */
static int check_packed(const void *packed, MPI_Count size, MPI_Count position, MPI_Count bytes,
                        const char *side)
{
    if (size < 0)
        return fail(MPI_ERR_COUNT, "%ssize is %" PRId64 ", but must be 0 or more", side, size);
    if (position < 0 || position > size)
        return fail(MPI_ERR_ARG,
                    "position is %" PRId64 ", but must be from 0 to %ssize, which is %" PRId64,
                    position, side, size);
    if (bytes > 0 && (!packed || packed == MPI_IN_PLACE))
        return fail(MPI_ERR_ARG, "%sbuf is %s, but must point to %" PRId64 " bytes", side,
                    packed ? "MPI_IN_PLACE" : "a null pointer", size);
    if (bytes > size - position)
        return fail(MPI_ERR_TRUNCATE,
                    "the data takes %" PRId64 " bytes from position %" PRId64
                    " on, but %ssize is only %" PRId64,
                    bytes, position, side, size);
    return MPI_SUCCESS;
}

int api_pack(const void *inbuf, MPI_Count incount, MPI_Datatype datatype, void *outbuf,
             MPI_Count outsize, MPI_Count *position, MPI_Comm comm)
{
    struct buffer data;
    TRY(check_comm(comm));
    TRY(resolve_buffer(inbuf, incount, datatype, &data));
    MPI_Count bytes = buffer_bytes(&data);
    TRY(check_packed(outbuf, outsize, *position, bytes, "out"));
    if (bytes > 0)
        buffer_pack(&data, 0, bytes, (char *)outbuf + *position);
    *position += bytes;
    return MPI_SUCCESS;
}

int api_unpack(const void *inbuf, MPI_Count insize, MPI_Count *position, void *outbuf,
               MPI_Count outcount, MPI_Datatype datatype, MPI_Comm comm)
{
    struct buffer data;
    TRY(check_comm(comm));
    TRY(resolve_buffer(outbuf, outcount, datatype, &data));
    MPI_Count bytes = buffer_bytes(&data);
    TRY(check_packed(inbuf, insize, *position, bytes, "in"));
    if (bytes > 0)
        buffer_unpack(&data, 0, bytes, (const char *)inbuf + *position);
    *position += bytes;
    return MPI_SUCCESS;
}

static int packed_size(MPI_Count incount, MPI_Datatype datatype, bool external, MPI_Count *size)
{
    struct type *type;
    TRY(check_count(incount, "incount"));
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    if (__builtin_mul_overflow(incount, external ? type->external_size : type->size, size))
        return fail(MPI_ERR_COUNT, "incount is %" PRId64 ", and so many items exceed 2^63 bytes",
                    incount);
    return MPI_SUCCESS;
}

int api_pack_size(MPI_Count incount, MPI_Datatype datatype, MPI_Comm comm, MPI_Count *size)
{
    TRY(check_comm(comm));
    return packed_size(incount, datatype, false, size);
}

int api_pack_external_size(const char *datarep, MPI_Count incount, MPI_Datatype datatype,
                           MPI_Count *size)
{
    TRY(check_datarep(datarep));
    return packed_size(incount, datatype, true, size);
}

int api_pack_external(const char *datarep, const void *inbuf, MPI_Count incount,
                      MPI_Datatype datatype, void *outbuf, MPI_Count outsize, MPI_Count *position)
{
    struct buffer data;
    TRY(check_datarep(datarep));
    TRY(resolve_buffer(inbuf, incount, datatype, &data));
    MPI_Count bytes = incount * data.type->external_size;
    TRY(check_packed(outbuf, outsize, *position, bytes, "out"));
    if (bytes > 0)
        TRY(external_pack(&data, (char *)outbuf + *position));
    *position += bytes;
    return MPI_SUCCESS;
}

int api_unpack_external(const char *datarep, const void *inbuf, MPI_Count insize,
                        MPI_Count *position, void *outbuf, MPI_Count outcount,
                        MPI_Datatype datatype)
{
    struct buffer data;
    TRY(check_datarep(datarep));
    TRY(resolve_buffer(outbuf, outcount, datatype, &data));
    MPI_Count bytes = outcount * data.type->external_size;
    TRY(check_packed(inbuf, insize, *position, bytes, "in"));
    if (bytes > 0)
        external_unpack(&data, (const char *)inbuf + *position, bytes);
    *position += bytes;
    return MPI_SUCCESS;
}
