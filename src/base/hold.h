/* Objects that live until the current call returns. Under MPI_THREAD_MULTIPLE, another thread may
 * free the communicator, datatypes or operator of a call that is waiting. */
#ifndef CHALK_BASE_HOLD_H
#define CHALK_BASE_HOLD_H

#include "src/base/object.h"

/* Accepts null. */
void hold_until_return(struct object *object);

/* Holds the call's arguments of those three kinds, but not what is in its arrays. */
void hold_arguments(void);

/* For the call's entry, on the way out. */
void release_holds(const struct call *call);

#endif
