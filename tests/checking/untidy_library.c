/* A library for leniency.py, which works only by luck and frees nothing. */
#include <mpi.h>

/* No call is the last thing that its function does, so each returns to this library. */
static volatile int calls;

void library_leak(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    calls++;
}

void library_send(int dest, MPI_Datatype type)
{
    MPI_Send(&dest, 1, type, dest, 0, MPI_COMM_WORLD);
    calls++;
}

void library_receive(int source, MPI_Datatype type)
{
    int data;
    MPI_Recv(&data, 1, type, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    calls++;
}

void library_broadcast(void)
{
    int data = 0;
    MPI_Bcast(&data, 1, MPI_INT, 0, MPI_COMM_WORLD);
    calls++;
}

void library_call_back(void (*function)(void))
{
    function();
    calls++;
}

void library_finalize(void)
{
    MPI_Finalize();
    calls++;
}
