/* An access to another process's private memory, cut into active messages for its queue.
 *
 * While the owner polls, it empties payloads as fast as the origin fills them, which beats one copy
 * by the kernel. When it does not, a large put or get skips the queue. */
#include "rma/access.h"
#include "rma/queue.h"
#include "src/shm/remote.h"

#include <string.h>

/* Answers that an origin may have on their way at once. */
#define ANSWERS_IN_FLIGHT 8

/* From here on, a system call costs less than the second copy that a payload needs. */
#define SKIP_QUEUE_FROM 4096

/* Lists the target's runs from byte `from` on, in at most `bytes` bytes. Returns the bytes listed,
 * which are whole elements. */
static size_t list_runs(const struct buffer *target, size_t from, size_t bytes, size_t element,
                        struct iovec *runs, int *count)
{
    struct walk walk;
    size_t listed = 0;
    *count = 0;
    walk_start(&walk, target, from, bytes);
    for (struct run run; *count < PAYLOAD_RUNS && walk_next(&walk, &run); listed += run.length)
        runs[(*count)++] =
            (struct iovec){(void *)((uintptr_t)target->base + run.offset), run.length};
    for (size_t excess = listed % element, cut; excess > 0; excess -= cut) {
        cut = MIN(excess, runs[*count - 1].iov_len);
        if ((runs[*count - 1].iov_len -= cut) == 0)
            --*count;
    }
    return listed - listed % element;
}

/* Fills a reserved slot with as much of the access as fits, from byte `from` on, and returns how
 * much that is. A slot that lacks the payload it needs is left empty. */
static size_t fill(struct queue *queue, uint64_t ticket, struct active_message *message,
                   const struct access *access, size_t from)
{
    struct active_message plan = {.address = (uintptr_t)buffer_start(&access->target) + from,
                                  .action = access->action,
                                  .kernel.size = 1};
    if (access->op)
        plan.kernel = op_kernel(access->op, access->target.type->basic);
    size_t bytes = access->bytes - from;
    int runs = access->target.type->dense ? 1 : PAYLOAD_RUNS;
    char *data = message->data;

    if (needs_payload(bytes, runs)) {
        struct payload *payload = queue_payload(queue, ticket);
        if (UNLIKELY(!payload)) {
            bytes = runs = 0;
        } else {
            if (bytes > PAYLOAD_BYTES)
                bytes = PAYLOAD_BYTES - PAYLOAD_BYTES % plan.kernel.size;
            if (runs > 1) {
                bytes =
                    list_runs(&access->target, from, bytes, plan.kernel.size, payload->runs, &runs);
                plan.address = (uintptr_t)payload->runs[0].iov_base;
            }
            if (needs_payload(bytes, runs))
                data = payload->data;
        }
    }
    if (access->source.type)
        buffer_pack(&access->source, from, bytes, data == message->data ? plan.data : data);
    if (access->action == ACTION_COMPARE_AND_SWAP)
        memcpy(plan.data + bytes, access->expected, bytes);
    plan.bytes = (uint16_t)bytes;
    plan.runs = (uint16_t)runs;

    /* In one go, since the owner keeps taking this line back to poll it. */
    memcpy(&message->address, &plan.address,
           sizeof plan - offsetof(struct active_message, address));
    return bytes;
}

/* Unpacks an answer at byte `from` of the result, and returns its size. */
static size_t collect(struct queue *queue, uint64_t ticket, const struct buffer *result,
                      size_t from)
{
    const struct active_message *message = queue_await(queue, ticket);
    size_t bytes = message->bytes;
    buffer_unpack(result, from, bytes,
                  needs_payload(bytes, message->runs) ? queue_payload(queue, ticket)->data
                                                      : message->data);
    queue_release(queue, ticket);
    return bytes;
}

static bool skip_queue(struct queue *queue, const struct access *access)
{
    const struct buffer *local = access->action == ACTION_PUT ? &access->source : &access->result;
    if (access->op || !local->type->dense || !access->target.type->dense ||
        queue_owner_polls(queue) || !remote_may_work(queue->owner))
        return false;
    queue_flush_all_origins(queue);
    uintptr_t there = (uintptr_t)buffer_start(&access->target);
    return access->action == ACTION_PUT
               ? remote_write(queue->owner, buffer_start(local), there, access->bytes)
               : remote_read(queue->owner, buffer_start(local), there, access->bytes);
}

void access_by_queue(struct queue *queue, const struct access *access)
{
    if (access->bytes >= SKIP_QUEUE_FROM && skip_queue(queue, access))
        return;
    uint64_t awaited[ANSWERS_IN_FLIGHT] = {0}, ticket;
    unsigned oldest = 0, newest = 0;
    size_t sent = 0, collected = 0;
    while (sent < access->bytes || oldest != newest) {
        struct active_message *message = NULL;
        if (sent < access->bytes && newest - oldest < ANSWERS_IN_FLIGHT)
            message = queue_reserve(queue, oldest == newest, &ticket);
        if (message) {
            sent += fill(queue, ticket, message, access, sent);
            queue_submit(queue, ticket);
            if (action_answers(access->action))
                awaited[newest++ % ANSWERS_IN_FLIGHT] = ticket;
        } else {
            ticket = awaited[oldest++ % ANSWERS_IN_FLIGHT];
            collected += collect(queue, ticket, &access->result, collected);
        }
    }
}
