/* Pairs partitioned requests, and starts the message of each run. */
#include "src/p2p/partitioned.h"

#include "src/shm/job.h"
#include "src/shm/wait.h"

#include <stdlib.h>
#include <string.h>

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

const struct request_kind partitioned_kind = {.start = start_partitions,
                                              .result = request_transfer_result,
                                              .destroy = destroy_partitions,
                                              .awaited = request_transfer_awaited,
                                              .has_transfer = true};

struct request *partitioned_prepare(const struct buffer *buffer, int count, int peer, int tag,
                                    const struct context *context, bool is_send)
{
    struct partitions *partitions = allocate(1, sizeof *partitions + (size_t)count);
    partitions->count = count;
    partitions->context = *context;
    struct request *request =
        request_prepare(&partitioned_kind, buffer, peer, tag, &partitions->context, is_send);
    request->detail = partitions;
    partitions->request = request;
    start_pairing(partitions, peer, tag, is_send);
    return request;
}
