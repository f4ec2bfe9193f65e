/* An access owns its buffers until it is complete. Chalk is finished with them when the call
 * returns, so whatever changes them after that is the program. */
#include "instruments/check/loans.h"
#include "instruments/check/window_watch.h"

#include <stdlib.h>

/* Of the accesses that are not complete, the latest so many. That bounds the cost of a flush. */
#define MOST_HELD 2048

struct held {
    struct link link;
    struct loan loan;
    const struct window *window;
    int target;
    const void *request;
};

static struct link all_held = EMPTY_LIST(all_held);
static int held_count;

static void release(struct held *held)
{
    struct loan *loan = &held->loan;
    if (footprint_checksum(&loan->reads) != loan->reads_sum)
        loan_refuse_change(loan, true, 0);
    if (footprint_checksum(&loan->writes) != loan->writes_sum)
        loan_refuse_change(loan, false, 0);
    loan_clear(loan);
    list_remove(&held->link);
    held_count--;
    free(held);
}

static void add_buffers(struct loan *loan, const struct access *access)
{
    loan_add(loan, &access->source, false);
    if (access->action == ACTION_COMPARE_AND_SWAP)
        loan_add(loan, &(struct buffer){(char *)access->expected, 1, access->source.type}, false);
    loan_add(loan, &access->result, true);
}

void window_buffers_check(const struct access *access)
{
    struct footprint source = {0};
    struct loan loan = {0};
    footprint_add(&source, &access->source);
    add_buffers(&loan, access);
    const char *problem = footprints_overlap(&source, &loan.writes)
                              ? "origin_addr and result_addr overlap"
                          : footprint_overlaps_itself(&loan.writes)
                              ? "parts of the buffer for the result overlap each other"
                              : NULL;
    if (problem) {
        struct finding *finding =
            finding_new("aliased buffers", "in %s on %s, %s", site_info(current_site())->name,
                        own_name().text, problem);
        finding_mention_this_call(finding, "");
        APPEND(finding->advice, "Give each item of the result a place of its own.");
        finding_raise(finding);
    }
    loan_check_overlap(&loan);
    footprint_clear(&source);
    loan_clear(&loan);
}

void window_buffers_hold(const struct window *window, const struct access *access)
{
    /* Fortran's binding frees its copy as the call returns. Java's windows take no copies. */
    if (!(current_site() & SITE_IS_TEXT) &&
        (memory_is_copy(access->source.base) || memory_is_copy(access->result.base)))
        return;
    struct held *held = allocate(1, sizeof *held);
    *held = (struct held){.window = window, .target = access->rank, .request = access->request};
    struct loan *loan = &held->loan;
    loan->until = held->request            ? "MPI_Wait, a flush or an unlock"
                  : window->locks          ? "a flush or an unlock"
                  : window->started.opened ? "MPI_Win_complete"
                                           : "the next MPI_Win_fence";
    save_call(&loan->call, this_thread.call);
    add_buffers(loan, access);
    loan->reads_sum = footprint_checksum(&loan->reads);
    loan->writes_sum = footprint_checksum(&loan->writes);
    loan_begin(loan);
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
