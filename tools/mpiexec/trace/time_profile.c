/* Divides time among activities. */
#include "tools/mpiexec/trace/time_profile.h"

/* Less than this between two calls is the cost of making and logging them. */
#define SHORTEST_COMPUTING_NS 300

/* The time that is being added to a profile: a piece of a path, or a nanosecond as a sample. */
static struct slice {
    struct lane_span span;
    int ends_wait;
    double weight;
    int event; /* whose call, or the time before it, is being added */
} slice;

static int final_wait; /* that the whole path ends */

int compare_amounts(const void *left, const void *right)
{
    const struct amount *first = left, *second = right;
    ORDER_BY(activity);
    ORDER_BY(longest.lane);
    return 0;
}

void merge_amounts(struct time_profile *profile)
{
    SORT(*profile, compare_amounts);
    int count = 0;
    for (int i = 0; i < profile->count; i++) {
        struct amount next = profile->at[i];
        if (count && compare_amounts(&profile->at[count - 1], &next) == 0) {
            struct amount like = profile->at[--count];
            double ns = like.ns + next.ns;
            next = span_length_ns(like.longest) >= span_length_ns(next.longest) ? like : next;
            next.ns = ns;
        }
        profile->at[count++] = next;
    }
    profile->count = count;
}

static void make_room_in(struct time_profile *profile)
{
    merge_amounts(profile);
    if (2 * profile->count >= profile->capacity) {
        profile->capacity = 2 * profile->capacity + 32;
        profile->at = reallocate(profile->at, (size_t)profile->capacity, sizeof *profile->at);
    }
}

/* The many short steps under a lock that another rank waits for are one cause. */
static struct amount as_holding(struct amount amount)
{
    if (slice.ends_wait < 0 || waits.all.at[slice.ends_wait].lateness != LATE_UNLOCK)
        return amount;
    const struct epoch *held = lock_held_at(slice.event);
    if (!held) {
        amount.ends_wait = final_wait;
        return amount;
    }
    struct lane_span hold = {slice.span.lane, held->start_ns,
                             run.events.at[held->closed_by].end_ns};
    enum activity_kind kind = activity_at(amount.activity)->kind;
    if (kind < ACTIVITY_COMPUTING ||
        (kind == ACTIVITY_COMPUTING && span_length_ns(amount.longest) > span_length_ns(hold) / 4))
        return amount;
    return (struct amount){activity_of_hold(held), amount.ns, hold, amount.ends_wait};
}

static void append(struct time_profile *profile, struct amount amount)
{
    if (profile->count == profile->capacity)
        make_room_in(profile);
    profile->at[profile->count++] = amount;
}

static void add_amount(struct time_profile *profile, int activity, uint64_t from_ns, uint64_t to_ns,
                       double share)
{
    uint64_t first_ns = MAX(from_ns, slice.span.from_ns), last_ns = MIN(to_ns, slice.span.to_ns);
    if (last_ns <= first_ns || share <= 0)
        return;
    double ns = share * slice.weight * (double)(last_ns - first_ns);
    append(profile, as_holding((struct amount){
                        activity, ns, {slice.span.lane, from_ns, to_ns}, slice.ends_wait}));
}

/* While ranks are still being started, that is what takes the cores and holds up the calls. */
static void add_after_start_up(struct time_profile *profile, int activity, uint64_t from_ns,
                               uint64_t to_ns, double share)
{
    add_amount(profile, NO_LOSS, from_ns, MIN(to_ns, waits.all_started_ns), share);
    add_amount(profile, activity, MAX(from_ns, waits.all_started_ns), to_ns, share);
}

static void add_gap(struct time_profile *profile, int index, uint64_t from_ns)
{
    const struct event *event = &run.events.at[index];
    if (from_ns >= event->start_ns)
        return;
    if (event->start_ns - from_ns < SHORTEST_COMPUTING_NS) {
        add_after_start_up(profile, activity_of_call(index), from_ns, event->start_ns, 1);
        return;
    }
    double share = MIN(event->starved_ns / (double)(event->start_ns - from_ns), 1);
    add_amount(profile, computing_before(index), from_ns, event->start_ns, 1 - share);
    add_after_start_up(profile, STARVING, from_ns, event->start_ns, share);
}

