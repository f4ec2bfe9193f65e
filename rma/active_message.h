/* An active message is a small, self-contained piece of work on one process's private memory. It
 * holds only plain numbers and its own data, so any process or thread can run it. */
#ifndef CHALK_RMA_ACTIVE_MESSAGE_H
#define CHALK_RMA_ACTIVE_MESSAGE_H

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
struct active_message {
    atomic64 stamp;   /* see queue.c */
    uint64_t address; /* of the one run, if there is only one */
    uint16_t bytes, runs;
    uint8_t action;
    struct kernel kernel;
    _Alignas(32) char data[32]; /* for compare-and-swap, the new value and then the expected one */
};

#define PAYLOAD_BYTES 16384
#define PAYLOAD_RUNS 256

/* Goes with an active message that does not fit in its line. */
struct payload {
    char data[PAYLOAD_BYTES];
    struct iovec runs[PAYLOAD_RUNS];
};

static inline bool needs_payload(size_t bytes, int runs)
{
    return bytes > sizeof((struct active_message *)0)->data || runs > 1;
}

/* In the process that owns the memory. */
void active_message_run(struct active_message *message, struct payload *payload);

/* In any other. False, with the message as it was, if the kernel refuses. */
bool active_message_run_remotely(struct active_message *message, struct payload *payload,
                                 int owner);

#endif
