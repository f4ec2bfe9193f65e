/* The checks of one put, get or accumulate. It is made under the lock of its target's log, so the
 * log, the copy and the memory see all accesses in the same order. */
#include "instruments/check/contents.h"
#include "instruments/check/window_watch.h"

#include <unistd.h>

#define PAUSES 8
#define PAUSE_US 3000
#define INITIALIZATION_US 500000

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
    finding_end_job(finding);
}

/* A store shows best if it comes before the access that it races with. So a rank's first few
 * epochs give their targets a head start. */
static void pause_for_stores(struct window_watch *watch)
{
    static int pauses;
    if (!watch->has_paused && pauses < PAUSES) {
        pauses++;
        usleep(PAUSE_US);
    }
    watch->has_paused = true;
}

/* A store has shown. It is excused if the target is on its way to its first lock. */
static bool was_initialization(struct log *log)
{
    if (load_acquire32(&log->has_locked))
        return false;
    spin_unlock(&log->lock);
    for (int us = 0; us < INITIALIZATION_US && !load_acquire32(&log->has_locked); us += PAUSE_US)
        usleep(PAUSE_US);
    spin_lock(&log->lock);
    return load_acquire32(&log->has_locked);
}

static bool is_fetch_only(const struct access *access)
{
    return access->op && access->op->operation == OP_NO_OP;
}

static struct record record_of(const struct window *window, const struct access *access)
{
    const struct type *basic = access->target.type->basic;
    bool is_atomic = access->action != ACTION_PUT && access->action != ACTION_GET;
    bool is_active = access_state(window, access->rank) < ACCESS_UNCHECKED;
    return (struct record){
        .writes = access->action != ACTION_GET && !is_fetch_only(access),
        .is_active = is_active,
        .is_copied = is_active && stores_cover(window, access),
        .is_answered = action_answers(access->action),
        .element =
            (uint8_t)(is_atomic ? 1 + 2 * basic->format + (basic->family == FAMILY_PAIR) : 0)};
}

/* Other ranks' accesses can conflict with a buffer that lies in its owner's window. */
static void log_buffer(const struct window *window, const struct buffer *buffer, size_t bytes,
                       bool writes)
{
    const struct region *memory = &part_of(window, window->rank)->memory;
    if (!buffer->type || !region_holds(memory, (uintptr_t)buffer_start(buffer), 1))
        return;
    struct log *log = log_of(window, window->rank);
    spin_lock(&log->lock);
    log_add(window, window->rank, (struct record){.writes = writes, .is_buffer = true}, buffer,
            bytes);
    spin_unlock(&log->lock);
}

/* From an access's beginning to its end, in which other threads may make theirs. */
static _Thread_local struct {
    struct record record;
    bool compares, was_stored;
} current;

void check_access_begins(struct window *window, struct access *access)
{
    struct log *log = log_of(window, access->rank);
    struct record record = current.record = record_of(window, access);
    bool is_own = access->rank == window->rank;
    if (!record.element)
        check_types(access);
    window_buffers_check(access);
    if (window->started.opened)
        learn_of(load_acquire(&log->posted));
    if (!is_own)
        pause_for_stores(watch_of(window));

    spin_lock(&log->lock);
    current.compares =
        !is_own && !is_fetch_only(access) && stores_are_unordered(watch_of(window), access->rank);
    current.was_stored = current.compares && stores_refresh(window, access) &&
                         (record.is_active || !was_initialization(log));
    if (record.writes && !record.is_active && !is_own)
        store_release(&log->written, next_moment());
}

static void log_access(struct window *window, const struct access *access)
{
    struct record record = current.record;
    const struct window_part *part = part_of(window, access->rank);
    struct buffer there = access->target;
    there.base = (char *)(part->memory.address + access->displacement * part->disp_unit);
    log_add(window, access->rank, record, &there, access->bytes);
    watch_of(window)->touched[access->rank] = true;
    if (current.was_stored)
        stores_refuse_earlier(window, access);
    if (record.writes && (record.is_active || log_of(window, access->rank)->copied))
        stores_follow_write(window, access);
    else if (record.is_copied && !current.compares)
        stores_refresh(window, access);
}

void check_access_ends(struct window *window, struct access *access, int error)
{
    if (!error)
        log_access(window, access);
    spin_unlock(&log_of(window, access->rank)->lock);
    if (error)
        return;
    log_buffer(window, &access->source, access->bytes, false);
    log_buffer(window, &access->result, access->bytes, true);
    window_buffers_hold(window, access);
    /* Locks and flags are built from such calls. */
    if (current.record.element && current.record.is_answered && !current.record.is_active)
        learn_of(next_moment());
}
