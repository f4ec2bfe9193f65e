/* What the bindings in this folder need beyond the standard ABI. Not for programs: it may change
 * with any release.
 *
 * Each function that returns `int` acts as the MPI call that it stands for: it checks its
 * arguments, runs the error handler and returns an error code. Handles of any kind travel as
 * `void *`. A `release` function may be null; it runs when the object ends, and must not call MPI.
 */
#ifndef CHALK_PRIVATE_H
#define CHALK_PRIVATE_H

#include "mpi.h"

#include <stddef.h>

/* Reports show this thread's next MPI call as made from this return address, */
void chalk_set_site(const void *return_address);

/* or from a place such as "Main.java:12". Intern each text once: its memory is never reused.
 * Before MPI_Init the result is 0, which chalk_set_text_site ignores. */
uint64_t chalk_intern_site(const char *text);
void chalk_set_text_site(uint64_t interned);

/* Reports show ranks and tags through these, which give the numbers of the program's own ABI. */
void chalk_show_numbers(int (*rank)(int), int (*tag)(int));

enum chalk_kind {
    CHALK_COMM,
    CHALK_DATATYPE,
    CHALK_WIN,
    CHALK_FILE,
    CHALK_SESSION,
};

/* How an attribute's value is set: that decides how C reads it. */
enum chalk_form {
    CHALK_POINTER, /* C reads the value itself */
    CHALK_ADDRESS, /* INTEGER(KIND=MPI_ADDRESS_KIND): C reads a pointer to an MPI_Aint */
    CHALK_INT,     /* INTEGER, from MPI_ATTR_PUT: C reads a pointer to an int */
};

/* MPI_X_create_keyval. Unless `form` is CHALK_POINTER, the callbacks take integers cast to `void *`
 * and `new_value` points to an MPI_Aint. `copy` may be the ABI's 0 or 1, and `discard` may be 0. */
typedef int chalk_copy_function(void *handle, int keyval, void *context, void *value,
                                void *new_value, int *flag);
typedef int chalk_delete_function(void *handle, int keyval, void *value, void *context);
int chalk_create_keyval(enum chalk_kind kind, enum chalk_form form, chalk_copy_function *copy,
                        chalk_delete_function *discard, void *context, void (*release)(void *),
                        int *keyval);

/* MPI_X_set_attr, and MPI_X_get_attr as Fortran sees it: the integer or the address that was set,
 * and for a predefined attribute its value. */
int chalk_set_attr(enum chalk_kind kind, void *handle, int keyval, MPI_Aint value,
                   enum chalk_form form);
int chalk_get_attr(enum chalk_kind kind, void *handle, int keyval, MPI_Aint *value, int *flag);

/* MPI_X_create_errhandler. The handler may change the code. */
typedef void chalk_errhandler_function(void *handle, int *code, void *context);
int chalk_create_errhandler(enum chalk_kind kind, chalk_errhandler_function *function,
                            void *context, void (*release)(void *), MPI_Errhandler *errhandler);

/* MPI_Op_create. `count` never exceeds INT_MAX. */
typedef void chalk_op_function(void *in, void *inout, MPI_Count count, MPI_Datatype datatype,
                               void *context);
int chalk_create_op(chalk_op_function *function, int commute, void *context,
                    void (*release)(void *), MPI_Op *op);

/* The lengths of the arrays of MPI_Alltoallw and MPI_Neighbor_alltoallw, and whether a spawn's
 * arguments count on this rank. These are no calls: for a bad communicator they just give 0. */
int chalk_count_peers(MPI_Comm comm);
int chalk_count_sources(MPI_Comm comm);
int chalk_count_destinations(MPI_Comm comm);
int chalk_is_root(MPI_Comm comm, int root);

/* Runs the error handler of a communicator, window or file for a fault that a binding has found.
 * The sentence starts with the name of the call. */
void chalk_raise(enum chalk_kind kind, void *handle, int error_class, const char *sentence);

/* Tells `follower` what becomes of a request, whichever language starts, completes or frees it. The
 * follower must not call MPI. */
enum chalk_event {
    CHALK_STARTING,  /* MPI_Start */
    CHALK_COMPLETED, /* once for each run, before the program can know */
    CHALK_ENDED,     /* the library is done with the request and its buffers */
};
typedef void chalk_follower(void *context, enum chalk_event event);
void chalk_follow_request(MPI_Request request, chalk_follower *follower, void *context);

/* Copies at most `bytes` bytes of the data of `count` items between two buffers, and leaves the
 * datatype's gaps alone. Does nothing for a datatype that a transfer would refuse. */
void chalk_copy(void *to, const void *from, MPI_Count count, MPI_Datatype datatype, size_t bytes);

/* Tells --check that this block from malloc starts with a copy of an array section. */
void chalk_note_section(void *copy, size_t bytes);

/* Tells --check that an array of this thread's next call is a converted copy of the program's. */
void chalk_note_array(void *copy, const void *original, size_t item_bytes);

/* A parcel is memory that any process of the job can read by its number, and that ends when each of
 * its readers has closed it. chalk_parcel_new gives 0 if there is no room. */
uint64_t chalk_parcel_new(size_t bytes, int readers);
void *chalk_parcel_contents(uint64_t parcel);
void chalk_parcel_close(uint64_t parcel);

#endif
