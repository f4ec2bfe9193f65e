/* The run's clock, its lanes and their totals: all that needs no log. */
#include "tools/mpiexec/trace/run.h"

#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/fates.h"
#include "tools/mpiexec/report/diagnosis.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

struct traced_run run;

/* The two clocks at one moment. Two such moments give the length of a tick. */
struct moment {
    uint64_t ticks, ns;
};

static struct moment begun;
static double ns_per_tick;
static uint64_t origin_ticks;

/* Being descheduled between the two readings would spoil them, so this takes the best of a few. */
static struct moment this_moment(void)
{
    struct moment best = {0};
    uint64_t least_doubt = UINT64_MAX;
    for (int try = 0; try < 4; try++) {
        uint64_t before = now_ticks(), ns = program_time_ns(), doubt = now_ticks() - before;
        if (doubt < least_doubt)
            best = (struct moment){before + doubt / 2, ns};
        least_doubt = MIN(least_doubt, doubt);
    }
    return best;
}

static uint64_t measure_ticks(void)
{
    struct moment now = this_moment();
    ns_per_tick = (double)(now.ns - begun.ns) / (double)(now.ticks - begun.ticks);
    return now.ticks;
}

void run_begin(bool is_brief)
{
    begun = this_moment();
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    measure_ticks();
    job_note()->trace = shared_allocate_or_die(sizeof(struct trace));
    *(struct trace *)shared_at(job_note()->trace) =
        (struct trace){is_brief, .ticks_per_us = (uint64_t)(1000 / ns_per_tick) + 1};
}

uint64_t span_ns(uint64_t ticks)
{
    return (uint64_t)((double)ticks * ns_per_tick);
}

uint64_t time_ns(uint64_t ticks)
{
    return span_ns(ticks - MIN(ticks, origin_ticks));
}

uint64_t run_time_ns(uint64_t program_ns)
{
    return time_ns(begun.ticks + (uint64_t)((double)(program_ns - begun.ns) / ns_per_tick));
}

struct phrase name_duration(uint64_t ns)
{
    struct phrase name = {""};
    double unit = ns < 999500 ? 1e3 : ns < 999500000 ? 1e6 : 1e9, amount = (double)ns / unit;
    APPEND(name.text, "%.*f %s", (amount < 9.995) + (amount < 99.95), amount,
           unit == 1e3   ? "us"
           : unit == 1e6 ? "ms"
                         : "s");
    return name;
}

struct phrase name_lane(const struct traced_lane *lane)
{
    struct phrase name = process_name(lane->process);
    if (lane->thread)
        APPEND(name.text, ", thread %d", lane->thread);
    return name;
}

static bool is_about_datatypes(call_site site)
{
    const struct call_info *info = site_info(site);
    return call_takes(info, PARAMETER_DATATYPE) && !call_takes(info, PARAMETER_BUFFER);
}

bool is_made_by_bindings(const struct place *place, call_site site)
{
    return place->library == IN_FORTRAN_BINDINGS && is_about_datatypes(site);
}

static int spot_of(int process, call_site site)
{
    static struct table known;
    const struct place *place = place_of(process, site);
    if (is_made_by_bindings(place, site))
        return -1;
    site = (call_site)site_info(site)->base_id << SITE_ADDRESS_BITS;
    char *key = format_string("%s %s %s", site_info(site)->name, place->text,
                              place->source ? place->source
                              : place->file ? place->file
                                            : "");
    int spot = table_number(&known, key, strlen(key));
    free(key);
    return spot < run.spots.count ? spot : PUSH(run.spots, (struct spot){site, place});
}

/* The list goes from the latest lane to the first. */
static void add_lanes(int process, shared_offset block)
{
    const struct lane_log *log = block ? shared_at(block) : NULL;
    if (log && log->earlier)
        add_lanes(process, log->earlier);
    int thread = run.lanes.count - run.first_lanes.at[process];
    PUSH(run.lanes, (struct traced_lane){process, thread, log, .stuck_at = -1});
    if (log)
        origin_ticks = MIN(origin_ticks, log->began);
}

