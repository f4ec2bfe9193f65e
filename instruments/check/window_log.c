/* The latest accesses to each rank's part of a window, and the conflicts among them. */
#include "instruments/check/window_watch.h"

#include <inttypes.h>
#include <string.h>

/* An irregular datatype is judged by its first so many stripes. */
#define STRIPES_PER_ACCESS 32

size_t log_bytes(void)
{
    return sizeof(struct log) + LOG_CLOCKS * vector_clock_bytes();
}

struct vector_clock *log_clock(struct log *log, enum log_clock which)
{
    return (struct vector_clock *)((char *)(log + 1) + which * vector_clock_bytes());
}

void record_witness(struct record *record)
{
    record->witness = self->index;
    record->witnessed = own_time();
}

bool record_is_past(const struct record *record)
{
    return (record->completed && record->completed <= time_known_of(record->process)) ||
           (record->witnessed && record->witnessed <= time_known_of(record->witness));
}

static uint64_t run_start(const struct stripe *stripe, uint64_t index)
{
    return stripe->start + index * stripe->stride;
}

static uint64_t first_run_ending_after(const struct stripe *stripe, uint64_t address)
{
    uint64_t end = stripe->start + stripe->length;
    return address < end ? 0 : (address - end) / stripe->stride + 1;
}

/* Finds the first bytes that both have. */
static bool stripes_overlap(const struct stripe *few, const struct stripe *many, uint64_t *start,
                            uint64_t *end)
{
    if (few->start >= run_start(many, many->count) || many->start >= run_start(few, few->count))
        return false;
    if (few->count > many->count)
        return stripes_overlap(many, few, start, end);
    uint64_t first = first_run_ending_after(few, many->start);
    /* With equal strides the pattern repeats, as it does for the columns of a grid. */
    uint64_t last = few->stride == many->stride ? MIN(first + 2, few->count) : few->count;
    for (uint64_t i = first; i < last; i++) {
        uint64_t j = first_run_ending_after(many, run_start(few, i));
        *start = MAX(run_start(few, i), run_start(many, j));
        *end = MIN(run_start(few, i) + few->length, run_start(many, j) + many->length);
        if (j < many->count && *start < *end)
            return true;
    }
    return false;
}

struct phrase describe_bytes(const struct window *window, int rank, uint64_t start, uint64_t end)
{
    struct phrase words = {""};
    /* After MPI_Win_free, only the watch knows. */
    uint64_t base =
        (rank == window->rank ? watch_of(window)->memory : part_of(window, rank)->memory).address;
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        APPEND(words.text, "addresses %#" PRIx64 " to %#" PRIx64, start, end - 1);
    else
        APPEND(words.text, "bytes %" PRIu64 " to %" PRIu64, start - base, end - base - 1);
    APPEND(words.text, " of %s's window", process_name(window->group->processes[rank]).text);
    return words;
}

static const char *verb_of(const struct record *record)
{
    if (record->is_buffer)
        return record->writes ? "has its result in" : "takes its data from";
    return !record->writes ? "reads" : record->element ? "updates" : "writes";
}

void record_mention(struct finding *finding, const struct record *record, const char *bytes)
{
    finding_mention(finding, record->process, record->site, "%s %s %s",
                    site_info(record->site)->name, verb_of(record), bytes);
    finding->mentions[finding->mention_count - 1].caller = record->caller;
}

void record_explain(struct finding *finding, const struct record *record, int rival, bool is_active)
{
    APPEND(finding->explanation, "%s, so either may come first.",
           record->is_active || is_active ? "An access may happen at any moment of its epoch"
           : record->process == rival
               ? "An access may happen at any moment until MPI_Win_flush or an unlock"
               : "No exclusive lock, message or barrier makes one end before the other begins");
    if (record->is_locally_complete && !record->is_active)
        APPEND(finding->explanation, " A local flush or MPI_Wait only frees the origin's buffer: "
                                     "the data may still be on its way to the target.");
}

static const char *advice_for(const struct record *earlier, const struct record *later)
{
    if (earlier->element && earlier->element == later->element)
        return "Accumulate calls are atomic with each other only if their items line up. Check the "
               "displacements, and the window's disp_unit.";
    if (earlier->element && later->element)
        return "Accumulate calls are atomic with each other only if they use the same basic type.";
    if (earlier->is_buffer || later->is_buffer)
        return "Give the call a buffer outside the window, or complete one of the two first.";
    if (earlier->is_active || later->is_active)
        return "Close the epoch between the two, or check the displacements and counts. If several "
               "calls are meant to update one place, make them all accumulate calls.";
    if (earlier->process == later->process)
        return "Call MPI_Win_flush between the two, or make both accumulate calls, which keep "
               "their order.";
    return "Use MPI_LOCK_EXCLUSIVE, or make both accumulate calls, or put a message or a barrier "
           "between the first one's unlock or flush and the second.";
}

static struct finding *describe_conflict(const struct record *earlier, const struct record *later,
                                         struct phrase bytes)
{
    struct finding *finding =
        finding_new("window conflict", "%s and %s both access %s, in no fixed order",
                    site_info(earlier->site)->name, site_info(later->site)->name, bytes.text);
    finding_mention_this_call(finding, "");
    record_mention(finding, earlier, "the same bytes");
    if (later->is_buffer)
        APPEND(finding->explanation, "This %s %s its own rank's window. ",
               site_info(later->site)->name, verb_of(later));
    record_explain(finding, earlier, later->process, later->is_active);
    APPEND(finding->advice, "%s", advice_for(earlier, later));
    return finding;
}

