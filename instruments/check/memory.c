/* Finds each buffer of a call with its count and datatype, by the table of calls. */
#include "instruments/check/memory.h"

#include "instruments/check/memory_use.h"
#include "src/coll/collective.h"
#include "src/type/op.h"

#include <pthread.h>
#include <stdlib.h>

/* Too large for the stack of every thread, or for its static TLS. */
static pthread_key_t frames_key;

struct call_frames *frames_of_call(void)
{
    struct call_frames *frames = pthread_getspecific(frames_key);
    if (!frames)
        pthread_setspecific(frames_key, frames = allocate(1, sizeof *frames));
    return frames;
}

/* A call has at most three. */
static _Thread_local const void *latest_sections[3];

bool memory_is_copy(const void *buffer)
{
    for (size_t i = 0; buffer && i < LENGTH(latest_sections); i++)
        if (buffer == latest_sections[i])
            return true;
    return (current_site() & (SITE_IS_TEXT | SITE_IS_PYTHON)) == SITE_IS_TEXT;
}

void memory_note_section(void *copy, size_t bytes)
{
    latest_sections[2] = latest_sections[1];
    latest_sections[1] = latest_sections[0];
    latest_sections[0] = copy;
    if (allocator)
        allocator->add((uintptr_t)copy, bytes, 0);
}

/* ---- Buffers of calls that are not collective operations ---- */

/* The first position after `position` whose parameter has this kind, or -1. */
static int next_of_kind(const struct call *call, int position, enum parameter_kind kind)
{
    while (++position < site_info(call->site)->parameter_count)
        if (call_parameter(call, position)->kind == kind)
            return position;
    return -1;
}

/* For a packed buffer: where the data will end, or -1. */
static MPI_Count end_of_packing(const struct call *call, const void *position)
{
    const struct type *type = argument_of_kind(call, PARAMETER_DATATYPE);
    MPI_Count count = call->arguments[next_of_kind(call, -1, PARAMETER_COUNT)].number, bytes;
    const struct parameter *parameter =
        call_parameter(call, parameter_position(call->site, NAMED_POSITION));
    if (!type || !position ||
        __builtin_mul_overflow(
            count, argument_named(call, NAMED_DATAREP) ? type->external_size : type->size, &bytes))
        return -1;
    return count_at((struct counts){position, parameter->item_bytes[call_is_wide()] == 8}, 0) +
           bytes;
}

/* A buffer with a size in bytes: of a window, for buffered sends, or of packed data. */
static void check_bytes(const struct call *call, struct memory_use use, MPI_Count size)
{
    const union argument *position = argument_named(call, NAMED_POSITION);
    MPI_Count end = position ? end_of_packing(call, position->pointer) : size;
    if (end <= 0 || end > size)
        return;
    use.buffer = byte_buffer((void *)use.argument, (size_t)end);
    if (memory_check_use(use) && end < size) {
        use.buffer.count = size;
        use.fill = USES_LESS;
        memory_check_use(use);
    }
}

static void check_buffer(const struct call *call, int position)
{
    const struct call_info *info = site_info(call->site);
    const union argument *arguments = call->arguments;
    struct memory_use use = {call_parameter(call, position),
                             .argument = (uintptr_t)arguments[position].pointer};
    enum parameter_id next = position + 1 < info->parameter_count ? use.parameter[1].id : NAMED_BUF;
    if (next == NAMED_SIZE || next == NAMED_INSIZE || next == NAMED_OUTSIZE) {
        check_bytes(call, use, arguments[position + 1].number);
        return;
    }
    int type_at = next_of_kind(call, position, PARAMETER_DATATYPE);
    if (type_at < 0 || (info->flags & CALL_COLLECTIVE && !call_takes(info, PARAMETER_FILE)))
        return;
    int count_at = next_of_kind(call, position, PARAMETER_COUNT);
    int peer_at = next_of_kind(call, position, PARAMETER_RANK);
    use.buffer = (struct buffer){
        (char *)use.argument, count_at >= 0 && count_at < type_at ? arguments[count_at].number : 1,
        object_find(arguments[type_at].pointer, KIND_DATATYPE)};
    const union argument *op = argument_named(call, NAMED_OP);
    if (!use.buffer.type || !use.buffer.type->committed ||
        (peer_at >= 0 && arguments[peer_at].number == MPI_PROC_NULL) ||
        (op && op->pointer == MPI_NO_OP && !use.parameter->is_written) ||
        (next == NAMED_PARTITIONS &&
         __builtin_mul_overflow(use.buffer.count, arguments[position + 1].number,
                                &use.buffer.count)))
        return;
    if (!use.parameter->is_read && next != NAMED_PARTITIONS &&
        (call_takes(info, PARAMETER_TAG) || call_takes(info, PARAMETER_MESSAGE)))
        use.fill = USES_MESSAGE;
    memory_check_use(use);
}

