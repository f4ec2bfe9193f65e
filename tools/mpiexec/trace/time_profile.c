/* Divides a span of a lane's time among activities and wait states. */
#include "tools/mpiexec/trace/time_profile.h"

/* Less than this between two calls is the cost of making and logging them. */
#define SHORTEST_COMPUTING_NS 300

/* The time that is being added to a profile: all of its span, or a nanosecond as a sample. */
static struct slice {
    uint64_t from_ns, to_ns;
    double weight;
} slice;

static double overlap_ns(uint64_t from_ns, uint64_t to_ns)
{
    from_ns = MAX(from_ns, slice.from_ns);
    to_ns = MIN(to_ns, slice.to_ns);
    return to_ns > from_ns ? slice.weight * (double)(to_ns - from_ns) : 0;
}

static void add_amount(struct time_profile *profile, int activity, uint64_t from_ns, uint64_t to_ns,
                       double share)
{
    double ns = share * overlap_ns(from_ns, to_ns);
    if (ns <= 0)
        return;
    if (profile->amount_of[activity] < 0) {
        profile->amount_of[activity] = profile->amounts.count;
        profile->amounts.at[profile->amounts.count++] = (struct amount){.activity = activity};
    }
    struct amount *amount = &profile->amounts.at[profile->amount_of[activity]];
    amount->ns += ns;
    if (to_ns - from_ns > amount->to_ns - amount->from_ns)
        *amount = (struct amount){activity, amount->ns, from_ns, to_ns};
}

/* While ranks are still being started, that is what takes the cores and holds up the calls. */
static void add_after_start_up(struct time_profile *profile, int activity, uint64_t from_ns,
                               uint64_t to_ns, double share)
{
    add_amount(profile, START_UP, from_ns, MIN(to_ns, waits.all_started_ns), share);
    add_amount(profile, activity, MAX(from_ns, waits.all_started_ns), to_ns, share);
}

static void add_waiting(struct time_profile *profile, int event, uint64_t from_ns, uint64_t to_ns)
{
    double ns = overlap_ns(from_ns, to_ns);
    if (ns > 0)
        PUSH(profile->waited, (struct part_of_wait){waits.of_event[event], ns});
    profile->waited_ns += ns;
}

static void add_gap(struct time_profile *profile, int index, uint64_t from_ns)
{
    const struct event *event = &run.events.at[index];
    const struct wait_state *wait = wait_of(index);
    if (from_ns >= event->start_ns)
        return;
    bool is_short = event->start_ns - from_ns < SHORTEST_COMPUTING_NS;
    /* A sleep between two polls is a way to wait. */
    if (wait && wait->culprit >= 0 && index > wait->first && (is_short || event->has_napped)) {
        uint64_t until_ns = MAX(MIN(event->start_ns, wait->ended_ns), from_ns);
        add_waiting(profile, index, from_ns, until_ns);
        from_ns = until_ns;
    }
    if (is_short) {
        add_after_start_up(profile, activity_of_call(index), from_ns, event->start_ns, 1);
        return;
    }
    if (profile->leaves_out_computing)
        return;
    double share = MIN(event->starved_ns / (double)(event->start_ns - from_ns + 1), 1);
    add_amount(profile, computing_before(index), from_ns, event->start_ns, 1 - share);
    add_after_start_up(profile, STARVING, from_ns, event->start_ns, share);
}

static void add_call(struct time_profile *profile, int index)
{
    const struct event *event = &run.events.at[index];
    uint64_t until_ns = late_until_ns(index);
    double share = activity_of_call(index) == START_UP ? 0 : starving_share(event->lane);
    add_waiting(profile, index, event->start_ns, until_ns);
    add_after_start_up(profile, activity_of_call(index), until_ns, event->end_ns, 1 - share);
    add_after_start_up(profile, STARVING, until_ns, event->end_ns, share);
}

/* `first` is the lane's latest event that had begun at the start of the slice, or its first. */
static void add_slice(struct time_profile *profile, int first, int limit)
{
    int i = first;
    while (i > 0 && run.events.at[i].nested)
        i--;
    for (uint64_t reached_ns = slice.from_ns; i < limit && reached_ns < slice.to_ns; i++) {
        if (run.events.at[i].nested)
            continue;
        add_gap(profile, i, reached_ns);
        add_call(profile, i);
        reached_ns = run.events.at[i].end_ns;
    }
}

static void clear_profile(struct time_profile *profile)
{
    if (!profile->amount_of) {
        profile->amount_of = allocate_indexes(activity_count());
        profile->amounts.at = allocate((size_t)activity_count(), sizeof *profile->amounts.at);
    }
    for (int i = 0; i < profile->amounts.count; i++)
        profile->amount_of[profile->amounts.at[i].activity] = -1;
    profile->amounts.count = profile->waited.count = 0;
    profile->waited_ns = 0;
}

void measure_profile(struct time_profile *profile, struct path_piece span, int most_calls)
{
    const struct traced_lane *lane = &run.lanes.at[span.lane];
    clear_profile(profile);
    profile->span = span;
    if (!lane->event_count)
        return;
    int first = MAX(event_at(span.lane, span.from_ns), lane->first_event);
    int limit = lane->first_event + lane->event_count;
    if (limit - first <= most_calls || run.events.at[first + most_calls].start_ns >= span.to_ns) {
        slice = (struct slice){span.from_ns, span.to_ns, 1};
        add_slice(profile, first, limit);
        return;
    }
    /* The samples are not evenly spaced, or they could keep step with a loop. */
    double step_ns = (double)(span.to_ns - span.from_ns) / most_calls;
    for (int sample = 0; sample < most_calls; sample++) {
        uint64_t ns = span.from_ns + (uint64_t)((sample + drand48()) * step_ns);
        slice = (struct slice){ns, ns + 1, step_ns};
        add_slice(profile, MAX(event_at(span.lane, ns), first), limit);
    }
}
