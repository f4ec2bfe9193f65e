/* An access to another process's private memory, cut into errands for its queue.
 *
 * While the owner polls, it empties parcels as fast as the origin fills them, which beats one copy
 * by the kernel. When it does not, a large put or get skips the queue. */
#include "rma/access.h"
#include "rma/queue.h"
#include "src/shm/remote.h"

#include <string.h>

/* Answers that an origin may have on their way at once. */
#define ANSWERS_IN_FLIGHT 8

/* From here on, a system call costs less than the second copy that a parcel needs. */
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
    for (struct run run; *count < PARCEL_RUNS && walk_next(&walk, &run); listed += run.length)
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
 * much that is. A slot that lacks the parcel it needs is left empty. */
static size_t fill(struct queue *queue, uint64_t ticket, struct errand *errand,
                   const struct access *access, size_t from)
{
    struct errand plan = {.address = (uintptr_t)buffer_start(&access->target) + from,
                          .action = access->action,
                          .kernel.size = 1};
    if (access->op)
        plan.kernel = op_kernel(access->op, access->target.type->basic);
    size_t bytes = access->bytes - from;
    int runs = access->target.type->dense ? 1 : PARCEL_RUNS;
    char *data = errand->data;

    if (needs_parcel(bytes, runs)) {
        struct parcel *parcel = queue_parcel(queue, ticket);
        if (UNLIKELY(!parcel)) {
            bytes = runs = 0;
        } else {
            if (bytes > PARCEL_BYTES)
                bytes = PARCEL_BYTES - PARCEL_BYTES % plan.kernel.size;
            if (runs > 1) {
                bytes =
                    list_runs(&access->target, from, bytes, plan.kernel.size, parcel->runs, &runs);
                plan.address = (uintptr_t)parcel->runs[0].iov_base;
            }
            if (needs_parcel(bytes, runs))
                data = parcel->data;
        }
    }
    if (access->source.type)
        buffer_pack(&access->source, from, bytes, data == errand->data ? plan.data : data);
    if (access->action == ACTION_COMPARE_AND_SWAP)
        memcpy(plan.data + bytes, access->expected, bytes);
    plan.bytes = (uint16_t)bytes;
    plan.runs = (uint16_t)runs;

    /* In one go, since the owner keeps taking this line back to poll it. */
    memcpy(&errand->address, &plan.address, sizeof plan - offsetof(struct errand, address));
    return bytes;
}

/* Unpacks an answer at byte `from` of the result, and returns its size. */
static size_t collect(struct queue *queue, uint64_t ticket, const struct buffer *result,
                      size_t from)
{
    const struct errand *errand = queue_await(queue, ticket);
    size_t bytes = errand->bytes;
    buffer_unpack(result, from, bytes,
                  needs_parcel(bytes, errand->runs) ? queue_parcel(queue, ticket)->data
                                                    : errand->data);
    queue_release(queue, ticket);
    return bytes;
}

static bool skip_queue(struct queue *queue, const struct access *access)
{
    const struct buffer *local = access->action == ACTION_PUT ? &access->source : &access->result;
    if (access->op || !local->type->dense || !access->target.type->dense ||
        queue_is_attended(queue) || !remote_may_work(queue->owner))
        return false;
    queue_settle_others(queue);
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
        struct errand *errand = NULL;
        if (sent < access->bytes && newest - oldest < ANSWERS_IN_FLIGHT)
            errand = queue_reserve(queue, oldest == newest, &ticket);
        if (errand) {
            sent += fill(queue, ticket, errand, access, sent);
            queue_submit(queue, ticket);
            if (action_answers(access->action))
                awaited[newest++ % ANSWERS_IN_FLIGHT] = ticket;
        } else {
            ticket = awaited[oldest++ % ANSWERS_IN_FLIGHT];
            collected += collect(queue, ticket, &access->result, collected);
        }
    }
}
