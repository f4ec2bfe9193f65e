/* Running an errand. Whatever is not one run of the runner's own memory is fetched, changed in its
 * packed form, and put back. */
#include "rma/errand.h"

#include "src/shm/remote.h"

#include <string.h>

/* On one run of this process. An answer replaces `data`. */
static void apply(enum action action, struct kernel kernel, char *target, char *data, size_t bytes)
{
    char before[PARCEL_BYTES];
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

bool errand_run_remotely(struct errand *errand, struct parcel *parcel, int owner)
{
    struct iovec only_run = {(void *)errand->address, errand->bytes};
    bool is_scattered = parcel && errand->runs > 1;
    const struct iovec *runs = is_scattered ? parcel->runs : &only_run;
    int count = is_scattered ? errand->runs : 1;
    char *data = parcel ? parcel->data : errand->data;
    if (errand->action == ACTION_PUT || errand->action == ACTION_GET)
        return move_runs(owner, data, runs, count, errand->action == ACTION_PUT);

    char before[PARCEL_BYTES], after[PARCEL_BYTES];
    if (!move_runs(owner, before, runs, count, false))
        return false;
    if (errand->action == ACTION_COMPARE_AND_SWAP)
        memcpy(after, memcmp(before, data + errand->bytes, errand->bytes) ? before : data,
               errand->bytes);
    else
        kernel_run(errand->kernel, data, before, after, errand->bytes / errand->kernel.size);
    if (memcmp(before, after, errand->bytes) != 0 && !move_runs(owner, after, runs, count, true))
        return false;
    if (action_answers(errand->action))
        memcpy(data, before, errand->bytes);
    return true;
}

void errand_run(struct errand *errand, struct parcel *parcel)
{
    if (errand->runs > 1)
        errand_run_remotely(errand, parcel, THIS_PROCESS);
    else
        apply(errand->action, errand->kernel, (char *)errand->address,
              parcel ? parcel->data : errand->data, errand->bytes);
}
