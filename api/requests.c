/* Starting, cancelling and freeing requests, and the fields of a status. */
#include "api/arguments.h"
#include "api_calls.h"
#include "src/p2p/request.h"
#include "src/p2p/status.h"

static int refuse_request(const struct request *request, const char *problem)
{
    record_error(MPI_ERR_REQUEST, "the request %s", problem);
    error_relate("it was started by", THIS_PROCESS, request->started);
    return MPI_ERR_REQUEST;
}

static int resolve_request(MPI_Request handle, struct request **request)
{
    TRY(RESOLVE(handle, KIND_REQUEST, request));
    error_blame((*request)->owner);
    return MPI_SUCCESS;
}

int api_start(MPI_Request *handle)
{
    struct request *request;
    TRY(resolve_request(*handle, &request));
    if (!request->persistent)
        return refuse_request(request, "is not persistent: only one that a call such as "
                                       "MPI_Send_init made can be started");
    if (request->active)
        return refuse_request(request, "is still active; complete it with MPI_Wait or MPI_Test "
                                       "before starting it again");
    request_begin(request);
    int error = request->kind->start(request);
    if (error) {
        request->active = false;
        request_complete(request);
    } else {
        NOTIFY(request_restarted, request);
    }
    return error;
}

int api_startall(int count, MPI_Request requests[])
{
    TRY(check_count(count, "count"));
    TRY(check_array(requests, count, "array_of_requests"));
    for (int i = 0; i < count; i++)
        TRY(api_start(&requests[i]));
    return MPI_SUCCESS;
}

int api_cancel(MPI_Request *handle)
{
    struct request *request;
    TRY(resolve_request(*handle, &request));
    if (!request->kind->cancel)
        return refuse_request(request, "is of a kind that cannot be cancelled; wait for it");
    return request->kind->cancel(request);
}

int api_request_free(MPI_Request *handle)
{
    struct request *request;
    TRY(resolve_request(*handle, &request));
    if (request->active && !request->complete && !request->kind->cancel)
        return refuse_request(request, "is of a kind that cannot be freed while it is active; "
                                       "wait for it");
    error_blame(NULL);
    NOTIFY(request_released, request);
    int error = request->kind->freed ? request->kind->freed(request) : MPI_SUCCESS;
    object_withdraw(&request->object);
    *handle = MPI_REQUEST_NULL;
    return error;
}

int api_test_cancelled(const MPI_Status *status, int *flag)
{
    *flag = status->MPI_internal[STATUS_CANCELLED] != 0;
    return MPI_SUCCESS;
}

int api_status_set_cancelled(MPI_Status *status, int flag)
{
    status->MPI_internal[STATUS_CANCELLED] = flag != 0;
    return MPI_SUCCESS;
}

int api_status_get_source(const MPI_Status *status, int *source)
{
    *source = status->MPI_SOURCE;
    return MPI_SUCCESS;
}

int api_status_set_source(MPI_Status *status, int source)
{
    status->MPI_SOURCE = source;
    return MPI_SUCCESS;
}

int api_status_get_tag(const MPI_Status *status, int *tag)
{
    *tag = status->MPI_TAG;
    return MPI_SUCCESS;
}

int api_status_set_tag(MPI_Status *status, int tag)
{
    status->MPI_TAG = tag;
    return MPI_SUCCESS;
}

int api_status_get_error(const MPI_Status *status, int *error)
{
    *error = status->MPI_ERROR;
    return MPI_SUCCESS;
}

int api_status_set_error(MPI_Status *status, int error)
{
    status->MPI_ERROR = error;
    return MPI_SUCCESS;
}
