/* Small runs to trace. The first argument names one. The scripts find lines by their comments. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define NAP_US 200000

static int rank, size, next, previous, number, data[100000], more[100000];
static char *program;

static void receive(int count, int source, int tag)
{
    MPI_Recv(data, count, MPI_INT, source, tag, WORLD, MPI_STATUS_IGNORE); /* receive */
}

static void messages(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        for (int i = 1; i <= 3; i++)
            MPI_Send(data, i, MPI_INT, 1, 7, WORLD); /* three sends */
        MPI_Issend(data, 9, MPI_INT, 1, 8, WORLD, requests);
        MPI_Cancel(requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Send_c(data, 100000, MPI_INT, 1, 8, WORLD);
        MPI_Send(data, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    } else if (rank == 1) {
        for (int i = 1; i <= 3; i++)
            receive(50, MPI_ANY_SOURCE, 7);
        usleep(NAP_US);
        receive(100000, 0, MPI_ANY_TAG);
    }
    MPI_Send_init(data, 2, MPI_INT, next, 9, WORLD, &requests[0]);
    MPI_Recv_init(more, 2, MPI_INT, previous, 9, WORLD, &requests[1]);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void collectives(void)
{
    MPI_Request request;
    for (int i = 0; i < 10; i++) {
        MPI_Bcast(data, 100, MPI_INT, 1, WORLD);
        MPI_Allreduce(MPI_IN_PLACE, data, 3, MPI_INT, MPI_SUM, WORLD);
    }
    MPI_Gather(data, 2, MPI_INT, more, 2, MPI_INT, 0, WORLD);
    MPI_Scatter(data, 3, MPI_INT, more, 3, MPI_INT, 0, WORLD);
    MPI_Ialltoall(data, 5, MPI_INT, more, 5, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Bcast_init(data, 7, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);

    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 40 * rank, data, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void windows(void)
{
    MPI_Win win;
    MPI_Group everyone;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Win_create(more, sizeof more, sizeof *more, MPI_INFO_NULL, WORLD, &win); /* window */
    MPI_Win_fence(0, win);
    MPI_Put(data, 10, MPI_INT, next, 0, 10, MPI_INT, win);
    MPI_Put(data, 10, MPI_INT, MPI_PROC_NULL, 0, 10, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_post(everyone, 0, win);
    MPI_Win_start(everyone, 0, win);
    MPI_Get(data, 3, MPI_INT, next, 0, 3, MPI_INT, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Fetch_and_op(&rank, data, MPI_INT, 0, 0, MPI_SUM, win);
    usleep(NAP_US / 2);
    MPI_Win_unlock(0, win);
    MPI_Win_free(&win);
    MPI_Group_free(&everyone);
}

static void late_sender(void)
{
    MPI_Barrier(WORLD);
    if (rank == 0) {
        usleep(NAP_US);
        MPI_Send(data, 4, MPI_INT, 1, 42, WORLD); /* late send */
    } else {
        receive(4, 0, 42);
    }
}

static void late_receiver(void)
{
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Ssend(data, 4, MPI_INT, 1, 0, WORLD);
    } else {
        usleep(NAP_US);
        receive(4, 0, 0);
    }
}

static void imbalance(void)
{
    MPI_Barrier(WORLD);
    usleep(rank == 2 ? NAP_US : 0);
    MPI_Allreduce(data + 1, more, 1, MPI_INT, MPI_SUM, WORLD); /* sum */
}

static void chain(void)
{
    MPI_Barrier(WORLD);
    receive(1, rank ? previous : MPI_PROC_NULL, 0);
    usleep(NAP_US / 4);
    MPI_Send(data, 1, MPI_INT, next ? next : MPI_PROC_NULL, 0, WORLD);
}

static void loop(void)
{
    receive(1, rank ? 0 : MPI_PROC_NULL, 0);
    for (int dest = 1; rank == 0 && dest < size; dest++)
        MPI_Send(data, 1, MPI_INT, dest, 0, WORLD);
}

static void collect(void)
{
    for (int source = 1; rank == 0 && source < size; source++)
        receive(100000, source, 0);
    MPI_Send(data, 100000, MPI_INT, rank ? 0 : MPI_PROC_NULL, 0, WORLD);
}

static void tree(void)
{
    for (int step = 1; step < size; step *= 2) {
        if (rank < step && rank + step < size)
            MPI_Send(data, 1, MPI_INT, rank + step, 0, WORLD);
        else if (rank >= step && rank < 2 * step)
            receive(1, rank - step, 0);
    }
}

static void nonblocking(void)
{
    MPI_Request requests[2];
    MPI_Irecv(more, 1, MPI_INT, previous, 0, WORLD, &requests[0]);
    usleep(rank == 0 ? NAP_US : 0);
    MPI_Isend(data, 1, MPI_INT, next, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Equal work on all ranks, counted in processor time. */
static void busy(void)
{
    for (int step = 0; step < 20; step++) {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 200; clock() < end;)
            continue;
        MPI_Barrier(WORLD);
    }
}

static void counter(void)
{
    MPI_Comm reversed;
    MPI_Win win;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_create(more, sizeof more, sizeof *more, MPI_INFO_NULL, reversed, &win);
    for (int i = 0; i < 300; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win); /* take the counter */
        MPI_Fetch_and_op(NULL, data, MPI_INT, 0, 0, MPI_NO_OP, win);
        MPI_Win_flush(0, win);
        MPI_Win_unlock(0, win); /* release the counter */
    }
    MPI_Win_free(&win);
    MPI_Comm_free(&reversed);
}

/* Ranks 1 and 2 hold the lock in turn, for as long, while the others wait. */
static void two_holders(void)
{
    MPI_Win win;
    MPI_Win_create(more, sizeof more, sizeof *more, MPI_INFO_NULL, WORLD, &win);
    usleep(rank == 1 ? 0 : rank == 2 ? 1000 : 2000);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    for (int i = 0; rank == 1 && i < number; i++)
        MPI_Win_flush(0, win);
    usleep(rank == 1 || rank == 2 ? NAP_US / 2 : 0);
    MPI_Win_unlock(0, win);
    MPI_Win_free(&win);
}

static void polling(void)
{
    for (int i = 0, found; i < number; i++)
        MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
}

/* Two calls and a message in each step. */
static void halo(void)
{
    for (int step = 0; step < number; step++) {
        MPI_Send(data, 8, MPI_INT, next, step, WORLD);
        receive(8, previous, step);
    }
}

static void deadlock(void)
{
    halo();
    MPI_Send(data, 1, MPI_INT, next, 0, WORLD);
    receive(1, previous, 1);
}

static void crash(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        abort();
    receive(1, 1, 0);
}

static void error(void)
{
    MPI_Send(data, 1, MPI_INT, size, 0, WORLD);
}

static void endless(void)
{
    MPI_Barrier(WORLD);
    if (rank != 0)
        receive(1, 0, 0);
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}

static void *exchange(void *tag)
{
    int mine = 0, theirs;
    for (int i = 0; i < 50; i++)
        MPI_Sendrecv(&mine, 1, MPI_INT, next, *(int *)tag, &theirs, 1, MPI_INT, previous,
                     *(int *)tag, WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(void)
{
    for (int round = 0; round < 3; round++) {
        pthread_t thread[2];
        int tags[] = {0, 1};
        for (int i = 0; i < 2; i++)
            pthread_create(&thread[i], NULL, exchange, &tags[i]);
        for (int i = 0; i < 2; i++)
            pthread_join(thread[i], NULL);
    }
}

static void *await_stop(void *unused)
{
    receive(1, previous, 0);
    return unused;
}

static void listener(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, await_stop, NULL);
    imbalance();
    MPI_Send(more, 1, MPI_INT, next, 0, WORLD);
    pthread_join(thread, NULL);
}

static int free_comm(MPI_Comm comm, int keyval, void *value, void *extra)
{
    (void)comm, (void)keyval, (void)extra;
    return MPI_Comm_free(value);
}

static void names(void)
{
    MPI_Comm outer, inner;
    int keyval;
    MPI_Comm_dup(WORLD, &outer); /* duplicate */
    MPI_Comm_dup(WORLD, &inner);
    for (int i = 0; i < 2; i++) {
        MPI_Barrier(outer); /* </script><img src=x onerror="document.title='broken'"> */
        MPI_Comm_set_name(outer, "</script><b id=\"bold\">\xff");
    }
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_comm, &keyval, NULL);
    MPI_Comm_set_attr(outer, keyval, &inner);
    MPI_Comm_free(&outer);
    MPI_Comm_free_keyval(&keyval);
}

static void spawn(void)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(program, (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
        MPI_Send(data, 6, MPI_INT, 0, 0, other);
    } else {
        MPI_Recv(data, 6, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    }
    MPI_Comm_disconnect(&other);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"messages", messages},
                  {"collectives", collectives},
                  {"windows", windows},
                  {"sender", late_sender},
                  {"receiver", late_receiver},
                  {"imbalance", imbalance},
                  {"chain", chain},
                  {"loop", loop},
                  {"collect", collect},
                  {"tree", tree},
                  {"nonblocking", nonblocking},
                  {"busy", busy},
                  {"counter", counter},
                  {"holders", two_holders},
                  {"polling", polling},
                  {"halo", halo},
                  {"deadlock", deadlock},
                  {"crash", crash},
                  {"error", error},
                  {"endless", endless},
                  {"threads", threads},
                  {"listener", listener},
                  {"names", names},
                  {"spawn", spawn}};
    int provided;
    int has_threads = strcmp(argv[1], "threads") == 0 || strcmp(argv[1], "listener") == 0;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    program = argv[0];
    number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    return MPI_Finalize();
}
