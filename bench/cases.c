/* Messages, collectives and communicators, on two ranks or on more ranks than cores. */
#include "timing.h"

#define IN_FLIGHT 64
#define VECTOR_ITEMS 4096
#define VECTOR_STRIDE 16

static char *out, *in;
static MPI_Datatype vector;
static int keyval;

static void round_trip(size_t bytes)
{
    if (rank == 1)
        MPI_Recv(in, (int)bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    touch(out, bytes);
    MPI_Send(out, (int)bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(in, (int)bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void vector_round_trip(size_t span)
{
    if (rank == 1)
        MPI_Recv(in, 1, vector, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < span; i += VECTOR_STRIDE * sizeof(double))
        out[i]++;
    MPI_Send(out, 1, vector, 1 - rank, 0, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(in, 1, vector, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void burst(size_t bytes)
{
    MPI_Request requests[IN_FLIGHT];
    for (size_t i = 0; i < IN_FLIGHT; i++) {
        if (rank == 0) {
            touch(out + i * bytes, bytes);
            MPI_Isend(out + i * bytes, (int)bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
        } else {
            MPI_Irecv(in + i * bytes, (int)bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
        }
    }
    MPI_Waitall(IN_FLIGHT, requests, MPI_STATUSES_IGNORE);
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
}

static void token_lap(size_t bytes)
{
    int left = (rank + size - 1) % size;
    if (rank != 0)
        MPI_Recv(in, (int)bytes, MPI_BYTE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(in, (int)bytes, MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(in, (int)bytes, MPI_BYTE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void halo(size_t bytes)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    touch(out, 2 * bytes);
    MPI_Sendrecv(out, (int)bytes, MPI_BYTE, right, 0, in, (int)bytes, MPI_BYTE, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out + bytes, (int)bytes, MPI_BYTE, left, 1, in + bytes, (int)bytes, MPI_BYTE,
                 right, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void barrier(size_t unused)
{
    (void)unused;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void allreduce(size_t bytes)
{
    double *values = (double *)out;
    for (size_t i = 0; i < bytes / sizeof *values; i += 8)
        values[i] = (double)i;
    MPI_Allreduce(out, in, (int)(bytes / sizeof *values), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void broadcast(size_t bytes)
{
    static int root;
    root = (root + 1) % size;
    if (rank == root)
        touch(in, bytes);
    MPI_Bcast(in, (int)bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

static void alltoall(size_t bytes)
{
    touch(out, bytes * (size_t)size);
    MPI_Alltoall(out, (int)bytes, MPI_BYTE, in, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void get_attribute(size_t unused)
{
    void *value;
    int found;
    (void)unused;
    MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &found);
}

static void dup_and_free(size_t unused)
{
    MPI_Comm copy;
    (void)unused;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_free(&copy);
}

static void split_and_merge(size_t unused)
{
    MPI_Comm half, both, merged;
    (void)unused;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 7, &both);
    MPI_Intercomm_merge(both, rank % 2, &merged);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void measure_pair(void)
{
    measure("one-way, 8 B", round_trip, 8, 2);
    measure("one-way, 1 KiB", round_trip, KIB, 2);
    measure("one-way, 16 KiB", round_trip, 16 * KIB, 2);
    measure("one-way, 256 KiB", round_trip, 256 * KIB, 2);
    measure("one-way, 4 MiB", round_trip, 4 * MIB, 2);

    MPI_Type_vector(VECTOR_ITEMS, 1, VECTOR_STRIDE, MPI_DOUBLE, &vector);
    MPI_Type_commit(&vector);
    measure("one-way, vector of 4,096 doubles, stride 16", vector_round_trip,
            sizeof(double) * VECTOR_ITEMS * VECTOR_STRIDE, 2);
    MPI_Type_free(&vector);

    measure("per message, 64 Isends of 8 B in flight", burst, 8, IN_FLIGHT);
    measure("per message, 64 Isends of 64 KiB in flight", burst, 64 * KIB, IN_FLIGHT);

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, &keyval);
    measure("Comm_get_attr", get_attribute, 0, 1);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval);
    MPI_Comm_free_keyval(&keyval);
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    out = filled(size == 2 ? 4 * MIB : MIB);
    in = filled(size == 2 ? 4 * MIB : MIB);
    if (size == 2)
        measure_pair();
    else
        measure("token round a ring, per hop", token_lap, 8, size);
    measure("halo: two Sendrecvs of 4 KiB", halo, 4 * KIB, 1);
    measure("Barrier", barrier, 0, 1);
    measure("Allreduce, 1 double", allreduce, sizeof(double), 1);
    measure("Allreduce, 1 MiB", allreduce, MIB, 1);
    measure("Bcast, 64 KiB, rotating root", broadcast, 64 * KIB, 1);
    measure("Alltoall, 1 KiB per pair", alltoall, KIB, 1);
    measure("Comm_dup and free", dup_and_free, 0, 1);
    measure("split, Intercomm_create, merge, frees", split_and_merge, 0, 1);
    free(out);
    free(in);
    MPI_Finalize();
}
