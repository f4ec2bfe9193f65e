/* For leniency.py: makes the mistakes that its arguments name, in that order. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

void library_leak(void), library_broadcast(void), library_finalize(void);
void library_send(int dest, MPI_Datatype type), library_receive(int source, MPI_Datatype type);
void library_call_back(void (*function)(void));

static int rank, other, number;

static void leak(void)
{
    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type); // leak
}

static void broadcast(void)
{
    MPI_Bcast(&number, 1, MPI_INT, 0, WORLD);
}

static void misread(int times)
{
    float wrong;
    for (int i = 0; i < times; i++)
        MPI_Sendrecv(&number, 1, MPI_INT, 0, 0, &wrong, 1, MPI_FLOAT, 0, 0, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
}

/* Rank 0 gets to its send only if the broadcast does not wait for rank 1. */
static void outrun(void (*broadcast_somehow)(void))
{
    if (rank == 1)
        MPI_Recv(&number, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    broadcast_somehow();
    if (rank == 0)
        MPI_Send(&number, 1, MPI_INT, 1, 1, WORLD);
}

static void make(const char *mistake)
{
    MPI_Request request;
    MPI_Message message;
    if (!strcmp(mistake, "leak")) {
        leak();
    } else if (!strcmp(mistake, "misread")) {
        misread(1);
    } else if (!strcmp(mistake, "misread_often")) {
        misread(100000);
    } else if (!strcmp(mistake, "unfinished")) {
        MPI_Ibarrier(MPI_COMM_SELF, &request);
    } else if (!strcmp(mistake, "unmatched")) {
        MPI_Irecv(NULL, 0, MPI_INT, 0, 4, MPI_COMM_SELF, &request);
    } else if (!strcmp(mistake, "group_twice")) {
        MPI_Group groups[2];
        MPI_Comm_group(WORLD, &groups[0]);
        MPI_Comm_group(WORLD, &groups[1]);
        MPI_Group_free(&groups[0]);
    } else if (!strcmp(mistake, "probed")) {
        library_send(rank, MPI_INT);
        MPI_Mprobe(rank, 0, WORLD, &message, MPI_STATUS_IGNORE);
    } else if (!strcmp(mistake, "hang")) {
        MPI_Recv(&number, 1, MPI_INT, 0, 3, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    } else if (!strcmp(mistake, "send_first")) {
        MPI_Send(&number, 1, MPI_INT, other, 0, WORLD);
        library_receive(other, MPI_INT);
    } else if (!strcmp(mistake, "outrun")) {
        outrun(broadcast);
    } else if (!strcmp(mistake, "send_to_library") && rank == 0) {
        MPI_Send(&number, 1, MPI_INT, 1, 0, WORLD);
    } else if (!strcmp(mistake, "send_to_library")) {
        library_receive(0, MPI_FLOAT);
    } else if (!strcmp(mistake, "leak_in_callback")) {
        library_call_back(leak);
    } else if (!strcmp(mistake, "library")) {
        library_leak();
        library_send(other, MPI_INT);
        library_receive(other, MPI_FLOAT);
        outrun(library_broadcast);
    } else if (!strcmp(mistake, "library_leak")) {
        library_leak();
    } else if (!strcmp(mistake, "half_library")) {
        for (int i = 0; i < 200; i++)
            (rank == i % 2 ? broadcast : library_broadcast)();
    } else {
        abort();
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = rank ^ 1;
    for (int i = 1; i < argc; i++)
        make(argv[i]);
    library_finalize();
    puts("the end");
    return 0;
}
