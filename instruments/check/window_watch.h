/* What the checks of windows share. Each file calls only those listed before it here, and
 * window_order.c, which follows the program's calls, comes last.
 *
 * Time is a counter that the whole job shares, and its values are *moments*. A process's *horizon*
 * is the latest moment of which it may have had news. What was complete by then counts as ordered
 * before its next access, whoever did it. That errs only towards silence, and needs no vector
 * clock.
 */
#ifndef CHALK_CHECK_WINDOW_WATCH_H
#define CHALK_CHECK_WINDOW_WATCH_H

#include "instruments/check/window_check.h"
#include "instruments/report/finding.h"
#include "rma/access.h"

/* ---- window_time.c ---- */

/* What this process keeps for each of its windows. */
struct window_watch {
    struct link link;
    struct window *window; /* retained */
    shared_offset log;     /* its own */
    uint64_t last_barrier; /* the moment at which all ranks were last in one call */
    size_t credit;         /* the bytes that it may spend on copies of its memory */
    bool among_threads;    /* some rank may call MPI from several threads at once */
    bool has_paused;       /* since then */
    bool touched[];        /* by target: its log has records of ours that are not complete */
};

extern struct link watches;

static inline struct window_watch *watch_of(const struct window *window)
{
    return window->note;
}

uint64_t next_moment(void);
uint64_t horizon(void);
void learn_of(uint64_t moment);

/* ---- window_log.c ---- */

/* `count` runs of `length` bytes that start `stride` apart, in the target's addresses. */
struct stripe {
    uint64_t start, length, stride, count;
};

struct record {
    struct stripe stripe;
    call_site site;
    uint64_t completed; /* the moment, or 0 */
    int process;
    bool writes;
    bool is_active;   /* of an epoch that the target must close */
    bool is_buffer;   /* the call's own buffer, which lies in its caller's window */
    bool is_answered; /* local completion is all the completion that it needs */
    bool is_copied;   /* active, and the copy has its bytes */
    uint8_t element;  /* stands for the type of an accumulate; 0 for any other access */
};

#define LOG_RECORDS 512

/* What all ranks know of one rank's part of a window. */
struct log {
    atomic64 lock;
    atomic64 posted, written; /* moments of the latest post, and passive write by another rank */
    atomic64 unlocked[2];     /* and of the latest unlock: shared, exclusive */
    atomic32 has_locked;      /* the owner has called MPI_Win_lock since the last barrier */
    bool among_threads;
    shared_offset copy; /* see window_stores.c */
    size_t copy_bytes;
    uint64_t copied; /* when the copy was last made whole; 0 if it is out of date */
    call_site copied_at;
    unsigned count, overwritten;
    struct record records[LOG_RECORDS];
};

static inline struct log *log_of(const struct window *window, int rank)
{
    return shared_at(part_of(window, rank)->note);
}

/* Ends the job at a conflict. The caller holds the lock, and fills in all but the record's stripe.
 */
void log_add(const struct window *window, int rank, struct record record, const struct buffer *data,
             size_t bytes);

/* Marks this process's records that a completion covers. */
void log_complete(struct log *log, bool buffers, bool at_target_too);

/* The caller holds the lock. Keeps the records that `is_over` says no to. */
void log_prune(struct log *log, bool (*is_over)(const struct record *));

/* "bytes 0 to 3 of rank 1's window". */
struct phrase describe_bytes(const struct window *window, int rank, uint64_t start, uint64_t end);

/* ---- window_stores.c: the caller holds the lock ---- */

void stores_open(struct window_watch *watch);
void stores_copy(struct window_watch *watch, uint64_t moment);

/* Whether a store that the copy lacks would be unordered with an access made now. */
bool stores_are_unordered(const struct window_watch *watch, int rank);

bool stores_cover(const struct window *window, const struct access *access);

/* Brings the copy up to date for the bytes of an access. True if it differed. */
bool stores_refresh(struct window *window, const struct access *access);
void stores_follow_write(struct window *window, const struct access *access);
_Noreturn void stores_refuse_earlier(const struct window *window, const struct access *access);

/* Ends the job if this rank has stored into bytes that an open active-target epoch accesses. */
void stores_check_later(const struct window *window);

/* ---- window_buffers.c ---- */

/* Before the access is made: its buffers must overlap neither each other nor a loan. */
void window_buffers_check(const struct access *access);

/* Once the access has been made: its buffers must not change until it is complete. */
void window_buffers_hold(const struct window *window, const struct access *access);

/* Those of the accesses to a target, or to EVERY_TARGET. Ends the job if one has changed. */
void window_buffers_release(const struct window *window, int target);

/* The same for one request. Returns its target, or MPI_PROC_NULL. */
int window_buffers_release_request(const void *request);

/* ---- window_access.c ---- */

void check_access_begins(struct window *window, struct access *access);
void check_access_ends(struct window *window, struct access *access, int error);

#endif
