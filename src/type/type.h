/* Datatypes, and moving typed data to and from its packed form. */
#ifndef CHALK_TYPE_TYPE_H
#define CHALK_TYPE_TYPE_H

#include "src/base/object.h"
#include "src/type/loop.h"

/* Constructors may be nested this deep. It bounds the stack that walking a type needs. */
#define TYPE_DEPTH_LIMIT 1000

/* How the machine holds a predefined type: all that arithmetic and conversion need to know. */
enum format {
    FORMAT_INT8,
    FORMAT_INT16,
    FORMAT_INT32,
    FORMAT_INT64,
    FORMAT_UINT8,
    FORMAT_UINT16,
    FORMAT_UINT32,
    FORMAT_UINT64,
    FORMAT_FLOAT,
    FORMAT_DOUBLE,
    FORMAT_INT128,
    FORMAT_HALF,
    FORMAT_LONG_DOUBLE,
    FORMAT_QUAD,
};

static inline int format_size(enum format format)
{
    static const uint8_t sizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 16, 2, 16, 16};
    return sizes[format];
}

/* IEEE's binary128: FORMAT_QUAD. */
#ifdef __x86_64__
typedef __float128 float128;
#else
typedef long double float128;
#endif

/* The standard's groups of predefined types, which decide the operators that apply. */
enum family {
    FAMILY_NONE, /* text, MPI_PACKED and derived types */
    FAMILY_INTEGER,
    FAMILY_REAL,
    FAMILY_COMPLEX, /* two numbers of the format */
    FAMILY_LOGICAL,
    FAMILY_BYTE,
    FAMILY_PAIR, /* a value of the format, and an index */
};

/* The hash of a sequence of basic types, in a form that can be joined to another. */
struct signature {
    uint64_t hash, scale;
};

struct type {
    struct object object;
    MPI_Count size; /* bytes of data in one item */
    MPI_Count lb, extent;
    MPI_Count true_lb, true_extent;
    bool committed;
    bool dense;      /* any number of items is one run of bytes, in order, that starts at true_lb */
    bool predefined; /* named by the standard, or made by MPI_Type_create_f90_... */

    /* The predefined type that all the data has, or null. A pair such as MPI_DOUBLE_INT counts as
     * one type here. A predefined type is its own. */
    struct type *basic;
    MPI_Count elements;      /* in one item, as MPI_Get_elements counts */
    MPI_Count external_size; /* of one item's data in external32 */
    enum family family;
    enum format format;

    /* The rest is private to this folder. */
    struct loop loop;
    struct signature signature;
    struct recipe *recipe;      /* the constructor's arguments; null for a named type */
    struct type *value, *index; /* of a pair */
    struct scrap *scraps;       /* memory that `loop` points to */
    bool resized;               /* its bounds were set, so they outrank those of plain data */
    bool ascending; /* within one item, each byte is at a higher address than the last */
    int alignment, depth;
    MPI_Count disjoint_count; /* so many items are known not to overlap */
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

/* A handle for the user, who must free it unless the type is predefined. */
static inline MPI_Datatype type_publish(struct type *type)
{
    return type->predefined ? type->object.handle : object_publish(&type->object);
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

/* Copies data from one layout to another, starting at any byte of each one's packed form. */
void buffer_copy_part(const struct buffer *to, size_t to_start, const struct buffer *from,
                      size_t from_start, size_t bytes);

static inline void buffer_copy(const struct buffer *to, const struct buffer *from, size_t bytes)
{
    buffer_copy_part(to, 0, from, 0, bytes);
}

/* The bytes that a buffer's data spans: gives their number, and the lowest one's offset from
 * `base`, which may be negative. Gives -1 if the numbers do not fit in 64 bits. */
MPI_Count buffer_span(const struct buffer *buffer, MPI_Count *lowest);

/* Bytes in a row, at an offset from a buffer's base. */
struct run {
    MPI_Count offset;
    size_t length;
};

/* Visits the runs that hold `bytes` bytes of the packed form, from byte `from` on, in that order:
 *
 *     struct walk walk;
 *     walk_start(&walk, buffer, from, bytes);
 *     for (struct run run; walk_next(&walk, &run);)
 *
 * The buffer's base is not used. A run may end within an element only at either end of the walk,
 * or in a pair type that has a gap. */
struct walk {
    struct buffer buffer;
    size_t from, bytes; /* what is not yet in `runs` */
    int next, count;
    struct run runs[64];
};

void walk_start(struct walk *walk, const struct buffer *buffer, size_t from, size_t bytes);
bool walk_refill(struct walk *walk);

static inline bool walk_next(struct walk *walk, struct run *run)
{
    if (walk->next == walk->count && !walk_refill(walk))
        return false;
    *run = walk->runs[walk->next++];
    return true;
}

/* Whether some byte belongs to the data twice, which makes a buffer unfit to receive into. Data of
 * over a million runs that are not in ascending order is judged by its first million. */
bool buffer_overlaps_itself(const struct buffer *buffer);

/* The basic elements in the first `bytes` bytes of items of `type`; -1 if those end within one. */
MPI_Count type_elements_in(const struct type *type, MPI_Count bytes);

/* The bytes that the first `elements` basic elements take. */
MPI_Count type_bytes_of(const struct type *type, MPI_Count elements);

/* A hash of the type signature of the first `bytes` bytes of items of `type`. Equal signatures
 * give equal hashes however they were built; bytes that end within an element match no whole
 * signature. MPI_BYTE and MPI_PACKED are types like any other. The time grows as log(bytes). */
uint64_t type_signature(const struct type *type, MPI_Count bytes);

/* Writes the signature of `count` items, cut short with "..." if need be: "3 x MPI_INT",
 * "2 x {MPI_INT, 3 x MPI_DOUBLE}". */
void type_describe(const struct type *type, MPI_Count count, char *text, size_t capacity);

#endif
