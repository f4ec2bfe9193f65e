/* Stores into window memory by a program without hooks, found by what they change.
 *
 * A rank copies its memory where an epoch may begin, and every access updates that copy too. So a
 * byte that differs from the copy has been stored into. An origin looks for that just before its
 * access, and the target before it learns that the access is over. After a passive write it proves
 * nothing if the target may have seen the write by polling.
 */
#include "instruments/check/imports.h"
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

void stores_open(struct window_watch *watch)
{
    struct log *log = shared_at(watch->log);
    size_t bytes = MIN(watch->memory.bytes, LARGEST_COPY);
    if (bytes > 0 && (log->copy = shared_allocate(bytes)))
        log->copy_bytes = bytes;
    watch->credit = FREE_COPIES * bytes;
}

bool stores_share_memory(const struct window_watch *one, const struct window_watch *other)
{
    return one->window->flavor == MPI_WIN_FLAVOR_DYNAMIC ||
           other->window->flavor == MPI_WIN_FLAVOR_DYNAMIC ||
           region_holds(&one->memory, other->memory.address, 1) ||
           region_holds(&other->memory, one->memory.address, 1);
}

static bool has_other_windows(const struct window_watch *watch)
{
    LIST_EACH (link, &watches)
        if (link != &watch->link &&
            stores_share_memory(watch, CONTAINER_OF(link, struct window_watch, link)))
            return true;
    return false;
}

/* Many programs free the memory a little before the window. */
static bool is_mapped(uint64_t address, size_t bytes)
{
    size_t lead = address % (size_t)getpagesize();
    return msync((void *)(address - lead), lead + bytes, MS_ASYNC) == 0;
}

void stores_copy(struct window_watch *watch)
{
    struct log *log = shared_at(watch->log);
    uint64_t address = watch->memory.address;
    ASSERT(load_relaxed(&log->lock));
    log->copied = 0;
    /* Passive writes keep the copy up to date only while it is whole. */
    for (unsigned i = 0; i < log->count; i++)
        log->records[i].is_copied &= log->records[i].is_active;
    watch->credit += CREDIT_PER_EPOCH;
    if (!log->copy || watch->credit < log->copy_bytes || has_other_windows(watch) ||
        !is_mapped(address, log->copy_bytes))
        return;
    watch->credit -= log->copy_bytes;
    queue_drain();
    memcpy(shared_at(log->copy), (void *)address, log->copy_bytes);
    log->copied = own_time() + 1;
    log->copied_at = current_site();
}

bool stores_are_unordered(const struct window *window, int rank)
{
    return time_known_of(window->group->processes[rank]) < log_of(window, rank)->copied;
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

static struct finding *store_finding(const struct window *window, int rank,
                                     const struct record *record, uint64_t start)
{
    struct finding *finding =
        finding_new("store under access", "%s stored into %s while %s could be accessing them",
                    process_name(window->group->processes[rank]).text,
                    describe_bytes(window, rank, start, start + record->stripe.length).text,
                    site_info(record->site)->name);
    record_explain(finding, record, window->group->processes[rank], false);
    APPEND(finding->advice, "%s Compile with --check to see the line of the store.",
           record->is_active
               ? "Store before the call that opens the epoch, or after the one that closes it."
               : "Put a barrier or a message between the store and the access, or have the target "
                 "lock its own window exclusively while it stores.");
    return finding;
}

struct finding *stores_came_earlier(const struct window *window, const struct access *access,
                                    struct record record)
{
    MPI_Count base, start = 0, end = 0;
    find_span(window, access, &base, &start, &end);
    record.stripe.start = part_of(window, access->rank)->memory.address + start;
    record.stripe.length = end - start;
    struct log *log = log_of(window, access->rank);
    if (!record.is_active && !log->has_locked) {
        log->early = record;
        log->early_copied_at = log->copied_at;
        return NULL;
    }
    struct finding *finding = store_finding(window, access->rank, &record, record.stripe.start);
    finding_mention_this_call(finding, "");
    finding_mention(finding, window->group->processes[access->rank], log->copied_at,
                    "the store came after %s", site_info(log->copied_at)->name);
    return finding;
}

static struct finding *describe_early(const struct window *window, struct log *log)
{
    struct finding *finding =
        store_finding(window, window->rank, &log->early, log->early.stripe.start);
    record_mention(finding, &log->early, "these bytes");
    finding_mention(finding, THIS_PROCESS, log->early_copied_at, "the store came after %s",
                    site_info(log->early_copied_at)->name);
    log->early.site = 0;
    return finding;
}

/* A rank that polls for flags also locks the window, or has a call to poll with. */
static bool may_poll(const struct window_watch *watch)
{
    return watch->has_ever_locked || current_site() & SITE_IS_TEXT ||
           may_import_poll(current_site());
}

struct finding *stores_came_later(const struct window_watch *watch)
{
    struct log *log = shared_at(watch->log);
    uint64_t base = watch->memory.address;
    if (log->early.site)
        return describe_early(watch->window, log);
    for (struct record *record = log->records; record < log->records + log->count; record++) {
        if (!record->is_copied || record_is_past(record) ||
            (record->writes && !record->is_active && may_poll(watch)))
            continue;
        if (!is_mapped(base, log->copy_bytes))
            break;
        const struct stripe *stripe = &record->stripe;
        for (uint64_t i = 0, start = stripe->start; i < stripe->count;
             i++, start += stripe->stride) {
            if (memcmp((void *)start, (char *)shared_at(log->copy) + (start - base),
                       stripe->length) == 0)
                continue;
            struct finding *finding =
                store_finding(watch->window, watch->window->rank, record, start);
            record_mention(finding, record, "these bytes");
            finding_mention_this_call(finding, "the store came before");
            record->is_copied = false;
            return finding;
        }
    }
    return NULL;
}

bool stores_cover(const struct window *window, const struct access *access)
{
    MPI_Count base, start, end;
    return (access_state(window, access->rank) < ACCESS_UNCHECKED ||
            log_of(window, access->rank)->copied) &&
           find_span(window, access, &base, &start, &end);
}
