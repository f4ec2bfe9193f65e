/* The list of loans, and the reports of buffers that overlap one or change during one. */
#include "instruments/check/loans.h"

#include "instruments/check/shadow.h"

#include <pthread.h>

/* Of the loans, the latest so many. That keeps the cost of a call bounded. */
#define COMPARED 512

#define GRACE_NS UINT64_C(500000000)

struct link loans = EMPTY_LIST(loans);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool has_lock;
static struct finding *overlap;

bool loans_lock(void)
{
    if (has_lock)
        return false;
    has_lock = true;
    pthread_mutex_lock(&lock);
    return true;
}

void loans_unlock(void)
{
    pthread_mutex_unlock(&lock);
    has_lock = false;
}

struct loan *loan_before(const struct loan *loan)
{
    struct link *link = loan ? loan->link.previous : loans.previous;
    return link == &loans ? NULL : CONTAINER_OF(link, struct loan, link);
}

static void mark_in_shadow(const struct loan *loan, int step)
{
    for (int i = 0; i < loan->reads.count; i++)
        shadow_mark_loan(&loan->reads.buffers[i], false, step);
    for (int i = 0; i < loan->writes.count; i++)
        shadow_mark_loan(&loan->writes.buffers[i], true, step);
}

void loan_add(struct loan *loan, const struct buffer *buffer, bool writes)
{
    loans_lock();
    if (footprint_add(writes ? &loan->writes : &loan->reads, buffer) && loan->is_in_shadow)
        shadow_mark_loan(buffer, writes, 1);
    loans_unlock();
}

void loan_begin(struct loan *loan)
{
    memory_lend(loan);
    loans_lock();
    loan->is_lent = true;
    loan->is_reported = false;
    list_append(&loans, &loan->link);
    if ((loan->is_in_shadow = program_has_hooks))
        mark_in_shadow(loan, 1);
    loans_unlock();
}

void loan_end(struct loan *loan)
{
    if (!loan->is_lent)
        return;
    loans_lock();
    list_remove(&loan->link);
    if (loan->is_in_shadow)
        mark_in_shadow(loan, -1);
    loan->is_lent = loan->is_in_shadow = false;
    loans_unlock();
}

void loan_clear(struct loan *loan)
{
    loan_end(loan);
    footprint_clear(&loan->reads);
    footprint_clear(&loan->writes);
    loan->reads_sum = loan->writes_sum = 0;
}

void loan_mention(struct finding *finding, const char *label, const struct loan *loan)
{
    finding_mention(finding, THIS_PROCESS, loan->call.site, "%s%s", label,
                    describe_saved_call(&loan->call).text);
}

/* ---- Overlap ---- */

static bool is_about_messages(call_site site)
{
    return !call_takes(site_info(site), PARAMETER_WIN) &&
           !call_takes(site_info(site), PARAMETER_FILE);
}

static void refuse_overlap(struct loan *earlier, bool writes, bool was_written)
{
    const char *name = site_info(earlier->call.site)->name;
    if (is_about_messages(earlier->call.site) && is_about_messages(current_site()))
        overlap = finding_new("buffer in use", "%s %s memory that a pending %s is still %s",
                              own_name().text, writes ? "receives into" : "sends from", name,
                              was_written ? "receiving into" : "sending from");
    else
        overlap =
            finding_new("buffer in use", "%s on %s %s memory that a pending %s is still %s",
                        site_info(current_site())->name, own_name().text,
                        writes ? "writes" : "reads", name, was_written ? "filling" : "reading");
    finding_mention_this_call(overlap, "");
    loan_mention(overlap, "overlaps the buffer of ", earlier);
    APPEND(overlap->explanation, "%s owns its buffer until %s, so the data here is undefined.",
           name, earlier->until);
    APPEND(overlap->advice, "Complete the earlier call first, or give each call a buffer of its "
                            "own. If they are meant to be apart, check the offsets and counts.");
    if (!finding_defer(overlap))
        overlap = NULL;
}

void loan_check_overlap(struct loan *loan)
{
    loans_lock();
    struct loan *earlier = NULL;
    for (int i = 0; i < COMPARED && (earlier = loan_before(earlier)); i++) {
        if (earlier == loan || (!loan->writes.count && !earlier->writes.count))
            continue;
        bool both_write = footprints_overlap(&loan->writes, &earlier->writes);
        bool writes = both_write || footprints_overlap(&loan->writes, &earlier->reads);
        if (!writes && !footprints_overlap(&loan->reads, &earlier->writes))
            continue;
        if (!overlap)
            refuse_overlap(earlier, writes, both_write || !writes);
        earlier->is_reported = true;
    }
    loans_unlock();
}

void loans_end_grace(void)
{
    if (overlap && now_ns() - overlap->found_ns > GRACE_NS) {
        finding_raise(overlap);
        overlap = NULL;
    }
}

/* ---- Changes ---- */

void loan_refuse_change(struct loan *loan, bool of_reads, call_site last_call)
{
    if (loan->is_reported || overlap)
        return;
    loan->is_reported = true;
    const char *name = site_info(loan->call.site)->name;
    struct finding *finding =
        is_about_messages(loan->call.site)
            ? finding_new("buffer changed",
                          "%s changed the %s buffer of %s before the call was complete",
                          own_name().text, of_reads ? "send" : "receive", name)
            : finding_new("buffer changed",
                          "%s changed the buffer that %s %s before the access was complete",
                          own_name().text, name, of_reads ? "reads" : "fills");
    loan_mention(finding, "", loan);
    if (last_call && last_call != loan->call.site)
        finding_mention(finding, THIS_PROCESS, last_call, "it was still unchanged after %s",
                        site_info(last_call)->name);
    finding_mention_this_call(finding, "it had changed before");
    APPEND(finding->explanation, "MPI may %s the buffer at any moment until %s, so %s.",
           of_reads ? "read" : "fill", loan->until,
           of_reads ? "it may take the old or the new data" : "either value may be lost");
    APPEND(finding->advice,
           "Complete the call before you write to the buffer, free it or leave its "
           "scope, or give each pending call a buffer of its own.");
    finding_raise(finding);
}
