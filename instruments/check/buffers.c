/* A nonblocking operation owns its buffers until a Wait or a Test says that it is complete.
 *
 * What it reads must have the same checksum at the end. What it writes does change, but only inside
 * MPI calls: so a change between two calls is the program's.
 */
#include "instruments/check/buffers.h"

#include "instruments/check/handle_map.h"
#include "instruments/check/history.h"
#include "instruments/check/loans.h"
#include "instruments/check/shadow.h"
#include "src/base/threads.h"
#include "src/coll/collective.h"
#include "src/p2p/partitioned.h"

#include <stdlib.h>

/* Of the loans, the latest so many. That keeps the cost of a call bounded. */
#define WATCHED 16

/* By request; or by file, from the first half of a split collective to the second. */
static struct handle_map loan_by_owner;
static call_site last_call;

/* What this thread's call has used so far. */
static _Thread_local struct loan *current;

/* What the requests that it has completed have written. */
static _Thread_local struct footprint received;

static void discard(struct loan *loan)
{
    if (loan)
        loan_clear(loan);
    free(loan);
}

static struct loan *loan_of(const struct object *owner)
{
    return handle_map_find(&loan_by_owner, owner);
}

static const struct saved_call *call_of(const struct request *request)
{
    const struct loan *loan = loan_of(&request->object);
    return loan ? &loan->call : NULL;
}

/* ---- The current call ---- */

static void refuse_arguments(const char *problem, const char *advice)
{
    struct finding *finding =
        finding_new("aliased buffers", "in %s on %s, %s", site_info(current_site())->name,
                    own_name().text, problem);
    finding_mention_this_call(finding, "");
    APPEND(finding->advice, "%s", advice);
    finding_raise(finding);
}

void buffers_use(const struct buffer *buffer, bool writes)
{
    if (this_thread.call->outer)
        return;
    if (!current)
        current = allocate(1, sizeof *current);
    /* The variables next to one that is too short are not MPI's, unless a message reaches them. */
    struct buffer part = writes ? memory_that_fits(buffer) : *buffer;
    loan_add(current, &part, writes);
}

void buffers_check(void)
{
    if (this_thread.call->outer || !current)
        return;
    const struct call_info *info = site_info(current_site());
    loans_lock();
    bool is_aliased = footprints_overlap(&current->reads, &current->writes);
    bool is_written_twice = footprint_overlaps_itself(&current->writes);
    loans_unlock();
    if (is_aliased)
        refuse_arguments("sendbuf and recvbuf overlap",
                         info->flags & CALL_COLLECTIVE
                             ? "Use two arrays, or pass MPI_IN_PLACE. If they are two arrays, one "
                               "is smaller than the counts say."
                             : "Use two arrays, or MPI_Sendrecv_replace. If they are two arrays, "
                               "one is smaller than its count says.");
    else if (is_written_twice)
        refuse_arguments("parts of the receive buffer overlap each other",
                         "No byte may be received into twice. Check the displacements and counts, "
                         "and the datatype's stride and extent.");
    if (!(info->flags & CALL_PERSISTENT)) {
        loan_check_overlap(current);
        history_add_footprint(&current->reads, TOUCH_LOAD);
    }
    /* Only hooks can see another thread touch the buffers of a blocking call. */
    if (program_has_hooks && !current->is_lent && !call_takes(info, PARAMETER_REQUEST)) {
        save_call(&current->call, this_thread.call);
        current->until = "it returns";
        loan_begin(current);
    }
}

/* The engine is finished with these buffers at once, and so has no event for them. */
static void use_arguments(const struct call *call)
{
    const struct call_info *info = site_info(call->site);
    int buf = parameter_position(call->site, NAMED_BUF);
    const union argument *count = argument_named(call, NAMED_COUNT);
    const union argument *dest = argument_named(call, NAMED_DEST);
    if (buf < 0 || !count || (dest && dest->number == MPI_PROC_NULL) ||
        memory_is_copy(call->arguments[buf].pointer))
        return;
    struct buffer buffer = {(char *)call->arguments[buf].pointer, count->number,
                            argument_of_kind(call, PARAMETER_DATATYPE)};
    buffers_use(&buffer, call_parameter(call, buf)->is_written);
    if (!(info->flags & CALL_PERSISTENT))
        loan_check_overlap(current);
}

/* ---- Requests ---- */

static void lend(struct loan *loan)
{
    loan->reads_sum = footprint_checksum(&loan->reads);
    loan->is_glanced_at = true;
    loan_begin(loan);
}

/* The current call's buffers become the owner's. */
static struct loan *hand_over(const struct object *owner, const struct saved_call *call)
{
    struct loan *loan = current ? current : allocate(1, sizeof *loan);
    current = NULL;
    loan->call = *call;
    loan->until = "MPI_Wait or MPI_Test has completed the request";
    discard(handle_map_replace(&loan_by_owner, owner, loan));
    return loan;
}

