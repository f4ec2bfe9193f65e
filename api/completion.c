/* Wait, Test and Request_get_status, for one request, any, some or all. */
#include "api/arguments.h"
#include "api_calls.h"
#include "src/base/error_codes.h"
#include "src/p2p/request.h"
#include "src/p2p/status.h"
#include "src/shm/wait.h"

/* The three families differ only in this. */
enum manner {
    WAIT,
    TEST,
    PEEK, /* tests, but leaves the requests as they are */
};

static inline int check_requests(int count, const MPI_Request handles[])
{
    TRY(check_count(count, "count"));
    TRY(check_array(handles, count, "array_of_requests"));
    for (int i = 0; i < count; i++)
        if (UNLIKELY(!object_find(handles[i], KIND_REQUEST) && handles[i] != MPI_REQUEST_NULL))
            return object_refuse(handles[i], KIND_REQUEST);
    return MPI_SUCCESS;
}

static inline bool reach(enum wait_kind kind, int count, const MPI_Request handles[],
                         enum manner manner)
{
    struct request_set set = {.count = count, .handles = handles};
    wait_condition *condition =
        kind == WAIT_ALL_REQUESTS ? all_requests_are_complete : some_request_is_complete;
    /* A gate may make a poll fail although its requests are complete. */
    if ((manner == WAIT || LIKELY(!gate)) && condition(&set))
        return true;
    if (manner != WAIT)
        return poll_for(kind, condition, &set);
    wait_until(kind, condition, &set);
    return true;
}

static void give_empty_status(MPI_Status *status)
{
    status_fill_empty(status);
    if (status != MPI_STATUS_IGNORE)
        status->MPI_ERROR = MPI_SUCCESS;
}

/* The request may hold the last reference to its owner, whose handler has yet to run. */
static COLD void blame_owner(const struct request *request)
{
    static struct object *kept_alive;
    object_retain(request->owner);
    object_release(kept_alive);
    kept_alive = request->owner;
    error_blame(request->owner);
}

/* For a request that is complete, inactive or null. */
static inline int collect(MPI_Request *handle, MPI_Status *status, enum manner manner)
{
    struct request *request = active_request(*handle);
    if (!request) {
        give_empty_status(status);
        return MPI_SUCCESS;
    }
    NOTIFY(request_released, request);
    int error = MPI_SUCCESS;
    if (request->kind->result)
        error = request->kind->result(request, status);
    else
        status_fill_empty(status);
    if (UNLIKELY(error))
        blame_owner(request);
    if (manner == PEEK)
        return error;

    request->active = false;
    if (!request->persistent) {
        int late_error = request->kind->freed ? request->kind->freed(request) : MPI_SUCCESS;
        error = error ? error : late_error;
        object_withdraw(&request->object);
        *handle = MPI_REQUEST_NULL;
    }
    return error;
}

/* The statuses of a call that completes several requests, and the first error among them. */
struct outcomes {
    MPI_Status *statuses;
    int count;
    int error;
};

static COLD void record_error_in_status(int index, int error)
{
    const struct error_record *latest = error_latest(error);
    struct error_record cause = latest ? *latest : (struct error_record){.site = 0};
    record_error(MPI_ERR_IN_STATUS, "request %d failed: %s", index,
                 latest ? cause.sentence : error_text(error));
    error_suspect(cause.mistake);
    for (int i = 0; i < cause.related_count; i++)
        error_relate(cause.related[i].label, cause.related[i].process, cause.related[i].site);
}

/* The standard defines MPI_ERROR only after MPI_ERR_IN_STATUS, but programs for other MPIs read it
 * after success too. */
static inline void collect_next(struct outcomes *outcomes, MPI_Request handles[], int index,
                                enum manner manner)
{
    MPI_Status *status = outcomes->statuses ? &outcomes->statuses[outcomes->count] : NULL;
    int error = collect(&handles[index], status, manner);
    if (UNLIKELY(error && !outcomes->error)) {
        record_error_in_status(index, error);
        outcomes->error = MPI_ERR_IN_STATUS;
    }
    if (status)
        status->MPI_ERROR = error;
    outcomes->count++;
}

static inline int complete_one(MPI_Request *handle, int *flag, MPI_Status *status,
                               enum manner manner)
{
    TRY(check_requests(1, handle));
    *flag = reach(WAIT_ALL_REQUESTS, 1, handle, manner);
    return *flag ? collect(handle, status, manner) : MPI_SUCCESS;
}

