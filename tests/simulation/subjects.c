/* Programs for --scaling, for the trace, and with things that a simulation leaves out. Their work
 * is sleep, which takes the same simulated time under any load. */
#include "tests/simulation/scenes.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

static char **arguments;

static void work(double ms)
{
    usleep((useconds_t)(ms * 1000));
}

static void serial(void)
{
    if (rank == 0)
        work(200);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, WORLD); /* AFTER SERIAL */
    work(400.0 / size);
}

static void polled(void)
{
    MPI_Request request;
    if (rank == 0)
        work(200);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Ibarrier(WORLD, &request); /* BEFORE POLLS */
    for (int done = 0; !done; arguments[2] ? work(0.2) : (void)0)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    work(400.0 / size);
}

static void uneven(void)
{
    work(400.0 * (rank + 1) / (size * (size + 1) / 2.0));
    MPI_Barrier(WORLD); /* AFTER UNEVEN */
}

static void chain(void)
{
    MPI_Recv(NULL, 0, MPI_INT, rank ? rank - 1 : MPI_PROC_NULL, 0, WORLD, NULL); /* IN CHAIN */
    work(400.0 / size);
    MPI_Send(NULL, 0, MPI_INT, rank < size - 1 ? rank + 1 : MPI_PROC_NULL, 0, WORLD);
}

static void talkative(void)
{
    work(400.0 / size);
    MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, WORLD); /* IN TALK */
}

static void repeated(void)
{
    work(200);
    MPI_Barrier(WORLD); /* AFTER REPEATED */
    work(400.0 / size);
}

/* The amount of work comes from the argument, or else from the input. */
static void given(void)
{
    double ms = arguments[2] ? strtod(arguments[2], NULL) : 0;
    CHECK(rank > 0 || ms > 0 || scanf("%lf", &ms) == 1);
    MPI_Bcast(&ms, 1, MPI_DOUBLE, 0, WORLD);
    work(ms / size);
}

static void stuck_on_four(void)
{
    work(100);
    if (size == 4)
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

/* ---- What is left out ---- */

/* Rank 0 waits outside MPI for rank 1, whose turn must come first. */
static void fifo(void)
{
    CHECK(rank > 0 || mkfifo("fifo", 0600) == 0);
    MPI_Barrier(WORLD);
    if (rank == 1) {
        work(10);
        MPI_Iprobe(0, 0, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    }
    CHECK(close(open("fifo", rank ? O_WRONLY : O_RDONLY)) == 0);
}

/* More ranks than cores spin on a flag, which one sets after a turn. */
static void flag(void)
{
    int *flag, unit;
    MPI_Aint bytes;
    MPI_Win window;
    MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, &flag, &window);
    *flag = 0;
    MPI_Win_shared_query(window, 0, &bytes, &unit, &flag);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        work(10);
        MPI_Iprobe(1, 0, WORLD, &(int){0}, MPI_STATUS_IGNORE);
        __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    }
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
        continue;
    MPI_Win_free(&window);
}

static double thread_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static void *compute(void *unused)
{
    for (double end = thread_seconds() + 0.05; thread_seconds() < end;)
        continue;
    return unused;
}

static void *doze(void *unused)
{
    work(10);
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&thread, NULL, i ? doze : compute, NULL) == 0 &&
              pthread_join(thread, NULL) == 0);
}

/* Waits for the next rank's message, while the main thread computes. */
static void *listen(void *polls)
{
    for (int found = !polls; !found; work(1))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void listener(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, listen, arguments[2]) == 0);
    compute(NULL);
    MPI_Send(NULL, 0, MPI_INT, (rank + 1) % size, 0, WORLD);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK_NEAR(elapsed(), 0.055, 0.015);
}

static void paused(void)
{
    extern int paused_seconds __attribute__((weak)); /* of pause.c */
    paused_seconds = 10;
    compute(NULL);
    CHECK_NEAR(elapsed(), 0.05, 0.045);
}

static void child(void)
{
    CHECK(system("i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done") == 0);
}

/* The children start at their parents' time. */
static void spawn(void)
{
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL) {
        work(200);
        MPI_Comm_spawn(arguments[0], arguments + 1, 2, MPI_INFO_NULL, 0, WORLD, &others,
                       MPI_ERRCODES_IGNORE);
        MPI_Barrier(others);
        CHECK_NEAR(elapsed(), 0.3, 0.04);
    } else {
        work(100);
        MPI_Barrier(others);
    }
    MPI_Comm_disconnect(&others);
}

/* It polls for long enough to be taken for a wait, and then turns out not to be one. */
static void impatient(void)
{
    if (rank == 0) {
        work(500);
        MPI_Send(NULL, 0, MPI_INT, 1, 1, WORLD);
        return;
    }
    for (int poll = 0; poll < 300000; poll++)
        MPI_Iprobe(0, 0, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    MPI_Recv(NULL, 0, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    arguments = argv;
    static const struct scene scenes[] = {
        {"serial", serial},     {"polled", polled}, {"listener", listener},
        {"uneven", uneven},     {"chain", chain},   {"talkative", talkative},
        {"repeated", repeated}, {"given", given},   {"stuck", stuck_on_four},
        {"fifo", fifo},         {"flag", flag},     {"threads", threads},
        {"child", child},       {"spawn", spawn},   {"impatient", impatient},
        {"paused", paused},     {NULL, NULL}};
    return run_scene(argc, argv, scenes);
}
