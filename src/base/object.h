/* The header that every MPI object starts with, and the pools that give objects their handles.
 *
 * A handle is a number: a generation above an index into one table, whose entry knows the object's
 * kind. The ABI's predefined handles are small numbers, and are their own index. So a stale, freed,
 * made-up or wrong-kind handle is found out by one comparison, and is never dereferenced.
 *
 * An object has two counts. `references` keeps its memory alive, for the user and for whatever else
 * needs it. `handles` counts the user's share of those; at zero, the handle stops working.
 */
#ifndef CHALK_BASE_OBJECT_H
#define CHALK_BASE_OBJECT_H

#include "src/base/error.h"

enum object_kind {
    KIND_NONE,
    KIND_COMM,
    KIND_DATATYPE,
    KIND_ERRHANDLER,
    KIND_FILE,
    KIND_GROUP,
    KIND_INFO,
    KIND_KEYVAL,
    KIND_MESSAGE,
    KIND_OP,
    KIND_REQUEST,
    KIND_SESSION,
    KIND_WIN,
    KIND_TOOL, /* the sessions and handles of MPI_T */
};

struct object {
    void *handle; /* converts to any MPI handle type */
    int references;
    int handles;
    call_site created;
    struct pool *pool;            /* null for a predefined object, which is never destroyed */
    char *name;                   /* owned; null if it has none */
    struct object *errhandler;    /* retained; null if none was ever set */
    struct attribute *attributes; /* see attr/ */
};

/* One for each struct that starts with a `struct object`. Freed objects are kept for reuse. */
struct pool {
    enum object_kind kind;
    size_t size;
    void (*destroy)(struct object *); /* frees what the object owns beyond its header; or null */
    uint32_t first_free;              /* an index into the handle table, or 0 */
};

struct handle_entry {
    uintptr_t live_handle; /* 0 while the user holds none */
    struct object *object;
    enum object_kind kind;
    uint32_t next_free;
    call_site freed; /* where the last handle of this entry was freed */
};

#define HANDLE_INDEX_BITS 24
#define HANDLE_INDEX_MASK ((1U << HANDLE_INDEX_BITS) - 1)

extern struct handle_entry *handle_table;
extern uint32_t handle_count;

/* Null unless the handle is live and of this kind. */
static inline void *object_find(const void *handle, enum object_kind kind)
{
    uint32_t index = (uintptr_t)handle & HANDLE_INDEX_MASK;
    if (UNLIKELY(index >= handle_count))
        return NULL;
    const struct handle_entry *entry = &handle_table[index];
    return LIKELY(entry->live_handle == (uintptr_t)handle && entry->kind == kind) ? entry->object
                                                                                  : NULL;
}

/* Records why object_find gave null, naming the current call's argument. Returns the class. */
COLD int object_refuse(const void *handle, enum object_kind kind);

/* A zeroed object with one reference, which is the user's handle. */
void *object_new(struct pool *pool) __attribute__((returns_nonnull));

/* The same for a hot path: beyond the header, the memory holds whatever it held last. */
void *object_new_uncleared(struct pool *pool) __attribute__((returns_nonnull));

/* A zeroed object with one reference and no handle yet, for the library's own use. */
void *object_new_internal(struct pool *pool) __attribute__((returns_nonnull));

/* Gives a static object its ABI handle. Works before MPI_Init. `name` is copied and may be null. */
void object_predefine(struct object *object, enum object_kind kind, void *handle, const char *name);

static inline bool object_is_predefined(const struct object *object)
{
    return !object->pool;
}

void object_destroy(struct object *object);

/* Both accept null. */
static inline void object_retain(struct object *object)
{
    if (object)
        object->references++;
}

static inline void object_release(struct object *object)
{
    if (object && --object->references == 0)
        object_destroy(object);
}

/* Hands the user one more handle to an object, as MPI_Comm_group does. Also lends a callback the
 * handle of an object that the user has freed. */
void *object_publish(struct object *object);

/* Takes one handle back, as the MPI_X_free calls do. */
void object_withdraw(struct object *object);

/* The int form of a handle, for Fortran and for keyvals, keeps the generation's low bits. */
int handle_to_int(const void *handle);
void *handle_from_int(int number);

/* "communicator", "window". */
const char *kind_noun(enum object_kind kind);

/* The object's name, or else "the communicator". For use in sentences. */
const char *object_label(const struct object *object);

void object_set_name(struct object *object, const char *name);

#endif
