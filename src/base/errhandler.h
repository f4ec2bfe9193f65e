/* Error handlers, as objects that communicators, windows, files and sessions refer to.
 * The predefined ones exist from the moment the library is loaded. Only api runs a handler. */
#ifndef CHALK_BASE_ERRHANDLER_H
#define CHALK_BASE_ERRHANDLER_H

#include "src/base/object.h"

/* Only in MPICH's ABI. It returns errors, which MPICH's C++ library then throws. */
#define ERRORS_THROW ((MPI_Errhandler)0x144)

/* The user's functions for the four kinds differ only in the type that `handle` points to. */
typedef void errhandler_function(void *handle, int *code, ...);

struct errhandler_spec {
    enum object_kind kind; /* what it may be set on; KIND_NONE for a predefined one */
    errhandler_function *function;

    /* A language binding's handler has these instead. */
    void (*with_context)(void *handle, int *code, void *context);
    void *context;
    void (*release)(void *context); /* at the handler's end; or null */
};

struct errhandler {
    struct object object;
    struct errhandler_spec spec;
};

MPI_Errhandler errhandler_create(const struct errhandler_spec *spec);

/* For a handler that the user gave: refuses one that was made for another kind of object. */
int errhandler_check(const struct errhandler *handler, enum object_kind kind);

/* `handler` may be null, so a child inherits with errhandler_set(child, parent->errhandler).
 * Destroying an object releases its handler. */
static inline void errhandler_set(struct object *object, struct object *handler)
{
    object_retain(handler);
    object_release(object->errhandler);
    object->errhandler = handler;
}

/* Stands for MPI_FILE_NULL. A new file inherits its handler. */
extern struct object no_file;

#endif
