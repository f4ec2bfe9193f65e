/* The program that options.py and doubt.sh run. Its argument says what it does. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, size;

/* Rank 0 prints the order in which it hears from the others. */
static void print_order(const char *way)
{
    int values[8];
    MPI_Request requests[8];
    for (int i = 1; i < size && rank == 0 && strcmp(way, "recv") != 0; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, strcmp(way, "irecv") == 0 ? MPI_ANY_SOURCE : i, 0,
                  MPI_COMM_WORLD, &requests[i]);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 0)
        MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int i = 1, index; i < size && rank == 0; i++) {
        MPI_Status status;
        if (strcmp(way, "recv") == 0)
            MPI_Recv(values, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        else if (strcmp(way, "irecv") == 0)
            MPI_Wait(&requests[i], &status);
        else
            MPI_Waitany(size - 1, requests + 1, &index, &status);
        printf("%d", status.MPI_SOURCE);
    }
}

static void *await_line_and_send(void *unused)
{
    getchar();
    MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    return unused;
}

void wait_for_rank_0(void)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // stuck
}

int main(int argc, char **argv)
{
    int provided;
    if (strcmp(argv[1], "early") == 0)
        MPI_Barrier(MPI_COMM_WORLD); // early
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(argv[1], "order") == 0) {
        print_order(argv[2]);
    } else if (strcmp(argv[1], "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, await_line_and_send, NULL);
        wait_for_rank_0();
        pthread_join(thread, NULL);
    } else if (rank > 0) {
        wait_for_rank_0();
    } else if (strcmp(argv[1], "read") == 0) {
        puts("reading");
        getchar(); // reading
    }
    MPI_Finalize();
}
