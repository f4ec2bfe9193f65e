/* A reduction's temporary buffers: inactive requests hold none, and the next call reuses them. */
#include "tests/churn/memory.h"

#include <sys/resource.h>

#define COUNT (1 << 18)
#define REQUESTS 60

static int in[2 * COUNT], out[2 * COUNT], rank;

static void add_every_other(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < 2 * *count; i += 2)
        ((int *)right)[i] += ((int *)left)[i];
}

static long page_faults(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_minflt;
}

static void inactive_requests(MPI_Datatype type, MPI_Op op)
{
    MPI_Request requests[REQUESTS];
    long before = private_bytes();
    for (int run = 0; run < 2; run++) {
        for (int i = 0; i < REQUESTS; i++) {
            if (run == 0)
                MPI_Scan_init(in, out, COUNT, type, op, MPI_COMM_WORLD, MPI_INFO_NULL,
                              &requests[i]);
            in[COUNT - 2] = run + i;
            MPI_Start(&requests[i]);
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
            CHECK_EQ(out[COUNT - 2], (rank + 1) * (run + i));
        }
        CHECK_GROWTH("inactive requests", private_bytes() - before, 20 * MIB);
    }
    for (int i = 0; i < REQUESTS; i++)
        MPI_Request_free(&requests[i]);
}

/* Counts the calls that fault, since shared memory is also touched for the first time now and
 * then. */
static void repeated_calls(MPI_Datatype type, MPI_Op op)
{
    int faulting = 0;
    for (int call = 0; call < 40; call++) {
        long before = page_faults();
        MPI_Reduce(in, out, COUNT, type, op, 0, MPI_COMM_WORLD);
        faulting += page_faults() - before > 64;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK_THAT(faulting < 20, "%d of 40 calls took new pages", faulting);
}

int main(int argc, char **argv)
{
    MPI_Datatype every_other;
    MPI_Op add;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    MPI_Type_commit(&every_other);
    MPI_Op_create(add_every_other, 1, &add);
    repeated_calls(every_other, add);
    inactive_requests(every_other, add);
    inactive_requests(MPI_INT, MPI_SUM);
    MPI_Op_free(&add);
    MPI_Type_free(&every_other);
    return MPI_Finalize();
}
