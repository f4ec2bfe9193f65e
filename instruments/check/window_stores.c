/* Stores into window memory, found by what they change.
 *
 * A rank copies its memory where an epoch may begin, and every access updates that copy too. So a
 * byte that differs from the copy has been stored into. An origin looks for that just before its
 * access, and the target when it closes an active-target epoch. After a passive access it proves
 * nothing, since the target may have seen the access by polling.
 */
#include "instruments/check/window_watch.h"
#include "rma/queue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGEST_COPY ((size_t)16 << 20)

/* After its first few epochs, a large window is copied only now and then. */
#define FREE_COPIES 16
#define CREDIT_PER_EPOCH ((size_t)64 << 10)

static const struct region *memory_of(const struct window *window)
{
    return &part_of(window, window->rank)->memory;
}

void stores_open(struct window_watch *watch)
{
    struct log *log = shared_at(watch->log);
    size_t bytes = MIN(memory_of(watch->window)->bytes, LARGEST_COPY);
    if (bytes > 0 && (log->copy = shared_allocate(bytes)))
        log->copy_bytes = bytes;
    watch->credit = FREE_COPIES * bytes;
}

/* An access through another window would look like a store. */
static bool has_other_windows(const struct window *window)
{
    const struct region *ours = memory_of(window);
    LIST_EACH (link, &watches) {
        const struct window *other = CONTAINER_OF(link, struct window_watch, link)->window;
        if (other == window)
            continue;
        const struct region *theirs = memory_of(other);
        if (other->flavor == MPI_WIN_FLAVOR_DYNAMIC || region_holds(ours, theirs->address, 1) ||
            region_holds(theirs, ours->address, 1))
            return true;
    }
    return false;
}

/* Many programs free the memory a little before the window. */
static bool is_mapped(uint64_t address, size_t bytes)
{
    size_t lead = address % (size_t)getpagesize();
    return msync((void *)(address - lead), lead + bytes, MS_ASYNC) == 0;
}

void stores_copy(struct window_watch *watch, uint64_t moment)
{
    struct log *log = shared_at(watch->log);
    uint64_t address = memory_of(watch->window)->address;
    ASSERT(load_relaxed(&log->lock));
    log->copied = 0;
    watch->credit += CREDIT_PER_EPOCH;
    if (!log->copy || watch->credit < log->copy_bytes || has_other_windows(watch->window) ||
        !is_mapped(address, log->copy_bytes))
        return;
    watch->credit -= log->copy_bytes;
    queue_drain();
    memcpy(shared_at(log->copy), (void *)address, log->copy_bytes);
    log->copied = moment;
    log->copied_at = current_site();
}

bool stores_are_unordered(const struct window_watch *watch, int rank)
{
    uint64_t copied = log_of(watch->window, rank)->copied;
    return copied && horizon() <= MAX(copied, watch->last_barrier);
}

/* The bytes that an access spans, as offsets into the window. False unless the copy has them. */
static bool find_span(const struct window *window, const struct access *access, MPI_Count *base,
                      MPI_Count *start, MPI_Count *end)
{
    MPI_Count lowest, span = buffer_span(&access->target, &lowest);
    return span > 0 &&
           !__builtin_mul_overflow(access->displacement, part_of(window, access->rank)->disp_unit,
                                   base) &&
           !__builtin_add_overflow(*base, lowest, start) &&
           !__builtin_add_overflow(*start, span, end) && *start >= 0 &&
           (size_t)*end <= log_of(window, access->rank)->copy_bytes;
}

bool stores_refresh(struct window *window, const struct access *access)
{
    MPI_Count base, start, end;
    if (!find_span(window, access, &base, &start, &end))
        return false;
    size_t bytes = access->bytes;
    char *actual = reallocate(NULL, 2, bytes), *expected = actual + bytes;
    struct buffer copy = access->target;
    copy.base = (char *)((uintptr_t)shared_at(log_of(window, access->rank)->copy) + base);
    struct access get = {ACTION_GET,
                         access->rank,
                         access->displacement,
                         access->target,
                         .result = byte_buffer(actual, bytes),
                         .bytes = bytes};
    buffer_pack(&copy, 0, bytes, expected);
    bool differs = access_make(window, &get) == MPI_SUCCESS && memcmp(actual, expected, bytes) != 0;
    if (differs)
        buffer_unpack(&copy, 0, bytes, actual);
    free(actual);
    return differs;
}

void stores_follow_write(struct window *window, const struct access *access)
{
    struct log *log = log_of(window, access->rank);
    MPI_Count base, start = 0, end;
    if (find_span(window, access, &base, &start, &end)) {
        stores_refresh(window, access);
    } else if ((size_t)start < log->copy_bytes) {
        /* It crosses the end of the copy, which has missed it and can prove nothing now. */
        log->copied = 0;
        for (unsigned i = 0; i < log->count; i++)
            log->records[i].is_copied = false;
    }
}

static struct finding *store_finding(const struct window *window, int rank, uint64_t start,
                                     uint64_t end, call_site access)
{
    return finding_new("store under access", "%s stored into %s while %s could be accessing them",
                       process_name(window->group->processes[rank]).text,
                       describe_bytes(window, rank, start, end).text, site_info(access)->name);
}

void stores_refuse_earlier(const struct window *window, const struct access *access)
{
    MPI_Count base, start = 0, end = 0;
    find_span(window, access, &base, &start, &end);
    uint64_t address = part_of(window, access->rank)->memory.address;
    call_site copied_at = log_of(window, access->rank)->copied_at;
    struct finding *finding =
        store_finding(window, access->rank, address + start, address + end, current_site());
    finding_mention_this_call(finding, "");
    finding_mention(finding, window->group->processes[access->rank], copied_at,
                    "the store came after %s", site_info(copied_at)->name);
    APPEND(finding->explanation,
           "Nothing makes the access wait for the store, so either may come first.");
    APPEND(finding->advice, "%s",
           access_state(window, access->rank) < ACCESS_UNCHECKED
               ? "Store before the call that opens the epoch, or after the one that closes it."
               : "Put a barrier or a message between the store and the access, or have the target "
                 "lock its own window exclusively while it stores.");
    finding_end_job(finding);
}

static _Noreturn void refuse_later(const struct window *window, const struct record *record,
                                   uint64_t start)
{
    struct finding *finding =
        store_finding(window, window->rank, start, start + record->stripe.length, record->site);
    finding_mention(finding, record->process, record->site, "%s %s these bytes",
                    site_info(record->site)->name, record->writes ? "writes" : "reads");
    finding_mention_this_call(finding, "the store came before");
    APPEND(finding->explanation,
           "An access may happen at any moment of its epoch, so either may come first.");
    APPEND(finding->advice,
           "Store before the call that opens the epoch, or after the one that closes it.");
    finding_end_job(finding);
}

void stores_check_later(const struct window *window)
{
    const struct log *log = log_of(window, window->rank);
    uint64_t base = memory_of(window)->address, known = horizon();
    for (const struct record *record = log->records; record < log->records + log->count; record++) {
        if (!record->is_copied || (record->completed && record->completed <= known))
            continue;
        const struct stripe *stripe = &record->stripe;
        for (uint64_t i = 0, start = stripe->start; i < stripe->count; i++, start += stripe->stride)
            if (memcmp((void *)start, (char *)shared_at(log->copy) + (start - base),
                       stripe->length) != 0)
                refuse_later(window, record, start);
    }
}

bool stores_cover(const struct window *window, const struct access *access)
{
    MPI_Count base, start, end;
    return find_span(window, access, &base, &start, &end);
}
