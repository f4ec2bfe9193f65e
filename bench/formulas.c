/* Programs whose time follows from a formula, for judging a simulation.
 *
 *     formulas NAME [sleep]
 *
 * prints the time that MPI_Wtime saw, and the formula's. The work is a loop that watches its own
 * processor time, or with "sleep" a sleep. The names that start with "net-" need a network of
 * 50us,100MB/s. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MS 1e-3
#define LATENCY 50e-6
#define BANDWIDTH 100e6
#define TASKS_PER_WORKER 4

static int rank, size, sleeps;

/* By system call, which no simulator replaces. */
static double processor_seconds(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void work(double seconds)
{
    if (sleeps)
        usleep((useconds_t)(seconds * 1e6 + 0.5));
    else
        for (double end = processor_seconds() + seconds; processor_seconds() < end;)
            continue;
}

static double message_seconds(int bytes)
{
    return LATENCY + bytes / BANDWIDTH;
}

static double amdahl(void)
{
    if (rank == 0)
        work(40 * MS);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, MPI_COMM_WORLD);
    work(640 * MS / size);
    return 40 * MS + 640 * MS / size;
}

/* In each step, another rank has the most to do. */
static double imbalance(void)
{
    double unit = 128 * MS / size / size;
    for (int step = 0; step < 8; step++) {
        work(unit * ((rank + step) % size + 1));
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return 8 * unit * size;
}

static double pipeline(void)
{
    double stage = 40 * MS / size + 0.2 * MS;
    for (int item = 0; item < 12; item++) {
        if (rank > 0)
            MPI_Recv(&item, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        work(stage);
        if (rank < size - 1)
            MPI_Send(&item, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    }
    return (12 + size - 1) * stage;
}

/* ---- Task farms: each task goes to the worker that is free first ---- */

static double task_seconds(int task)
{
    return (1 + task * 7919 % 97 / 24.0) * (48 * MS / size + 0.2 * MS);
}

static double greedy_seconds(int workers)
{
    double *free_at = calloc((size_t)workers, sizeof *free_at), last = 0;
    for (int task = 0; task < TASKS_PER_WORKER * workers; task++) {
        double *first = free_at;
        for (double *other = free_at; other < free_at + workers; other++)
            first = *other < *first ? other : first;
        *first += task_seconds(task);
        last = *first > last ? *first : last;
    }
    free(free_at);
    return last;
}

static void receive(int *value, int source, int polls, MPI_Status *status)
{
    for (int found = !polls; !found;)
        MPI_Iprobe(source, 0, MPI_COMM_WORLD, &found, status);
    MPI_Recv(value, 1, MPI_INT, polls ? status->MPI_SOURCE : source, 0, MPI_COMM_WORLD, status);
}

static void run_farm(int polls)
{
    int tasks = TASKS_PER_WORKER * (size - 1), task = 0;
    MPI_Status status;
    for (int next = 0; rank == 0 && next < tasks + size - 1; next++) {
        receive(&task, MPI_ANY_SOURCE, polls, &status);
        MPI_Send(&next, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
    while (rank > 0 && task < tasks) {
        MPI_Send(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        receive(&task, 0, 0, &status);
        if (task < tasks)
            work(task_seconds(task));
    }
}

static double farm(void)
{
    run_farm(0);
    return -(size - 1);
}

static double polled_farm(void)
{
    run_farm(1);
    return -(size - 1);
}

static MPI_Win window;

static double counter(void)
{
    MPI_Win_lock_all(0, window);
    for (int task;; work(task_seconds(task))) {
        MPI_Fetch_and_op(&(int){1}, &task, MPI_INT, 0, 0, MPI_SUM, window);
        MPI_Win_flush(0, window);
        if (task >= TASKS_PER_WORKER * size)
            break;
    }
    MPI_Win_unlock_all(window);
    return -size;
}

static double locked_counter(void)
{
    for (int task, next;; work(task_seconds(task))) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Get(&task, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_flush(0, window);
        next = task + 1;
        MPI_Put(&next, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_unlock(0, window);
        if (task >= TASKS_PER_WORKER * size)
            break;
    }
    return -size;
}

/* All but one rank poll. */
static double polled_barrier(void)
{
    for (int step = 0; step < 4; step++) {
        if (rank == step % size)
            work(100 * MS);
        MPI_Request request;
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    return 4 * 100 * MS;
}

/* ---- On a network ---- */

#define BYTES 200000

static char sent[BYTES], received[BYTES];

static double run_ring(int overlaps)
{
    int steps = 2 + 256 / size;
    for (int step = 0; step < steps; step++) {
        MPI_Request requests[2];
        MPI_Irecv(received, BYTES, MPI_BYTE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, requests);
        MPI_Isend(sent, BYTES, MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
        if (overlaps)
            work(3 * MS);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (!overlaps)
            work(3 * MS);
    }
    return steps * (3 * MS + (overlaps ? 0 : message_seconds(BYTES)));
}

static double overlap(void)
{
    return run_ring(1);
}

static double no_overlap(void)
{
    return run_ring(0);
}

static double loop(void)
{
    if (rank > 0)
        MPI_Recv(received, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int dest = 1; rank == 0 && dest < size; dest++)
        MPI_Send(sent, BYTES, MPI_BYTE, dest, 0, MPI_COMM_WORLD);
    work(640 * MS / size);
    return (size - 1) * message_seconds(BYTES) + 640 * MS / size;
}

static double tree(void)
{
    int rounds = 0;
    for (int have = 1; have < size; have *= 2, rounds++) {
        if (rank < have && rank + have < size)
            MPI_Send(sent, BYTES, MPI_BYTE, rank + have, 0, MPI_COMM_WORLD);
        else if (rank >= have && rank < 2 * have)
            MPI_Recv(sent, BYTES, MPI_BYTE, rank - have, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    work(640 * MS / size);
    return rounds * message_seconds(BYTES) + 640 * MS / size;
}

/* Each gives its formula's time, or for a task farm minus its number of workers. */
static const struct {
    const char *name;
    double (*run)(void);
} programs[] = {{"amdahl", amdahl},
                {"imbalance", imbalance},
                {"pipeline", pipeline},
                {"farm", farm},
                {"polled-farm", polled_farm},
                {"counter", counter},
                {"locked-counter", locked_counter},
                {"polled-barrier", polled_barrier},
                {"net-overlap", overlap},
                {"net-no-overlap", no_overlap},
                {"net-loop", loop},
                {"net-tree", tree},
                {NULL, NULL}};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    sleeps = argc > 2;
    int chosen = 0, *count;
    while (programs[chosen].name && (argc < 2 || strcmp(programs[chosen].name, argv[1]) != 0))
        chosen++;
    if (!programs[chosen].name)
        MPI_Abort(MPI_COMM_WORLD, 2);
    int has_window = strstr(argv[1], "counter") != NULL;
    if (has_window) {
        MPI_Win_allocate(sizeof *count, sizeof *count, MPI_INFO_NULL, MPI_COMM_WORLD, &count,
                         &window);
        *count = 0;
        MPI_Barrier(MPI_COMM_WORLD);
    }

    double times[2] = {-MPI_Wtime()}, formula = programs[chosen].run(), latest[2];
    times[1] = MPI_Wtime();
    MPI_Reduce(times, latest, 2, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("seen\t%.9f\nformula\t%.9f\n", latest[0] + latest[1],
               formula < 0 ? greedy_seconds((int)-formula) : formula);
    if (has_window)
        MPI_Win_free(&window);
    MPI_Finalize();
}
