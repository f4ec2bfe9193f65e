/* Many collectives at once: nonblocking ones queue for one area, and persistent ones start in any
 * order. Once there is an area they send no messages, and their bits do not depend on their way. */
#include "tests/variable.h"
#include "trial.h"

#define AT_ONCE 48

enum kind {
    ALLREDUCE,
    SCAN,
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    KINDS
};

static struct job {
    enum kind kind;
    int count, root;
    long *in, *out;
} jobs[AT_ONCE];

static int rank, size;

static long value(const struct job *job, int from, int at)
{
    return (long)(mix((uint64_t)(job - jobs) << 40 | (uint64_t)from << 32 | (uint64_t)at) >> 20) +
           trial;
}

#define BEGIN(name, ...)                                                                           \
    CHECK_OK(form == PERSISTENT ? MPI_##name##_init(__VA_ARGS__, comm, MPI_INFO_NULL, request)     \
                                : nonblocking_##name(__VA_ARGS__, comm, request))
#define nonblocking_Allreduce MPI_Iallreduce
#define nonblocking_Scan MPI_Iscan
#define nonblocking_Bcast MPI_Ibcast
#define nonblocking_Gather MPI_Igather
#define nonblocking_Scatter MPI_Iscatter
#define nonblocking_Allgather MPI_Iallgather
#define nonblocking_Alltoall MPI_Ialltoall
#define BLOCKS job->in, job->count, MPI_LONG, job->out, job->count, MPI_LONG

static void begin(const struct job *job, MPI_Comm comm, MPI_Request *request)
{
    if (job->kind == ALLREDUCE)
        BEGIN(Allreduce, job->in, job->out, job->count, MPI_LONG, MPI_SUM);
    else if (job->kind == SCAN)
        BEGIN(Scan, job->in, job->out, job->count, MPI_LONG, MPI_SUM);
    else if (job->kind == BCAST)
        BEGIN(Bcast, rank == job->root ? job->in : job->out, job->count, MPI_LONG, job->root);
    else if (job->kind == GATHER)
        BEGIN(Gather, BLOCKS, job->root);
    else if (job->kind == SCATTER)
        BEGIN(Scatter, BLOCKS, job->root);
    else if (job->kind == ALLGATHER)
        BEGIN(Allgather, BLOCKS);
    else
        BEGIN(Alltoall, BLOCKS);
}

static long expected(const struct job *job, int at)
{
    int block = at / job->count, within = at % job->count;
    long sum = 0;
    if (job->kind == GATHER && rank != job->root)
        return 0;
    if (job->kind == GATHER || job->kind == ALLGATHER)
        return value(job, block, within);
    if (job->kind == ALLTOALL)
        return value(job, block, rank * job->count + within);
    if (block > 0 || (job->kind == BCAST && rank == job->root))
        return 0;
    if (job->kind == BCAST || job->kind == SCATTER)
        return value(job, job->root, job->kind == BCAST ? at : rank * job->count + at);
    for (int from = 0; from < (job->kind == SCAN ? rank + 1 : size); from++)
        sum += value(job, from, at);
    return sum;
}

static void run_at_once(MPI_Comm comm, int largest, int runs)
{
    MPI_Request requests[AT_ONCE];
    for (struct job *job = jobs; job < jobs + AT_ONCE; job++) {
        *job = (struct job){draw(KINDS), draw_amount(largest), draw(size), NULL, NULL};
        job->in = calloc((size_t)job->count * size + 1, sizeof(long));
        job->out = calloc((size_t)job->count * size + 1, sizeof(long));
        if (form == PERSISTENT)
            begin(job, comm, &requests[job - jobs]);
    }
    for (int run = 0; run < runs; run++, trial++) {
        for (int turn = 0; turn < AT_ONCE; turn++) {
            int i = form == PERSISTENT ? (turn * 5 + rank * 7) % AT_ONCE : turn;
            for (int at = 0; at < jobs[i].count * size; at++)
                jobs[i].in[at] = value(&jobs[i], rank, at);
            if (form == PERSISTENT)
                MPI_Start(&requests[i]);
            else
                begin(&jobs[i], comm, &requests[i]);
        }
        if (run % 2)
            MPI_Barrier(comm);
        for (int turn = 0; turn < AT_ONCE; turn++) {
            const struct job *job = &jobs[(turn * 11 + rank) % AT_ONCE];
            CHECK_OK(MPI_Wait(&requests[job - jobs], MPI_STATUS_IGNORE));
            for (int at = 0; at < job->count * size; at++)
                CHECK_THAT(job->out[at] == expected(job, at), "kind %d, count %d, at %d", job->kind,
                           job->count, at);
        }
    }
    for (int i = 0; i < AT_ONCE; i++) {
        if (form == PERSISTENT)
            MPI_Request_free(&requests[i]);
        free(jobs[i].in);
        free(jobs[i].out);
    }
}

/* The first calls on a communicator go as messages, and the later ones through its area. */
static void bits_are_the_same_either_way(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    double in[16], first[3][16] = {{0}}, later[3][16] = {{0}};
    for (int i = 0; i < 16; i++)
        in[i] = 1.0 / (3 + rank + 7 * i);
    for (int run = 0; run < 100; run++) {
        double(*out)[16] = run ? later : first;
        MPI_Scan(in, out[0], 16, MPI_DOUBLE, MPI_SUM, comm);
        MPI_Exscan(in, out[1], 16, MPI_DOUBLE, MPI_SUM, comm);
        for (int i = 0; run && i < 16; i++)
            CHECK(later[0][i] == first[0][i] && later[1][i] == first[1][i]);
    }
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (form = NONBLOCKING; form <= PERSISTENT; form++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        run_at_once(comm, 64, 6);
        run_at_once(comm, 100000 / size, 2);
        if (form == NONBLOCKING && size > 2 && !getenv("CHALK_CHECK")) {
            MPI_T_pvar_handle sent = start_counting("cell_bytes");
            run_at_once(comm, 512, 2);
            CHECK_EQ(count_since_last_time(sent), 0);
            MPI_T_pvar_session_free(&session);
            MPI_T_finalize();
        }
        MPI_Comm_free(&comm);
    }
    bits_are_the_same_either_way();
    return MPI_Finalize();
}
