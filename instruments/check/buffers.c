/* A nonblocking operation owns its buffers until a Wait or a Test says that it is complete.
 *
 * What it reads must have the same checksum at the end. What it writes does change, but only inside
 * MPI calls: so a change between two calls is the program's.
 */
#include "instruments/check/buffers.h"

#include "instruments/check/footprint.h"
#include "instruments/check/window_check.h"
#include "instruments/report/finding.h"
#include "src/base/threads.h"

#include <stdlib.h>
#include <string.h>

/* Of the pending operations, the latest so many. That keeps the cost of a call bounded. */
#define COMPARED 512
#define WATCHED 16

struct buffer_owner {
    struct link link; /* in `pending`, while it is */
    bool is_pending;
    void *handle;
    struct saved_call call;
    struct footprint reads, writes;
    uint64_t reads_sum, writes_glance;
};

static struct link pending = EMPTY_LIST(pending);
static struct buffer_owner **by_request; /* by the handle's index */
static size_t by_request_count;
static call_site last_call;

/* An overlap is often the lesser of two mistakes, so the program gets a moment to show the other.
 */
#define GRACE_NS UINT64_C(500000000)
static struct finding *overlap;

/* What this thread's call has used so far. */
static _Thread_local struct buffer_owner *current;

/* The next older pending operation, or the latest one for null. */
static struct buffer_owner *older_than(const struct buffer_owner *operation)
{
    struct link *link = operation ? operation->link.previous : pending.previous;
    return link == &pending ? NULL : CONTAINER_OF(link, struct buffer_owner, link);
}

static struct buffer_owner **slot_of(const void *handle)
{
    size_t index = (uintptr_t)handle & HANDLE_INDEX_MASK;
    if (index >= by_request_count) {
        size_t count = 2 * index;
        by_request = reallocate(by_request, count, sizeof(void *));
        memset(by_request + by_request_count, 0, (count - by_request_count) * sizeof(void *));
        by_request_count = count;
    }
    return &by_request[index];
}

static struct buffer_owner *operation_of(const struct request *request)
{
    struct buffer_owner *operation = *slot_of(request->object.handle);
    return operation && operation->handle == request->object.handle ? operation : NULL;
}

static void discard(struct buffer_owner **operation)
{
    if (!*operation)
        return;
    if ((*operation)->is_pending)
        list_remove(&(*operation)->link);
    footprint_clear(&(*operation)->reads);
    footprint_clear(&(*operation)->writes);
    free(*operation);
    *operation = NULL;
}

const struct saved_call *buffers_call_of(const struct request *request)
{
    const struct buffer_owner *operation = operation_of(request);
    return operation ? &operation->call : NULL;
}

static void mention(struct finding *finding, const char *label,
                    const struct buffer_owner *operation)
{
    finding_mention(finding, THIS_PROCESS, operation->call.site, "%s%s", label,
                    describe_saved_call(&operation->call).text);
}

/* ---- Overlap ---- */

static void refuse_overlap(const struct buffer_owner *earlier, bool writes, bool was_written)
{
    if (overlap)
        return;
    struct finding *finding =
        finding_new("buffer in use", "%s %s memory that a pending %s is still %s", own_name().text,
                    writes ? "receives into" : "sends from", site_info(earlier->call.site)->name,
                    was_written ? "receiving into" : "sending from");
    finding_mention_this_call(finding, "");
    mention(finding, "overlaps the buffer of ", earlier);
    APPEND(finding->explanation,
           "A nonblocking call owns its buffer until MPI_Wait or MPI_Test has "
           "completed it, so the data here is undefined.");
    APPEND(finding->advice, "Wait for the earlier request first, or give each call a buffer of its "
                            "own. If they are meant to be apart, check the offsets and counts.");
    overlap = finding;
}

static void compare_with_pending(struct buffer_owner *operation)
{
    window_buffers_compare(&operation->reads, &operation->writes);
    struct buffer_owner *earlier = NULL;
    for (int i = 0; i < COMPARED && !overlap && (earlier = older_than(earlier)); i++) {
        if (footprints_overlap(&operation->writes, &earlier->writes))
            refuse_overlap(earlier, true, true);
        if (footprints_overlap(&operation->writes, &earlier->reads))
            refuse_overlap(earlier, true, false);
        if (footprints_overlap(&operation->reads, &earlier->writes))
            refuse_overlap(earlier, false, true);
    }
}

static _Noreturn void refuse_arguments(const char *problem, const char *advice)
{
    struct finding *finding =
        finding_new("aliased buffers", "in %s on %s, %s", site_info(current_site())->name,
                    own_name().text, problem);
    finding_mention_this_call(finding, "");
    APPEND(finding->advice, "%s", advice);
    finding_end_job(finding);
}

