/* An errand is a small, self-contained piece of work on one process's private memory. It holds only
 * plain numbers and its own data, so any process or thread can run it. */
#ifndef CHALK_RMA_ERRAND_H
#define CHALK_RMA_ERRAND_H

#include "src/base/atomic.h"
#include "src/type/op.h"

#include <sys/uio.h>

enum action {
    ACTION_PUT,
    ACTION_ACCUMULATE,
    /* These answer with what the target held. */
    ACTION_GET,
    ACTION_GET_ACCUMULATE,
    ACTION_COMPARE_AND_SWAP,
};

static inline bool action_answers(enum action action)
{
    return action >= ACTION_GET;
}

/* One cache line. */
struct errand {
    atomic64 stamp;   /* see queue.c */
    uint64_t address; /* of the one run, if there is only one */
    uint16_t bytes, runs;
    uint8_t action;
    struct kernel kernel;
    _Alignas(32) char data[32]; /* for compare-and-swap, the new value and then the expected one */
};

#define PARCEL_BYTES 16384
#define PARCEL_RUNS 256

/* Goes with an errand that does not fit in its line. */
struct parcel {
    char data[PARCEL_BYTES];
    struct iovec runs[PARCEL_RUNS];
};

static inline bool needs_parcel(size_t bytes, int runs)
{
    return bytes > sizeof((struct errand *)0)->data || runs > 1;
}

/* In the process that owns the memory. */
void errand_run(struct errand *errand, struct parcel *parcel);

/* In any other. False, with the errand as it was, if the kernel refuses. */
bool errand_run_remotely(struct errand *errand, struct parcel *parcel, int owner);

#endif
