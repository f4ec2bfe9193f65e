/* The calls of partitioned communication. */
#include "src/p2p/partitioned.h"
#include "api/message_arguments.h"
#include "api_calls.h"
#include "src/shm/wait.h"

static int prepare(const void *buf, int count, MPI_Count items_each, MPI_Datatype datatype,
                   int peer, int tag, MPI_Comm comm, MPI_Info info, bool is_send,
                   MPI_Request *handle)
{
    MPI_Count items;
    if (count < 0)
        return fail(MPI_ERR_ARG, "partitions is %d, but must be 0 or more", count);
    TRY(check_count(items_each, "count"));
    if (__builtin_mul_overflow(items_each, count, &items))
        return fail(MPI_ERR_COUNT, "%d partitions of %" PRId64 " items do not fit in memory", count,
                    items_each);
    struct message_arguments checked;
    struct info *hints;
    TRY(resolve_message(buf, items, datatype, peer, comm, &checked));
    TRY(resolve_hints(info, &hints));
    if (!is_send && (peer == MPI_ANY_SOURCE || tag == MPI_ANY_TAG))
        return fail(peer == MPI_ANY_SOURCE ? MPI_ERR_RANK : MPI_ERR_TAG,
                    "a partitioned receive cannot use MPI_ANY_SOURCE or MPI_ANY_TAG");
    TRY(is_send ? check_destination(checked.comm, peer, tag)
                : check_source(checked.comm, peer, tag));

    struct request *request =
        partitioned_prepare(&checked.buffer, count, peer, tag, &checked.comm->context, is_send);
    *handle = request->object.handle;
    return MPI_SUCCESS;
}

int api_psend_init(const void *buf, int partitions, MPI_Count count, MPI_Datatype datatype,
                   int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return prepare(buf, partitions, count, datatype, dest, tag, comm, info, true, request);
}

int api_precv_init(void *buf, int partitions, MPI_Count count, MPI_Datatype datatype, int source,
                   int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return prepare(buf, partitions, count, datatype, source, tag, comm, info, false, request);
}

static int resolve_partition(MPI_Request handle, int partition, bool is_send,
                             struct request **request)
{
    TRY(RESOLVE(handle, KIND_REQUEST, request));
    error_blame((*request)->owner);
    if ((*request)->kind != &partitioned_kind || (*request)->transfer.is_send != is_send)
        return fail(MPI_ERR_REQUEST, "request was not made by %s",
                    is_send ? "MPI_Psend_init" : "MPI_Precv_init");
    int count = ((const struct partitions *)(*request)->detail)->count;
    if (partition < 0 || partition >= count)
        return fail(MPI_ERR_ARG, "partition is %d, but the request has partitions 0 to %d",
                    partition, count - 1);
    return MPI_SUCCESS;
}

int api_pready(int partition, MPI_Request handle)
{
    struct request *request;
    TRY(resolve_partition(handle, partition, true, &request));
    const struct partitions *partitions = request->detail;
    if (!request->active)
        return fail(MPI_ERR_REQUEST, "request is not active; call MPI_Start on it first");
    if (partitions->ready[partition])
        return fail(MPI_ERR_ARG, "partition %d has already been marked ready", partition);
    partition_mark_ready(request, partition);
    return MPI_SUCCESS;
}

int api_pready_range(int partition_low, int partition_high, MPI_Request request)
{
    if (partition_low > partition_high)
        return fail(MPI_ERR_ARG, "partition_low is %d, which is above partition_high, %d",
                    partition_low, partition_high);
    for (int partition = partition_low; partition <= partition_high; partition++)
        TRY(api_pready(partition, request));
    return MPI_SUCCESS;
}

int api_pready_list(int length, const int partitions[], MPI_Request request)
{
    TRY(check_count(length, "length"));
    TRY(check_array(partitions, length, "array_of_partitions"));
    for (int i = 0; i < length; i++)
        TRY(api_pready(partitions[i], request));
    return MPI_SUCCESS;
}

int api_parrived(MPI_Request handle, int partition, int *flag)
{
    *flag = handle == MPI_REQUEST_NULL;
    if (*flag)
        return MPI_SUCCESS;
    struct request *request;
    TRY(resolve_partition(handle, partition, false, &request));
    /* A gate may make a poll fail, but not once the program has had a yes. */
    bool *has_arrived = &((struct partitions *)request->detail)->ready[partition];
    *flag = *has_arrived = *has_arrived || poll_for(WAIT_ALL_REQUESTS, all_requests_are_complete,
                                                    &(struct request_set){1, &handle, 0, 0});
    return MPI_SUCCESS;
}
