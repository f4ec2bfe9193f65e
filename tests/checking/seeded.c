/* Programs whose output depends on the order of messages, for seed.py. Their ranks dawdle for
 * times that differ from run to run. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TASKS 8
#define WORLD MPI_COMM_WORLD

static int rank, size;
static const char *way;

static int is(const char *name)
{
    return strcmp(way, name) == 0;
}

static void dawdle(void)
{
    usleep((unsigned)(rand() % 1500));
}

/* The rank whose result comes next. `named` has a receive for each worker that owes one. */
static int hear(MPI_Request named[])
{
    int value, found = 0, index, indices[8];
    MPI_Status status;
    MPI_Request request;
    MPI_Message message;
    if (is("recv")) {
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
    } else if (is("test")) {
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        while (!found)
            MPI_Test(&request, &found, &status);
    } else if (is("probe")) {
        /* Programs count on the receive getting the message that was probed. */
        MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status);
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
        if (value != status.MPI_SOURCE)
            MPI_Abort(WORLD, 1);
    } else if (is("improbe")) {
        while (!found)
            MPI_Improbe(MPI_ANY_SOURCE, 0, WORLD, &found, &message, &status);
        MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    } else if (is("waitany")) {
        MPI_Waitany(size, named, &index, &status);
    } else if (is("testany")) {
        while (!found)
            MPI_Testany(size, named, &index, &found, &status);
    } else {
        MPI_Status statuses[8];
        while (!found)
            MPI_Request_get_status_some(size, named, &found, indices, statuses);
        printf("(%d)", found);
        MPI_Waitany(size, named, &index, &status);
    }
    return status.MPI_SOURCE;
}

static void manage(void)
{
    MPI_Request named[8];
    int results[8], names = strstr(way, "any") || is("some");
    for (int worker = 0; worker < size; worker++) {
        named[worker] = MPI_REQUEST_NULL;
        if (names && worker)
            MPI_Irecv(&results[worker], 1, MPI_INT, worker, 0, WORLD, &named[worker]);
    }
    for (int task = 0; task < TASKS + size - 1; task++) {
        int worker = hear(named), more = task < TASKS;
        printf("%d", worker);
        if (names && more)
            MPI_Irecv(&results[worker], 1, MPI_INT, worker, 0, WORLD, &named[worker]);
        MPI_Send(&more, 1, MPI_INT, worker, 0, WORLD);
    }
}

/* Rank 1 polls for its next task, and the others wait. */
static void work(void)
{
    for (int more = 1; more;) {
        MPI_Request request;
        dawdle();
        MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
        MPI_Irecv(&more, 1, MPI_INT, 0, 0, WORLD, &request);
        for (int done = rank != 1; !done;)
            MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* Every rank chooses, and its choices make the candidates of the others. */
static void gossip(void)
{
    unsigned heard = (unsigned)rank, news, all[8];
    for (int step = 1; step < 2 * size; step++) {
        dawdle();
        MPI_Sendrecv(&heard, 1, MPI_UNSIGNED, (rank + step) % size, 0, &news, 1, MPI_UNSIGNED,
                     MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
        heard = heard * 31 + news;
    }
    MPI_Gather(&heard, 1, MPI_UNSIGNED, all, 1, MPI_UNSIGNED, 0, WORLD);
    for (int i = 0; i < size && rank == 0; i++)
        printf("%u ", all[i]);
}

/* The last rank is late, or waits outside MPI until rank 0 has heard from the others. */
static void report_once(void)
{
    if (rank == size - 1 && is("late"))
        usleep(150000);
    while (rank == size - 1 && is("outside") && access("heard", F_OK) != 0)
        usleep(1000);
    if (rank > 0)
        MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
    for (int i = 1, value; rank == 0 && i < size + is("deadlock"); i++) {
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
        printf("%d", value);
        if (is("outside") && i == size - 2)
            fclose(fopen("heard", "w"));
    }
}

/* Named receives behind a wildcard that is held, and behind one that is then cancelled. */
static void keep_order(void)
{
    int values[4] = {0}, cancelled;
    MPI_Request requests[4];
    MPI_Status status;
    for (int i = 1; rank == 1 && i <= 4; i++)
        MPI_Send(&i, 1, MPI_INT, 0, i == 2, WORLD);
    if (rank > 0)
        return;
    MPI_Probe(1, 0, WORLD, &status);
    MPI_Irecv(&values[0], 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, 1, MPI_ANY_TAG, WORLD, &requests[1]);
    MPI_Irecv(&values[2], 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[2]);
    MPI_Irecv(&values[3], 1, MPI_INT, 1, 0, WORLD, &requests[3]);
    MPI_Cancel(&requests[2]);
    MPI_Wait(&requests[2], &status);
    MPI_Test_cancelled(&status, &cancelled);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    if (cancelled) {
        values[2] = values[3];
        MPI_Recv(&values[3], 1, MPI_INT, 1, 0, WORLD, &status);
    }
    printf("%d%d%d%d", values[0], values[1], values[2], values[3]);
}

/* The second wildcard can get rank 2's message, if the named receive behind it goes on first. */
static void go_past_held_receive(void)
{
    MPI_Request requests[3];
    MPI_Status status;
    for (int i = 0; i < 3 && rank == 0; i++)
        MPI_Irecv(NULL, 0, MPI_INT, i == 2 ? 1 : MPI_ANY_SOURCE, i == 1, WORLD, &requests[i]);
    for (int i = 0; i < 3 && rank == 1; i++)
        MPI_Send(NULL, 0, MPI_INT, 0, i == 2, WORLD);
    if (rank == 0) {
        MPI_Wait(&requests[2], &status);
        MPI_Send(NULL, 0, MPI_INT, 2, 0, WORLD);
        MPI_Wait(&requests[0], &status);
        MPI_Wait(&requests[1], &status);
        printf("%d", status.MPI_SOURCE);
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &status);
    } else if (rank == 2) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, &status);
        MPI_Send(NULL, 0, MPI_INT, 0, 1, WORLD);
    }
}

