/* What orders.c, polling.c and windows.c share. The first argument names a way to run. Each run
 * adds what rank 0 has seen to the file "seen". A second argument names what it must not see. */
#ifndef WAYS_H
#define WAYS_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define ANY MPI_ANY_SOURCE
#define IGNORE MPI_STATUS_IGNORE

static int rank, size;
static char seen[256];

static inline void see(int value)
{
    snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%d", value);
}

static inline void send_to(int dest, int tag)
{
    MPI_Send(&rank, 1, MPI_INT, dest, tag, WORLD); /* the send */
}

static inline int receive(int source, int tag)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, source, tag, WORLD, IGNORE); /* the receive */
    return value;
}

static inline void gather(void)
{
    if (rank)
        send_to(0, 0);
    for (int i = 1; rank == 0 && i < size; i++)
        see(receive(ANY, 0));
}

struct way {
    const char *name;
    void (*run)(void);
};

#define WAY(function)                                                                              \
    {                                                                                              \
        .name = #function, function                                                                \
    }

static inline int run_way(int argc, char **argv, const struct way *way)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    while (strcmp(argv[1], way->name) != 0)
        way++;
    way->run();
    if (rank == 0 && *seen) {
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

#endif
