/* Follows the calls that order window accesses: they complete records, and move the horizon. */
#include "call_ids.h"
#include "instruments/check/window_watch.h"
#include "src/base/threads.h"
#include "src/p2p/request.h"

#include <stdlib.h>

/* ---- Completion at the origin ---- */

static void complete_records(struct window *window, int target, bool at_target_too)
{
    bool *touched = watch_of(window)->touched;
    int end = target == EVERY_TARGET ? window->size : target + 1;
    for (int rank = MAX(target, 0); rank < end; rank++) {
        if (touched[rank])
            log_complete(log_of(window, rank), false, at_target_too);
        touched[rank] &= !at_target_too;
    }
    log_complete(log_of(window, window->rank), true, false);
}

static void complete(struct window *window, int target, bool at_target_too)
{
    window_buffers_release(window, target);
    complete_records(window, target, at_target_too);
}

static void request_released(const struct request *request)
{
    struct object *owner = request->owner;
    if (!owner || kind_of_object(owner) != KIND_WIN)
        return;
    int target = window_buffers_release_request(request->object.handle);
    if (target != MPI_PROC_NULL)
        complete_records((struct window *)owner, target, false);
}

/* Shared locks order nothing among themselves. One that is only asserted counts as exclusive. */
static void pass_lock(const struct window *window, int target, bool taking)
{
    int end = target == EVERY_TARGET ? window->size : target + 1;
    for (int rank = MAX(target, 0); rank < end; rank++) {
        atomic64 *unlocked = log_of(window, rank)->unlocked;
        bool exclusive = access_state(window, rank) != ACCESS_SHARED;
        if (taking)
            learn_of(
                MAX(load_acquire(&unlocked[true]), exclusive ? load_acquire(&unlocked[false]) : 0));
        else
            for (uint64_t moment = next_moment(), seen;
                 (seen = load_acquire(&unlocked[exclusive])) < moment;)
                compare_swap(&unlocked[exclusive], seen, moment);
    }
}

/* ---- Completion at the target ---- */

static bool is_any(const struct record *record)
{
    return record;
}

static bool is_active(const struct record *record)
{
    return record->is_active;
}

static bool is_complete(const struct record *record)
{
    return record->completed;
}

static void close_epoch(const struct window *window, bool (*is_over)(const struct record *))
{
    struct log *log = log_of(window, window->rank);
    spin_lock(&log->lock);
    stores_check_later(window);
    log_prune(log, is_over);
    spin_unlock(&log->lock);
}

static void open_epoch(struct window_watch *watch, uint64_t moment)
{
    struct log *log = shared_at(watch->log);
    spin_lock(&log->lock);
    stores_copy(watch, moment);
    spin_unlock(&log->lock);
}

/* All ranks are in the same call. One more barrier follows, so that none goes on to an access
 * before the others have copied their memory and set their horizon. */
static void start_together(struct window_watch *watch, uint64_t moment)
{
    learn_of(moment);
    watch->last_barrier = moment;
    watch->has_paused = false;
    store_release32(&((struct log *)shared_at(watch->log))->has_locked, false);
    open_epoch(watch, moment);
}

/* What a rank stores before its own first lock passes as initialisation. Strictly, another rank's
 * access may race with that too, but many programs that work in practice begin so. */
static void end_initialization(struct window *window)
{
    struct log *log = log_of(window, window->rank);
    if (load_acquire32(&log->has_locked))
        return;
    spin_lock(&log->lock);
    stores_copy(watch_of(window), next_moment());
    store_release32(&log->has_locked, true);
    spin_unlock(&log->lock);
}

static void after_fence(struct window *window)
{
    close_epoch(window, is_any);
    start_together(watch_of(window), next_moment());
    window_barrier(window, BARRIER_OTHER);
}

static void after_barrier(const struct comm *comm)
{
    struct window *first = NULL;
    uint64_t moment = next_moment();
    LIST_EACH (link, &watches) {
        struct window_watch *watch = CONTAINER_OF(link, struct window_watch, link);
        if (comm->remote || watch->among_threads ||
            group_compare(comm->group, watch->window->group) == MPI_UNEQUAL)
            continue;
        first = first ? first : watch->window;
        close_epoch(watch->window, is_complete);
        start_together(watch, moment);
    }
    learn_of(moment);
    if (first)
        window_barrier(first, BARRIER_OTHER);
}

/* ---- Windows that come and go ---- */