static void add_call(struct time_profile *profile, int index, uint64_t from_ns)
{
    const struct event *event = &run.events.at[index];
    double share = activity_of_call(index) == NO_LOSS ? 0 : starving_share(event->lane);
    add_after_start_up(profile, activity_of_call(index), from_ns, event->end_ns, 1 - share);
    add_after_start_up(profile, STARVING, from_ns, event->end_ns, share);
}

/* Stops after so many calls. Returns how many of those are left, or -1 if they were too few. */
static int add_slice(struct time_profile *profile, int calls)
{
    const struct traced_lane *lane = &run.lanes.at[slice.span.lane];
    int i = MAX(event_at(slice.span.lane, slice.span.from_ns), lane->first_event);
    while (i > lane->first_event && run.events.at[i].nested)
        i--;
    for (uint64_t reached_ns = 0;
         i < lane->first_event + lane->event_count && reached_ns < slice.span.to_ns; i++) {
        if (run.events.at[i].nested)
            continue;
        if (calls-- == 0)
            return -1;
        slice.event = i;
        if (run.events.at[i].start_ns > slice.span.from_ns)
            add_gap(profile, i, reached_ns);
        add_call(profile, i, run.events.at[i].start_ns);
        reached_ns = run.events.at[i].end_ns;
    }
    return calls;
}

static bool add_exactly(struct time_profile *profile, struct path_end path, uint64_t from_ns,
                        int calls)
{
    for (; path.ns > from_ns && calls >= 0; path = path_before(path.leg)) {
        const struct leg *leg = &legs[path.leg];
        slice = (struct slice){
            {leg->lane, MAX(leg->start_ns, from_ns), path.ns}, path.ends_wait, .weight = 1};
        calls = add_slice(profile, calls);
    }
    return calls >= 0;
}

static void add_samples(struct time_profile *profile, struct path_end path, uint64_t from_ns,
                        int count)
{
    double step_ns = (double)(path.ns - from_ns) / count;
    for (int sample = count; sample-- > 0;) {
        /* Samples at even distances could keep step with a loop. */
        uint64_t ns = from_ns + (uint64_t)((sample + drand48()) * step_ns);
        path = path_around(path, ns);
        slice =
            (struct slice){{legs[path.leg].lane, ns, ns + 1}, path.ends_wait, .weight = step_ns};
        add_slice(profile, count);
    }
}

void measure_path(struct time_profile *profile, struct path_end path, uint64_t from_ns,
                  int most_calls)
{
    profile->count = 0;
    final_wait = path.ends_wait;
    if (!add_exactly(profile, path, from_ns, most_calls)) {
        profile->count = 0;
        add_samples(profile, path, from_ns, most_calls);
    }
    merge_amounts(profile);
}

void add_profile(struct time_profile *sum, const struct time_profile *profile, double weight)
{
    for (int i = 0; i < profile->count; i++) {
        struct amount amount = profile->at[i];
        amount.ns *= weight;
        append(sum, amount);
    }
}

void measure_calls(struct time_profile *profile, int lane)
{
    int first = run.lanes.at[lane].first_event;
    profile->count = 0;
    slice = (struct slice){{lane, 0, run.cut_ns}, -1, .weight = 1};
    for (int i = first; i < first + run.lanes.at[lane].event_count; i++)
        if (!run.events.at[i].nested)
            add_call(profile, i, late_until_ns(i));
    merge_amounts(profile);
}

double late_ns(const struct wait_state *wait)
{
    uint64_t ns = 0, reached_ns = wait_start_ns(wait);
    for (int i = wait->first; i <= wait->last; i++) {
        const struct event *event = &run.events.at[i];
        if (event->nested || activity_of_call(i) == IN_BACKGROUND)
            continue;
        /* A sleep between two polls is a way to wait. */
        if (event->has_napped || event->start_ns - reached_ns < SHORTEST_COMPUTING_NS)
            ns += MIN(event->start_ns, wait->ended_ns) - MIN(reached_ns, wait->ended_ns);
        ns += late_until_ns(i) - event->start_ns;
        reached_ns = event->end_ns;
    }
    return (double)ns;
}
