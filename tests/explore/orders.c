/* Programs with a known set of orders of their messages, for search.py. */
#include "ways.h"

#define LARGE 300000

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

/* Rank 2 can leave the reduction before rank 3 comes, although a tree would make it wait. */
static void reduced(void)
{
    int sum, first = 0;
    if (rank == 1)
        send_to(3, 0);
    if (rank == 3)
        first = receive(ANY, 0);
    MPI_Reduce(&first, &sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
    if (rank == 2)
        send_to(3, 0);
    if (rank == 3)
        receive(ANY, 0);
    see(rank == 0 ? sum : 0);
}

/* Each rank starts a child, and rank 0's child has a race. */
static void spawned(void)
{
    MPI_Comm other;
    int values[2];
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        if (rank)
            send_to(0, 0);
        for (int i = 0; rank == 0 && i < 2; i++)
            values[i] = receive(ANY, 0);
        if (rank == 0)
            MPI_Send(values, 1, MPI_INT, 0, 0, other);
    } else {
        MPI_Comm_spawn("./orders", (char *[]){"spawned", NULL}, 3, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                       &other, MPI_ERRCODES_IGNORE);
        MPI_Recv(values, 1, MPI_INT, 0, 0, other, IGNORE);
        if (rank)
            MPI_Send(values, 1, MPI_INT, 0, 0, WORLD);
        else
            see(values[0]), see(receive(1, 0));
    }
    MPI_Comm_disconnect(&other);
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

int main(int argc, char **argv)
{
    static const struct way ways[] = {
        WAY(gather), WAY(slow),   WAY(phases),       WAY(independent), WAY(relayed), WAY(overtaken),
        WAY(unsafe), WAY(probed), WAY(mistyped),     WAY(reduced),     WAY(spawned), WAY(prints),
        WAY(timed),  WAY(reads),  WAY(by_the_clock), WAY(hangs)};
    return run_way(argc, argv, ways);
}
