/* Every communicating call advances every kind of pending work, also if it never has to wait.
 *
 * Rank 0 starts its side of some work, and then only repeats one call that needs no other rank.
 * Rank 1 finishes its side, and says so through shared memory. Without progress, it never does.
 */
#include "tests/check.h"

#include <sched.h>

#define WORLD MPI_COMM_WORLD
#define SELF MPI_COMM_SELF
#define MANY 1000
#define LARGE 100000

enum work {
    MANY_SENDS,
    MANY_RECEIVES,
    MANY_UNEXPECTED,
    STRIDED_SEND,
    STRIDED_RECEIVE,
    SYNCHRONOUS,
    BUFFERED,
    CANCELLED,
    PARTITIONED,
    ALLREDUCE,
    PERSISTENT_SCAN,
    WORKS
};

#define CALLS 19

static int rank, numbers[MANY], request_count;
static double in[2 * LARGE], out[2 * LARGE];
static MPI_Request requests[MANY], persistent;
static MPI_Datatype strided;
static MPI_Win own_window;
static MPI_File own_file;

static void start(enum work work)
{
    int sends = rank == (work != MANY_SENDS && work != STRIDED_SEND && work != BUFFERED);
    request_count = work <= MANY_UNEXPECTED ? MANY : 1;
    if (work <= MANY_UNEXPECTED && sends) {
        for (int i = 0; i < MANY; i++)
            MPI_Isend(&numbers[i], 1, MPI_INT, !rank, 0, WORLD, &requests[i]);
    } else if (work < MANY_UNEXPECTED) {
        for (int i = 0; i < MANY; i++)
            MPI_Irecv(&numbers[i], 1, MPI_INT, !rank, 0, WORLD, &requests[i]);
    } else if (work == ALLREDUCE) {
        MPI_Iallreduce(in, out, LARGE, MPI_DOUBLE, MPI_SUM, WORLD, requests);
    } else if (work == PERSISTENT_SCAN) {
        MPI_Scan_init(in, out, LARGE, MPI_DOUBLE, MPI_SUM, WORLD, MPI_INFO_NULL, requests);
        MPI_Start(requests);
    } else if (work == PARTITIONED) {
        if (sends)
            MPI_Psend_init(in, 1, 1, strided, !rank, 0, WORLD, MPI_INFO_NULL, requests);
        else
            MPI_Precv_init(out, 1, 1, strided, !rank, 0, WORLD, MPI_INFO_NULL, requests);
        MPI_Start(requests);
        if (sends)
            MPI_Pready(0, requests[0]);
    } else if (!sends && (work == CANCELLED || work == MANY_UNEXPECTED)) {
        request_count = 0;
    } else if (!sends) {
        MPI_Irecv(out, 1, strided, !rank, 0, WORLD, requests);
    } else if (work == BUFFERED) {
        MPI_Ibsend(in, 1, strided, !rank, 0, WORLD, requests);
    } else {
        MPI_Issend(in, work != SYNCHRONOUS, strided, !rank, 0, WORLD, requests);
        if (work == CANCELLED)
            MPI_Cancel(requests);
    }
}

