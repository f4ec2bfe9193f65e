/* What collectives promise beyond their results: order, progress, lifetimes and synchronisation. */
#include "tests/check.h"

#include <stdint.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define LARGE 100000 /* integers: too many to be buffered */

static int rank, size;

/* Ranks share a clock. */
static void barrier_holds_everyone(MPI_Comm comm)
{
    for (int round = 0; round < 12; round++) {
        if (rank == round % size)
            usleep(1500);
        double entered = MPI_Wtime(), last;
        MPI_Request request = MPI_REQUEST_NULL;
        if (round % 3)
            MPI_Barrier(comm);
        else
            MPI_Ibarrier(comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        double left = MPI_Wtime();
        MPI_Allreduce(&entered, &last, 1, MPI_DOUBLE, MPI_MAX, WORLD);
        CHECK(left >= last);
    }
}

static void barrier_spans_both_groups(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, !(rank % 2), 0, &both);
    barrier_holds_everyone(both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void persistent_ones_start_in_any_order(void)
{
    int in[3], out[3];
    MPI_Request requests[3];
    for (int i = 0; i < 3; i++)
        MPI_Allreduce_init(&in[i], &out[i], 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL,
                           &requests[i]);
    for (int round = 0; round < 4; round++) {
        for (int turn = 0; turn < 3; turn++) {
            int i = (turn + rank * round) % 3;
            in[i] = 10 * round + i;
            MPI_Start(&requests[i]);
        }
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < 3; i++)
            CHECK_EQ(out[i], size * (10 * round + i));
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

static void many_are_under_way_at_once(void)
{
    static int sums[500];
    static MPI_Request requests[500];
    for (int i = 0; i < 500; i++) {
        sums[i] = i;
        MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, WORLD, &requests[i]);
        if (i % 100 == 0)
            MPI_Barrier(WORLD);
    }
    for (int i = 499; i >= 0; i--) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        CHECK_EQ(sums[i], i * size);
    }
}

/* Rank 0 cannot reach the barrier until the others, who wait in it, have done their part. */
static void waiting_makes_progress(void)
{
    static int data[LARGE];
    MPI_Request request;
    data[LARGE - 1] = 1;
    MPI_Iallreduce(MPI_IN_PLACE, data, LARGE, MPI_INT, MPI_SUM, WORLD, &request);
    if (rank == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(data[LARGE - 1], size);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type) // NOLINT: MPI's signature
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    for (size_t i = 0; i < (size_t)*count * (size_t)bytes / sizeof(int); i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void freed_objects_live_on(void)
{
    MPI_Comm comm;
    MPI_Datatype pair;
    MPI_Op op;
    MPI_Request request;
    int values[2] = {1, 2};
    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Op_create(add, 1, &op);
    MPI_Iallreduce(MPI_IN_PLACE, values, 1, pair, op, comm, &request);
    MPI_Op_free(&op);
    MPI_Type_free(&pair);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(values[1], 2 * size);
}

/* Reductions are the exception: the standard demands the same count and datatype there. */
static void only_signatures_must_match(void)
{
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Datatype type = rank % 2 ? pair : MPI_INT;
    int count = rank % 2 ? 1 : 2, mine[2] = {-1, rank}, all[64][2];
    MPI_Allgather(mine, 2, MPI_INT, all, count, type, WORLD);
    CHECK_EQ(all[size - 1][1], size - 1);
    MPI_Bcast(mine, count, type, size - 1, WORLD);
    CHECK_EQ(mine[1], size - 1);
    MPI_Type_free(&pair);
}

static void wildcards_do_not_see_collectives(void)
{
    int got = 0, all[64], found;
    MPI_Request request;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    MPI_Gather(&rank, 1, MPI_INT, all, 1, MPI_INT, 0, WORLD);
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    MPI_Send(&size, 1, MPI_INT, rank, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(got, size);
}

/* Further than any ring of notes reaches, with the slow rank asleep. */
static void fast_ranks_run_ahead(void)
{
    int data[100] = {0}, sums[100];
    for (int i = 0; i < 300; i++) {
        if (rank == size - 1 && i % 100 == 0)
            usleep(3000);
        int count = i % 7 ? 1 : 100;
        data[count - 1] = rank == 0 ? i : 0;
        if (i < 150)
            MPI_Bcast(data, count, MPI_INT, 0, WORLD);
        else
            MPI_Reduce(data, sums, count, MPI_INT, MPI_SUM, size - 1, WORLD);
        if (i < 150 || rank == size - 1)
            CHECK_EQ((i < 150 ? data : sums)[count - 1], i);
    }
}

static void bottom_is_a_buffer(void)
{
    int value = rank == 0 ? 42 : 0;
    MPI_Aint address;
    MPI_Datatype absolute;
    MPI_Get_address(&value, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, WORLD);
    CHECK_EQ(value, 42);
    MPI_Type_free(&absolute);
}

static void extents_may_be_negative(void)
{
    int all[64];
    MPI_Datatype backwards;
    MPI_Type_create_resized(MPI_INT, 0, -(MPI_Aint)sizeof(int), &backwards);
    MPI_Type_commit(&backwards);
    MPI_Allgather(&rank, 1, MPI_INT, &all[size - 1], 1, backwards, WORLD);
    for (int i = 0; i < size; i++)
        CHECK_EQ(all[i], size - 1 - i);
    MPI_Type_free(&backwards);
}

static void signedness_matters(void)
{
    uint32_t mine = rank == 0 ? UINT32_MAX : 1, most;
    MPI_Allreduce(&mine, &most, 1, MPI_UINT32_T, MPI_MAX, WORLD);
    CHECK_EQ(most, UINT32_MAX);
    int32_t same_bits = (int32_t)mine, highest;
    MPI_Allreduce(&same_bits, &highest, 1, MPI_INT32_T, MPI_MAX, WORLD);
    CHECK_EQ(highest, size > 1 ? 1 : -1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    barrier_holds_everyone(WORLD);
    if (size > 1)
        barrier_spans_both_groups();
    persistent_ones_start_in_any_order();
    many_are_under_way_at_once();
    waiting_makes_progress();
    freed_objects_live_on();
    only_signatures_must_match();
    wildcards_do_not_see_collectives();
    fast_ranks_run_ahead();
    bottom_is_a_buffer();
    extents_may_be_negative();
    signedness_matters();
    MPI_Finalize();
}
