/* Races between a rank's own loads and stores and the accesses to its windows.
 *
 * A record says how much its origin knew of the target's time. What the target touched after that
 * races with the access, until it learns that the access is complete. It learns only as a call
 * ends, and looks here just before. So it does not matter which of the two really came first.
 */
#include "instruments/check/history.h"
#include "instruments/check/imports.h"
#include "instruments/check/window_watch.h"

/* The longest write that passes for a flag. */
#define FLAG_BYTES 8

struct scope {
    bool call_polls;
    bool has_grown;
    uint64_t settled; /* examined runs were compared with all touches up to this time */
};

static bool find_touch(const struct record *record, const struct scope *scope, bool stores,
                       struct past_touch *touch)
{
    const struct stripe *stripe = &record->stripe;
    for (uint64_t i = scope->has_grown ? 0 : record->examined; i < stripe->count; i++) {
        uint64_t start = stripe->start + i * stripe->stride;
        uint64_t time = i < record->examined ? MAX(record->seen, scope->settled) : record->seen;
        if (history_find(start, start + stripe->length, stores, time, touch))
            return true;
    }
    return false;
}

static bool is_open(const struct record *record)
{
    return !record->is_buffer && !record_is_past(record);
}

static bool may_be_flag(const struct record *record)
{
    return record->writes && !record->is_active && record->stripe.length <= FLAG_BYTES;
}

/* A loop whose first look finds the flag makes no call, so it is enough that there is one to make.
 */
static bool is_poll(const struct past_touch *load, const struct scope *scope)
{
    return load->is_poll || scope->call_polls ||
           (!site_call_id(load->site) && may_import_poll(load->site));
}

/* MPI lets a rank poll its window for a flag. Having seen it, the rank knows what its writer knew.
 */
static void follow_polls(struct log *log, const struct scope *scope)
{
    struct past_touch load;
    for (struct record *record = log->records; record < log->records + log->count; record++) {
        if (may_be_flag(record) && is_open(record) && find_touch(record, scope, false, &load) &&
            is_poll(&load, scope)) {
            record_witness(record);
            vector_clock_acquire_at_once(log_clock(log, OF_WRITES));
        }
    }
}

static const char *advice_for(const struct record *record, bool stores)
{
    if (record->is_active)
        return stores
                   ? "Store before the call that opens the epoch, or after the one that closes it."
                   : "Read the window after the call that closes the epoch, or before the one "
                     "that opens it.";
    if (record->process == self->index)
        return "Call MPI_Win_flush or MPI_Win_unlock between the two.";
    return "Put a barrier or a message between the two; if the access is first, after its flush or "
           "unlock. Or have both ranks lock the window, one of them exclusively.";
}

static struct finding *describe_race(const struct window *window, const struct record *record,
                                     const struct past_touch *touch, bool stores)
{
    struct finding *finding = finding_new(
        stores ? "store under access" : "load under access", "%s %s %s while %s could be %s them",
        own_name().text, stores ? "stored into" : "read",
        describe_bytes(window, window->rank, touch->start, touch->end).text,
        site_info(record->site)->name, record->writes ? "writing" : "reading");
    bool is_call = site_call_id(touch->site);
    finding_mention(finding, THIS_PROCESS, touch->site, "%s%s%s these bytes",
                    is_call ? site_info(touch->site)->name : "", is_call ? " " : "",
                    stores ? "writes" : "reads");
    record_mention(finding, record, "them");
    record_explain(finding, record, self->index, false);
    APPEND(finding->advice, "%s", advice_for(record, stores));
    if (!stores && may_be_flag(record) && record->process != self->index)
        APPEND(finding->advice, " A loop that polls for a flag should call MPI_Win_sync.");
    return finding;
}

static struct finding *find_race(const struct window_watch *watch, struct log *log,
                                 const struct scope *scope, bool *initializes)
{
    struct past_touch touch;
    for (struct record *record = log->records; record < log->records + log->count; record++) {
        bool stores = is_open(record) && find_touch(record, scope, true, &touch);
        if (stores ||
            (is_open(record) && record->writes && find_touch(record, scope, false, &touch))) {
            record_witness(record); /* so that it is reported once */
            *initializes = stores && !record->is_active && record->process != self->index &&
                           (!watch->began || (watch->began_by_lock && touch.time <= watch->began));
            return describe_race(watch->window, record, &touch, stores);
        }
        record->examined = record->stripe.count;
    }
    return NULL;
}

/* Many programs fill a new window and lock it, with no barrier between. That races too, but they
 * work in practice, so it is only a warning. */
static void conclude(struct window_watch *watch, struct finding *finding, bool initializes)
{
    if (!initializes)
        finding_raise(finding);
    else if (watch->began)
        finding_warn(finding);
    else if (watch->early_store)
        finding_discard(finding);
    else
        watch->early_store = finding;
}

void touches_end_initialization(struct window_watch *watch, bool locks)
{
    if (watch->began)
        return;
    watch->began = own_time();
    watch->began_by_lock = locks;
    if (watch->early_store)
        conclude(watch, watch->early_store, locks);
}

/* Locks the watch's log and returns it, if there is anything new to compare. */
static struct log *lock_if_changed(const struct window_watch *watch, const struct scope *scope)
{
    struct log *log = shared_at(watch->log);
    if (!log->has_history ||
        (!scope->has_grown && load_acquire(&log->additions) == watch->additions))
        return NULL;
    spin_lock(&log->lock);
    return log;
}

void touches_examine(bool call_polls)
{
    static uint64_t settled;
    struct scope scope = {call_polls, history_has_grown(), settled};
    settled = own_time() - 1;
    /* A flag in one window may announce data in another. */
    LIST_EACH (link, &watches) {
        struct log *log = lock_if_changed(CONTAINER_OF(link, struct window_watch, link), &scope);
        if (log) {
            follow_polls(log, &scope);
            spin_unlock(&log->lock);
        }
    }
    LIST_EACH (link, &watches) {
        struct window_watch *watch = CONTAINER_OF(link, struct window_watch, link);
        for (struct log *log; (log = lock_if_changed(watch, &scope));) {
            follow_polls(log, &scope);
            bool initializes = false;
            struct finding *finding = find_race(watch, log, &scope, &initializes);
            if (!finding)
                watch->additions = load_relaxed(&log->additions);
            spin_unlock(&log->lock);
            if (!finding)
                break;
            conclude(watch, finding, initializes);
        }
    }
}
