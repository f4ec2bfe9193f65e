/* The checks of one put, get or accumulate. It is made under the lock of its target's log, so the
 * log, the copy and the memory see all accesses in the same order. */
#include "instruments/check/contents.h"
#include "instruments/check/window_watch.h"

/* Finding a caller takes longer than an access, so only the first so many get one. */
#define MOST_UNWOUND 10000

static void check_types(const struct access *access)
{
    const struct buffer *local = access->action == ACTION_PUT ? &access->source : &access->result;
    if (local->type == access->target.type)
        return;
    struct contents ours = contents_of(local->type, access->bytes);
    struct contents theirs = contents_of(access->target.type, access->bytes);
    if (contents_match(&ours, &theirs))
        return;
    struct finding *finding =
        finding_new("type mismatch", "in %s on %s, the origin has %s but the target has %s",
                    site_info(current_site())->name, own_name().text, describe_contents(&ours).text,
                    describe_contents(&theirs).text);
    finding_mention_this_call(finding, "");
    APPEND(finding->explanation,
           "MPI converts nothing: the bytes of one type would be read as the other.");
    APPEND(finding->advice, "Give origin_datatype and target_datatype the same basic types.");
    finding_raise(finding);
}

static bool is_fetch_only(const struct access *access)
{
    return access->op && access->op->operation == OP_NO_OP;
}

static struct record record_of(const struct window *window, const struct access *access)
{
    static int unwound;
    const struct type *basic = access->target.type->basic;
    bool is_atomic = access->action != ACTION_PUT && access->action != ACTION_GET;
    bool is_pair = is_atomic && basic->family == FAMILY_PAIR;
    return (struct record){
        .site = current_site(),
        .caller = unwound < MOST_UNWOUND && ++unwound ? caller_of_this_call() : 0,
        .seen = time_known_of(window->group->processes[access->rank]),
        .process = self->index,
        .writes = access->action != ACTION_GET && !is_fetch_only(access),
        .is_active = access_state(window, access->rank) < ACCESS_UNCHECKED,
        .is_answered = action_answers(access->action),
        .element = (uint8_t)(is_atomic ? 1 + 2 * basic->format + is_pair : 0),
        /* The gap in a pair splits its runs, so they do not tell where items start. */
        .element_bytes = (uint8_t)(is_atomic && !is_pair ? format_size(basic->format) : 1)};
}

/* From an access's beginning to its end, in which other threads may make theirs. */
static _Thread_local struct {
    struct record record;
    bool compares, was_stored;
} current;

/* Other ranks' accesses can conflict with a buffer that lies in its owner's window. */
static void log_buffer(const struct window *window, const struct buffer *buffer, size_t bytes,
                       bool writes)
{
    const struct region *memory = &part_of(window, window->rank)->memory;
    if (!buffer->type || !region_holds(memory, (uintptr_t)buffer_start(buffer), 1))
        return;
    struct log *log = log_of(window, window->rank);
    struct record record = {.site = current.record.site,
                            .caller = current.record.caller,
                            .process = self->index,
                            .writes = writes,
                            .is_buffer = true};
    spin_lock(&log->lock);
    struct finding *finding = log_add(window, window->rank, record, buffer, bytes);
    spin_unlock(&log->lock);
    if (finding)
        finding_raise(finding);
}

void check_access_begins(struct window *window, struct access *access)
{
    struct log *log = log_of(window, access->rank);
    if (window->started.opened)
        vector_clock_acquire_at_once(log_clock(log, OF_POSTS));
    struct record record = current.record = record_of(window, access);
    if (!record.element)
        check_types(access);
    window_buffers_check(access);

    spin_lock(&log->lock);
    current.record.is_copied = stores_cover(window, access);
    current.compares = access->rank != window->rank && !is_fetch_only(access) &&
                       stores_are_unordered(window, access->rank);
    current.was_stored = current.compares && stores_refresh(window, access);
    if (record.is_active)
        return;
    if (record.writes)
        vector_clock_release(log_clock(log, OF_WRITES));
    if (record.element)
        vector_clock_release(log_clock(log, OF_ATOMICS));
    if (record.element && record.is_answered)
        vector_clock_acquire(log_clock(log, OF_ATOMICS));
}

static struct finding *log_access(struct window *window, const struct access *access)
{
    struct record record = current.record;
    const struct window_part *part = part_of(window, access->rank);
    struct buffer there = access->target;
    there.base = (char *)(part->memory.address + access->displacement * part->disp_unit);
    struct finding *finding = log_add(window, access->rank, record, &there, access->bytes);
    watch_of(window)->targets[access->rank].is_touched = true;
    if (current.was_stored && !finding)
        finding = stores_came_earlier(window, access, record);
    if (record.writes && (record.is_active || log_of(window, access->rank)->copied))
        stores_follow_write(window, access);
    else if (record.is_copied && !current.compares)
        stores_refresh(window, access);
    return finding;
}

void check_access_ends(struct window *window, struct access *access, int error)
{
    struct finding *finding = error ? NULL : log_access(window, access);
    spin_unlock(&log_of(window, access->rank)->lock);
    if (finding)
        finding_raise(finding);
    if (error)
        return;
    log_buffer(window, &access->source, access->bytes, false);
    log_buffer(window, &access->result, access->bytes, true);
    window_buffers_hold(window, access);
}
