/* An access owns its buffers until it is complete. Chalk is finished with them when the call
 * returns, so whatever changes them after that is the program. */
#include "instruments/check/footprint.h"
#include "instruments/check/window_watch.h"

#include <stdlib.h>

/* Of the accesses that are not complete, the latest so many. That bounds the cost of a call. */
#define MOST_HELD 512

struct held {
    struct link link;
    const struct window *window;
    int target;
    const void *request;
    struct saved_call call;
    struct footprint reads, writes;
    uint64_t reads_sum, writes_sum;
};

static struct link all_held = EMPTY_LIST(all_held);
static int held_count;

static const char *completion_of(const struct held *held)
{
    return held->request                  ? "MPI_Wait"
           : held->window->locks          ? "a flush or an unlock"
           : held->window->started.opened ? "MPI_Win_complete"
                                          : "the next MPI_Win_fence";
}

static void mention(struct finding *finding, const char *label, const struct held *held)
{
    finding_mention(finding, THIS_PROCESS, held->call.site, "%s%s", label,
                    describe_saved_call(&held->call).text);
}

static _Noreturn void refuse_overlap(const struct held *held, bool writes, bool was_written)
{
    struct finding *finding =
        finding_new("buffer in use", "%s on %s %s memory that a pending %s is still %s",
                    site_info(current_site())->name, own_name().text, writes ? "writes" : "reads",
                    site_info(held->call.site)->name, was_written ? "filling" : "reading");
    finding_mention_this_call(finding, "");
    mention(finding, "overlaps the buffer of ", held);
    APPEND(finding->explanation,
           "A window access owns its buffers until %s, so the data here is undefined.",
           completion_of(held));
    APPEND(finding->advice,
           "Complete the earlier access first, or give each call a buffer of its own.");
    finding_end_job(finding);
}

void window_buffers_compare(struct footprint *reads, struct footprint *writes)
{
    LIST_EACH (link, &all_held) {
        struct held *held = CONTAINER_OF(link, struct held, link);
        if (writes->count && footprints_overlap(writes, &held->writes))
            refuse_overlap(held, true, true);
        if (writes->count && footprints_overlap(writes, &held->reads))
            refuse_overlap(held, true, false);
        if (held->writes.count && footprints_overlap(reads, &held->writes))
            refuse_overlap(held, false, true);
    }
}

static _Noreturn void refuse_change(const struct held *held, bool is_source)
{
    struct finding *finding = finding_new(
        "buffer changed", "%s changed the buffer that %s %s before the access was complete",
        own_name().text, site_info(held->call.site)->name, is_source ? "reads" : "fills");
    mention(finding, "", held);
    finding_mention_this_call(finding, "it had changed before");
    APPEND(finding->explanation, "MPI may %s the buffer at any moment until %s, so %s.",
           is_source ? "read" : "fill", completion_of(held),
           is_source ? "the target may get the old or the new data" : "either value may be lost");
    APPEND(finding->advice,
           "Complete the access before you write to the buffer, free it or leave its "
           "scope, or give each access a buffer of its own.");
    finding_end_job(finding);
}

static void release(struct held *held)
{
    if (footprint_checksum(&held->reads) != held->reads_sum)
        refuse_change(held, true);
    if (footprint_checksum(&held->writes) != held->writes_sum)
        refuse_change(held, false);
    footprint_clear(&held->reads);
    footprint_clear(&held->writes);
    list_remove(&held->link);
    held_count--;
    free(held);
}

void window_buffers_hold(const struct window *window, const struct access *access)
{
    struct held *held = allocate(1, sizeof *held);
    *held = (struct held){.window = window, .target = access->rank, .request = access->request};
    save_call(&held->call, this_thread.call);
    footprint_add(&held->reads, &access->source);
    footprint_add(&held->writes, &access->result);
    held->reads_sum = footprint_checksum(&held->reads);
    held->writes_sum = footprint_checksum(&held->writes);
    list_append(&all_held, &held->link);
    if (++held_count > MOST_HELD)
        release(CONTAINER_OF(all_held.next, struct held, link));
}

void window_buffers_release(const struct window *window, int target)
{
    LIST_EACH (link, &all_held) {
        struct held *held = CONTAINER_OF(link, struct held, link);
        if (held->window == window && (target == EVERY_TARGET || held->target == target))
            release(held);
    }
}

int window_buffers_release_request(const void *request)
{
    LIST_EACH (link, &all_held) {
        struct held *held = CONTAINER_OF(link, struct held, link);
        int target = held->target;
        if (held->request == request) {
            release(held);
            return target;
        }
    }
    return MPI_PROC_NULL;
}
