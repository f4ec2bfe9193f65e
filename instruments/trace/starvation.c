/* Tells computing from waiting for a core, and from sleeping, by the kernel's figures for the
 * thread. Reading them takes microseconds, so that is done at most once in a millisecond. */
#include "instruments/trace/lane.h"

/* A shorter time between two calls holds neither a sleep nor another program's turn. */
#define SHORTEST_GAP_NS 20000

static uint64_t ns_of(uint64_t ticks)
{
    return program_clock ? ticks : ticks * 1000 / trace->ticks_per_us;
}

uint64_t take_sample(struct lane *lane, uint64_t now)
{
    struct thread_times times = own_thread_times();
    if (!times.is_known)
        times = lane->sample;
    /* A simulated rank always has a core. */
    uint64_t starved_ns = program_clock ? 0 : times.queued_ns - lane->sample.queued_ns;
    uint64_t awake_ns = times.running_ns - lane->sample.running_ns + starved_ns;
    lane->mostly_sleeps = times.is_known && awake_ns < ns_of(now - lane->sampled_at) / 2;
    lane->log->starved_ns += starved_ns;
    lane->sample = times;
    lane->sampled_at = now;
    return starved_ns;
}

void log_gap(struct lane *lane, uint64_t now)
{
    uint64_t starved_ns = sample_is_due(lane, now) ? take_sample(lane, now) : 0;
    uint64_t gap_ns = ns_of(now - MIN(now, lane->log->ended));
    if (gap_ns < SHORTEST_GAP_NS || lane->depth)
        return;
    if (lane->is_polling && lane->mostly_sleeps)
        log_number(lane, RECORD_NAPPED, gap_ns);
    else if (starved_ns)
        log_number(lane, RECORD_STARVED, MIN(starved_ns, gap_ns));
}
