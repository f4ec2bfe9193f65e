/* Running an active message. Whatever is not one run of the runner's own memory is fetched, changed
 * in its packed form, and put back. */
#include "rma/active_message.h"

#include "src/shm/remote.h"

#include <string.h>

/* On one run of this process. An answer replaces `data`. */
static void apply(enum action action, struct kernel kernel, char *target, char *data, size_t bytes)
{
    char before[PAYLOAD_BYTES];
    switch (action) {
    case ACTION_PUT:
        memcpy(target, data, bytes);
        return;
    case ACTION_GET:
        memcpy(data, target, bytes);
        return;
    case ACTION_ACCUMULATE:
        kernel_run(kernel, data, target, target, bytes / kernel.size);
        return;
    case ACTION_GET_ACCUMULATE:
        memcpy(before, target, bytes);
        kernel_run(kernel, data, target, target, bytes / kernel.size);
        break;
    case ACTION_COMPARE_AND_SWAP:
        memcpy(before, target, bytes);
        if (memcmp(before, data + bytes, bytes) == 0)
            memcpy(target, data, bytes);
        break;
    }
    memcpy(data, before, bytes);
}

/* Copies between the runs and their packed form. */
static bool move_runs(int owner, char *packed, const struct iovec *runs, int count, bool outward)
{
    if (owner != THIS_PROCESS)
        return outward ? remote_scatter(owner, packed, runs, count)
                       : remote_gather(owner, packed, runs, count);
    for (const struct iovec *run = runs; run < runs + count; packed += run++->iov_len)
        memcpy(outward ? run->iov_base : packed, outward ? packed : run->iov_base, run->iov_len);
    return true;
}

bool active_message_run_remotely(struct active_message *message, struct payload *payload, int owner)
{
    ASSERT(message->bytes <= PAYLOAD_BYTES && message->runs <= PAYLOAD_RUNS);
    struct iovec only_run = {(void *)message->address, message->bytes};
    bool is_scattered = payload && message->runs > 1;
    const struct iovec *runs = is_scattered ? payload->runs : &only_run;
    int count = is_scattered ? message->runs : 1;
    char *data = payload ? payload->data : message->data;
    if (message->action == ACTION_PUT || message->action == ACTION_GET)
        return move_runs(owner, data, runs, count, message->action == ACTION_PUT);

    char before[PAYLOAD_BYTES], after[PAYLOAD_BYTES];
    if (!move_runs(owner, before, runs, count, false))
        return false;
    if (message->action == ACTION_COMPARE_AND_SWAP)
        memcpy(after, memcmp(before, data + message->bytes, message->bytes) ? before : data,
               message->bytes);
    else
        kernel_run(message->kernel, data, before, after, message->bytes / message->kernel.size);
    if (memcmp(before, after, message->bytes) != 0 && !move_runs(owner, after, runs, count, true))
        return false;
    if (action_answers(message->action))
        memcpy(data, before, message->bytes);
    return true;
}

void active_message_run(struct active_message *message, struct payload *payload)
{
    if (message->runs > 1)
        active_message_run_remotely(message, payload, THIS_PROCESS);
    else
        apply(message->action, message->kernel, (char *)message->address,
              payload ? payload->data : message->data, message->bytes);
}