/* How far into one of its items an address of an accumulate lies. */
static uint64_t place_in_item(const struct record *record, uint64_t address)
{
    return (address - record->stripe.start) % record->stripe.stride % record->element_bytes;
}

static bool are_atomic(const struct record *earlier, const struct record *later, uint64_t address)
{
    return later->element && earlier->element == later->element &&
           place_in_item(earlier, address) == place_in_item(later, address);
}

static bool is_alike(const struct record *earlier, const struct record *later)
{
    return earlier->site == later->site && earlier->caller == later->caller &&
           earlier->process == later->process && earlier->writes == later->writes &&
           earlier->is_buffer == later->is_buffer && earlier->element == later->element &&
           earlier->stripe.length == later->stripe.length;
}

/* The accesses of a loop often continue one stripe, and then need only one record. */
static bool continues(const struct record *earlier, const struct record *later)
{
    const struct stripe *stripe = &earlier->stripe;
    return later->stripe.count == 1 && !earlier->completed && !earlier->witnessed &&
           !earlier->is_locally_complete && earlier->seen == later->seen &&
           earlier->is_copied == later->is_copied &&
           (stripe->count > 1 ? later->stripe.start == run_start(stripe, stripe->count)
                              : later->stripe.start >= stripe->start + stripe->length);
}

static void keep(struct log *log, const struct record *record, struct record *same,
                 struct record *continued)
{
    fetch_add(&log->additions, 1);
    if (same) {
        *same = *record;
    } else if (continued) {
        if (continued->stripe.count++ == 1)
            continued->stripe.stride = record->stripe.start - continued->stripe.start;
    } else {
        log->records[log->count < LOG_RECORDS ? log->count++ : log->overwritten++ % LOG_RECORDS] =
            *record;
    }
}

static struct finding *add(const struct window *window, int rank, struct record *record,
                           struct finding *finding)
{
    struct stripe *stripe = &record->stripe;
    if ((int64_t)stripe->stride < 0) {
        stripe->start = run_start(stripe, stripe->count - 1);
        stripe->stride = -stripe->stride;
    }
    struct log *log = log_of(window, rank);
    struct record *same = NULL, *continued = NULL;
    for (struct record *earlier = log->records; earlier < log->records + log->count; earlier++) {
        uint64_t start, end;
        if ((earlier->writes || record->writes) &&
            stripes_overlap(&earlier->stripe, stripe, &start, &end) && !record_is_past(earlier)) {
            if (!are_atomic(earlier, record, start)) {
                if (!finding)
                    finding = describe_conflict(earlier, record,
                                                describe_bytes(window, rank, start, end));
            } else if (record->is_answered && !record->is_active && !earlier->witnessed &&
                       earlier->process != record->process) {
                /* Locks and flags are built on seeing another rank's update. */
                record_witness(earlier);
            }
        }
        if (!is_alike(earlier, record))
            continue;
        if (memcmp(&earlier->stripe, stripe, sizeof *stripe) == 0)
            same = earlier;
        else if (continues(earlier, record))
            continued = earlier;
    }
    keep(log, record, same, continued);
    return finding;
}

/* A stride may still be negative here. */
static bool extend(struct stripe *stripe, uint64_t start, uint64_t length)
{
    uint64_t step = start - run_start(stripe, stripe->count - 1);
    if (length != stripe->length ||
        (stripe->count > 1 ? step != stripe->stride : MIN(step, -step) < length))
        return false;
    stripe->stride = step;
    stripe->count++;
    return true;
}

struct finding *log_add(const struct window *window, int rank, struct record record,
                        const struct buffer *data, size_t bytes)
{
    ASSERT(load_relaxed(&log_of(window, rank)->lock));
    struct finding *finding = NULL;
    struct walk walk;
    walk_start(&walk, data, 0, bytes);
    int stripes = 0;
    for (struct run run; stripes < STRIPES_PER_ACCESS && walk_next(&walk, &run);) {
        uint64_t start = (uintptr_t)data->base + run.offset;
        if (stripes > 0 && extend(&record.stripe, start, run.length))
            continue;
        if (stripes++ > 0)
            finding = add(window, rank, &record, finding);
        record.stripe = (struct stripe){start, run.length, run.length, 1};
    }
    return stripes > 0 ? add(window, rank, &record, finding) : finding;
}

void log_complete(struct log *log, bool buffers, bool at_target_too)
{
    spin_lock(&log->lock);
    for (struct record *record = log->records; record < log->records + log->count; record++) {
        if (record->process != self->index || record->completed || record->is_buffer != buffers)
            continue;
        if (buffers || at_target_too || record->is_answered)
            record->completed = own_time();
        else
            record->is_locally_complete = true;
    }
    spin_unlock(&log->lock);
}

void log_prune(struct log *log)
{
    ASSERT(load_relaxed(&log->lock));
    unsigned kept = 0;
    for (unsigned i = 0; i < log->count; i++)
        if (!record_is_past(&log->records[i]))
            log->records[kept++] = log->records[i];
    log->count = kept;
    log->overwritten = 0;
}
