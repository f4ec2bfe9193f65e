/* The observer that times each call. A call enters the log as it starts, so one that never returns
 * is there too. */
#include "src/base/observer.h"
#include "src/shm/wait.h"
#include "src/trace/lane.h"
#include "src/trace/trace.h"

/* A program that does no more than this between two polls is only waiting. */
#define POLLING_GAP_US 2

static void show_as_current(struct lane *lane, const struct frame *frame)
{
    lane->log->inside_number = frame->site->tally->number;
    lane->log->inside_since = frame->start;
}

static void before(struct call *call)
{
    struct lane *lane = this_lane();
    if (UNLIKELY(lane->depth == lane->frame_capacity)) {
        lane->frame_capacity += 8;
        lane->frames = reallocate(lane->frames, (size_t)lane->frame_capacity, sizeof *lane->frames);
    }
    struct site *site = lane_site(lane, call->site);
    struct call_record *record = lane_append(lane, sizeof *record);
    struct frame *frame = &lane->frames[lane->depth];
    *frame = (struct frame){call, site, record, now_ticks(), .idle_before = this_thread.idle_time};
    site->tally->totals.calls++;
    show_as_current(lane, frame);
    if (record) {
        *record =
            (struct call_record){RECORD_CALL, .depth = MIN(lane->depth, 63),
                                 .tally = (uint32_t)site->tally->number, .start = frame->start};
        log_arguments(lane, site, call);
    }
    lane->depth++;
}

/* A loop of polls would fill the log in a moment, so one record stands for a run of them. */
static void fold_poll(struct lane *lane, struct call_record *poll)
{
    struct call_record *run = lane->latest_poll;
    if (!run || run + 1 != poll || (char *)(poll + 1) != lane->room || run->tally != poll->tally ||
        run->repeats == UINT16_MAX ||
        poll->start - run->end > POLLING_GAP_US * trace->ticks_per_us) {
        lane->latest_poll = poll;
        return;
    }
    run->repeats++;
    run->end = poll->end;
    run->waiting = run->end - run->start;
    *poll = (struct call_record){0};
    lane->room = (char *)poll;
}

/* True for a poll that found nothing. */
static bool run_sequel(struct lane *lane, const struct frame *frame)
{
    const struct site *site = frame->site;
    if (site->sequel == SEQUEL_POLL)
        return !*(const int *)frame->call->arguments[site->flag_at].pointer;
    if (site->sequel == SEQUEL_RENAME)
        fetch_add(&namings, 1);
    else
        count_access(lane, frame);
    return false;
}

static void after(struct call *call, int error)
{
    struct lane *lane = this_lane();
    if (UNLIKELY(!lane->depth || lane->frames[lane->depth - 1].call != call))
        return; /* it began before another thread had started MPI */
    struct frame *frame = &lane->frames[--lane->depth];
    bool in_vain = frame->site->sequel && !error && run_sequel(lane, frame);
    uint64_t end = now_ticks(), time = end - frame->start;
    uint64_t waiting = in_vain ? time : this_thread.idle_time - frame->idle_before;

    struct totals *totals = &frame->site->tally->totals;
    totals->time += time - frame->inner_time;
    totals->waiting += waiting - MIN(waiting, frame->inner_waiting);
    lane->log->ended = end;
    lane->log->inside_since = 0;
    if (UNLIKELY(lane->depth)) {
        frame[-1].inner_time += time;
        frame[-1].inner_waiting += waiting;
        show_as_current(lane, &frame[-1]);
    }

    struct call_record *record = frame->record;
    if (!record)
        return;
    record->waiting = waiting;
    record->end = end;
    if (UNLIKELY(error))
        record->failed = true;
    if (in_vain) {
        record->in_vain = true;
        fold_poll(lane, record);
    }
}

void trace_init(void)
{
    static const struct call_observer observer = {before, after};
    if (!job->trace)
        return;
    trace = shared_at(job->trace);
    wait_clock = now_ticks;
    call_observer_add(&observer);
    traffic_listen();
}

void trace_opening(void)
{
    if (trace)
        before(this_thread.call);
}

void trace_closing(void)
{
    if (trace)
        after(this_thread.call, MPI_SUCCESS);
}
