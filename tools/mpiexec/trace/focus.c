/* Finds the call that the job's first report is about among the calls of the trace. */
#include "tools/mpiexec/trace/focus.h"

#include "call_ids.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/report/report.h"
#include "tools/mpiexec/trace/run.h"

#include <string.h>

/* A site may name no function: then it is a line where a binding or a script has failed. */
static bool is_made_at(const struct event *event, const struct subject *subject)
{
    const struct spot *spot = &run.spots.at[event->spot];
    bool is_same_function = site_call_id(subject->site)
                                ? site_base_id(spot->site) == site_base_id(subject->site)
                                : event->failed || event->unfinished;
    return is_same_function &&
           strcmp(spot->place->text, place_of(subject->process, subject->site)->text) == 0;
}

static bool is_meant(const struct event *event, const struct subject *subject)
{
    if (subject->was_cut_short)
        return event->unfinished;
    uint64_t noticed_ns = run_time_ns(subject->program_ns);
    /* What is left of a log may well have an earlier call from the same line. */
    if (run.is_cut && noticed_ns > run.cut_ns && !event->unfinished &&
        !(event->failed && event->end_ns > run.cut_ns))
        return false;
    return subject->site && (event->start_ns <= noticed_ns || event->unfinished) &&
           is_made_at(event, subject);
}

static int latest_meant(const struct traced_lane *lane, const struct subject *subject)
{
    for (int i = lane->first_event + lane->event_count; i-- > lane->first_event;)
        if (is_meant(&run.events.at[i], subject))
            return i;
    return -1;
}

/* Several threads may have come by one line. */
static bool is_likelier(const struct event *one, const struct event *other)
{
    return one->failed != other->failed           ? one->failed
           : one->unfinished != other->unfinished ? one->unfinished
                                                  : one->start_ns > other->start_ns;
}

static bool asks_about_error(const struct event *event)
{
    int id = site_call_id(run.spots.at[event->spot].site);
    return id == CALL_ID_ERROR_CLASS || id == CALL_ID_ERROR_STRING;
}

/* A rank that ends right after an error has most likely given up over it, as Java's ranks do. */
static int final_failure(const struct traced_lane *lane)
{
    int last = lane->first_event + lane->event_count - 1;
    while (last >= lane->first_event && asks_about_error(&run.events.at[last]))
        last--;
    return lane->fate && !run.is_cut && last >= lane->first_event && run.events.at[last].failed
               ? last
               : -1;
}

static struct focus focus_on(const struct subject *subject)
{
    struct focus focus = {run.first_lanes.at[subject->process], -1};
    for (int lane = focus.lane;
         lane < run.lanes.count && run.lanes.at[lane].process == subject->process; lane++) {
        int event = latest_meant(&run.lanes.at[lane], subject);
        if (event >= 0 &&
            (focus.event < 0 || is_likelier(&run.events.at[event], &run.events.at[focus.event])))
            focus = (struct focus){lane, event};
    }
    if (focus.event < 0)
        focus.event = final_failure(&run.lanes.at[focus.lane]);
    return focus;
}

struct focus find_focus(void)
{
    if (!run.lanes.count || (!ending.status && !ending.stopping))
        return (struct focus){-1, -1};
    if (ending.has_culprit)
        return focus_on(&(struct subject){ending.culprit, .was_cut_short = true});
    for (const struct report *report = reports; report; report = report->next)
        if (report->has_subject && !report->is_warning)
            return focus_on(&report->subject);
    /* No rank is to blame, as when mpiexec cannot write the output. */
    return (struct focus){0, -1};
}
