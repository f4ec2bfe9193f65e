/* What the checks of windows share. Each file calls only those listed before it here, and
 * window_order.c, which follows the program's calls, comes last.
 *
 * Each rank's part of a window has a log of the latest accesses to it. Two accesses race if they
 * overlap, one of them writes, and neither was known to be complete when the other began. An origin
 * compares its access with the log; the target compares the log with its own loads and stores.
 */
#ifndef CHALK_CHECK_WINDOW_WATCH_H
#define CHALK_CHECK_WINDOW_WATCH_H

#include "instruments/check/vector_clock.h"
#include "instruments/check/window_check.h"
#include "instruments/report/finding.h"
#include "rma/access.h"

/* What this process keeps for each of its windows. */
struct window_watch {
    struct link link;
    struct window *window;       /* retained */
    shared_offset log;           /* its own */
    struct region memory;        /* its own */
    struct region_tree attached; /* those that have a history */
    uint64_t fences;
    uint64_t additions; /* to its own log, when that was last examined */
    uint64_t began;     /* the time of this rank's first lock or meeting, or 0 */
    bool began_by_lock, has_ever_locked;
    struct finding *early_store; /* a draft, until it has begun */
    size_t credit;               /* the bytes that it may spend on copies of its memory */
    bool has_copies;             /* some rank has one */
    bool among_threads;          /* some rank may call MPI from several threads at once */
    struct target_state {
        bool is_touched;   /* its log has records of ours that are not complete */
        bool is_exclusive; /* of the latest lock */
    } targets[];
};

extern struct link watches;

static inline struct window_watch *watch_of(const struct window *window)
{
    return window->note;
}

/* ---- window_log.c ---- */

/* `count` runs of `length` bytes that start `stride` apart, in the target's addresses. */
struct stripe {
    uint64_t start, length, stride, count;
};

struct record {
    struct stripe stripe;
    call_site site, caller;
    uint64_t seen;      /* the target's time, as far as the origin knew */
    uint64_t completed; /* the origin's time, or 0 */
    uint64_t witnessed; /* the time at which `witness` saw that it was done, or 0 */
    uint64_t examined;  /* so many runs have been compared with the target's history */
    int process, witness;
    bool writes;
    bool is_active;   /* of an epoch that the target must close */
    bool is_buffer;   /* the call's own buffer, which lies in its caller's window */
    bool is_answered; /* local completion is all the completion that it needs */
    bool is_locally_complete;
    bool is_copied;  /* the target's copy has its bytes */
    uint8_t element; /* stands for the type of an accumulate; 0 for any other access */
    uint8_t element_bytes;
};

#define LOG_RECORDS 512

/* What passes news on at one target. */
enum log_clock {
    OF_EVEN_FENCES, /* these two only at rank 0 */
    OF_ODD_FENCES,
    OF_POSTS,
    OF_COMPLETES,
    OF_SHARED_UNLOCKS,
    OF_EXCLUSIVE_UNLOCKS,
    OF_WRITES,  /* in a passive epoch, for a target that polls */
    OF_ATOMICS, /* likewise, for those that fetch */
    LOG_CLOCKS,
};

/* See memory_windows.c. */
struct window_type {
    atomic64 bytes; /* of one number; 0 if the type is not known */
    bool is_real;
    call_site made;
    char name[40];
};

/* What all ranks know of one rank's part of a window. Its clocks follow it. */
struct log {
    atomic64 lock;
    atomic64 additions;
    struct window_type type;
    bool among_threads;
    bool has_history; /* its owner has hooks, and so no copy */

    /* See window_stores.c. */
    shared_offset copy;
    size_t copy_bytes;
    uint64_t copied; /* the owner's first time after it made the copy; 0 if that is out of date */
    call_site copied_at;
    bool has_locked;     /* the owner has called MPI_Win_lock since the last barrier */
    struct record early; /* an access that has met a store while it had not */
    call_site early_copied_at;

    unsigned count, overwritten;
    struct record records[LOG_RECORDS];
};

size_t log_bytes(void);
struct vector_clock *log_clock(struct log *log, enum log_clock which);

static inline struct log *log_of(const struct window *window, int rank)
{
    return shared_at(part_of(window, rank)->note);
}

/* This process has just learnt that the access is done. */
void record_witness(struct record *record);

/* Whether this process knows that the access is complete at its target. */
bool record_is_past(const struct record *record);

/* The caller holds the lock, and fills in what kind of record it is. Gives the first conflict, to
 * be raised once the lock is free, or null. */
struct finding *log_add(const struct window *window, int rank, struct record record,
                        const struct buffer *data, size_t bytes);

/* Marks this process's records that a completion covers. */
void log_complete(struct log *log, bool buffers, bool at_target_too);

/* The caller holds the lock. Drops the records that are past. */
void log_prune(struct log *log);

/* "bytes 0 to 3 of rank 1's window". */
struct phrase describe_bytes(const struct window *window, int rank, uint64_t start, uint64_t end);

/* A row of a report, and one for the caller. */
void record_mention(struct finding *finding, const struct record *record, const char *bytes);

/* Says why it has no order with what the process `rival` does, in an active epoch or not. */
void record_explain(struct finding *finding, const struct record *record, int rival,
                    bool is_active);

/* ---- window_stores.c, for a target without hooks: the caller holds the lock ---- */

void stores_open(struct window_watch *watch);
void stores_copy(struct window_watch *watch);

/* Then an access through one would look like a store to the other. */
bool stores_share_memory(const struct window_watch *one, const struct window_watch *other);

/* Whether a store that the copy lacks would be unordered with an access made now. */
bool stores_are_unordered(const struct window *window, int rank);

bool stores_cover(const struct window *window, const struct access *access);

/* Brings the copy up to date for the bytes of an access. True if it differed. */
bool stores_refresh(struct window *window, const struct access *access);
void stores_follow_write(struct window *window, const struct access *access);

/* For an access that has found the copy to differ. Null if the target is to judge that. */
struct finding *stores_came_earlier(const struct window *window, const struct access *access,
                                    struct record record);

/* Finds a store of this rank's into bytes that an access in its log may yet be using. */
struct finding *stores_came_later(const struct window_watch *watch);

/* ---- window_touches.c, for a target with hooks ---- */

/* Compares the logs of this process with its loads and stores. `call_polls` if the call is one that
 * a program makes between two looks at a flag. */
void touches_examine(bool call_polls);

/* This rank locks the window, or meets all its ranks. */
void touches_end_initialization(struct window_watch *watch, bool locks);

/* ---- window_buffers.c ---- */

/* Before the access is made: its buffers must overlap neither each other nor a loan. */
void window_buffers_check(const struct access *access);

/* Once the access has been made: its buffers must not change until it is complete. */
void window_buffers_hold(const struct window *window, const struct access *access);

/* Those of the accesses to a target, or to EVERY_TARGET. Reports one that has changed. */
void window_buffers_release(const struct window *window, int target);

/* The same for one request. Returns its target, or MPI_PROC_NULL. */
int window_buffers_release_request(const void *request);

/* ---- window_access.c ---- */

void check_access_begins(struct window *window, struct access *access);
void check_access_ends(struct window *window, struct access *access, int error);

#endif
