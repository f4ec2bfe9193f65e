/* What the runs of --scaling leave for each other. */
#ifndef CHALK_MPIEXEC_SCALING_SERIES_H
#define CHALK_MPIEXEC_SCALING_SERIES_H

#include "tools/mpiexec/options/options.h"

#define PLACES_KEPT 64

enum loss {
    LOSS_IMBALANCE,     /* some ranks have more to compute than others */
    LOSS_SERIALISATION, /* ranks wait for each other's results, or one computes alone */
    LOSS_TRANSFER,      /* it would be over sooner if messages took no time */
    LOSS_EXTRA_WORK,    /* the ranks together compute more than fewer did */
    LOSSES
};

extern const char *const loss_names[LOSSES];

/* The computing before a call. */
struct time_at_place {
    char place[160];
    int rank; /* where it is one rank's */
    double ns;
};

struct measured_run {
    int ranks;
    double ns, computing_ns; /* the second is the average rank's */
    double lost_ns[LOSSES];

    struct time_at_place computing[PLACES_KEPT]; /* by the average rank; the longest first */
    struct time_at_place alone; /* the longest that one rank computed while no other did */
    struct time_at_place slowest, idlest; /* all computing of the busiest and the least busy rank */
};

struct series {
    bool is_weak;
    uint64_t remarks; /* see instruments/simulation/remarks.h */
    int count;
    struct measured_run runs[MOST_COUNTS];
};

extern struct series *series;

/* The time that a run would take if it scaled perfectly from the first. */
static inline double ideal_ns_of(const struct measured_run *run)
{
    return series->runs[0].ns * (series->is_weak ? 1 : (double)series->runs[0].ranks / run->ranks);
}

static inline double efficiency_of(const struct measured_run *run)
{
    return ideal_ns_of(run) / run->ns;
}

static inline double speedup_of(const struct measured_run *run)
{
    return efficiency_of(run) * run->ranks;
}

/* As a part of the run's time. */
static inline double loss_of(const struct measured_run *run, enum loss loss)
{
    return run->lost_ns[loss] / run->ns;
}

/* measure.c: of the job that has just ended. False if some rank has never finished with MPI. */
bool measure_run(struct measured_run *run);

/* table.c, verdict.c and plot.c */
void table_print(FILE *file);
void verdict_print(FILE *file);
void plot_write(FILE *file, const struct words *command);

#endif
