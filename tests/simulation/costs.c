/* The cost model, under --network 10s,100kB/s. Each scene starts at 0 on all ranks. */
#include "tests/simulation/scenes.h"

#define LATENCY 10.0
#define SMALL 50000
#define LARGE 1000000
#define COST(bytes) (LATENCY + (bytes) / 1e5)
#define AT(seconds) CHECK_NEAR(elapsed(), seconds, 0.1)

static char out[LARGE], in[8][LARGE];
static int bytes;

static void send_to(int dest)
{
    MPI_Send(out, bytes, MPI_BYTE, dest, 0, WORLD);
}

static void receive_from(int source)
{
    MPI_Recv(in, bytes, MPI_BYTE, source, 0, WORLD, MPI_STATUS_IGNORE);
}

/* ---- Messages ---- */

static void one_to_all(void)
{
    MPI_Request requests[8];
    for (int dest = 1; rank == 0 && dest < size; dest++)
        MPI_Isend(out, bytes, MPI_BYTE, dest, 0, WORLD, &requests[dest]);
    AT(0);
    for (int dest = 1; rank == 0 && dest < size; dest++) {
        MPI_Wait(&requests[dest], MPI_STATUS_IGNORE);
        AT(dest * COST(bytes));
    }
    if (rank > 0) {
        receive_from(0);
        AT(rank * COST(bytes));
    }
}

/* The highest rank is the first to send, and the last in real time. */
static void all_to_one(void)
{
    MPI_Request requests[8];
    for (int source = 1; rank == 0 && source < size; source++)
        MPI_Irecv(in[source], bytes, MPI_BYTE, source, 0, WORLD, &requests[source - 1]);
    if (rank == 0) {
        MPI_Waitall(size - 1, requests, MPI_STATUSES_IGNORE);
        AT((size - 1) * COST(bytes) + 0.02);
        return;
    }
    usleep(20000 * (useconds_t)(size - rank));
    dawdle(40 * rank);
    send_to(0);
    AT((size - rank) * COST(bytes) + 0.02);
}

