/* What happens when a call fails: finding the right error handler, and running it. */
#ifndef CHALK_API_RAISE_H
#define CHALK_API_RAISE_H

#include "src/base/errhandler.h"

/* Runs the handler of `call->blamed`, or else of the first communicator, window, file or session
 * that the call reads, or else the handler that it was given (as MPI_Session_init is), or else the
 * one for errors tied to no object. Returns the call's result. */
int raise_error(struct call *call, int error);

/* Runs an object's handler on behalf of `call`. */
int raise_on(struct call *call, struct object *object, int error);

/* The handler in force on an object, also if none was ever set. */
struct errhandler *handler_of(const struct object *object);

#endif
