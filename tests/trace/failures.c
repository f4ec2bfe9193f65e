/* Rank 2 of 4 fails in the way that the argument names. Rank 0 waits for it, and the rest for 0. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *way;
static int rank, data[4];
static int *volatile nowhere;

static int is(const char *name)
{
    return strcmp(way, name) == 0;
}

static void receive(int source)
{
    MPI_Recv(data, 1, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *send_astray(void *unused)
{
    MPI_Send(data, 1, MPI_INT, 9, 0, MPI_COMM_WORLD);
    return unused;
}

static void die_in_operation(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    raise(SIGKILL);
}

static void fail(void)
{
    if (is("segv"))
        *nowhere = 1;
    if (is("inmpi"))
        MPI_Pack(data, 1, MPI_INT, (void *)16, 4, &(int){0}, MPI_COMM_WORLD);
    for (int i = 0; is("cut") && i < 100000; i++)
        MPI_Send(data, 1, MPI_INT, i < 99999 ? MPI_PROC_NULL : 9, 0, MPI_COMM_WORLD);
    if (is("badrank"))
        send_astray(NULL);
    pthread_t thread;
    if (is("thread") && pthread_create(&thread, NULL, send_astray, NULL) == 0)
        pthread_join(thread, NULL);
    if (is("giveup")) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        send_astray(NULL);
        MPI_Error_class(MPI_ERR_RANK, data);
        exit(1);
    }
    if (is("abort"))
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (is("exit") || is("ret0"))
        exit(is("exit"));
    if (is("_exit"))
        _exit(1);
    if (is("kill"))
        raise(SIGKILL);
    MPI_Op operation;
    if (is("killinmpi") && MPI_Op_create(die_in_operation, 1, &operation) == MPI_SUCCESS)
        MPI_Reduce_local(data, data + 1, 1, MPI_INT, operation);
    assert(!is("assert"));
    while (is("spin"))
        pause();
    if (is("cycle"))
        receive(3);
    if (is("leak"))
        MPI_Comm_dup(MPI_COMM_SELF, &(MPI_Comm){0});
    if (is("mismatch"))
        MPI_Send(&(float){0}, 1, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
    else
        MPI_Send(data, is("trunc") ? 4 : 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (is("extra"))
        receive(0);
}

int main(int argc, char **argv)
{
    way = argv[1];
    if (is("early"))
        *nowhere = 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d\n", (int)getpid());
    fflush(stdout);
    if (rank == 2)
        fail();
    if (rank == 0 || (rank == 3 && is("cycle")))
        receive(2);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 3 && is("deadend"))
        receive(1);
    MPI_Finalize();
    return rank == 2 && is("late");
}