static void ring(void)
{
    for (int step = 1; step <= 3; step++) {
        MPI_Sendrecv(out, bytes, MPI_BYTE, (rank + 1) % size, 0, in, bytes, MPI_BYTE,
                     (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
        AT(step * COST(bytes));
    }
    MPI_Sendrecv(out, bytes, MPI_BYTE, rank, 0, in, bytes, MPI_BYTE, rank, 0, WORLD,
                 MPI_STATUS_IGNORE);
    AT(3 * COST(bytes));
}

/* Rank 1 is busy with a send of its own. A message travels meanwhile, but a synchronous send waits
 * for its receive to be posted. */
static void late_receiver(void)
{
    if (rank == 0) {
        MPI_Ssend(out, bytes, MPI_BYTE, 1, 0, WORLD);
        AT(2 * COST(bytes));
    }
    for (int i = 0; i < 2 && (rank == 1 || rank == 2); i++)
        (rank == 1 ? send_to : receive_from)(3 - rank);
    if (rank == 1) {
        receive_from(0);
        AT(2 * COST(bytes));
    }
}

static void polled(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Isend(out, bytes, MPI_BYTE, 1, 0, WORLD, &request);
    for (int found = rank != 1; !found;)
        MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
    if (rank == 1)
        receive_from(0);
    for (int done = rank != 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    AT(rank < 2 ? COST(bytes) : 0);
}

static void strided(void)
{
    MPI_Datatype type;
    MPI_Type_vector(bytes, 1, 2, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    if (rank == 0)
        MPI_Send(in, 1, type, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(in, 1, type, 0, 0, WORLD, MPI_STATUS_IGNORE);
    AT(rank < 2 ? COST(bytes) : 0);
    MPI_Type_free(&type);
}

/* ---- Collectives, on 4 ranks ---- */

static void broadcast(int form)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == 2)
        MPI_Bcast_init(out, bytes, MPI_BYTE, 0, WORLD, MPI_INFO_NULL, &request);
    /* Often enough that a plain run would have turned to shared memory. */
    for (int round = 1; round <= 6; round++) {
        if (form == 0)
            MPI_Bcast(out, bytes, MPI_BYTE, 0, WORLD);
        else if (form == 1)
            MPI_Ibcast(out, bytes, MPI_BYTE, 0, WORLD, &request);
        else
            MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        AT(round * 2 * COST(bytes));
    }
    if (form == 2)
        MPI_Request_free(&request);
}

static void blocking(void)
{
    broadcast(0);
}

static void nonblocking(void)
{
    broadcast(1);
}

static void persistent(void)
{
    broadcast(2);
}

static void alltoall(void)
{
    MPI_Alltoall(in, bytes, MPI_BYTE, in[4], bytes, MPI_BYTE, WORLD);
    AT(3 * COST(bytes));
}

/* ---- Windows, on 4 ranks ---- */

static MPI_Win window;

static void open_window(void)
{
    MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, WORLD, &window);
    started = MPI_Wtime();
}

static void fence(void)
{
    open_window();
    MPI_Win_fence(0, window);
    AT(2 * LATENCY);
    if (rank > 0)
        MPI_Put(out, bytes, MPI_BYTE, 0, (MPI_Aint)rank * LARGE, bytes, MPI_BYTE, window);
    AT(2 * LATENCY);
    MPI_Win_fence(0, window);
    AT(4 * LATENCY + 3 * COST(bytes));
    MPI_Win_free(&window);
}

static void passive(void)
{
    open_window();
    if (rank == 1) {
        MPI_Request request;
        int done;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        AT(2 * LATENCY);
        MPI_Put(out, bytes, MPI_BYTE, 0, 0, bytes, MPI_BYTE, window);
        MPI_Win_flush(0, window);
        AT(2 * LATENCY + COST(bytes));
        MPI_Rget(out, bytes, MPI_BYTE, 0, 0, bytes, MPI_BYTE, window, &request);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        CHECK(!done);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        AT(3 * LATENCY + 2 * COST(bytes));
        MPI_Win_unlock(0, window);
        AT(4 * LATENCY + 2 * COST(bytes));
    } else if (rank == 2) {
        usleep(20000);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        AT(5 * LATENCY + 2 * COST(bytes));
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
}

static void post_and_start(void)
{
    MPI_Group world, partner;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &(int){rank ^ 1}, &partner);
    open_window();
    if (rank % 2) {
        MPI_Win_post(partner, 0, window);
        MPI_Win_wait(window);
    } else {
        MPI_Win_start(partner, 0, window);
        MPI_Put(out, bytes, MPI_BYTE, rank ^ 1, 0, bytes, MPI_BYTE, window);
        MPI_Win_complete(window);
    }
    AT(2 * LATENCY + COST(bytes));
    MPI_Win_free(&window);
}

/* ---- On 4 ranks, two to a node ---- */

static void within_node(void)
{
    MPI_Sendrecv(out, bytes, MPI_BYTE, rank ^ 1, 0, in, bytes, MPI_BYTE, rank ^ 1, 0, WORLD,
                 MPI_STATUS_IGNORE);
    AT(0);
    MPI_Comm node;
    int node_size;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &node_size);
    CHECK_EQ(node_size, 2);
    MPI_Comm_free(&node);
}

static void shared_link(void)
{
    usleep(rank == 1 ? 20000 : 0);
    dawdle(rank == 0 ? 100 : 0);
    (rank < 2 ? send_to : receive_from)(rank ^ 2);
    AT((1 + rank % 2) * COST(bytes));
}

int main(int argc, char **argv)
{
    bytes = strcmp(argv[2], "large") == 0 ? LARGE : strcmp(argv[2], "small") == 0 ? SMALL : 8;
    static const struct scene scenes[] = {{"one_to_all", one_to_all},
                                          {"all_to_one", all_to_one},
                                          {"ring", ring},
                                          {"late_receiver", late_receiver},
                                          {"polled", polled},
                                          {"strided", strided},
                                          {"blocking", blocking},
                                          {"nonblocking", nonblocking},
                                          {"persistent", persistent},
                                          {"alltoall", alltoall},
                                          {"fence", fence},
                                          {"passive", passive},
                                          {"post_and_start", post_and_start},
                                          {"within_node", within_node},
                                          {"shared_link", shared_link},
                                          {NULL, NULL}};
    return run_scene(argc, argv, scenes);
}
