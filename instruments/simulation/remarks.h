/* Notes on stderr about what a simulation leaves out. A job prints each kind once. */
#ifndef CHALK_SIMULATION_REMARKS_H
#define CHALK_SIMULATION_REMARKS_H

enum remark {
    REMARK_WAIT,
    REMARK_THREADS,
    REMARK_THREAD_SLEEPS,
    REMARK_CHILDREN,
    REMARK_SPAWN,
    REMARK_FILES,
    REMARK_SHARED_MEMORY,
    REMARK_POLLS,
    REMARK_ORDER,
    REMARK_MEMORY,
    REMARK_TIMERS,
    REMARK_COARSE,
    REMARK_PAUSE,
    REMARK_CHECK,
    REMARK_SEED,
};

/* The sentence goes on from this rank's name. Any thread may call it. */
void remark(enum remark kind, const char *sentence);

#endif
