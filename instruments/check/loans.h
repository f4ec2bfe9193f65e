/* Loans: the buffers that MPI owns for now, because a request or a window access is not complete.
 *
 * While a loan lasts, the program must not store into what MPI reads, nor touch what MPI writes.
 * buffers.c and window_buffers.c say when loans begin and end.
 */
#ifndef CHALK_CHECK_LOANS_H
#define CHALK_CHECK_LOANS_H

#include "instruments/check/footprint.h"
#include "instruments/check/memory.h"
#include "instruments/report/finding.h"

struct loan {
    struct link link; /* in `loans`, while it is lent */
    struct saved_call call;
    struct footprint reads, writes;
    const char *until; /* what ends it: "the next MPI_Win_fence" */
    uint64_t reads_sum, writes_sum;
    struct stack_home homes[2]; /* of what it reads, and of what it writes */
    bool is_lent;
    bool is_in_shadow;
    bool is_glanced_at; /* writes_sum is of a glance, which each call renews */
    bool is_reported;   /* so that one mistake is not found again by another check */
};

/* The oldest is first. Threads outside MPI read the list too, so it has a lock of its own. */
extern struct link loans;

/* False if this thread has the lock already, as when malloc is called under it. */
bool loans_lock(void);
void loans_unlock(void);

/* The next older loan, or the latest one for null. */
struct loan *loan_before(const struct loan *loan);

/* A loan starts zeroed. It may grow while it is lent, and may be lent again once it has ended. */
void loan_add(struct loan *loan, const struct buffer *buffer, bool writes);
void loan_begin(struct loan *loan);
void loan_end(struct loan *loan);
void loan_clear(struct loan *loan);

/* Reports it if the current call's buffers, which `loan` holds, overlap those of an earlier loan.
 */
void loan_check_overlap(struct loan *loan);

/* An overlap is often the lesser of two mistakes, so the program gets a moment to show the other.
 * This ends the job once that has passed. */
void loans_end_grace(void);

/* Reports that the program has changed one side. It was unchanged after `last_call`, if not 0. */
void loan_refuse_change(struct loan *loan, bool of_reads, call_site last_call);

/* A row of a report, for the call that made the loan. */
void loan_mention(struct finding *finding, const char *label, const struct loan *loan);

#endif
