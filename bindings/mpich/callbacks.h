/* What the library keeps of a program's callbacks, so that it can convert their arguments. */
#ifndef CHALK_MPICH_CALLBACKS_H
#define CHALK_MPICH_CALLBACKS_H

#include "bindings/mpich/convert.h"

typedef void procedure(void);

struct callbacks {
    procedure *functions[3];
    void *extra_state;
    /* MPICH's libraries for other languages have their callbacks called through these. */
    procedure *proxies[2];
    void (*destructor)(void *extra_state); /* or null */
    enum chalk_kind kind;
    bool is_fortran;
};

/* MPICH's libraries for other languages make an object, and at once say how to call it. */
extern _Thread_local struct callbacks *newest_callbacks;

struct callbacks *keep_callbacks(struct callbacks callbacks);

/* As finish, and frees `kept` if no object came to own it. */
int finish_creation(struct callbacks *kept, int error);

/* When that object ends. */
void release_callbacks(void *kept);

#endif
