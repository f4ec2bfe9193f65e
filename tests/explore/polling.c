/* Programs with a known set of orders of their requests and polls, for search.py. */
#include "ways.h"

#include <sys/stat.h>

/* False on the ranks that only send. */
static int post(MPI_Request requests[])
{
    static int values[8];
    if (rank)
        send_to(0, 0);
    for (int i = 1; rank == 0 && i < size; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, i, 0, WORLD, &requests[i - 1]);
    return rank == 0;
}

static void waitany(void)
{
    MPI_Request requests[8];
    for (int left = post(requests) ? size - 1 : 0, index; left; left--) {
        MPI_Waitany(size - 1, requests, &index, IGNORE);
        see(index + 1);
    }
}

static void waitsome(void)
{
    MPI_Request requests[8];
    for (int left = post(requests) ? size - 1 : 0, count, indices[8]; left; left -= count) {
        MPI_Waitsome(size - 1, requests, &count, indices, MPI_STATUSES_IGNORE);
        for (int i = 0; i < count; i++)
            see(indices[i] + 1);
        see(0);
    }
}

static void round_robin(void)
{
    MPI_Request requests[8];
    for (int left = post(requests) ? size - 1 : 0, i = 0, done; left; i = (i + 1) % (size - 1)) {
        if (requests[i] == MPI_REQUEST_NULL)
            continue;
        MPI_Test(&requests[i], &done, IGNORE);
        if (done)
            see(i + 1), left--;
    }
}

static void try_up_to(int most, int pause_us)
{
    MPI_Request request;
    int done = 0, tries = 0;
    if (!post(&request))
        return;
    for (; !done && tries < most; tries += !done) {
        MPI_Test(&request, &done, IGNORE); /* the test */
        if (!done && pause_us)
            usleep(pause_us);
    }
    see(tries);
    MPI_Wait(&request, IGNORE);
}

static void retry(void)
{
    try_up_to(5, 0);
}

static void slow_retry(void)
{
    try_up_to(4, 100000);
}

static void slow_wait(void)
{
    try_up_to(1000000, 10000);
}

static void counted(void)
{
    MPI_Request request;
    int tries = 0;
    for (int done = !post(&request); !done; tries += !done)
        MPI_Test(&request, &done, IGNORE);
    see(tries < 3 ? tries : 3);
    printf("%d failed\n", tries);
}

static void deadline(void)
{
    MPI_Request request;
    int done = 0;
    if (!post(&request))
        return;
    /* The clock is made up, so that the two runs are sure to differ. */
    struct stat log;
    for (long left = 200 + (stat("seen", &log) ? 0 : log.st_size); !done && left; left--)
        MPI_Test(&request, &done, IGNORE);
    see(done);
    MPI_Wait(&request, IGNORE);
}

/* The message that it has found is behind another. */
static void probed_twice(void)
{
    int found;
    if (rank) {
        MPI_Request request;
        MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &request);
        send_to(0, 1);
        MPI_Wait(&request, IGNORE);
        return;
    }
    MPI_Probe(1, 1, WORLD, IGNORE);
    MPI_Iprobe(1, MPI_ANY_TAG, WORLD, &found, IGNORE);
    see(found), receive(1, 0), receive(1, 1);
}

static void iprobe(void)
{
    MPI_Status status;
    if (rank)
        send_to(0, 0);
    for (int i = 1; rank == 0 && i < size; i++) {
        for (int found = 0; !found;)
            MPI_Iprobe(ANY, 0, WORLD, &found, &status);
        see(receive(status.MPI_SOURCE, 0));
    }
}

static void cancel(void)
{
    MPI_Request request;
    MPI_Status status;
    int cancelled;
    if (!post(&request))
        return;
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    see(cancelled);
    if (cancelled)
        receive(1, 0);
}

/* Each poll that fails is followed by a message, so there is no last order. */
static void chatty(void)
{
    if (rank == 1) {
        MPI_Request request;
        MPI_Status status;
        MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &request);
        for (int value, more = 1; more; more = status.MPI_TAG)
            MPI_Recv(&value, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, &status);
        MPI_Wait(&request, IGNORE);
        return;
    }
    for (int found = 0; !found; send_to(1, !found))
        MPI_Iprobe(1, 0, WORLD, &found, IGNORE);
    receive(1, 0);
}

static void cancel_after_test(void)
{
    MPI_Request request;
    MPI_Status status;
    int done, cancelled = 0;
    if (!post(&request))
        return;
    MPI_Test(&request, &done, IGNORE);
    if (!done) {
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
    }
    see(done), see(cancelled);
    if (cancelled)
        receive(1, 0);
}

static void partitions(void)
{
    MPI_Request request;
    int values[2] = {0}, has_arrived;
    if (rank)
        MPI_Psend_init(values, 2, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(values, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank)
        MPI_Pready_range(0, 1, request);
    for (int i = 0; rank == 0 && i < 3; i++) {
        MPI_Parrived(request, i % 2, &has_arrived);
        see(has_arrived);
    }
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);
}

/* The nonblocking consensus: each rank sends to the next, and nobody knows what is to come. */
static void consensus(void)
{
    MPI_Request send, barrier = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Issend(&rank, 1, MPI_INT, (rank + 1) % size, 0, WORLD, &send);
    for (int done = 0, found, sent = 0; !done;) {
        MPI_Iprobe(ANY, 0, WORLD, &found, &status);
        if (found)
            see(receive(status.MPI_SOURCE, 0));
        MPI_Test(sent ? &barrier : &send, sent ? &done : &sent, IGNORE);
        if (sent && !done && barrier == MPI_REQUEST_NULL)
            MPI_Ibarrier(WORLD, &barrier);
    }
}

static void polls_for_ever(void)
{
    gather();
    for (int found = seen[0] != '2'; !found;)
        MPI_Iprobe(1, 7, WORLD, &found, IGNORE);
}

int main(int argc, char **argv)
{
    static const struct way ways[] = {
        WAY(waitany),           WAY(waitsome),   WAY(round_robin), WAY(retry),
        WAY(slow_retry),        WAY(slow_wait),  WAY(counted),     WAY(deadline),
        WAY(probed_twice),      WAY(iprobe),     WAY(cancel),      WAY(chatty),
        WAY(cancel_after_test), WAY(partitions), WAY(consensus),   WAY(polls_for_ever)};
    return run_way(argc, argv, ways);
}
