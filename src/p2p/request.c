/* The pool of requests, and the requests of plain sends and receives. */
#include "src/p2p/request.h"

#include "src/p2p/status.h"

uint64_t request_completions = 1;

static void destroy_request(struct object *object)
{
    struct request *request = (struct request *)object;
    if (request->kind->destroy)
        request->kind->destroy(request);
    object_release(request->owner);
}

static struct pool request_pool = {
    .kind = KIND_REQUEST, .size = sizeof(struct request), .destroy = destroy_request};

struct request *request_new(const struct request_kind *kind, struct object *owner, bool persistent)
{
    struct request *request = object_new_uncleared(&request_pool);
    request->kind = kind;
    request->owner = owner;
    object_retain(owner);
    request->detail = NULL;
    request->started = request->object.created;
    request->persistent = persistent;
    request->active = request->complete = false;
    return request;
}

int too_late_to_cancel(struct request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

struct request *request_new_complete(struct object *owner)
{
    static const struct request_kind finished = {.cancel = too_late_to_cancel};
    struct request *request = request_new(&finished, owner, false);
    request->active = request->complete = true;
    request->note = 0;
    return request;
}

int request_transfer_result(struct request *request, MPI_Status *status)
{
    return transfer_result(&request->transfer, status);
}

int request_transfer_cancel(struct request *request)
{
    /* A gate hears of it even when it is too late. */
    if (request->active && (!request->complete || gate))
        transfer_cancel(&request->transfer);
    return MPI_SUCCESS;
}

void request_transfer_destroy(struct request *request)
{
    object_release(&request->transfer.buffer.type->object);
}

int request_transfer_awaited(const struct request *request, const struct context **context)
{
    *context = request->transfer.context;
    return request->transfer.peer;
}

static void complete_owner(struct transfer *transfer)
{
    request_complete(CONTAINER_OF(transfer, struct request, transfer));
}

static inline void follow_transfer(struct request *request)
{
    if (request->transfer.done)
        request_complete(request);
    else
        request->transfer.when_done = complete_owner;
}

void request_run_transfer(struct request *request)
{
    struct transfer *transfer = &request->transfer;
    if (transfer->is_send)
        send_start(transfer, &transfer->buffer, request->peer, request->tag, transfer->context,
                   transfer->mode);
    else
        receive_start(transfer, &transfer->buffer, request->peer, request->tag, transfer->context);
    follow_transfer(request);
}

static int start_message(struct request *request)
{
    request_run_transfer(request);
    return MPI_SUCCESS;
}

static const struct request_kind message_kind = {.start = start_message,
                                                 .result = request_transfer_result,
                                                 .cancel = request_transfer_cancel,
                                                 .destroy = request_transfer_destroy,
                                                 .awaited = request_transfer_awaited,
                                                 .has_transfer = true};

static inline struct request *begin_message(const struct buffer *buffer,
                                            const struct context *context)
{
    struct request *request = request_new(&message_kind, context->owner, false);
    object_retain(&buffer->type->object);
    request_begin(request);
    return request;
}

struct request *request_send(const struct buffer *buffer, int dest, int tag,
                             const struct context *context, enum send_mode mode)
{
    if (LIKELY(mode == SEND_STANDARD && send_now(buffer, dest, tag, context)))
        return request_new_complete(NULL);
    struct request *request = begin_message(buffer, context);
    send_start(&request->transfer, buffer, dest, tag, context, mode);
    follow_transfer(request);
    return request;
}

struct request *request_receive(const struct buffer *buffer, int source, int tag,
                                const struct context *context)
{
    struct request *request = begin_message(buffer, context);
    receive_start(&request->transfer, buffer, source, tag, context);
    follow_transfer(request);
    return request;
}

struct request *request_receive_message(const struct buffer *buffer, struct message *message,
                                        const struct context *context)
{
    struct request *request = begin_message(buffer, context);
    message_receive_start(&request->transfer, buffer, message, context);
    follow_transfer(request);
    return request;
}

struct request *request_prepare(const struct request_kind *kind, const struct buffer *buffer,
                                int peer, int tag, const struct context *context, bool is_send)
{
    struct request *request = request_new(kind ? kind : &message_kind, context->owner, true);
    object_retain(&buffer->type->object);
    request->peer = peer;
    request->tag = tag;
    request->transfer = (struct transfer){
        .buffer = *buffer, .context = context, .peer = peer, .tag = tag, .is_send = is_send};
    return request;
}

bool all_requests_are_complete(void *argument)
{
    struct request_set *set = argument;
    for (; set->next < set->count; set->next++) {
        const struct request *request = active_request(set->handles[set->next]);
        if (request && !request->complete)
            return false;
    }
    return true;
}

bool some_request_is_complete(void *argument)
{
    struct request_set *set = argument;
    if (set->completions == request_completions)
        return false;
    set->completions = request_completions;
    bool none_active = true;
    for (int i = 0; i < set->count; i++) {
        const struct request *request = active_request(set->handles[i]);
        if (request && request->complete)
            return true;
        none_active &= !request;
    }
    return none_active;
}
