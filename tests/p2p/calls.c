/* The point-to-point calls, one promise of the standard after another. */
#include "common.h"

static void null_process(void)
{
    MPI_Status status;
    MPI_Request request;
    MPI_Message message;
    int value = 5, flag;
    MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD);
    MPI_Bsend(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD);
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &request);
    MPI_Test(&request, &flag, &status);
    CHECK(flag);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Improbe(MPI_PROC_NULL, 3, WORLD, &flag, &message, &status);
    CHECK(flag && message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    CHECK(message == MPI_MESSAGE_NULL && value == 5);
}

static void null_and_inactive_requests(void)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    int index, flag, count, indices[2];
    MPI_Recv_init(NULL, 0, MPI_INT, left, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    check_status(&statuses[0], MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    check_status(&statuses[1], MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    MPI_Testany(2, requests, &index, &flag, statuses);
    CHECK(flag && index == MPI_UNDEFINED);
    MPI_Waitsome(2, requests, &count, indices, statuses);
    CHECK_EQ(count, MPI_UNDEFINED);
    MPI_Request_free(&requests[1]);
    CHECK(requests[1] == MPI_REQUEST_NULL);
}

static void exchanges(int bytes)
{
    struct {
        int misalign;
        MPI_Status status;
    } odd = {.status.MPI_ERROR = 77};
    MPI_Request request;
    unsigned char *out = new_pattern((size_t)bytes, rank), *in = new_pattern((size_t)bytes, -1);
    MPI_Sendrecv(out, bytes, MPI_BYTE, right, 1, in, bytes, MPI_BYTE, left, 1, WORLD, &odd.status);
    check_status(&odd.status, left, 1, bytes);
    check_pattern(in, (size_t)bytes, left);
    MPI_Sendrecv_replace(in, bytes, MPI_BYTE, left, 2, right, 2, WORLD, &odd.status);
    check_pattern(in, (size_t)bytes, rank);
    MPI_Isendrecv_replace(in, bytes, MPI_BYTE, left, 3, right, 3, WORLD, &request);
    MPI_Wait(&request, &odd.status);
    check_pattern(in, (size_t)bytes, right);
    MPI_Isendrecv(out, bytes, MPI_BYTE, right, 4, in, bytes, MPI_BYTE, left, 4, WORLD, &request);
    MPI_Wait(&request, &odd.status);
    check_status(&odd.status, left, 4, bytes);
    check_pattern(in, (size_t)bytes, left);
    CHECK_EQ(odd.status.MPI_ERROR, 77);
    free(out);
    free(in);
}

static void synchronous_send_waits_for_its_receive(void)
{
    MPI_Request request;
    int flag, value = rank, got;
    MPI_Issend(&value, 1, MPI_INT, right, 5, WORLD, &request);
    MPI_Probe(left, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Barrier(WORLD);
    MPI_Recv(&got, 1, MPI_INT, left, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(got, left);
}

static void persistent_requests(void)
{
    int out, in[3];
    MPI_Request requests[6];
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int i = 0; i < 3; i++)
        MPI_Recv_init(&in[i], 1, MPI_INT, MPI_ANY_SOURCE, 10 + i, WORLD, &requests[i]);
    MPI_Send_init(&out, 1, MPI_INT, right, 10, WORLD, &requests[3]);
    MPI_Ssend_init(&out, 1, MPI_INT, right, 11, WORLD, &requests[4]);
    MPI_Bsend_init(&out, 1, MPI_INT, right, 12, WORLD, &requests[5]);
    for (int round = 0; round < 3; round++) {
        out = 100 * round + rank;
        MPI_Startall(6, requests);
        int done = 0, count, indices[6];
        for (; done < 6; done += count)
            MPI_Waitsome(6, requests, &count, indices, MPI_STATUSES_IGNORE);
        for (int i = 0; i < 3; i++)
            CHECK_EQ(in[i], 100 * round + left);
    }
    for (int i = 0; i < 6; i++)
        MPI_Request_free(&requests[i]);
    void *buffer;
    MPI_Buffer_detach((void *)&buffer, &out);
    CHECK(buffer == MPI_BUFFER_AUTOMATIC);
}

static void freed_objects_outlive_their_operations(void)
{
    MPI_Comm comm;
    MPI_Datatype whole;
    MPI_Request send, receive;
    unsigned char *out = new_pattern(LARGE, rank), *in = new_pattern(LARGE, -1);
    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_contiguous(LARGE, MPI_BYTE, &whole);
    MPI_Type_commit(&whole);
    MPI_Isend(out, 1, whole, right, 0, comm, &send);
    MPI_Irecv(in, 1, whole, left, 0, comm, &receive);
    MPI_Request_free(&send);
    MPI_Type_free(&whole);
    MPI_Comm_free(&comm);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    check_pattern(in, LARGE, left);
    MPI_Barrier(WORLD);
    free(out);
    free(in);
}

static void buffered_sends_leave_in_any_order(void)
{
    int room = 2 * (LARGE + MPI_BSEND_OVERHEAD), flag, detached_room;
    void *space = malloc((size_t)room), *detached;
    MPI_Request flush;
    MPI_Comm_attach_buffer(WORLD, space, room);
    for (int tag = 0; tag < 2; tag++) {
        unsigned char *out = new_pattern(LARGE, tag);
        MPI_Bsend(out, LARGE, MPI_BYTE, right, tag, WORLD);
        free(out);
    }
    MPI_Comm_iflush_buffer(WORLD, &flush);
    unsigned char *in = malloc(LARGE);
    for (int tag = 1; tag >= 0; tag--) {
        MPI_Test(&flush, &flag, MPI_STATUS_IGNORE);
        CHECK(!flag);
        MPI_Barrier(WORLD);
        MPI_Recv(in, LARGE, MPI_BYTE, left, tag, WORLD, MPI_STATUS_IGNORE);
        check_pattern(in, LARGE, tag);
    }
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Comm_detach_buffer(WORLD, (void *)&detached, &detached_room);
    CHECK(detached == space && detached_room == room);
    free(space);
    free(in);
}

static void cancelling(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int out = 0, in, flag;
    MPI_Irecv(&in, 1, MPI_INT, left, 20, WORLD, &requests[0]);
    MPI_Issend(&out, 1, MPI_INT, right, 21, WORLD, &requests[1]);
    MPI_Cancel(&requests[0]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests, statuses);
    for (int i = 0; i < 2; i++) {
        MPI_Test_cancelled(&statuses[i], &flag);
        CHECK(flag);
    }
    MPI_Barrier(WORLD);
    MPI_Iprobe(left, 21, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
}

static void absolute_addresses(void)
{
    double out = rank, in = -1;
    MPI_Aint addresses[2];
    MPI_Datatype types[2];
    MPI_Get_address(&out, &addresses[0]);
    MPI_Get_address(&in, &addresses[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Type_create_hindexed_block(1, 1, &addresses[i], MPI_DOUBLE, &types[i]);
        MPI_Type_commit(&types[i]);
    }
    MPI_Sendrecv(MPI_BOTTOM, 1, types[0], right, 0, MPI_BOTTOM, 1, types[1], left, 0, WORLD,
                 MPI_STATUS_IGNORE);
    CHECK_NEAR(in, left, 0);
    MPI_Type_free(&types[0]);
    MPI_Type_free(&types[1]);
}

static int query(void *calls, MPI_Status *status)
{
    *(int *)calls += 1;
    return MPI_Status_set_elements_c(status, MPI_BYTE, (MPI_Count)5 << 32);
}

static int release(void *calls)
{
    *(int *)calls += 10;
    return MPI_SUCCESS;
}

static int cancel(void *calls, int complete)
{
    *(int *)calls += complete ? 1000 : 100;
    return MPI_SUCCESS;
}

static void generalized_requests(void)
{
    MPI_Request request, copy;
    MPI_Status status;
    MPI_Count count;
    int calls = 0;
    MPI_Grequest_start(query, release, cancel, &calls, &request);
    MPI_Cancel(&request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &count);
    CHECK_EQ(count, (MPI_Count)5 << 32);
    CHECK_EQ(calls, 111);

    MPI_Grequest_start(query, release, cancel, &calls, &request);
    copy = request;
    MPI_Request_free(&request);
    CHECK_EQ(calls, 111);
    MPI_Grequest_complete(copy);
    CHECK_EQ(calls, 121);
}

static void partitions_match_in_the_order_of_creation(void)
{
    int out[2][6], in[2][6], arrived = 0;
    MPI_Request sends[2], receives[2];
    for (int i = 0; i < 2; i++) {
        MPI_Psend_init(out[i], 3, 2, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, &sends[i]);
        MPI_Precv_init(in[i], 2, 3, MPI_INT, left, 0, WORLD, MPI_INFO_NULL, &receives[i]);
    }
    MPI_Startall(2, receives);
    for (int i = 1; i >= 0; i--) {
        MPI_Start(&sends[i]);
        for (int item = 0; item < 6; item++)
            out[i][item] = 10 * i + item;
        MPI_Pready(2, sends[i]);
        MPI_Pready_range(0, 1, sends[i]);
    }
    while (!arrived)
        MPI_Parrived(receives[1], 1, &arrived);
    CHECK_EQ(in[1][5], 15);
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    MPI_Waitall(2, receives, MPI_STATUSES_IGNORE);
    CHECK(memcmp(in, out, sizeof in) == 0);
    for (int i = 0; i < 2; i++) {
        MPI_Request_free(&sends[i]);
        MPI_Request_free(&receives[i]);
    }
}

/* Among many posted receives, a message takes the oldest, whether or not that has wildcards. */
static void oldest_receive_wins(void)
{
    enum {
        OTHERS = 40,
        RIVALS = 4
    };
    int got[OTHERS + RIVALS];
    MPI_Request requests[OTHERS + RIVALS];
    for (int i = 0; i < RIVALS; i++)
        MPI_Irecv(&got[i], 1, MPI_INT, i % 2 ? 0 : MPI_ANY_SOURCE, 99, MPI_COMM_SELF, &requests[i]);
    for (int i = RIVALS; i < OTHERS + RIVALS; i++)
        MPI_Irecv(&got[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
    for (int i = OTHERS + RIVALS - 1; i >= RIVALS; i--)
        MPI_Send(&i, 1, MPI_INT, 0, i, MPI_COMM_SELF);
    for (int i = 0; i < RIVALS; i++)
        MPI_Send(&i, 1, MPI_INT, 0, 99, MPI_COMM_SELF);
    MPI_Waitall(OTHERS + RIVALS, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < OTHERS + RIVALS; i++)
        CHECK_EQ(got[i], i);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    null_process();
    null_and_inactive_requests();
    exchanges(5);
    exchanges(LARGE);
    synchronous_send_waits_for_its_receive();
    persistent_requests();
    freed_objects_outlive_their_operations();
    buffered_sends_leave_in_any_order();
    cancelling();
    absolute_addresses();
    generalized_requests();
    partitions_match_in_the_order_of_creation();
    oldest_receive_wins();
    MPI_Finalize();
    return 0;
}