static void read_tallies(struct traced_lane *lane)
{
    for (shared_offset next = lane->log->latest_tally; next;) {
        const struct tally *tally = shared_at(next);
        next = tally->earlier;
        if (!lane->tallies.at) {
            lane->tallies.count = (int)tally->number + 1;
            lane->tallies.at = allocate(tally->number + 1, sizeof *lane->tallies.at);
        }
        struct lane_tally *copy = &lane->tallies.at[tally->number];
        *copy = (struct lane_tally){spot_of(lane->process, tally->site), tally->totals};
        copy->totals.time = span_ns(copy->totals.time);
        copy->totals.waiting = MIN(span_ns(copy->totals.waiting), copy->totals.time);
        if (lane->log->inside_since && lane->log->inside_number == tally->number)
            lane->stuck_at = copy->spot;
    }
}

static bool has_finalized(const struct traced_lane *lane)
{
    return load_acquire32(&process_at(lane->process)->stage) == STAGE_FINALIZED;
}

/* A rank's own last words say more than its exit status, and come sooner. */
static void find_fate(struct traced_lane *lane, uint64_t stopped_ns)
{
    const struct finding *finding = diagnosis_own_failure(lane->process);
    const struct fate *fate = fate_of(lane->process);
    if (!finding && !fate)
        return;
    lane->fate = finding ? finding->kind : fate->name;
    uint64_t fate_ns = run_time_ns(finding ? finding->program_ns : fate->program_ns);
    lane->ended_ns = MAX(lane->ended_ns, MIN(fate_ns, stopped_ns));
    if (!lane->log)
        lane->began_ns = lane->ended_ns;
}

/* Proving a deadlock or ending a job takes far longer than a small program runs. So a failed run
 * ends a little after the last thing that happened in it, unless it was interrupted. */
static void find_end(uint64_t stopped_ns)
{
    bool all_finalized = true, cause_is_known = ending.status == EXIT_DEADLOCK;
    for (struct traced_lane *lane = run.lanes.at; lane < run.lanes.at + run.lanes.count; lane++) {
        if (lane->log) {
            lane->began_ns = time_ns(lane->log->began);
            lane->ended_ns = time_ns(MAX(lane->log->ended, lane->log->inside_since));
            all_finalized &= has_finalized(lane);
        }
        if (!lane->thread)
            find_fate(lane, stopped_ns);
        run.end_ns = MAX(run.end_ns, lane->ended_ns);
        cause_is_known |= lane->fate != NULL;
    }
    if (!all_finalized)
        run.end_ns = cause_is_known ? MIN(run.end_ns + run.end_ns / 3, stopped_ns) : stopped_ns;
}

static void end_lane(struct traced_lane *lane)
{
    const struct traced_lane *first = &run.lanes.at[run.first_lanes.at[lane->process]];
    uint64_t last_ns = first->fate ? MAX(first->ended_ns, lane->ended_ns) : run.end_ns;
    if (lane->stuck_at >= 0) {
        struct totals *totals = &lane->tallies.at[lane->log->inside_number].totals;
        uint64_t stuck_ns = last_ns - MIN(last_ns, time_ns(lane->log->inside_since));
        totals->time += stuck_ns;
        totals->waiting += stuck_ns;
    }
    if (lane->stuck_at >= 0 || (!lane->thread && !has_finalized(lane)))
        lane->ended_ns = last_ns;
}

void run_end(void)
{
    uint64_t stopped = origin_ticks = measure_ticks();
    for (int process = 0; process < (int)load_acquire32(&job->process_count); process++) {
        PUSH(run.first_lanes, run.lanes.count);
        add_lanes(process, note_of_process(process_at(process))->trace_log);
    }
    find_end(time_ns(stopped));
    for (struct traced_lane *lane = run.lanes.at; lane < run.lanes.at + run.lanes.count; lane++) {
        if (lane->log) {
            read_tallies(lane);
            end_lane(lane);
        }
    }
    uint64_t cut_at = load_acquire(&((struct trace *)shared_at(job_note()->trace))->cut_at);
    run.is_cut = cut_at;
    run.cut_ns = cut_at ? MIN(time_ns(cut_at), run.end_ns) : run.end_ns;
}
