/* Follows the calls that order window accesses: they complete records, and pass clocks on. */
#include "call_ids.h"
#include "instruments/check/happens_before.h"
#include "instruments/check/history.h"
#include "instruments/check/shadow.h"
#include "instruments/check/window_watch.h"
#include "src/base/threads.h"
#include "src/p2p/request.h"

#include <stdlib.h>

struct link watches = EMPTY_LIST(watches);

/* ---- At the origin ---- */

static void complete_records(struct window *window, int target, bool at_target_too)
{
    struct target_state *targets = watch_of(window)->targets;
    int end = target == EVERY_TARGET ? window->size : target + 1;
    for (int rank = MAX(target, 0); rank < end; rank++) {
        if (targets[rank].is_touched)
            log_complete(log_of(window, rank), false, at_target_too);
        targets[rank].is_touched &= !at_target_too;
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

/* Shared locks order nothing among themselves. */
static void take_lock(const struct window *window, int target, bool is_exclusive)
{
    int end = target == EVERY_TARGET ? window->size : target + 1;
    for (int rank = MAX(target, 0); rank < end; rank++) {
        watch_of(window)->targets[rank].is_exclusive = is_exclusive;
        vector_clock_acquire(log_clock(log_of(window, rank), OF_EXCLUSIVE_UNLOCKS));
        if (is_exclusive)
            vector_clock_acquire(log_clock(log_of(window, rank), OF_SHARED_UNLOCKS));
    }
}

static void give_up_lock(const struct window *window, int target)
{
    int end = target == EVERY_TARGET ? window->size : target + 1;
    for (int rank = MAX(target, 0); rank < end; rank++)
        vector_clock_release(
            log_clock(log_of(window, rank), watch_of(window)->targets[rank].is_exclusive
                                                ? OF_EXCLUSIVE_UNLOCKS
                                                : OF_SHARED_UNLOCKS));
}

/* A rank can be one fence ahead of another, and no more. */
static struct vector_clock *clock_of_fence(const struct window *window)
{
    return log_clock(log_of(window, 0),
                     watch_of(window)->fences % 2 ? OF_ODD_FENCES : OF_EVEN_FENCES);
}

/* ---- At the target ---- */

static void look_for_later_stores(struct window_watch *watch)
{
    struct log *log = shared_at(watch->log);
    spin_lock(&log->lock);
    struct finding *finding = stores_came_later(watch);
    spin_unlock(&log->lock);
    if (finding)
        finding_raise(finding);
}

static void open_epoch(struct window_watch *watch, bool all_meet)
{
    struct log *log = shared_at(watch->log);
    spin_lock(&log->lock);
    stores_copy(watch);
    log->has_locked &= !all_meet;
    spin_unlock(&log->lock);
}

/* Without hooks, what a rank stores before its own first lock passes as initialisation. Strictly,
 * another rank's access may race with that too, but many programs that work in practice begin so.
 */
static void end_initialization(struct window_watch *watch)
{
    struct log *log = shared_at(watch->log);
    spin_lock(&log->lock);
    if (!log->has_locked)
        stores_copy(watch);
    log->has_locked = watch->has_ever_locked = true;
    log->early.site = 0;
    spin_unlock(&log->lock);
}

static void end_exposure(struct window_watch *watch)
{
    struct log *log = shared_at(watch->log);
    look_for_later_stores(watch);
    vector_clock_acquire(log_clock(log, OF_COMPLETES));
    spin_lock(&log->lock);
    for (struct record *record = log->records; record < log->records + log->count; record++)
        if (record->is_active && !record->witnessed)
            record_witness(record);
    spin_unlock(&log->lock);
}

/* The call is one in which all of the window's ranks meet. */
static bool is_meeting(const struct call *call, const struct window *window)
{
    if (site_base_id(call->site) == CALL_ID_WIN_FENCE)
        return window == argument_of_kind(call, PARAMETER_WIN);
    const struct comm *comm =
        site_base_id(call->site) == CALL_ID_BARRIER ? argument_of_kind(call, PARAMETER_COMM) : NULL;
    return comm && !comm->remote && group_compare(comm->group, window->group) != MPI_UNEQUAL;
}

/* One more barrier follows, so that none goes on to an access before the others have their copies.
 * Threads might reach those of two MPI_Barriers in different orders. */
static void look_after_meeting(const struct call *call)
{
    struct window *first = NULL;
    LIST_EACH (link, &watches) {
        struct window_watch *watch = CONTAINER_OF(link, struct window_watch, link);
        if (!watch->has_copies || !is_meeting(call, watch->window) ||
            (watch->among_threads && site_base_id(call->site) == CALL_ID_BARRIER))
            continue;
        first = first ? first : watch->window;
        look_for_later_stores(watch);
        open_epoch(watch, true);
    }
    if (first)
        window_barrier(first, BARRIER_OTHER);
}

/* All of the window's ranks now know what this one does. */
static void prune_after_meeting(const struct call *call)
{
    LIST_EACH (link, &watches) {
        struct window_watch *watch = CONTAINER_OF(link, struct window_watch, link);
        struct log *log = shared_at(watch->log);
        if (!is_meeting(call, watch->window))
            continue;
        touches_end_initialization(watch, false);
        spin_lock(&log->lock);
        log_prune(log);
        spin_unlock(&log->lock);
    }
}

/* News also comes by plain loads: of what others put here, or store into shared memory. */
static void acquire_by_loads(struct window_watch *watch, bool has_synced, bool has_polled)
{
    struct log *log = shared_at(watch->log);
    if (has_synced || !log->has_history)
        vector_clock_acquire_at_once(log_clock(log, OF_WRITES));
    if (watch->window->flavor == MPI_WIN_FLAVOR_SHARED && watch->window->size > 1 &&
        (has_synced || has_polled || !log->has_history))
        vector_clock_acquire_the_present();
}

/* ---- Windows that come and go ---- */

static void after_creation(struct window *window)
{
    struct window_watch *watch = window->note =
        allocate(1, sizeof *watch + window->size * sizeof *watch->targets);
    watch->window = window;
    watch->memory = part_of(window, window->rank)->memory;
    object_retain(&window->object);
    list_append(&watches, &watch->link);
    watch->log = part_of(window, window->rank)->note = shared_allocate_or_die(log_bytes());
    log_of(window, window->rank)->among_threads = threads_multiple;
    if ((log_of(window, window->rank)->has_history = program_has_hooks))
        history_follow(watch->memory.address, watch->memory.bytes, 1);
    else
        stores_open(watch);
    /* The copy of an older window on the same memory is of no more use. */
    LIST_EACH (link, &watches) {
        struct window_watch *other = CONTAINER_OF(link, struct window_watch, link);
        if (other == watch || stores_share_memory(other, watch))
            open_epoch(other, other == watch);
    }
    window_barrier(window, BARRIER_OTHER);
    for (int rank = 0; rank < window->size; rank++) {
        watch->among_threads |= log_of(window, rank)->among_threads;
        watch->has_copies |= log_of(window, rank)->copy != 0;
    }
    vector_clock_release(clock_of_fence(window));
    window_barrier(window, BARRIER_OTHER);
    vector_clock_acquire(clock_of_fence(window));
}

static void after_attaching(struct window_watch *watch, const struct call *call)
{
    struct region region = {.address = (uintptr_t)argument_named(call, NAMED_BASE)->pointer,
                            .bytes = (size_t)argument_named(call, NAMED_SIZE)->number};
    if (((struct log *)shared_at(watch->log))->has_history && region.bytes &&
        regions_add(&watch->attached, &region))
        history_follow(region.address, region.bytes, 1);
}

/* False if no region is attached within these bytes. */
static bool forget_attached(struct window_watch *watch, uintptr_t start, size_t bytes)
{
    struct region region;
    if (!regions_find(&watch->attached, start, bytes, &region) || region.address < start)
        return false;
    regions_remove(&watch->attached, region.address);
    history_follow(region.address, region.bytes, -1);
    return true;
}

static void forget_freed_windows(void)
{
    LIST_EACH (link, &watches) {
        struct window_watch *watch = CONTAINER_OF(link, struct window_watch, link);
        if (watch->window->object.handles > 0)
            continue;
        struct log *log = shared_at(watch->log);
        log->count = 0; /* the memory may have gone */
        look_for_later_stores(watch);
        touches_end_initialization(watch, false);
        while (forget_attached(watch, 0, SIZE_MAX))
            continue;
        if (log->has_history)
            history_follow(watch->memory.address, watch->memory.bytes, -1);
        if (log->copy)
            shared_free(log->copy, log->copy_bytes);
        shared_free(watch->log, log_bytes());
        list_remove(link);
        object_release(&watch->window->object);
        free(watch);
    }
}

/* ---- Following the calls ---- */

static bool makes_window(enum call_id id)
{
    return id == CALL_ID_WIN_CREATE || id == CALL_ID_WIN_CREATE_DYNAMIC ||
           id == CALL_ID_WIN_ALLOCATE || id == CALL_ID_WIN_ALLOCATE_SHARED;
}

/* Whether programs make this call between two looks at a flag in their window. */
static bool is_for_polling(const struct call *call, const struct window *window)
{
    enum call_id id = site_base_id(call->site);
    return id == CALL_ID_WIN_SYNC ||
           (site_info(call->site)->flags & CALL_POLLS && id != CALL_ID_WIN_TEST) ||
           (id == CALL_ID_WIN_FLUSH && window && target_named_by(call, window) == window->rank);
}

static void before_window_call(const struct call *call, struct window *window, int target)
{
    switch (site_base_id(call->site)) {
    case CALL_ID_WIN_FENCE:
        if (watch_of(window)->targets[window->rank].is_touched)
            look_for_later_stores(watch_of(window));
        complete(window, target, true);
        watch_of(window)->fences++;
        vector_clock_release(clock_of_fence(window));
        break;
    case CALL_ID_WIN_LOCK:
    case CALL_ID_WIN_LOCK_ALL:
        end_initialization(watch_of(window));
        touches_end_initialization(watch_of(window), true);
        break;
    case CALL_ID_WIN_FREE:
        look_for_later_stores(watch_of(window));
        break;
    case CALL_ID_WIN_POST:
        open_epoch(watch_of(window), false);
        vector_clock_release(log_clock(log_of(window, window->rank), OF_POSTS));
        break;
    case CALL_ID_WIN_COMPLETE:
        complete(window, target, false);
        for (int i = 0; window->started.opened && i < window->started.count; i++)
            vector_clock_release(log_clock(log_of(window, window->started.ranks[i]), OF_COMPLETES));
        break;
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
        give_up_lock(window, target);
        break;
    default:
        break;
    }
}

static void before(struct call *call)
{
    enum call_id id = site_base_id(call->site);
    if (makes_window(id))
        vector_clocks_start();
    if (site_info(call->site)->flags & CALL_ANYTIME || !vector_clocks_are_running())
        return;
    vector_clock_publish();
    struct window *window = list_is_empty(&watches) ? NULL : argument_of_kind(call, PARAMETER_WIN);
    bool has_polled = history_has_polls();
    LIST_EACH (link, &watches)
        acquire_by_loads(CONTAINER_OF(link, struct window_watch, link), id == CALL_ID_WIN_SYNC,
                         has_polled);
    touches_examine(is_for_polling(call, window));
    if (window && target_named_by(call, window) != MPI_PROC_NULL)
        before_window_call(call, window, target_named_by(call, window));
}

static void after_window_call(const struct call *call, struct window *window)
{
    const union argument *lock_type = argument_named(call, NAMED_LOCK_TYPE);
    switch (site_base_id(call->site)) {
    case CALL_ID_WIN_FENCE:
        vector_clock_acquire(clock_of_fence(window));
        break;
    case CALL_ID_WIN_LOCK:
    case CALL_ID_WIN_LOCK_ALL:
        if (target_named_by(call, window) != MPI_PROC_NULL)
            take_lock(window, target_named_by(call, window),
                      lock_type && lock_type->number == MPI_LOCK_EXCLUSIVE);
        break;
    case CALL_ID_WIN_WAIT:
    case CALL_ID_WIN_TEST:
        if (!window->posted.opened)
            end_exposure(watch_of(window));
        break;
    case CALL_ID_WIN_ATTACH:
        after_attaching(watch_of(window), call);
        break;
    case CALL_ID_WIN_DETACH:
        forget_attached(watch_of(window), (uintptr_t)argument_named(call, NAMED_BASE)->pointer, 1);
        break;
    default:
        break;
    }
}

static void after(struct call *call, int error)
{
    enum call_id id = site_base_id(call->site);
    if (site_info(call->site)->flags & CALL_ANYTIME || !vector_clocks_are_running())
        return;
    struct window *window = list_is_empty(&watches) ? NULL : argument_of_kind(call, PARAMETER_WIN);
    bool polls = is_for_polling(call, window);
    touches_examine(polls);
    if (!error && makes_window(id))
        after_creation(
            object_find(*(const MPI_Win *)argument_named(call, NAMED_WIN)->pointer, KIND_WIN));
    else if (!error && id == CALL_ID_WIN_FREE)
        forget_freed_windows();
    else if (!error && window)
        after_window_call(call, window);
    if (id != CALL_ID_WIN_FENCE && !makes_window(id))
        happens_before_after(call, error);
    if (!error)
        look_after_meeting(call);
    vector_clock_tick();
    history_set_time(own_time(), polls);
    if (!error)
        prune_after_meeting(call);
}

void window_checks_start(void)
{
    static const struct events events = {.call_begins = before,
                                         .call_ends = after,
                                         .request_released = request_released,
                                         .access_begins = check_access_begins,
                                         .access_ends = check_access_ends};
    listen_to_events(&events);
    happens_before_start();
}
