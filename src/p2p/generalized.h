/* Generalized requests: operations that the user's own code carries out. */
#ifndef CHALK_P2P_GENERALIZED_H
#define CHALK_P2P_GENERALIZED_H

#include "src/p2p/request.h"

/* An active request. Any of the callbacks may be null. */
struct request *generalized_start(MPI_Grequest_query_function *query_fn,
                                  MPI_Grequest_free_function *free_fn,
                                  MPI_Grequest_cancel_function *cancel_fn, void *extra_state);

bool request_is_generalized(const struct request *request);

/* Once for each request. If the user has already freed it, returns what its free_fn does. */
int generalized_complete(struct request *request);

#endif