static void after_creation(struct window *window)
{
    struct window_watch *watch = window->note =
        allocate(1, sizeof *watch + window->size * sizeof(bool));
    watch->window = window;
    object_retain(&window->object);
    list_append(&watches, &watch->link);
    watch->log = part_of(window, window->rank)->note = shared_allocate_or_die(sizeof(struct log));
    log_of(window, window->rank)->among_threads = threads_multiple;
    stores_open(watch);
    start_together(watch, next_moment());
    window_barrier(window, BARRIER_OTHER);
    for (int rank = 0; rank < window->size; rank++)
        watch->among_threads |= log_of(window, rank)->among_threads;
}

static void forget_freed_windows(void)
{
    LIST_EACH (link, &watches) {
        struct window_watch *watch = CONTAINER_OF(link, struct window_watch, link);
        if (watch->window->object.handles > 0)
            continue;
        const struct log *log = shared_at(watch->log);
        if (log->copy)
            shared_free(log->copy, log->copy_bytes);
        shared_free(watch->log, sizeof *log);
        list_remove(link);
        object_release(&watch->window->object);
        free(watch);
    }
}

/* ---- Following the calls ---- */

static void before(struct call *call)
{
    struct window *window = list_is_empty(&watches) ? NULL : argument_of_kind(call, PARAMETER_WIN);
    int target = window ? target_named_by(call, window) : MPI_PROC_NULL;
    if (target == MPI_PROC_NULL)
        return;
    switch (site_info(call->site)->base_id) {
    case CALL_ID_WIN_FENCE:
        window_buffers_release(window, target);
        break;
    case CALL_ID_WIN_LOCK:
    case CALL_ID_WIN_LOCK_ALL:
        end_initialization(window);
        break;
    case CALL_ID_WIN_POST:
        store_release(&log_of(window, window->rank)->posted, next_moment());
        open_epoch(watch_of(window), load_acquire(&log_of(window, window->rank)->posted));
        break;
    case CALL_ID_WIN_COMPLETE:
    case CALL_ID_WIN_FLUSH_LOCAL:
    case CALL_ID_WIN_FLUSH_LOCAL_ALL:
        complete(window, target, false);
        break;
    case CALL_ID_WIN_FLUSH:
    case CALL_ID_WIN_FLUSH_ALL:
        complete(window, target, true);
        break;
    case CALL_ID_WIN_UNLOCK:
    case CALL_ID_WIN_UNLOCK_ALL:
        complete(window, target, true);
        pass_lock(window, target, false);
        break;
    default:
        break;
    }
}

/* Whether the program may learn from this call that another rank has got somewhere. */
static bool brings_news(const struct call *call)
{
    const struct call_info *info = site_info(call->site);
    for (int i = 0; i < info->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        if (parameter->kind == PARAMETER_STATUS || parameter->kind == PARAMETER_FILE)
            return true;
    }
    int id = info->base_id;
    return info->flags & CALL_COLLECTIVE || id == CALL_ID_SSEND || id == CALL_ID_PARRIVED ||
           id == CALL_ID_LOOKUP_NAME || id == CALL_ID_WIN_SYNC;
}

static void after(struct call *call, int error)
{
    int id = error ? -1 : site_info(call->site)->base_id;
    switch (id) {
    case CALL_ID_WIN_CREATE:
    case CALL_ID_WIN_CREATE_DYNAMIC:
    case CALL_ID_WIN_ALLOCATE:
    case CALL_ID_WIN_ALLOCATE_SHARED:
        after_creation(
            object_find(*(const MPI_Win *)argument_named(call, NAMED_WIN)->pointer, KIND_WIN));
        return;
    case CALL_ID_WIN_FENCE:
        after_fence(argument_of_kind(call, PARAMETER_WIN));
        return;
    case CALL_ID_BARRIER:
        after_barrier(argument_of_kind(call, PARAMETER_COMM));
        return;
    case CALL_ID_WIN_LOCK:
    case CALL_ID_WIN_LOCK_ALL: {
        const struct window *window = argument_of_kind(call, PARAMETER_WIN);
        if (target_named_by(call, window) != MPI_PROC_NULL)
            pass_lock(window, target_named_by(call, window), true);
        return;
    }
    case CALL_ID_WIN_WAIT:
    case CALL_ID_WIN_TEST: {
        const struct window *window = argument_of_kind(call, PARAMETER_WIN);
        if (!window->posted.opened) {
            close_epoch(window, is_active);
            learn_of(next_moment());
        }
        return;
    }
    case CALL_ID_WIN_FREE:
        forget_freed_windows();
        break;
    default:
        break;
    }
    if (!list_is_empty(&watches) && brings_news(call))
        learn_of(next_moment());
}

void window_checks_start(void)
{
    static const struct events events = {.call_begins = before,
                                         .call_ends = after,
                                         .request_released = request_released,
                                         .access_begins = check_access_begins,
                                         .access_ends = check_access_ends};
    listen_to_events(&events);
}
