/* Charges all waiting to the activities that caused it. */
#ifndef CHALK_MPIEXEC_DELAYS_H
#define CHALK_MPIEXEC_DELAYS_H

#include "tools/mpiexec/trace/activities.h"

/* The waits of one kind that an activity's own ranks ended. */
struct delay_effect {
    double ns, longest_ns;
    int longest; /* a wait */
};

/* What one activity has cost, on all ranks together. */
struct delay_cost {
    double waiting_ns; /* of other ranks, directly or through each other */
    double direct_ns;  /* the first of these */
    double serial_ns;  /* where the rank that it held up had the same to do next */
    uint64_t longest_serial_ns;
    int longest_serial;         /* a wait */
    double own_ns;              /* the activity's own time, unless it is the program's work */
    double *by_process;         /* waiting_ns and own_ns, by who was busy; null if there is none */
    struct process_set waiters; /* direct ones, before MPI_Finalize */
    struct delay_effect effects[LATENESSES];

    /* The piece of it that cost most. */
    double worst_ns;
    struct lane_span worst;
};

/* By activity. */
struct delay_cost *find_delay_costs(void);

#endif
