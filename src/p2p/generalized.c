/* A kind of request that runs the user's callbacks. */
#include "src/p2p/generalized.h"

#include "src/base/error.h"
#include "src/base/threads.h"
#include "src/p2p/status.h"

#include <stdlib.h>

struct grequest {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *extra_state;
    bool freed_early; /* by MPI_Request_free, before MPI_Grequest_complete */
};

static int explain(int error, const char *callback)
{
    return error ? fail(error, "the request's %s returned error %d", callback, error) : error;
}

static int run_query(struct request *request, MPI_Status *status)
{
    const struct grequest *user = request->detail;
    MPI_Status unwanted = {.MPI_ERROR = MPI_SUCCESS};
    if (status == MPI_STATUS_IGNORE)
        status = &unwanted;
    status_fill_empty(status);
    int error = MPI_SUCCESS;
    int users_field = status->MPI_ERROR;
    if (user->query)
        RUN_CALLBACK(error = user->query(user->extra_state, status));
    status->MPI_ERROR = users_field;
    return explain(error, "query_fn");
}

static int run_cancel(struct request *request)
{
    const struct grequest *user = request->detail;
    int error = MPI_SUCCESS;
    bool complete = request->complete;
    if (user->cancel)
        RUN_CALLBACK(error = user->cancel(user->extra_state, complete));
    return explain(error, "cancel_fn");
}

static int run_free(struct request *request)
{
    struct grequest *user = request->detail;
    if (!request->complete) {
        /* MPI_Grequest_complete is still to come, with a copy of the handle. */
        user->freed_early = true;
        object_publish(&request->object);
        return MPI_SUCCESS;
    }
    int error = MPI_SUCCESS;
    if (user->free)
        RUN_CALLBACK(error = user->free(user->extra_state));
    return explain(error, "free_fn");
}

static void destroy_callbacks(struct request *request)
{
    free(request->detail);
}

static const struct request_kind generalized = {
    .result = run_query, .cancel = run_cancel, .freed = run_free, .destroy = destroy_callbacks};

struct request *generalized_start(MPI_Grequest_query_function *query_fn,
                                  MPI_Grequest_free_function *free_fn,
                                  MPI_Grequest_cancel_function *cancel_fn, void *extra_state)
{
    struct grequest user = {query_fn, free_fn, cancel_fn, extra_state, false};
    struct request *request = request_new(&generalized, NULL, false);
    request->detail = duplicate(&user, 1, sizeof user);
    request_begin(request);
    return request;
}

bool request_is_generalized(const struct request *request)
{
    return request->kind == &generalized;
}

int generalized_complete(struct request *request)
{
    request_complete(request);
    if (!((struct grequest *)request->detail)->freed_early)
        return MPI_SUCCESS;
    int error = run_free(request);
    object_withdraw(&request->object);
    return error;
}