/* ---- Buffers of collective operations ---- */

static void check_side(const struct collective *collective, bool receiving)
{
    const struct call *call = this_thread.call;
    const struct blocks *side = receiving ? &collective->receive : &collective->send;
    int position = parameter_position(call->site, collective->kind == BCAST ? NAMED_BUFFER
                                                  : receiving               ? NAMED_RECVBUF
                                                                            : NAMED_SENDBUF);
    if (position < 0 || (!side->list && !side->first.type))
        return;
    /* In place, the other side says all, unless its share is smaller than what a reduction reads.
     */
    if (call->arguments[position].pointer == MPI_IN_PLACE) {
        if (collective->kind != REDUCE_SCATTER && collective->kind != EXSCAN)
            return;
        position = parameter_position(call->site, NAMED_RECVBUF);
    }
    struct memory_use use = {call_parameter(call, position),
                             .argument = (uintptr_t)call->arguments[position].pointer,
                             .has_displacements = side->list && collective->kind != REDUCE_SCATTER};
    int peers = receiving ? receive_peers(collective) : send_peers(collective);
    int count = side->list || side->stride ? peers : 1;
    const int *ranks = !is_neighborly(collective->kind) || count != peers ? NULL
                       : receiving ? collective->neighbors->sources
                                   : collective->neighbors->destinations;
    for (int i = 0; i < count; i++) {
        struct buffer share = block_at(side, i);
        MPI_Count lowest, span = buffer_span(&share, &lowest);
        if (span <= 0 || (ranks && ranks[i] == MPI_PROC_NULL))
            continue;
        /* Displacements in bytes may lead to other variables. */
        if (argument_named(call, NAMED_RECVTYPES)) {
            memory_check_use(
                (struct memory_use){use.parameter, (uintptr_t)share.base, .buffer = share});
            continue;
        }
        uintptr_t low = (uintptr_t)share.base + (uintptr_t)lowest;
        if (!use.high)
            use.buffer = share;
        use.low = use.high ? MIN(use.low, low) : low;
        use.high = MAX(use.high, low + (uintptr_t)span);
        use.shares = count > 1 || side->list ? i + 1 : 0;
    }
    if (use.high)
        memory_check_use(use);
}

static void collective_begins(const struct collective *collective, bool persistent)
{
    (void)persistent;
    if (collective->internal || !this_thread.call || this_thread.call->outer)
        return;
    check_side(collective, false);
    if (collective->kind != EXSCAN || collective->team->context.rank > 0)
        check_side(collective, true);
}

/* ---- Calls ---- */

static void call_begins(struct call *call)
{
    if (call->outer) {
        forget_freed_by(call);
        return;
    }
    struct call_frames *frames = frames_of_call();
    frames->site = call->site & SITE_IS_TEXT ? 0 : site_address(call->site);
    frames->count = -1;
    lifetimes_before(call);
    forget_freed_by(call);
    for (int i = 0; i < site_info(call->site)->parameter_count; i++) {
        if (call_parameter(call, i)->kind == PARAMETER_BUFFER)
            check_buffer(call, i);
        else
            check_array_argument(call, i);
    }
    forget_converted_arrays();
}

static void call_ends(struct call *call, int error)
{
    if (call->outer)
        return;
    check_strings_after(call, error);
    if (error)
        return;
    lifetimes_after(call);
    if (argument_named(call, NAMED_DISP_UNIT) && site_info(call->site)->flags & CALL_COLLECTIVE)
        publish_window_type(call);
}

void memory_checks_start(void)
{
    static const struct events events = {.call_begins = call_begins,
                                         .call_ends = call_ends,
                                         .collective_begins = collective_begins,
                                         .access_begins = check_target_type,
                                         .message_matched = memory_message_matched};
    if (pthread_key_create(&frames_key, free) != 0)
        die("--check needs one more key for threads' data, and none is left");
    allocator_find();
    lifetimes_start();
    listen_to_events(&events);
}