void buffers_use(const struct buffer *buffer, bool writes)
{
    if (this_thread.call->outer)
        return;
    if (!current)
        current = allocate(1, sizeof *current);
    footprint_add(writes ? &current->writes : &current->reads, buffer);
}

void buffers_check(void)
{
    if (this_thread.call->outer || !current)
        return;
    int flags = site_info(current_site())->flags;
    if (footprints_overlap(&current->reads, &current->writes))
        refuse_arguments("sendbuf and recvbuf overlap",
                         flags & CALL_COLLECTIVE
                             ? "Use two arrays, or pass MPI_IN_PLACE. If they are two arrays, one "
                               "is smaller than the counts say."
                             : "Use two arrays, or MPI_Sendrecv_replace. If they are two arrays, "
                               "one is smaller than its count says.");
    if (footprint_overlaps_itself(&current->writes))
        refuse_arguments("parts of the receive buffer overlap each other",
                         "No byte may be received into twice. Check the displacements and counts, "
                         "and the datatype's stride and extent.");
    if (!(flags & CALL_PERSISTENT))
        compare_with_pending(current);
}

/* ---- Changes ---- */

static _Noreturn void refuse_change(const struct buffer_owner *operation, bool is_send)
{
    struct finding *finding = finding_new(
        "buffer changed", "%s changed the %s buffer of %s before the call was complete",
        own_name().text, is_send ? "send" : "receive", site_info(operation->call.site)->name);
    mention(finding, "", operation);
    if (!is_send && last_call != operation->call.site)
        finding_mention(finding, THIS_PROCESS, last_call, "it was still unchanged after %s",
                        site_info(last_call)->name);
    finding_mention_this_call(finding, "it had changed before");
    APPEND(finding->explanation,
           "MPI may %s the buffer at any moment until MPI_Wait or MPI_Test has completed the "
           "request, so %s.",
           is_send ? "read" : "fill",
           is_send ? "the receiver may get the old or the new data" : "either value may be lost");
    APPEND(finding->advice,
           "Wait before you write to the buffer, free it or leave its scope, or "
           "give each pending call a buffer of its own.%s",
           is_send ? "" : " Check also that the buffer is as large as the count says.");
    finding_end_job(finding);
}

static void begin(struct buffer_owner *operation)
{
    operation->reads_sum = footprint_checksum(&operation->reads);
    operation->is_pending = true;
    list_append(&pending, &operation->link);
}

void buffers_restart(const struct request *request)
{
    struct buffer_owner *operation = operation_of(request);
    if (!operation || operation->is_pending || this_thread.call->outer)
        return;
    if (current) {
        /* A send or a receive tells its buffer at each start, and a collective only once. */
        current->handle = operation->handle;
        current->call = operation->call;
        discard(slot_of(current->handle));
        operation = *slot_of(current->handle) = current;
        current = NULL;
    } else {
        compare_with_pending(operation);
    }
    begin(operation);
}

void buffers_release(const struct request *request)
{
    struct buffer_owner *operation = operation_of(request);
    if (!operation)
        return;
    if (operation->is_pending) {
        if (!overlap && footprint_checksum(&operation->reads) != operation->reads_sum)
            refuse_change(operation, true);
        list_remove(&operation->link);
        operation->is_pending = false;
    }
    if (!request->persistent)
        discard(slot_of(operation->handle));
}

void buffers_before(void)
{
    if (overlap && now_ns() - overlap->found_ns > GRACE_NS)
        finding_end_job(overlap);
    /* Among threads, another may be in MPI between any two calls of this one. */
    struct buffer_owner *operation = NULL;
    for (int i = 0; i < WATCHED && !threads_multiple && (operation = older_than(operation)); i++)
        if (!overlap && footprint_glance(&operation->writes) != operation->writes_glance)
            refuse_change(operation, false);
}

static const struct request *request_made_by(const struct call *call)
{
    int last = site_info(call->site)->parameter_count - 1;
    const struct parameter *parameter = last >= 0 ? call_parameter(call, last) : NULL;
    if (!parameter || parameter->kind != PARAMETER_REQUEST || parameter->is_read)
        return NULL;
    return object_find(*(const MPI_Request *)call->arguments[last].pointer, KIND_REQUEST);
}

void buffers_after(const struct call *call, int error)
{
    const struct request *request = error ? NULL : request_made_by(call);
    if (request) {
        struct buffer_owner **slot = slot_of(request->object.handle);
        discard(slot);
        *slot = current ? current : allocate(1, sizeof **slot);
        current = NULL;
        (*slot)->handle = request->object.handle;
        save_call(&(*slot)->call, call);
        if (request->active)
            begin(*slot);
    }
    discard(&current);

    last_call = call->site;
    struct buffer_owner *operation = NULL;
    for (int i = 0; i < WATCHED && !threads_multiple && (operation = older_than(operation)); i++)
        operation->writes_glance = footprint_glance(&operation->writes);
}
