/* Times the cases that space.py sends, one line each, to every rank's named pipe. Between cases the
 * ranks sleep outside MPI, so the jobs of several libraries can take turns on the same cores.
 *
 *     space PIPE_PREFIX single|multiple
 */
#include "space/collectives.h"
#include "space/patterns.h"

#include <pthread.h>
#include <unistd.h>

#define SECONDS_PER_CASE 0.005
#define IDLE_THREADS 63
#define SETTLING_US 30000

/* The second is for the second of two busy threads. */
static struct work works[2];
static int busy_threads;

static void (*find_step(const char *name))(struct work *)
{
    for (int i = 0; i < 2; i++)
        for (const struct call *call = i ? patterns : collectives; call->name; call++)
            if (strcmp(call->name, name) == 0)
                return call->step;
    abort();
}

/* Blocks of a v or w form are all, three quarters or half of the size, by turns from `first`. */
static void lay_out(const struct work *w, struct layout *layout, int blocks, int first, int step)
{
    for (int i = 0; i < blocks; i++) {
        layout->counts[i] = w->count - (first + i * step) % 3 * (w->count / 4);
        layout->places[i] = i * w->count;
        layout->addresses[i] = (MPI_Aint)(i * w->span);
        layout->byte_places[i] = (int)layout->addresses[i];
    }
}

/* Doubles: contiguous if `run` is 0, and else in runs of that many bytes, with gaps as long. */
static void prepare(struct work *w, size_t bytes, size_t run, size_t blocks)
{
    w->count = (int)(bytes / sizeof(double));
    w->type = MPI_DOUBLE;
    w->span = run ? 2 * bytes : bytes;
    if (run) {
        int length = (int)(run / sizeof(double));
        MPI_Datatype vector;
        MPI_Type_vector(w->count / length, length, 2 * length, MPI_DOUBLE, &vector);
        MPI_Type_create_resized(vector, 0, (MPI_Aint)w->span, &w->type);
        MPI_Type_commit(&w->type);
        MPI_Type_free(&vector);
        w->count = 1;
    }
    for (int i = 0; i < MOST_RANKS; i++)
        w->types[i] = w->type;
    lay_out(w, &w->by_rank, size, 0, 1);
    lay_out(w, &w->by_pair, size, rank, 1);
    lay_out(w, &w->by_neighbor, 2, 0, 0);
    w->out = filled(w->span * blocks);
    w->in = filled(w->span * blocks);
}

static void clean_up(struct work *w)
{
    while (w->prepared)
        MPI_Request_free(&w->requests[--w->prepared]);
    if (w->type != MPI_DOUBLE)
        MPI_Type_free(&w->type);
    free(w->out);
    free(w->in);
}

static void *run_steps(void *work)
{
    struct work *w = work;
    for (long i = 0; i < w->steps; i++)
        w->step(w);
    return NULL;
}

static double time_work(long steps)
{
    pthread_t second;
    bool has_second = busy_threads == 2;
    works[0].steps = works[1].steps = steps;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (has_second)
        pthread_create(&second, NULL, run_steps, &works[1]);
    run_steps(&works[0]);
    if (has_second)
        pthread_join(second, NULL);
    return slowest_since(start);
}

/* The shorter runs are the warm-up. */
static double seconds_per_step(void)
{
    double enough = SECONDS_PER_CASE * (size > 16 || busy_threads == 2 ? 4 : 1), seconds;
    long steps = 1;
    time_work(steps);
    while ((seconds = time_work(steps)) < enough)
        steps *= seconds < enough / 8 ? 4 : 2;
    return seconds / (double)steps;
}

static void *wait_idly(void *unused)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    return unused;
}

static double beside_idle_threads(int count)
{
    pthread_t threads[IDLE_THREADS];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, wait_idly, NULL);
    if (count)
        usleep(SETTLING_US);
    double seconds = seconds_per_step();
    for (int i = 0; i < count; i++)
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return seconds;
}

static bool run_next_case(FILE *pipe)
{
    char call[32], form[32], root[32], threads[32];
    size_t bytes, run, blocks;
    if (fscanf(pipe, "%31s %31s %31s %31s %zu %zu %zu", call, form, root, threads, &bytes, &run,
               &blocks) != 7)
        return false;
    busy_threads = strcmp(threads, "busy") == 0 ? 2 : 1;
    for (struct work *w = works; w < works + busy_threads; w++) {
        w->step = find_step(call);
        w->form = strcmp(form, "blocking") == 0      ? BLOCKING
                  : strcmp(form, "nonblocking") == 0 ? NONBLOCKING
                                                     : PERSISTENT;
        w->root = 0;
        w->root_rotates = strcmp(root, "rotating") == 0;
        prepare(w, bytes, run, blocks);
    }
    double seconds = beside_idle_threads(strcmp(threads, "idle") == 0 ? IDLE_THREADS : 0);
    for (int i = 0; i < busy_threads; i++)
        clean_up(&works[i]);
    MPI_Barrier(MPI_COMM_WORLD);
    report(call, seconds);
    fflush(stdout);
    return true;
}

int main(int argc, char **argv)
{
    int level = strcmp(argv[2], "multiple") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, given;
    MPI_Init_thread(&argc, &argv, level, &given);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char path[4096];
    snprintf(path, sizeof path, "%s%d", argv[1], rank);
    FILE *pipe = fopen(path, "r");
    if (!pipe || given < level || size > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < 2; i++)
        MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){true}, false, &works[i].comm);
    while (run_next_case(pipe))
        continue;
    fclose(pipe);
    for (int i = 0; i < 2; i++)
        MPI_Comm_free(&works[i].comm);
    MPI_Finalize();
}
