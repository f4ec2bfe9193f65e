/* For hybrid.py. The arguments are a thread level, a case, and "right" for its correct twin. */
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define CASE(name) if (strcmp(chosen, #name) == 0)

static const char *chosen;
static bool wrong;
static int rank, size;
static volatile int work;

int run_in_pool(void *(*work)(void *)); /* in a shared library */

static void *compute(void *unused)
{
    work++;
    return unused;
}

static void deadlocks(void)
{
    int in, out = 0, next = (rank + 1) % size;
    CASE (barrier) {
#pragma omp parallel num_threads(3)
        {
            if (omp_get_thread_num() == 0)
                MPI_Recv(&in, 1, MPI_INT, next, 0, WORLD, MPI_STATUS_IGNORE); // receive
#pragma omp barrier                                                           // barrier
            if (omp_get_thread_num() == 0)
                MPI_Send(&out, 1, MPI_INT, next, 0, WORLD);
            work++;
        }
    }
    /* Its workers are idle, and have no part in it. */
    CASE (after_region) {
#pragma omp parallel num_threads(3)
        work++;
        MPI_Recv(&in, 1, MPI_INT, next, 0, WORLD, MPI_STATUS_IGNORE);
    }
    CASE (lock) {
        omp_lock_t lock;
        omp_init_lock(&lock);
#pragma omp parallel num_threads(2) if (rank == 0)
        {
            omp_set_lock(&lock); // lock
            if (!wrong)
                omp_unset_lock(&lock);
#pragma omp barrier // holder
            work++;
        }
        MPI_Barrier(WORLD); // others
    }
}

static void collectives(void)
{
    MPI_Comm comms[2];
    MPI_Win windows[2];
    MPI_File files[2];
    MPI_Group group;
    MPI_Comm_group(WORLD, &group);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(WORLD, &comms[i]);
        MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, WORLD, &windows[i]);
        MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &files[i]);
    }
    /* Rank 1 never joins the first of rank 0's calls, so that the second must meet it. */
    if (wrong && rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
#pragma omp parallel num_threads(2)
    {
        int mine = wrong ? 0 : omp_get_thread_num(), sum;
        CASE (on_communicator)
            MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, comms[mine]); // communicator
        CASE (on_window)
            MPI_Win_fence(0, windows[mine]); // window
        CASE (on_file)
            MPI_File_set_size(files[mine], 0); // file
        MPI_Comm made;
        MPI_Comm_create_group(WORLD, group, omp_get_thread_num(), &made);
        MPI_Comm_free(&made);
#pragma omp barrier
        for (int i = 0; i < 20; i++) {
#pragma omp single
            MPI_Barrier(WORLD);
        }
    }
    for (int i = 0; i < 2; i++) {
        MPI_File_close(&files[i]);
        MPI_Win_free(&windows[i]);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Group_free(&group);
}

static void levels(void)
{
    pthread_t thread;
    CASE (region) {
#pragma omp parallel num_threads(wrong ? 2 : 1)
        work++;
    }
    CASE (pthread) {
        if (wrong && pthread_create(&thread, NULL, compute, NULL) == 0) // pthread
            pthread_join(thread, NULL);
    }
    CASE (library_thread)
        run_in_pool(compute);
    CASE (call_in_region) {
#pragma omp parallel num_threads(2) if (wrong)
#pragma omp master
        MPI_Barrier(WORLD); // master
    }
}

int main(int argc, char **argv)
{
    static const int named[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                MPI_THREAD_MULTIPLE};
    int level = named[strtol(argv[1], NULL, 10)];
    chosen = argv[2];
    wrong = argc == 3;
    CASE (call_in_region) {
#pragma omp parallel num_threads(2)
        work++;
    }
    if (level == MPI_THREAD_SINGLE)
        MPI_Init(&argc, &argv); // init
    else
        MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    deadlocks();
    levels();
    if (strncmp(chosen, "on_", 3) == 0)
        collectives();
    MPI_Finalize();
    return 0;
}
