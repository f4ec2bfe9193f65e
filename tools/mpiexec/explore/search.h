/* What the runs of --explore leave for each other, and for the one whose output is shown. */
#ifndef CHALK_MPIEXEC_EXPLORE_SEARCH_H
#define CHALK_MPIEXEC_EXPLORE_SEARCH_H

#include "instruments/report/records.h"
#include "tools/mpiexec/explore/orders.h"
#include "tools/mpiexec/explore/outputs.h"

#include <stdio.h>
#include <sys/types.h>

#define SECOND_NS UINT64_C(1000000000)

/* Only the first kind counts as a run of the search. */
enum run_purpose {
    TO_SEARCH,
    TO_REPEAT_FIRST, /* an output has differed: does the first run's repeat itself? */
    TO_REPEAT_OTHER, /* and does the other? */
    TO_SHORTEN,      /* an order has failed after many failed polls: do a few suffice? */
    TO_FIND_A_PASS,  /* the plain order has failed: which choice matters? */
};

/* The departures of a run, in words. Each can follow "when". */
struct reasons {
    int count, left_out;
    char at[8][400];
};

struct search {
    /* The run under way. */
    enum run_purpose purpose;
    order_id order;
    uint64_t began_ns;
    bool has_ended;

    int runs, orders[2]; /* different ones; with buffering and without */
    int extra_runs;
    uint64_t longest_ns;
    uint32_t longest_loop;
    uint64_t noted_sites[NOTED_SITES];
    char blind_spots[BLIND_SPOTS][256]; /* where each has occurred, or "" */
    char waiting_loop[400];             /* the first, or "" */
    bool is_cut_off;                    /* by the time limit */
    int signal;

    /* The first run and the failing one stay, until the parent has one of them shown. */
    pid_t first, failed;
    atomic32 shown;
    uint64_t first_outcome, first_traffic, first_warnings;
    struct reasons failure;
    int failed_status;
    uint32_t misses;      /* of its last departure's poll, while it is being shortened */
    uint32_t most_misses; /* in the run that shortens it; or 0 for no limit */
    bool loop_is_timed;   /* that loop has given up after another number of polls */
    bool wants_a_pass;
    bool names_a_pass; /* `failure` has the departures of an order that passes */

    char surprise[400];      /* how a run has not repeated an earlier one's calls, or "" */
    char other_warning[800]; /* that the first run did not get, and when; or "" */

    enum {
        OUTPUT_IS_ALIKE,
        OUTPUT_IS_SUSPECT,
        OUTPUT_DEPENDS,
        OUTPUT_IS_UNCLEAR,
    } output;
    order_id differing_order;
    bool differs_by_waiting; /* a loop was kept waiting in that run, and will not be again */
    struct difference difference,
        variation; /* between two orders; within one, if its line is not 0 */
    struct reasons differing;
};

extern struct search *search;

/* runs.c: what a run adds to the search, once its ranks have ended. */
void judge_run(void);

/* reasons.c: of this run. Reversed, they say what the plain order does instead. */
void find_reasons(struct reasons *reasons, bool is_reversed);

/* "rank 0's MPI_Test at sum.c:21". */
struct phrase describe_call(int process, call_site site);

/* summary.c: for the run that is shown. */
void summary_conclude(void);
void summary_write_json(FILE *file);

#endif
