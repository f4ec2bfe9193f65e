/* A thread in the middle of a long reduction or copy does not stall the others.
 *
 * The reduction stops for as long as it takes the main threads to exchange some messages: in the
 * program's own operator, or in the handler of a fault on its last page. */
#include "tests/check.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>

#define COUNT (1 << 18)
#define BYTES (COUNT * sizeof(long))
#define GUARD_BYTES 65536

enum form {
    LOCAL,
    ALONE,
    ALLREDUCE,
    REDUCE,
    ACCUMULATE,
    MESSAGE,
    USER_BLOCKING,
    USER_NONBLOCKING,
    FORMS
};

static int rank, is_armed;
static long *in, out[COUNT], *exposed;
static MPI_Comm comm;
static MPI_Win win;
static MPI_Op user_sum;
static sem_t stopped, may_go_on;
static _Thread_local int is_worker;

/* The fault comes in plain arithmetic, so its handler may call anything. */
// NOLINTBEGIN(bugprone-signal-handler)
static void stop(void)
{
    sem_post(&stopped);
    sem_wait(&may_go_on);
}

static void on_fault(int number)
{
    (void)number;
    stop();
    mprotect((char *)in + BYTES - GUARD_BYTES, GUARD_BYTES, PROT_READ | PROT_WRITE);
}
// NOLINTEND(bugprone-signal-handler)

static void add(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    if (is_worker && is_armed) {
        is_armed = 0;
        stop();
    }
    for (int i = 0; i < *count; i++)
        ((long *)right)[i] += ((long *)left)[i];
}

static void *reduce(void *argument)
{
    enum form form = *(enum form *)argument;
    MPI_Request request;
    is_worker = 1;
    if (form == LOCAL) {
        MPI_Reduce_local(in, out, COUNT, MPI_LONG, MPI_SUM);
    } else if (form == REDUCE) {
        MPI_Reduce(in, out, COUNT, MPI_LONG, MPI_SUM, 0, comm);
    } else if (form == ACCUMULATE) {
        MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
        MPI_Accumulate(in, COUNT, MPI_LONG, rank, 0, COUNT, MPI_LONG, MPI_SUM, win);
        MPI_Win_unlock(rank, win);
    } else if (form == MESSAGE) {
        MPI_Sendrecv(in, COUNT, MPI_LONG, 0, 0, out, COUNT, MPI_LONG, 0, 0, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
    } else if (form == USER_NONBLOCKING) {
        MPI_Iallreduce(in, out, COUNT, MPI_LONG, user_sum, comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Allreduce(in, out, COUNT, MPI_LONG, form == USER_BLOCKING ? user_sum : MPI_SUM,
                      form == ALONE ? MPI_COMM_SELF : comm);
    }
    return NULL;
}

static void try_form(enum form form)
{
    pthread_t worker;
    memset(out, 0, BYTES);
    if (rank == 0 && form < USER_BLOCKING)
        CHECK(mprotect((char *)in + BYTES - GUARD_BYTES, GUARD_BYTES, PROT_NONE) == 0);
    is_armed = rank == 0;
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(pthread_create(&worker, NULL, reduce, &form) == 0);
    if (rank == 0)
        sem_wait(&stopped);
    for (int i = 0; i < 100; i++) {
        int value = i;
        MPI_Sendrecv_replace(&value, 1, MPI_INT, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        CHECK_EQ(value, i);
    }
    if (rank == 0)
        sem_post(&may_go_on);
    pthread_join(worker, NULL);
    if (form != REDUCE || rank == 0)
        CHECK_EQ((form == ACCUMULATE ? exposed : out)[COUNT - 1],
                 form == LOCAL || form == ALONE || form == ACCUMULATE || form == MESSAGE ? 1 : 2);
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = 0; i < 8; i++)
        MPI_Barrier(comm);
    MPI_Win_allocate(BYTES, sizeof(long), MPI_INFO_NULL, comm, &exposed, &win);
    MPI_Op_create(add, 1, &user_sum);
    in = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(in != MAP_FAILED);
    in[COUNT - 1] = 1;
    exposed[COUNT - 1] = 0;
    sem_init(&stopped, 0, 0);
    sem_init(&may_go_on, 0, 0);
    signal(SIGSEGV, on_fault);

    for (enum form form = 0; form < FORMS; form++)
        try_form(form);

    MPI_Op_free(&user_sum);
    MPI_Win_free(&win);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