/* The first wildcard can get rank 2's message only if the second one chooses before it. */
static void choose_later_first(void)
{
    MPI_Request request;
    MPI_Status status;
    if (rank == 2)
        MPI_Ssend(NULL, 0, MPI_INT, 0, 1, WORLD);
    if (rank == 1 || rank == 2)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
    if (rank > 0)
        return;
    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &status);
    MPI_Wait(&request, &status);
    printf("%d", status.MPI_SOURCE);
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
}

/* The ready send's message has come by the time that its receive is cancelled. */
static void cancel_too_late(void)
{
    MPI_Request request;
    MPI_Status status;
    int cancelled;
    if (rank == 0)
        MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Irsend(NULL, 0, MPI_INT, 0, 0, WORLD, &request);
        MPI_Send(NULL, 0, MPI_INT, 0, 1, WORLD);
        MPI_Wait(&request, &status);
    } else if (rank == 0) {
        MPI_Recv(NULL, 0, MPI_INT, 1, 1, WORLD, &status);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        printf("%d", cancelled);
    }
}

/* Between two sessions, a rank has not finished with MPI. */
static void use_two_sessions(void)
{
    for (int round = 0; round < 2; round++) {
        MPI_Session session;
        MPI_Group group;
        MPI_Comm comm;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
        if (rank > 0)
            MPI_Send(&rank, 1, MPI_INT, 0, 0, comm);
        for (int i = 1, value; rank == 0 && i < size; i++) {
            MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
            printf("%d", value);
        }
        MPI_Group_free(&group);
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
        usleep(rank ? (unsigned)(rand() % 30000) : 0);
    }
}

/* Neither processes that failed to start nor one that waits at a port hold a choice up. */
static void choose_among_processes(void)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm other;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (rank == 0) {
        printf("%d", MPI_Comm_spawn("./broken", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                                    &other, MPI_ERRCODES_IGNORE) != MPI_SUCCESS);
        MPI_Open_port(MPI_INFO_NULL, port);
    }
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, WORLD);
    report_once();
    if (rank == 0)
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    if (rank == 1)
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    if (rank < 2)
        MPI_Comm_disconnect(&other);
}

int main(int argc, char **argv)
{
    int provided;
    srand((unsigned)getpid());
    way = argv[1];
    if (is("sessions")) {
        use_two_sessions();
        return 0;
    }
    MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (is("gossip"))
        gossip();
    else if (is("later"))
        choose_later_first();
    else if (is("cancel"))
        cancel_too_late();
    else if (is("behind"))
        go_past_held_receive();
    else if (is("processes"))
        choose_among_processes();
    else if (is("order"))
        keep_order();
    else if (is("late") || is("outside") || is("deadlock"))
        report_once();
    else if (rank == 0)
        manage();
    else
        work();
    MPI_Finalize();
}
