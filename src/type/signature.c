/* Type signatures: the sequence of basic types, without their addresses.
 *
 * A signature's hash is a polynomial in BASE modulo a prime, with a term for each element. So two
 * hashes join in one step, and n equal ones in log(n) steps.
 */
#include "src/type/recipe.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PRIME ((UINT64_C(1) << 61) - 1)
#define BASE UINT64_C(0x0b5ad4eceda1ce2b)

/* The start of a signature. */
struct prefix {
    MPI_Count bytes, elements;
    MPI_Count stray_bytes; /* of an element that is not whole */
    struct signature signature;
};

static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c)
{
    unsigned __int128 full = (unsigned __int128)a * b + c;
    uint64_t folded = (uint64_t)(full & PRIME) + (uint64_t)(full >> 61);
    return folded >= PRIME ? folded - PRIME : folded;
}

static struct signature join(struct signature first, struct signature second)
{
    return (struct signature){multiply_add(first.hash, second.scale, second.hash),
                              multiply_add(first.scale, second.scale, 0)};
}

struct signature signature_of_element(uintptr_t identity)
{
    return (struct signature){identity, BASE};
}

static void extend(struct prefix *prefix, const struct type *type, MPI_Count count)
{
    prefix->bytes += count * type->size;
    prefix->elements += count * type->elements;
    for (struct signature power = type->signature; count > 0; count /= 2) {
        if (count % 2)
            prefix->signature = join(prefix->signature, power);
        power = join(power, power);
    }
}

struct type *type_part(const struct type *type, MPI_Count index, MPI_Count *count)
{
    const struct recipe *recipe = type->recipe;
    if (type->value) {
        *count = 1;
        return index == 0 ? type->value : index == 1 ? type->index : NULL;
    }
    if (!recipe || index >= recipe->type_count)
        return NULL;
    struct type *part = recipe->types[index];
    if (part->size == 0)
        *count = 0;
    else if (recipe->combiner == MPI_COMBINER_STRUCT)
        *count = recipe->fields[1].values[index];
    else
        *count = type->size / part->size;
    return part;
}

void type_sum_parts(struct type *type)
{
    struct prefix all = {.signature.scale = 1};
    type->alignment = 1;
    const struct type *part;
    for (MPI_Count i = 0, count; (part = type_part(type, i, &count)); i++) {
        /* Parts without data have a say in the basic type only until there is data. */
        if (all.bytes == 0)
            type->basic = part->basic;
        else if (count > 0 && type->basic != part->basic)
            type->basic = NULL;
        if (count > 0)
            type->alignment = MAX(type->alignment, part->alignment);
        type->external_size += count * part->external_size;
        extend(&all, part, count);
    }
    ASSERT(all.bytes == type->size); /* the signature and the loop program describe the same data */
    type->elements = all.elements;
    type->signature = all.signature;
}

/* The first `amount` bytes or elements of as many items as that takes. */
static struct prefix prefix_of(const struct type *type, MPI_Count amount, bool in_elements)
{
    struct prefix prefix = {.signature.scale = 1};
    while (type && type->size > 0 && amount > 0) {
        MPI_Count each = in_elements ? type->elements : type->size;
        extend(&prefix, type, amount / each);
        amount %= each;

        /* Take whole parts, then go down into the one where the prefix ends. */
        const struct type *part;
        for (MPI_Count i = 0, count; (part = type_part(type, i, &count)); i++) {
            MPI_Count measure = count * (in_elements ? part->elements : part->size);
            if (measure > amount)
                break;
            extend(&prefix, part, count);
            amount -= measure;
        }
        type = part;
    }
    prefix.stray_bytes = amount;
    return prefix;
}

MPI_Count type_elements_in(const struct type *type, MPI_Count bytes)
{
    if (type->size > 0 && bytes % type->size == 0)
        return bytes / type->size * type->elements;
    struct prefix prefix = prefix_of(type, bytes, false);
    return prefix.stray_bytes ? -1 : prefix.elements;
}

MPI_Count type_bytes_of(const struct type *type, MPI_Count elements)
{
    return prefix_of(type, elements, true).bytes;
}

uint64_t type_signature(const struct type *type, MPI_Count bytes)
{
    struct prefix prefix = prefix_of(type, bytes, false);
    return prefix.stray_bytes ? prefix.signature.hash | UINT64_C(1) << 63 : prefix.signature.hash;
}

struct description {
    char *end;
    size_t room; /* 0 once the text has been cut */
};

static void append(struct description *text, const char *words)
{
    if (text->room == 0)
        return;
    size_t length = (size_t)snprintf(text->end, text->room, "%s", words);
    text->end += MIN(length, text->room - 1);
    text->room -= MIN(length, text->room);
}

static void describe(const struct type *type, MPI_Count count, bool outermost,
                     struct description *text)
{
    MPI_Count inner;
    while (!type->predefined && (type->basic || type->recipe->type_count == 1)) {
        const struct type *part = type->basic ? type->basic : type->recipe->types[0];
        if (part->size == 0 || __builtin_mul_overflow(count, type->size / part->size, &inner))
            break;
        count = inner;
        type = part;
    }
    char number[32];
    snprintf(number, sizeof number, "%" PRId64 " x ", count);
    if (count != 1 || outermost)
        append(text, number);
    if (type->predefined) {
        /* The hash of one element is the handle of the named type that an F90 type stands for. */
        if (type->recipe)
            type = predefined_type((MPI_Datatype)(uintptr_t)type->signature.hash);
        append(text, object_label(&type->object));
        return;
    }
    append(text, "{");
    const char *separator = "";
    const struct type *part;
    for (MPI_Count i = 0; text->room && (part = type_part(type, i, &inner)); i++) {
        if (inner > 0) {
            append(text, separator);
            describe(part, inner, false, text);
            separator = ", ";
        }
    }
    append(text, "}");
}

void type_describe(const struct type *type, MPI_Count count, char *text, size_t capacity)
{
    struct description rest = {text, capacity};
    describe(type, count, true, &rest);
    if (rest.room == 0 && capacity >= sizeof "...")
        memcpy(text + capacity - sizeof "...", "...", sizeof "...");
}