static int complete_all(int count, MPI_Request handles[], int *flag, MPI_Status statuses[],
                        enum manner manner)
{
    TRY(check_requests(count, handles));
    *flag = reach(WAIT_ALL_REQUESTS, count, handles, manner);
    struct outcomes outcomes = {.statuses = statuses};
    for (int i = 0; *flag && i < count; i++)
        collect_next(&outcomes, handles, i, manner);
    return outcomes.error;
}

static bool is_complete(MPI_Request handle)
{
    const struct request *request = active_request(handle);
    return request && request->complete;
}

static inline int next_complete(const struct request_set *set, int from)
{
    while (from < set->count && !is_complete(set->handles[from]))
        from++;
    return from;
}

/* Of those that are complete, MPI lets a call return any. Both give the count if there is none. */
static inline int first_to_return(struct request_set *set, bool some)
{
    return UNLIKELY(gate) ? gate->pick_request(set, some) : next_complete(set, 0);
}

static inline int next_to_return(struct request_set *set, int previous)
{
    return UNLIKELY(gate) ? gate->pick_another(set, previous) : next_complete(set, previous + 1);
}

static int complete_any(int count, MPI_Request handles[], int *index, int *flag, MPI_Status *status,
                        enum manner manner)
{
    TRY(check_requests(count, handles));
    *index = MPI_UNDEFINED;
    *flag = reach(WAIT_ANY_REQUEST, count, handles, manner);
    if (!*flag)
        return MPI_SUCCESS;
    int first = first_to_return(&(struct request_set){.count = count, .handles = handles}, false);
    if (first < count) {
        *index = first;
        return collect(&handles[first], status, manner);
    }
    give_empty_status(status);
    return MPI_SUCCESS;
}

static int complete_some(int count, MPI_Request handles[], int *outcount, int indices[],
                         MPI_Status statuses[], enum manner manner)
{
    TRY(check_requests(count, handles));
    TRY(check_array(indices, count, "array_of_indices"));
    *outcount = 0;
    if (!reach(WAIT_ANY_REQUEST, count, handles, manner))
        return MPI_SUCCESS;
    /* These calls are for servers that must be fair, so take in all that has arrived. */
    progress_all();
    struct request_set set = {.count = count, .handles = handles};
    struct outcomes outcomes = {.statuses = statuses};
    for (int i = first_to_return(&set, true); i < count; i = next_to_return(&set, i)) {
        indices[outcomes.count] = i;
        collect_next(&outcomes, handles, i, manner);
    }
    *outcount = outcomes.count ? outcomes.count : MPI_UNDEFINED;
    return outcomes.error;
}

int api_wait(MPI_Request *request, MPI_Status *status)
{
    int flag;
    return complete_one(request, &flag, status, WAIT);
}

int api_test(MPI_Request *request, int *flag, MPI_Status *status)
{
    return complete_one(request, flag, status, TEST);
}

int api_request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    return complete_one(&request, flag, status, PEEK);
}

int api_waitall(int count, MPI_Request requests[], MPI_Status *statuses)
{
    int flag;
    return complete_all(count, requests, &flag, statuses, WAIT);
}

int api_testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses)
{
    return complete_all(count, requests, flag, statuses, TEST);
}

int api_request_get_status_all(int count, const MPI_Request requests[], int *flag,
                               MPI_Status *statuses)
{
    return complete_all(count, (MPI_Request *)requests, flag, statuses, PEEK);
}

int api_waitany(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    int flag;
    return complete_any(count, requests, index, &flag, status, WAIT);
}

int api_testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    return complete_any(count, requests, index, flag, status, TEST);
}

int api_request_get_status_any(int count, const MPI_Request requests[], int *index, int *flag,
                               MPI_Status *status)
{
    return complete_any(count, (MPI_Request *)requests, index, flag, status, PEEK);
}

int api_waitsome(int incount, MPI_Request requests[], int *outcount, int indices[],
                 MPI_Status *statuses)
{
    return complete_some(incount, requests, outcount, indices, statuses, WAIT);
}

int api_testsome(int incount, MPI_Request requests[], int *outcount, int indices[],
                 MPI_Status *statuses)
{
    return complete_some(incount, requests, outcount, indices, statuses, TEST);
}

int api_request_get_status_some(int incount, const MPI_Request requests[], int *outcount,
                                int indices[], MPI_Status *statuses)
{
    return complete_some(incount, (MPI_Request *)requests, outcount, indices, statuses, PEEK);
}
