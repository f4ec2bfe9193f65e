/* Times each call. A call enters the log as it starts, so one that never returns
 * is there too. */
#include "instruments/simulation/events.h"
#include "instruments/trace/lane.h"
#include "instruments/trace/trace.h"

#include <string.h>

/* A program that does no more than this between two polls is only waiting. */
#define POLLING_GAP_US 2
#define MOST_REPEATS 1000000

/* Longer than the system call itself takes. */
#define WAKING_US 50

/* This thread's time with nothing to do. The time that a message is on its way does not count. */
static _Thread_local struct {
    uint64_t time, counted_until, waking_since, transit;
} idle __attribute__((tls_model("initial-exec")));

static void show_as_current(struct lane *lane, const struct open_call *frame)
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
    bool is_logged = lane_has_room(lane);
    struct open_call *frame = &lane->frames[lane->depth];
    *frame = (struct open_call){call, site, .start = now_ticks(), .idle_before = idle.time};
    site->tally->totals.calls++;
    show_as_current(lane, frame);
    if (is_logged) {
        frame->head = (struct call_head *)lane->room;
        uint8_t *end = put_number(lane->room + sizeof *frame->head, site->tally->number);
        lane_end_record(lane, RECORD_CALL, lane_put_time(lane, end, frame->start));
        frame->record_end = lane->room;
        if (UNLIKELY(lane->depth))
            frame->head->nested = true;
        log_arguments(lane, site, call);
    }
    if (sample_is_due(lane, frame->start) || UNLIKELY(lane->is_polling & lane->mostly_sleeps))
        log_gap(lane, frame->start);
    lane->depth++;
}

/* A loop of polls would fill the log in a moment, so one record stands for a run of them. */
static void fold_poll(struct lane *lane, const struct open_call *poll, uint64_t end)
{
    struct open_call *run = &lane->poll;
    uint8_t *record = (uint8_t *)poll->head;
    if (run->site != poll->site || run->record_end != record || poll->record_end != lane->room ||
        run->head->repeats == MOST_REPEATS ||
        poll->start - run->start - run->head->time > POLLING_GAP_US * trace->ticks_per_us) {
        *run = *poll;
        return;
    }
    run->head->repeats++;
    run->head->time = end - run->start;
    memset(record, 0, (size_t)(lane->room - record));
    lane->room = record;
    lane->clock = run->start;
}

/* True for a poll that found nothing. */
static bool run_epilogue(struct lane *lane, const struct open_call *frame)
{
    const struct site *site = frame->site;
    if (site->epilogue == EPILOGUE_POLL)
        return !*(const int *)frame->call->arguments[site->flag_at].pointer;
    if (site->epilogue == EPILOGUE_RENAME)
        fetch_add(&namings, 1);
    else if (site->epilogue == EPILOGUE_LOCK)
        log_lock(lane, frame);
    else
        count_access(lane, frame);
    return false;
}

static void after(struct call *call, int error)
{
    struct lane *lane = this_lane();
    if (UNLIKELY(!lane->depth || lane->frames[lane->depth - 1].call != call))
        return; /* it began before another thread had started MPI */
    struct open_call *frame = &lane->frames[--lane->depth];
    bool in_vain = frame->site->epilogue && !error && run_epilogue(lane, frame);
    if (UNLIKELY(frame->site->request_at >= 0) && !error)
        log_number(lane, RECORD_REQUEST_MADE,
                   *(const uintptr_t *)call->arguments[frame->site->request_at].pointer);
    uint64_t end = now_ticks(), time = end - frame->start;
    if (sample_is_due(lane, end))
        take_sample(lane, end);
    lane->is_polling = in_vain;
    uint64_t waiting = in_vain ? time : idle.time - frame->idle_before;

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

    if (!frame->head)
        return;
    *frame->head = (struct call_head){RECORD_CALL,
                                      lane->depth > 0,
                                      true,
                                      error != MPI_SUCCESS,
                                      in_vain,
                                      time,
                                      {in_vain ? 0 : (float)waiting}};
    if (in_vain)
        fold_poll(lane, frame, end);
}

static void rest_begins(bool again)
{
    if (!again)
        idle.counted_until = now_ticks();
    idle.transit = transit_ns;
}

static void rest_ends(void)
{
    uint64_t now = now_ticks();
    idle.time += now - MIN(now, idle.counted_until + transit_ns - idle.transit);
    idle.counted_until = now;
}

static void waking_begins(void)
{
    idle.waking_since = now_ticks();
}

/* The woken rank may take this one's core. Getting it back is waiting, not communicating. */
static void waking_ends(void)
{
    uint64_t time = now_ticks() - idle.waking_since;
    idle.time += time > WAKING_US * trace->ticks_per_us ? time : 0;
}

void trace_init(void)
{
    static const struct events events = {.call_begins = before,
                                         .call_ends = after,
                                         .rest_begins = rest_begins,
                                         .rest_ends = rest_ends,
                                         .waking_begins = waking_begins,
                                         .waking_ends = waking_ends};
    if (!job_note()->trace)
        return;
    trace = shared_at(job_note()->trace);
    listen_to_events(&events);
    traffic_listen();
}

void trace_opening(void)
{
    if (trace)
        before(this_thread.call);
}

void trace_closing(void)
{
    if (!trace)
        return;
    after(this_thread.call, MPI_SUCCESS);
    take_sample(this_lane(), now_ticks());
}
