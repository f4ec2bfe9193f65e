/* Keyvals and attributes: one engine for communicators, windows and datatypes.
 *
 * An object's attributes are a list in its header, last set first. A callback may call MPI, set or
 * delete any attribute and free its own keyval, so the engine keeps no place in a list across one.
 * A callback that fails makes the call fail with the callback's code.
 */
#ifndef CHALK_ATTR_ATTR_H
#define CHALK_ATTR_ATTR_H

#include "src/base/object.h"

/* How a value was set, which decides how C reads it: a pointer as itself, an integer through a
 * pointer to it. Every other language reads the value itself. */
enum attr_form {
    ATTR_POINTER, /* C */
    ATTR_ADDRESS, /* Fortran's INTEGER(KIND=MPI_ADDRESS_KIND) */
    ATTR_INT,     /* Fortran's MPI_ATTR_PUT, and most predefined attributes */
};

/* The callbacks of the three kinds of object differ only in the type of `handle`. */
typedef int attr_copy_function(void *handle, int keyval, void *extra_state, void *value,
                               void *new_value, int *flag);
typedef int attr_delete_function(void *handle, int keyval, void *value, void *extra_state);

struct keyval_spec {
    enum object_kind kind;
    enum attr_form form;           /* in which the callbacks take and give values */
    attr_copy_function *copy;      /* or the ABI's 0 (drop the attribute) or 1 (keep its value) */
    attr_delete_function *discard; /* or null */
    void *extra_state;
    void (*release)(void *extra_state); /* at the keyval's end; or null */
};

/* Each attribute holds a handle to its keyval. So a freed keyval works until its last attribute is
 * gone, and a delete callback that frees it may run for any number of objects. */
struct keyval {
    struct object object;
    struct keyval_spec spec;
    bool freed;
};

struct attribute {
    struct object *object;
    struct attribute *older, *newer, *next_in_bucket; /* see table.h */
    int key;                                          /* the user's number for the keyval */
    struct keyval *keyval;                            /* null for a predefined attribute */
    enum attr_form form;
    MPI_Aint value;
    int narrow;   /* the value again, for C to point at in the form ATTR_INT */
    bool leaving; /* its delete callback is running */
};

/* For MPI_Comm_dup and MPI_Type_dup, once `to` has its handle. On failure `to` has none left.
 * A copy has the form of its original, unless a C callback gives another pointer than it got. */
int attr_copy_all(struct object *from, struct object *to);

/* For the free calls and MPI_Finalize, while the handle still works. Deletes the last set first.
 * On failure the rest stay, and the caller leaves the object alive. */
int attr_delete_all(struct object *object);

/* Gives a new window its predefined attributes, which attr_delete_all removes. */
void attr_describe_window(struct object *window, void *base, MPI_Aint size, int disp_unit,
                          int flavor);

/* Sets the value of a predefined attribute that every communicator shows. */
void attr_describe_job(int key, int value);

/* The rest take the user's numbers for keyvals, and refuse those of another kind of object. */
int keyval_create(const struct keyval_spec *spec);
int keyval_free(enum object_kind kind, int key);
int attr_set(struct object *object, enum object_kind kind, int key, MPI_Aint value,
             enum attr_form form);
int attr_delete(struct object *object, enum object_kind kind, int key);

/* Sets `*found` to null if the keyval is valid and the object has no such attribute. */
int attr_get(struct object *object, enum object_kind kind, int key, struct attribute **found);

/* The value as a reader of this form sees it. */
static inline void *attr_read(struct attribute *attribute, enum attr_form reader)
{
    if (reader != ATTR_POINTER || LIKELY(attribute->form == ATTR_POINTER))
        return (void *)attribute->value;
    return attribute->form == ATTR_INT ? (void *)&attribute->narrow : &attribute->value;
}

#endif
