/* The latest accesses to each rank's part of a window, and the conflicts among them. */
#include "instruments/check/window_watch.h"

#include <inttypes.h>
#include <string.h>

/* An irregular datatype is judged by its first so many stripes. */
#define STRIPES_PER_ACCESS 32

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
    uint64_t base = part_of(window, rank)->memory.address;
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

static const char *advice_for(const struct record *earlier, const struct record *later)
{
    if (earlier->element && later->element)
        return "Accumulate calls are atomic with each other only if they use the same basic type.";
    if (earlier->is_active || later->is_active)
        return "Close the epoch between the two, or check the displacements and counts. If several "
               "calls are meant to update one place, make them all accumulate calls.";
    if (earlier->process == later->process)
        return "Call MPI_Win_flush between the two, or make both accumulate calls, which keep "
               "their order.";
    return "Use MPI_LOCK_EXCLUSIVE, or make both accumulate calls, or put a message or a barrier "
           "between the first one's unlock or flush and the second.";
}

static _Noreturn void refuse(const struct record *earlier, const struct record *later,
                             struct phrase bytes)
{
    struct finding *finding =
        finding_new("window conflict", "%s and %s both access %s, in no fixed order",
                    site_info(earlier->site)->name, site_info(later->site)->name, bytes.text);
    finding_mention_this_call(finding, "");
    finding_mention(finding, earlier->process, earlier->site, "%s %s the same bytes",
                    site_info(earlier->site)->name, verb_of(earlier));
    if (later->is_buffer)
        APPEND(finding->explanation, "This %s %s its own rank's window. ",
               site_info(later->site)->name, verb_of(later));
    APPEND(finding->explanation, "%s, so the result is undefined.",
           earlier->is_active || later->is_active
               ? "The accesses of one epoch may happen in any order"
           : earlier->process == later->process
               ? "An access may happen at any moment until a flush or an unlock"
               : "No exclusive lock, message or barrier makes one end before the other begins");
    APPEND(finding->advice, "%s", advice_for(earlier, later));
    finding_end_job(finding);
}

static bool may_conflict(const struct record *earlier, const struct record *later, uint64_t known)
{
    if (earlier->completed && (earlier->completed <= known || earlier->process == later->process))
        return false;
    return (earlier->writes || later->writes) &&
           (!later->element || earlier->element != later->element);
}

static bool repeats(const struct record *earlier, const struct record *later)
{
    return earlier->site == later->site && earlier->process == later->process &&
           earlier->writes == later->writes && earlier->is_buffer == later->is_buffer &&
           memcmp(&earlier->stripe, &later->stripe, sizeof later->stripe) == 0;
}

static void add(const struct window *window, int rank, struct record *record, uint64_t known)
{
    struct stripe *stripe = &record->stripe;
    if ((int64_t)stripe->stride < 0) {
        stripe->start = run_start(stripe, stripe->count - 1);
        stripe->stride = -stripe->stride;
    }
    struct log *log = log_of(window, rank);
    struct record *place = NULL;
    for (struct record *earlier = log->records; earlier < log->records + log->count; earlier++) {
        uint64_t start, end;
        if (may_conflict(earlier, record, known) &&
            stripes_overlap(&earlier->stripe, stripe, &start, &end))
            refuse(earlier, record, describe_bytes(window, rank, start, end));
        if (earlier->stripe.start == stripe->start && repeats(earlier, record))
            place = earlier;
    }
    if (!place)
        place = &log->records[log->count < LOG_RECORDS ? log->count++
                                                       : log->overwritten++ % LOG_RECORDS];
    *place = *record;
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

void log_add(const struct window *window, int rank, struct record record, const struct buffer *data,
             size_t bytes)
{
    ASSERT(load_relaxed(&log_of(window, rank)->lock));
    uint64_t known = horizon();
    record.site = current_site();
    record.process = self->index;
    struct walk walk;
    walk_start(&walk, data, 0, bytes);
    int stripes = 0;
    for (struct run run; stripes < STRIPES_PER_ACCESS && walk_next(&walk, &run);) {
        uint64_t start = (uintptr_t)data->base + run.offset;
        if (stripes > 0 && extend(&record.stripe, start, run.length))
            continue;
        if (stripes++ > 0)
            add(window, rank, &record, known);
        record.stripe = (struct stripe){start, run.length, run.length, 1};
    }
    if (stripes > 0)
        add(window, rank, &record, known);
}

void log_complete(struct log *log, bool buffers, bool at_target_too)
{
    uint64_t moment = 0;
    spin_lock(&log->lock);
    for (struct record *record = log->records; record < log->records + log->count; record++) {
        if (record->process != self->index || record->completed || record->is_buffer != buffers)
            continue;
        if (buffers || at_target_too || record->is_answered)
            record->completed = moment = moment ? moment : next_moment();
    }
    spin_unlock(&log->lock);
}

void log_prune(struct log *log, bool (*is_over)(const struct record *))
{
    ASSERT(load_relaxed(&log->lock));
    unsigned kept = 0;
    for (unsigned i = 0; i < log->count; i++)
        if (!is_over(&log->records[i]))
            log->records[kept++] = log->records[i];
    log->count = kept;
    log->overwritten = 0;
}
