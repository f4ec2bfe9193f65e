/* Partitioned communication. On one machine a copy is fastest in one piece, so the whole buffer
 * travels as one message when its last partition is ready, as the standard allows. */
#include "api/message_arguments.h"
#include "api_calls.h"
#include "src/p2p/request.h"
#include "src/shm/wait.h"

#include <stdlib.h>
#include <string.h>

/* Requests match in the order that they were made, whatever order they start in. So the sender
 * takes a context of its own for each, and sends the id as it makes the request. The receiver posts
 * a receive for that id as it makes its own, and plain matching pairs the two. */
struct partitions {
    struct context context, pairing_context;
    struct transfer pairing;
    struct request *request; /* null once that is freed */
    struct link paired;
    int count, unready;
    bool ready[];
};

/* Receives that were started before their ids came. */
static struct link paired = EMPTY_LIST(paired);

static bool post_paired_receives(void)
{
    if (list_is_empty(&paired))
        return false;
    struct request *request = CONTAINER_OF(paired.next, struct partitions, paired)->request;
    list_remove(paired.next);
    pending_work--;
    request_run_transfer(request);
    request->transfer.site = request->started;
    return true;
}

static bool none_is_paired(void)
{
    return list_is_empty(&paired);
}

static void finish_pairing(struct transfer *pairing)
{
    static struct progress_hook hook = {.advance = post_paired_receives,
                                        .may_sleep = none_is_paired};
    struct partitions *partitions = CONTAINER_OF(pairing, struct partitions, pairing);
    object_release(partitions->context.owner);
    if (!partitions->request) {
        free(partitions);
    } else if (!pairing->is_send && partitions->request->active) {
        list_append(&paired, &partitions->paired);
        pending_work++;
        progress_add(&hook);
    }
}

static void start_pairing(struct partitions *partitions, int peer, int tag, bool is_send)
{
    struct context *context = &partitions->context, *pairing = &partitions->pairing_context;
    struct buffer id = byte_buffer(&context->id, sizeof context->id);
    *pairing = *context;
    pairing->id = context_id_for(context->id, TRAFFIC_SETUP) | CONTEXT_PARTITIONED;
    if (is_send) {
        context->id = job_take_context_ids(1) | CONTEXT_PARTITIONED;
        send_start(&partitions->pairing, &id, peer, tag, pairing, SEND_STANDARD);
    } else {
        receive_start(&partitions->pairing, &id, peer, tag, pairing);
        /* What a report says that it waits for, until the id is there. */
        partitions->request->transfer.entry.envelope = partitions->pairing.entry.envelope;
    }
    if (!partitions->pairing.done) {
        object_retain(context->owner);
        partitions->pairing.when_done = finish_pairing;
    }
}

static int start_partitions(struct request *request)
{
    struct partitions *partitions = request->detail;
    bool is_send = request->transfer.is_send;
    memset(partitions->ready, false, (size_t)partitions->count);
    partitions->unready = is_send ? partitions->count : 0;
    if (is_send ? !partitions->unready : partitions->pairing.done)
        request_run_transfer(request);
    return MPI_SUCCESS;
}

static void destroy_partitions(struct request *request)
{
    struct partitions *partitions = request->detail;
    partitions->request = NULL;
    if (partitions->pairing.done)
        free(partitions);
    request_transfer_destroy(request);
}

static const struct request_kind partitioned = {.start = start_partitions,
                                                .result = request_transfer_result,
                                                .destroy = destroy_partitions,
                                                .awaited = request_transfer_awaited,
                                                .has_transfer = true};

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

    struct partitions *partitions = allocate(1, sizeof *partitions + (size_t)count);
    partitions->count = count;
    partitions->context = checked.comm->context;
    struct request *request =
        request_prepare(&partitioned, &checked.buffer, peer, tag, &partitions->context, is_send);
    request->detail = partitions;
    partitions->request = request;
    start_pairing(partitions, peer, tag, is_send);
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
    if ((*request)->kind != &partitioned || (*request)->transfer.is_send != is_send)
        return fail(MPI_ERR_REQUEST, "request was not made by %s",
                    is_send ? "MPI_Psend_init" : "MPI_Precv_init");
    int count = ((struct partitions *)(*request)->detail)->count;
    if (partition < 0 || partition >= count)
        return fail(MPI_ERR_ARG, "partition is %d, but the request has partitions 0 to %d",
                    partition, count - 1);
    return MPI_SUCCESS;
}

int api_pready(int partition, MPI_Request handle)
{
    struct request *request;
    TRY(resolve_partition(handle, partition, true, &request));
    struct partitions *partitions = request->detail;
    if (!request->active)
        return fail(MPI_ERR_REQUEST, "request is not active; call MPI_Start on it first");
    if (partitions->ready[partition])
        return fail(MPI_ERR_ARG, "partition %d has already been marked ready", partition);
    partitions->ready[partition] = true;
    if (--partitions->unready == 0)
        request_run_transfer(request);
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
    struct request *request;
    if (handle != MPI_REQUEST_NULL)
        TRY(resolve_partition(handle, partition, false, &request));
    *flag = poll_for(all_requests_are_complete, &(struct request_set){1, &handle, 0, 0});
    return MPI_SUCCESS;
}
