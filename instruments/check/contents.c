/* Predefined datatypes have the same handle in every process, so most contents need no text. */
#include "instruments/check/contents.h"

struct contents contents_of(const struct type *type, size_t bytes)
{
    struct contents contents = {type_signature(type, (MPI_Count)bytes), .bytes = bytes};
    if (type->basic && object_is_predefined(&type->basic->object))
        contents.basic = (uint16_t)(uintptr_t)type->basic->object.handle;
    else if (type->size)
        type_describe(type, (MPI_Count)bytes / type->size, contents.mixed, sizeof contents.mixed);
    return contents;
}

bool contents_match(const struct contents *sent, const struct contents *expected)
{
    return sent->bytes == expected->bytes &&
           (sent->signature == expected->signature || sent->basic == (uintptr_t)MPI_PACKED ||
            expected->basic == (uintptr_t)MPI_PACKED);
}

struct phrase describe_contents(const struct contents *contents)
{
    struct phrase words = {""};
    const struct type *basic = object_find((void *)(uintptr_t)contents->basic, KIND_DATATYPE);
    if (basic && contents->bytes)
        APPEND(words.text, "%zu x %s", contents->bytes / (size_t)basic->size,
               object_label(&basic->object));
    else
        APPEND(words.text, "%s", contents->bytes ? contents->mixed : "nothing");
    return words;
}