static void take_back(struct loan *loan)
{
    if (loan->is_lent && footprint_checksum(&loan->reads) != loan->reads_sum)
        loan_refuse_change(loan, true, 0);
    for (int i = 0; loan->is_in_shadow && i < loan->writes.count; i++)
        footprint_add(&received, &loan->writes.buffers[i]);
    loan_end(loan);
}

static void request_restarted(const struct request *request)
{
    struct loan *loan = loan_of(&request->object);
    if (!loan || loan->is_lent || this_thread.call->outer)
        return;
    if (request->kind == &partitioned_kind) {
        loan_clear(loan);
        if (!request->transfer.is_send)
            loan_add(loan, &request->transfer.buffer, true);
    }
    /* A send or a receive tells its buffer at each start, and the others only once. */
    if (current)
        loan = hand_over(&request->object, &loan->call);
    else
        loan_check_overlap(loan);
    lend(loan);
}

/* A partition is the program's to fill until it is marked ready. */
static void partition_ready(const struct request *request, int partition)
{
    struct loan *loan = loan_of(&request->object);
    if (!loan || !loan->is_lent)
        return;
    struct buffer part = request->transfer.buffer;
    part.count /= ((const struct partitions *)request->detail)->count;
    part.base = address_plus(part.base, partition * part.count * part.type->extent);
    loan_add(loan, &part, false);
    loan->reads_sum = checksum_with(loan->reads_sum, &part);
}

static void request_released(const struct request *request)
{
    struct loan *loan = loan_of(&request->object);
    if (loan)
        take_back(loan);
    if (loan && !request->persistent)
        discard(handle_map_replace(&loan_by_owner, &request->object, NULL));
}

const struct request *request_made_by(const struct call *call)
{
    int last = site_info(call->site)->parameter_count - 1;
    const struct parameter *parameter = last >= 0 ? call_parameter(call, last) : NULL;
    if (!parameter || parameter->kind != PARAMETER_REQUEST || parameter->is_read)
        return NULL;
    return object_find(*(const MPI_Request *)call->arguments[last].pointer, KIND_REQUEST);
}

/* ---- Following the calls ---- */

void buffers_before(void)
{
    loans_end_grace();
    /* Among threads, another may be in MPI between any two calls of this one. */
    struct loan *loan = NULL;
    for (int i = 0; i < WATCHED && !threads_multiple && (loan = loan_before(loan)); i++)
        if (loan->is_glanced_at && footprint_glance(&loan->writes) != loan->writes_sum)
            loan_refuse_change(loan, false, last_call);
}

static void follow_success(const struct call *call)
{
    const struct call_info *info = site_info(call->site);
    const struct object *file = argument_of_kind(call, PARAMETER_FILE);
    const struct request *request = request_made_by(call);
    struct saved_call saved;
    if (file || info->flags & CALL_BUFFERED)
        use_arguments(call);
    if (request) {
        save_call(&saved, call);
        struct loan *loan = hand_over(&request->object, &saved);
        if (request->active)
            lend(loan);
    } else if (file && current && !call_takes(info, PARAMETER_STATUS)) {
        save_call(&saved, call);
        struct loan *loan = hand_over(file, &saved);
        loan->until = "its _end call";
        lend(loan);
    } else if (file && !current && call_takes(info, PARAMETER_BUFFER) && loan_of(file)) {
        take_back(loan_of(file));
        discard(handle_map_replace(&loan_by_owner, file, NULL));
    } else if (info->base_id == CALL_ID_PARRIVED &&
               *(const int *)argument_named(call, NAMED_FLAG)->pointer) {
        /* All partitions arrive together. */
        request = argument_of_kind(call, PARAMETER_REQUEST);
        if (request && loan_of(&request->object))
            loan_end(loan_of(&request->object));
    }
}

void buffers_after(const struct call *call, int error)
{
    if (!error)
        follow_success(call);
    /* These writes come after the news that the call has brought. */
    if (current && !error)
        history_add_footprint(&current->writes, TOUCH_STORE);
    history_add_footprint(&received, TOUCH_STORE);
    footprint_clear(&received);
    discard(current);
    current = NULL;

    last_call = call->site;
    struct loan *loan = NULL;
    for (int i = 0; i < WATCHED && !threads_multiple && (loan = loan_before(loan)); i++)
        if (loan->is_glanced_at)
            loan->writes_sum = footprint_glance(&loan->writes);
}

void buffers_start(void)
{
    static const struct events events = {.request_restarted = request_restarted,
                                         .partition_ready = partition_ready,
                                         .request_released = request_released};
    listen_to_events(&events);
    remembered_call_of = call_of;
}
