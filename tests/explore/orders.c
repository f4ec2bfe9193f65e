/* Programs with a known set of orders, for search.py. Each run adds what rank 0 has seen to the
 * file "seen". A second argument names what it must not see. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define ANY MPI_ANY_SOURCE
#define IGNORE MPI_STATUS_IGNORE
#define LARGE 300000

static int rank, size;
static char seen[256];

static void see(int value)
{
    snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%d", value);
}

static void send_to(int dest, int tag)
{
    MPI_Send(&rank, 1, MPI_INT, dest, tag, WORLD); /* the send */
}

static int receive(int source, int tag)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, source, tag, WORLD, IGNORE); /* the receive */
    return value;
}

/* ---- Messages ---- */

static void gather(void)
{
    if (rank)
        send_to(0, 0);
    for (int i = 1; rank == 0 && i < size; i++)
        see(receive(ANY, 0));
}

static void slow(void)
{
    usleep(rank == 2 ? 300000 : 0);
    gather();
}

static void phases(void)
{
    for (int phase = 0; phase < 3; phase++) {
        gather();
        MPI_Barrier(WORLD);
    }
}

/* Ranks 0 and 1 each hear from 2 and 3, twice, and owe each other nothing. */
static void independent(void)
{
    for (int phase = 0; phase < 2; phase++) {
        if (rank < 2) {
            see(receive(ANY, 0));
            receive(ANY, 0);
        } else {
            MPI_Request requests[2];
            for (int i = 0; i < 2; i++)
                MPI_Isend(&rank, 1, MPI_INT, i, 0, WORLD, &requests[i]);
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        }
        MPI_Barrier(WORLD);
    }
}

/* Rank 2 sends only after a choice of its own. */
static void relayed(void)
{
    if (rank == 2)
        receive(ANY, 0);
    if (rank)
        send_to(rank == 3 ? 2 : 0, 0);
    for (int i = 0; rank == 0 && i < 2; i++)
        see(receive(ANY, 0));
}

/* Rank 2's message can come first only if rank 1's large one is buffered. */
static void overtaken(void)
{
    static int data[LARGE];
    data[0] = rank;
    if (rank == 2)
        receive(1, 0);
    if (rank)
        MPI_Send(data, LARGE, MPI_INT, 0, 0, WORLD);
    if (rank == 1)
        send_to(2, 0);
    for (int i = 0; rank == 0 && i < 2; i++) {
        MPI_Recv(data, LARGE, MPI_INT, ANY, 0, WORLD, IGNORE);
        see(data[0]);
    }
}

static void unsafe(void)
{
    send_to(1 - rank, 0);
    receive(1 - rank, 0);
}

static void probed(void)
{
    MPI_Status status;
    if (rank == 0) {
        MPI_Probe(ANY, 0, WORLD, &status);
        see(status.MPI_SOURCE);
    }
    gather();
}

static void mistyped(void)
{
    float number = 0;
    if (rank == 2)
        MPI_Send(&number, 1, MPI_FLOAT, 0, 0, WORLD);
    if (rank == 1)
        send_to(0, 0);
    if (rank == 0) {
        receive(ANY, 0);
        MPI_Recv(&number, 1, MPI_FLOAT, ANY, 0, WORLD, IGNORE);
    }
}

/* ---- Requests and polls ---- */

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

static void retry(void)
{
    MPI_Request request;
    int done = 0, tries = 0;
    if (!post(&request))
        return;
    for (; !done && tries < 5; tries += !done)
        MPI_Test(&request, &done, IGNORE); /* the test */
    see(tries);
    MPI_Wait(&request, IGNORE);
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

/* ---- Windows. Rank 0 only looks at the end. ---- */

static MPI_Win window;
static int cells[2];

static void append_rank(void)
{
    int value;
    MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_flush(0, window);
    value = value * 10 + rank;
    MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_flush(0, window);
}

static void in_window(int lock_type, void (*body)(void))
{
    MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    if (rank) {
        MPI_Win_lock(lock_type, 0, 0, window); /* the lock */
        body();
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
    see(cells[0]);
}

static void locks(void)
{
    in_window(MPI_LOCK_EXCLUSIVE, append_rank);
}

static void swap_rank(void)
{
    static int earlier;
    MPI_Fetch_and_op(&rank, &earlier, MPI_INT, 0, 0, MPI_REPLACE, window);
}

static void atomics(void)
{
    in_window(MPI_LOCK_SHARED, swap_rank);
}

static void add_rank(void)
{
    MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
}

static void sums(void)
{
    in_window(MPI_LOCK_SHARED, add_rank);
}

static void append_under_spin_lock(void)
{
    int holder, nobody = 0;
    do {
        MPI_Compare_and_swap(&rank, &nobody, &holder, MPI_INT, 0, 1, window);
        MPI_Win_flush(0, window);
    } while (holder);
    append_rank();
    MPI_Fetch_and_op(&nobody, &holder, MPI_INT, 0, 1, MPI_REPLACE, window);
    MPI_Win_flush(0, window);
}

static void spin_lock(void)
{
    in_window(MPI_LOCK_SHARED, append_under_spin_lock);
}

/* ---- What goes in and what comes out ---- */

static void prints(void)
{
    gather();
    printf("rank %d saw \"%s\"\n", rank, seen);
}

static void timed(void)
{
    gather();
    printf("rank %d took %.9f s\n", rank, MPI_Wtime());
}

static void reads(void)
{
    int number;
    if (rank == 0)
        see(scanf("%d", &number) == 1 ? number : -1);
    gather();
}

static void by_the_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (rank)
        send_to(0, (int)(now.tv_nsec % 30011));
    for (int i = 1; rank == 0 && i < size; i++)
        receive(ANY, MPI_ANY_TAG);
}

static void hangs(void)
{
    gather();
    while (seen[0] == '2')
        pause();
}

static void polls_for_ever(void)
{
    gather();
    for (int found = seen[0] != '2'; !found;)
        MPI_Iprobe(1, 7, WORLD, &found, IGNORE);
}

#define WAY(function)                                                                              \
    {                                                                                              \
#function, function                                                                        \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {WAY(gather),   WAY(slow),          WAY(phases),   WAY(independent),
                WAY(relayed),  WAY(overtaken),     WAY(unsafe),   WAY(probed),
                WAY(mistyped), WAY(waitany),       WAY(waitsome), WAY(round_robin),
                WAY(retry),    WAY(iprobe),        WAY(cancel),   WAY(chatty),
                WAY(locks),    WAY(atomics),       WAY(sums),     WAY(spin_lock),
                WAY(prints),   WAY(timed),         WAY(reads),    WAY(by_the_clock),
                WAY(hangs),    WAY(polls_for_ever)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    if (rank == 0) {
        FILE *log = fopen("seen", "a");
        fprintf(log, "%s\n", seen);
        fclose(log);
    }
    MPI_Finalize();
    if (rank == 0 && argc > 2 && strcmp(seen, argv[2]) == 0) {
        printf("saw %s\n", seen);
        return 3;
    }
    return 0;
}