static void make_call(int call)
{
    int one = 1, result, flag;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm copy;
    // clang-format off
    switch (call) {
    case 0: MPI_Send(&one, 1, MPI_INT, MPI_PROC_NULL, 0, SELF); break;
    case 1: MPI_Recv(&one, 1, MPI_INT, MPI_PROC_NULL, 0, SELF, MPI_STATUS_IGNORE); break;
    case 2: MPI_Isend(&one, 1, MPI_INT, MPI_PROC_NULL, 0, SELF, &request); break;
    case 3: MPI_Irecv(&one, 1, MPI_INT, MPI_PROC_NULL, 0, SELF, &request); break;
    case 4: MPI_Iprobe(MPI_PROC_NULL, 0, SELF, &flag, MPI_STATUS_IGNORE); break;
    case 5: MPI_Wait(&request, MPI_STATUS_IGNORE); break;
    case 6: MPI_Testall(1, &request, &flag, MPI_STATUSES_IGNORE); break;
    case 7: MPI_Barrier(SELF); break;
    case 8: MPI_Bcast(&one, 1, MPI_INT, 0, SELF); break;
    case 9: MPI_Allreduce(&one, &result, 1, MPI_INT, MPI_SUM, SELF); break;
    case 10: MPI_Gather(&one, 1, MPI_INT, &result, 1, MPI_INT, 0, SELF); break;
    case 11: MPI_Ibarrier(SELF, &request); break;
    case 12: MPI_Start(&persistent); MPI_Wait(&persistent, MPI_STATUS_IGNORE); break;
    case 13: MPI_Comm_dup(SELF, &copy); MPI_Comm_free(&copy); break;
    case 14: MPI_Win_fence(0, own_window); break;
    case 15: MPI_Win_lock_all(0, own_window); MPI_Win_unlock_all(own_window); break;
    case 16: MPI_File_write_at(own_file, 0, &one, 1, MPI_INT, MPI_STATUS_IGNORE); break;
    case 17: MPI_File_read_at_all(own_file, 0, &one, 1, MPI_INT, MPI_STATUS_IGNORE); break;
    default: MPI_Sendrecv_replace(&one, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, SELF, MPI_STATUS_IGNORE);
    }
    // clang-format on
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void await_stage(int *stage, int wanted)
{
    while (__atomic_load_n(stage, __ATOMIC_ACQUIRE) != wanted)
        sched_yield();
}

static void try_case(enum work work, int call, int *stage)
{
    int started = 2 * ((int)work * CALLS + call) + 1;
    for (int i = 0; i < MANY; i++)
        numbers[i] = rank == (work != MANY_SENDS) ? i + call : -1;
    MPI_Barrier(WORLD);
    if (rank == 0) {
        start(work);
        __atomic_store_n(stage, started, __ATOMIC_RELEASE);
        for (; __atomic_load_n(stage, __ATOMIC_ACQUIRE) == started; sched_yield())
            make_call(call);
    } else {
        await_stage(stage, started);
        start(work);
    }
    MPI_Waitall(request_count, requests, MPI_STATUSES_IGNORE);
    if (rank == 1)
        __atomic_store_n(stage, started + 1, __ATOMIC_RELEASE);
    for (int i = 0; rank == 0 && work == MANY_UNEXPECTED && i < MANY; i++)
        MPI_Recv(&numbers[i], 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; work <= MANY_UNEXPECTED && i < MANY; i++)
        CHECK_EQ(numbers[i], i + call);
    if (work == PARTITIONED || work == PERSISTENT_SCAN)
        MPI_Request_free(requests);
}

/* One MPI_Irecv frees a sender, also behind messages that nobody waits for. */
static void try_single_receive(int eager_count, int *stage)
{
    int first = -3 * (eager_count + 1);
    for (int i = 0; rank == 0 && i < eager_count; i++)
        MPI_Irecv(NULL, 0, MPI_INT, 1, 0, WORLD, &requests[1 + i]);
    if (rank == 0) {
        __atomic_store_n(stage, first, __ATOMIC_RELEASE);
        await_stage(stage, first + 1);
        MPI_Irecv(NULL, 0, MPI_INT, 1, 1, WORLD, requests);
        await_stage(stage, first + 2);
    } else {
        await_stage(stage, first);
        for (int i = 0; i < eager_count; i++)
            MPI_Isend(NULL, 0, MPI_INT, 0, 0, WORLD, &requests[1 + i]);
        MPI_Issend(NULL, 0, MPI_INT, 0, 1, WORLD, requests);
        __atomic_store_n(stage, first + 1, __ATOMIC_RELEASE);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        __atomic_store_n(stage, first + 2, __ATOMIC_RELEASE);
    }
    MPI_Waitall(1 + eager_count, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    int *stage, unit;
    void *base;
    MPI_Aint bytes;
    MPI_Win stages;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, &stage, &stages);
    *stage = 0;
    MPI_Win_shared_query(stages, 0, &bytes, &unit, &stage);
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, SELF, &base, &own_window);
    CHECK_OK(MPI_File_open(SELF, rank ? "one" : "zero",
                           MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                           MPI_INFO_NULL, &own_file));
    MPI_Send_init(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, SELF, &persistent);
    MPI_Type_vector(LARGE, 1, 2, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);

    for (enum work work = 0; work < WORKS; work++)
        for (int call = 0; call < CALLS; call++)
            try_case(work, call, stage);
    for (int eager_count = 0; eager_count < 20; eager_count++)
        try_single_receive(eager_count, stage);

    MPI_Type_free(&strided);
    MPI_Request_free(&persistent);
    MPI_File_close(&own_file);
    MPI_Win_free(&own_window);
    MPI_Win_free(&stages);
    return MPI_Finalize();
}
