/* Buffered sends. send_buffer.h has the rules. */
#include "src/p2p/send_buffer.h"

#include <stdlib.h>

struct send_buffer {
    struct link link;
    struct object *owner;
    void *memory;
    size_t size, used;
    struct link entries; /* oldest first */
};

/* A message on its way, or a flush that waits for the messages before it. */
struct buffered_send {
    struct link link;
    struct send_buffer *attached;
    struct request *flush;
    struct transfer send;
    struct context context; /* a collective's lasts only as long as its round */
    char copy[];
};

static struct link attached_buffers = EMPTY_LIST(attached_buffers);
static struct send_buffer own_buffer = {.entries = EMPTY_LIST(own_buffer.entries)};

static struct send_buffer *buffer_of(const struct object *owner)
{
    LIST_EACH (link, &attached_buffers)
        if (CONTAINER_OF(link, struct send_buffer, link)->owner == owner)
            return CONTAINER_OF(link, struct send_buffer, link);
    return NULL;
}

int send_buffer_attach(struct object *owner, void *memory, MPI_Count size)
{
    if (buffer_of(owner))
        return fail(MPI_ERR_BUFFER, "a buffer is already attached; detach that one first");
    struct send_buffer *attached = allocate(1, sizeof *attached);
    attached->owner = owner;
    object_retain(owner);
    attached->memory = memory;
    attached->size = memory == MPI_BUFFER_AUTOMATIC ? SIZE_MAX : (size_t)size;
    list_init(&attached->entries);
    list_append(&attached_buffers, &attached->link);
    return MPI_SUCCESS;
}

static bool is_drained(void *attached)
{
    return list_is_empty(&((struct send_buffer *)attached)->entries);
}

void send_buffer_detach(struct object *owner, void **memory, MPI_Count *size)
{
    struct send_buffer *attached = buffer_of(owner);
    *memory = attached ? attached->memory : NULL;
    *size = attached && attached->memory != MPI_BUFFER_AUTOMATIC ? (MPI_Count)attached->size : 0;
    if (!attached)
        return;
    list_remove(&attached->link);
    wait_until(WAIT_OTHER, is_drained, attached);
    object_release(owner);
    free(attached);
}

void send_buffers_detach_all(void)
{
    void *memory;
    MPI_Count size;
    while (!list_is_empty(&attached_buffers))
        send_buffer_detach(CONTAINER_OF(attached_buffers.next, struct send_buffer, link)->owner,
                           &memory, &size);
}

struct request *send_buffer_flush(struct object *owner)
{
    static const struct request_kind flush_kind = {.cancel = too_late_to_cancel};
    struct send_buffer *attached = buffer_of(owner);
    if (!attached || is_drained(attached))
        return request_new_complete(owner);
    struct buffered_send *entry = allocate(1, sizeof *entry);
    entry->flush = request_new(&flush_kind, owner, false);
    request_begin(entry->flush);
    list_append(&attached->entries, &entry->link);
    return entry->flush;
}

static void release_copy(struct transfer *send)
{
    struct buffered_send *sent = CONTAINER_OF(send, struct buffered_send, send);
    struct send_buffer *attached = sent->attached;
    attached->used -= send->message_bytes;
    object_release(send->context->owner);
    list_remove(&sent->link);
    free(sent);
    LIST_EACH (link, &attached->entries) {
        struct buffered_send *oldest = CONTAINER_OF(link, struct buffered_send, link);
        if (!oldest->flush)
            break;
        request_complete(oldest->flush);
        list_remove(link);
        free(oldest);
    }
}

static bool start_copy(struct send_buffer *attached, const struct buffer *buffer, int dest, int tag,
                       const struct context *context)
{
    size_t bytes = buffer_bytes(buffer);
    struct buffered_send *entry = malloc(sizeof *entry + bytes);
    if (!entry)
        return false;
    entry->context = *context;
    entry->attached = attached;
    entry->flush = NULL;
    attached->used += bytes;
    object_retain(context->owner);
    list_append(&attached->entries, &entry->link);

    buffer_pack(buffer, 0, bytes, entry->copy);
    struct buffer copy = packed_buffer(entry->copy, bytes);
    send_start(&entry->send, &copy, dest, tag, &entry->context, SEND_BUFFERED);
    if (entry->send.done)
        release_copy(&entry->send);
    else
        entry->send.when_done = release_copy;
    return true;
}

bool send_copy(const struct buffer *buffer, int dest, int tag, const struct context *context)
{
    return start_copy(&own_buffer, buffer, dest, tag, context);
}

void send_copies_drain(void)
{
    if (!is_drained(&own_buffer))
        wait_until(WAIT_OTHER, is_drained, &own_buffer);
}

int send_buffered(const struct buffer *buffer, int dest, int tag, const struct context *context,
                  struct object *session)
{
    if (dest == MPI_PROC_NULL)
        return MPI_SUCCESS;
    size_t bytes = buffer_bytes(buffer);
    progress_all(); /* earlier messages may have been taken by now */

    struct send_buffer *attached = buffer_of(context->owner);
    if (!attached && !(attached = buffer_of(session)) && !(attached = buffer_of(NULL)))
        return fail(MPI_ERR_BUFFER,
                    "no buffer is attached; call MPI_Buffer_attach first, with at least %zu + "
                    "MPI_BSEND_OVERHEAD bytes",
                    bytes);
    if (bytes > attached->size - attached->used)
        return fail(MPI_ERR_BUFFER,
                    "the message has %zu bytes, but only %zu of the attached buffer's %zu are free",
                    bytes, attached->size - attached->used, attached->size);
    if (send_now(buffer, dest, tag, context))
        return MPI_SUCCESS;

    if (!start_copy(attached, buffer, dest, tag, context))
        return fail(MPI_ERR_NO_MEM, "there is no memory for a copy of %zu bytes", bytes);
    return MPI_SUCCESS;
}

static int start_buffered(struct request *request)
{
    const struct transfer *send = &request->transfer;
    TRY(send_buffered(&send->buffer, request->peer, request->tag, send->context, request->detail));
    request_complete(request);
    return MPI_SUCCESS;
}

struct request *send_buffered_prepare(const struct buffer *buffer, int dest, int tag,
                                      const struct context *context, struct object *session)
{
    static const struct request_kind kind = {
        .start = start_buffered, .cancel = too_late_to_cancel, .destroy = request_transfer_destroy};
    struct request *request = request_prepare(&kind, buffer, dest, tag, context, true);
    request->detail = session;
    return request;
}
