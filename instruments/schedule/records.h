/* What mpiexec and the ranks share for --explore, --record and --replay.
 *
 * A rank's *journal* lists its decisions in the order of its own calls, and so needs no order among
 * the ranks. A replay gives each rank a *script* of the same form.
 *
 * --explore makes the job's choices one at a time. Each is a *step*, and they are numbered from 1.
 * A step takes its first option, unless the plan has a *departure* for it.
 */
#ifndef CHALK_SCHEDULE_RECORDS_H
#define CHALK_SCHEDULE_RECORDS_H

#include "instruments/notes.h"
#include "src/base/call.h"

/* An option is a number from 0 up, or this: a poll fails, a receive is cancelled, or MPI_Waitsome
 * returns no further request. */
#define MISS (-1)
#define UNDECIDED (-2)

/* Each says what a decision's value is. */
enum choice_kind {
    CHOICE_SENDER,  /* of a wildcard receive or probe: a rank of its communicator, or UNDECIDED */
    CHOICE_REQUEST, /* the index that MPI_Waitany returns, or the lowest that MPI_Waitsome does */
    CHOICE_ANOTHER, /* the next index that MPI_Waitsome returns, or MISS */
    CHOICE_POLL,    /* 0 if it succeeds; else how many polls in a row fail */
    CHOICE_CANCEL,  /* 0 if it is too late; else which of the rank's receives it is, from 1 */
    CHOICE_ACCESS,  /* a lock, an atomic access or a spawn: its ticket, from 1 */
    CHOICE_PAUSE,   /* no choice: a rank that may be spinning lets the others go on */
};

/* ---- Journals and scripts ---- */

struct decision {
    call_site site;
    int64_t value;
    enum choice_kind kind;
    bool is_met; /* in a script: the rank has done that. Its site is then the rank's. */
};

struct journal_page {
    shared_offset next;
    int count, capacity;
    struct decision decisions[];
};

struct script {
    shared_offset decisions;
    int64_t count;

    /* From the rank. */
    int64_t begun;
    call_site stray_call; /* that made another choice than the next one, or one past the end */
    atomic32 has_departed;
};

/* ---- Steps ---- */

#define MOST_STEPS (1 << 18)

/* In place of an option's number: the choice waits for an option that it does not have yet. */
enum {
    DEFER = -1,
    DEFER_IN_LOOP = -2, /* a poll, which may then fail all the same */
    DEFER_READ = -3,    /* an access that would change nothing, so only an update renews it */
    DEFER_TO_LAST = -4, /* an update, to see whether a loop gives up on it (spin_loops.h) */
};

struct departure {
    uint32_t step;
    int pick;
};

/* An option, with the call that it comes from: the send, the request's start, or a rival access. */
struct option_source {
    int option, process;
    call_site site;
};

/* Accesses with the same effect commute, but for the first. From EFFECT_OF_OP on, it is that of an
 * accumulate, by its operator. */
enum effect {
    EFFECT_WRITE, /* or an exclusive lock */
    EFFECT_READ,  /* or a shared lock */
    EFFECT_OF_OP,
};

struct search_step {
    call_site site;
    int process;
    uint8_t kind;
    uint8_t deferrals; /* 1 << -DEFER and so on, for each that would lead to another order */
    bool is_repeat;    /* the rank has polled for the same before, in vain */
    int options;
    uint32_t deferred_at; /* the step that has last deferred the same choice, or 0 */
    uint32_t fingerprint; /* of the run so far, and of this step's options */
    uint32_t poll, loop;  /* 0, or the streak whose being a wait spares a failure; a deferral */
    uint32_t misses;      /* how often this poll has been made to fail */
    int miss;             /* the number of the option to fail, if that is not the first; or 0 */
    struct option_source first, taken; /* if it was deferred: taken later, or UNDECIDED */

    /* See causality.c. */
    uint32_t past, chain, chain_start;

    /* See conflicts.c. */
    uint32_t previous, previous_unlike, fences;
    uint64_t from, end;
    int effect;
    bool has_changed, spins;
};

/* See causality.c. */
#define CHAINS 32

struct chain_clock {
    uint32_t latest[CHAINS];
};

/* Only the pages that are used take memory. */
struct search_tables {
    struct search_step steps[MOST_STEPS];
    struct chain_clock pasts[MOST_STEPS];
};

/* What keeps a search from being complete. */
enum blind_spot {
    BLIND_THREADS,
    BLIND_CANCEL,
    BLIND_MANY_SITES,
    BLIND_SHARED_POINTER,
    BLIND_PORT,
    BLIND_LONG_RUN,
    BLIND_STUBBORN_POLL,
    BLIND_SLOW_RANK,
    BLIND_SPOTS
};

#define EXPLORE_PATIENCE_S 10
#define MOST_DELIBERATE_MISSES 32
#define NOTED_SITES 64

struct exploration {
    shared_offset departures; /* by rising step */
    int departure_count;
    uint32_t longest_loop; /* in polls, of those that ended by themselves in any run so far */
    uint32_t most_misses;  /* 0; or the poll of the last departure fails only so often */

    shared_offset waits; /* the names of the streaks that have turned out to be waits */
    int wait_count;

    /* The keys of sites that need more care, from all runs so far; zeros follow. A receive there
     * has been cancelled too late, and so is a choice. An access there is of a bounded loop. */
    uint64_t noted_sites[NOTED_SITES];
    bool has_new_site;

    atomic64 lock;
    shared_offset tables;
    uint32_t step_count, past_count, current_past, fingerprint;
    uint32_t chain_ends[CHAINS];
    atomic64 deferred, traffic;
    atomic64 delays;      /* loops that the search is keeping waiting just now */
    atomic64 news, spins; /* counts of all that gets a rank further; of vain tries at windows */
    uint64_t outcome;     /* a hash of who took what, in whichever order */
    uint32_t last_fresh;  /* the latest step that was no vain try */
    uint32_t last_new;    /* 0; or the run is like another after this step */
    uint32_t new_waits[2];
    bool is_duplicate; /* a deferred choice has got no other option after all */
    bool tests_a_loop; /* it has a DEFER_TO_LAST */

    /* Each has a site if it has occurred. A loop's has its tries for an option. */
    struct option_source blind_spots[BLIND_SPOTS], waiting_loop, spinner;
};

/* ---- The plan ---- */

/* Else a standard send is buffered up to so many bytes. */
#define BUFFER_NOTHING (-1)
#define BUFFER_EVERYTHING (-2)

struct plan {
    bool records, explores, replays;
    atomic64 buffering; /* of a run that only records: from the ranks */
    struct exploration exploration;

    bool script_is_whole;    /* the recorded run ended well, so no rank was cut short */
    struct script scripts[]; /* by process, if it replays */
};

/* Null unless one of the three is on. */
extern struct plan *plan;

static inline struct search_step *step_at(uint32_t number)
{
    return &((struct search_tables *)shared_at(plan->exploration.tables))->steps[number];
}

#endif
