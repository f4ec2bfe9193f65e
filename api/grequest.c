/* The calls on generalized requests. */
#include "api/arguments.h"
#include "api_calls.h"
#include "src/p2p/generalized.h"

int api_grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                       MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                       MPI_Request *handle)
{
    *handle = generalized_start(query_fn, free_fn, cancel_fn, extra_state)->object.handle;
    return MPI_SUCCESS;
}

int api_grequest_complete(MPI_Request handle)
{
    struct request *request;
    TRY(RESOLVE(handle, KIND_REQUEST, &request));
    if (!request_is_generalized(request))
        return fail(MPI_ERR_REQUEST, "request was not made by MPI_Grequest_start");
    if (request->complete)
        return fail(MPI_ERR_REQUEST, "request has already been marked complete");
    return generalized_complete(request);
}
