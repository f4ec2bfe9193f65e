/* Programs that hang, and programs that only seem to. */
#include "cases.h"

#include <pthread.h>
#include <unistd.h>

static void exchange(int count, int partner)
{
    MPI_Sendrecv(numbers, count, MPI_INT, partner, 0, more, count, MPI_INT, partner, 0, WORLD,
                 IGNORE);
}

static void *send_late(void *unused)
{
    usleep(500000);
    MPI_Send(numbers, 1, MPI_INT, rank, 0, WORLD);
    return unused;
}

static void *receive(void *unused)
{
    MPI_Recv(more, 1, MPI_INT, rank, 0, WORLD, IGNORE);
    return unused;
}

static void *listen_for_anyone(void *unused)
{
    int stop;
    MPI_Recv(&stop, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    return unused;
}

static void messages(void)
{
    /* -n 2: 120
     * mpiexec: deadlock: ranks 0 and 1 wait for each other
     * rank 0 {a} MPI_Recv(count=1, MPI_INT, source=1, tag=0, MPI_COMM_WORLD)
     * rank 1 {a} MPI_Recv(count=1, MPI_INT, source=0, tag=0, MPI_COMM_WORLD)
     * Each waits to receive, so none gets as far as a send.
     */
    CASE (both_receive) {
        if (wrong)
            MPI_Recv(more, 1, MPI_INT, other, 0, WORLD, IGNORE); // a
        exchange(1, other);
    }
    /* -n 2: 120
     * rank 1 {a} MPI_Send(count=65536, MPI_INT, dest=0, tag=0, MPI_COMM_WORLD)
     * A send of 262144 bytes is too large to be buffered
     */
    CASE (both_send) {
        if (wrong)
            MPI_Send(numbers, 1 << 16, MPI_INT, other, 0, WORLD); // a
        exchange(1 << 16, other);
    }
    /* -n 2: 120
     * rank 1 {a} MPI_Intercomm_create(
     * Both leaders must pass the same peer_comm and tag
     */
    CASE (leaders_tags) {
        MPI_Comm bridge;
        MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, wrong ? rank : 0, &bridge); // a
        MPI_Comm_free(&bridge);
    }
    /* -n 64: 120
     * ranks 0-63 wait for each other, in a circle
     * ranks 0-63 {a} MPI_Ssend(count=1, MPI_INT, dest=*, tag=0, MPI_COMM_WORLD)
     * !luck
     */
    CASE (ring) {
        if (wrong)
            MPI_Ssend(numbers, 1, MPI_INT, (rank + 1) % size, 0, WORLD); // a
    }
    /* -n 2: 120
     * rank 1 waits for rank 0, which has reached MPI_Finalize
     * Rank 0 did send to rank 1 ({a}), but with tag 0; rank 1 waits for tag 1.
     */
    CASE (wrong_tag) {
        if (rank == 0)
            MPI_Send(numbers, 1, MPI_INT, 1, 0, WORLD); // a
        else
            MPI_Recv(more, 1, MPI_INT, 0, wrong, WORLD, IGNORE);
    }
    /* -n 3: 120
     * Rank 0 did send to rank 1 ({a}), but rank 1 waits for a message from rank 2.
     */
    CASE (wrong_source) {
        if (rank == 0)
            MPI_Send(numbers, 1, MPI_INT, 1, 0, WORLD); // a
        if (rank == 1)
            MPI_Probe(wrong ? 2 : 0, 0, WORLD, IGNORE);
        if (rank == 1)
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    }
    /* -n 2: 120
     * but on the communicator from {a}; rank 1 waits on MPI_COMM_WORLD.
     */
    CASE (wrong_communicator) {
        MPI_Comm copy;
        MPI_Comm_dup(WORLD, &copy); // a
        if (rank == 0)
            MPI_Send(numbers, 1, MPI_INT, 1, 0, copy);
        else
            MPI_Recv(more, 1, MPI_INT, 0, 0, wrong ? WORLD : copy, IGNORE);
        MPI_Comm_free(&copy);
    }
    /* -n 2: 120
     * {b} MPI_Waitall(count=2)
     * {a} stuck on request 1, MPI_Irecv(count=1, MPI_INT, source=1, tag=1, MPI_COMM_WORLD)
     * !request 0
     */
    CASE (stuck_request) {
        for (int tag = 0; tag < 2 && rank == 0; tag++)
            MPI_Irecv(more + tag, 1, MPI_INT, 1, tag, WORLD, &requests[tag]); // a
        for (int tag = 0; tag < 2 - wrong && rank == 1; tag++)
            MPI_Send(numbers, 1, MPI_INT, 0, tag, WORLD);
        MPI_Waitall(rank == 0 ? 2 : 0, requests, MPI_STATUSES_IGNORE); // b
    }
    /* -n 2: 120
     * rank 0 waits for itself
     * (rank 1 of that communicator is rank 0)
     */
    CASE (other_numbering) {
        MPI_Comm reversed;
        MPI_Comm_split(WORLD, 0, -rank, &reversed);
        if (wrong && rank == 0)
            MPI_Recv(more, 1, MPI_INT, 1, 0, reversed, IGNORE);
        MPI_Comm_free(&reversed);
    }
    /* alone: 120
     * Chalk MPI: deadlock: rank 0 waits for itself
     * rank 0 {a} MPI_Recv(
     */
    CASE (without_mpiexec) {
        if (wrong)
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE); // a
    }
}

static void collectives(void)
{
    /* -n 4: 120
     * ranks 0 and 3 wait for each other
     * Every rank must start a persistent collective
     */
    CASE (reduction_not_started) {
        MPI_Allreduce_init(numbers, more, 1000, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
        for (int run = 0; run < (wrong && rank == 3 ? 2 : 3); run++) {
            MPI_Start(&request);
            MPI_Wait(&request, IGNORE);
        }
        MPI_Barrier(WORLD);
        MPI_Request_free(&request);
    }
    /* -n 4: 120
     * Rank 0 has called MPI_Bcast ({a})
     * A receive never matches a collective.
     * ranks 1-3 {b} MPI_Recv(
     */
    CASE (receive_of_broadcast) {
        if (rank == 0 || !wrong)
            MPI_Bcast(numbers, 1, MPI_INT, 0, WORLD); // a
        else
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE); // b
    }
    /* -n 2: 120
     * Rank 0 has called MPI_Iscatter ({a})
     * call MPI_Iscatter in its place, as every rank must.
     */
    CASE (receive_of_iscatter) {
        if (rank == 1 && wrong)
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        MPI_Iscatter(numbers, 1, MPI_INT, more, 1, MPI_INT, 0, WORLD, &request); // a
        MPI_Wait(&request, IGNORE);
    }
    /* -n 2: 120
     * Rank 0 has called MPI_Iscatterv ({a})
     * call MPI_Iscatterv in its place, as every rank must.
     */
    CASE (receive_of_iscatterv) {
        int n[] = {1, 1}, at[] = {0, 1};
        if (rank == 1 && wrong)
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        MPI_Iscatterv(numbers, n, at, MPI_INT, more, 1, MPI_INT, 0, WORLD, &request); // a
        MPI_Wait(&request, IGNORE);
    }
    /* --check -n 2: 120
     * it does so only by luck
     */
    CASE (neighbours_wait) {
        MPI_Comm alone;
        MPI_Graph_create(WORLD, 2, (int[]){0, 0}, numbers, 0, &alone);
        if (rank == 1 && wrong)
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        MPI_Neighbor_allgather(numbers, 1, MPI_INT, more, 1, MPI_INT, alone);
        if (rank == 0 && wrong)
            MPI_Send(numbers, 1, MPI_INT, 1, 0, WORLD);
        MPI_Comm_free(&alone);
    }
    /* --check -n 2: 120
     * MPI_Reduce_scatter_block(
     * !by luck
     */
    CASE (no_luck_needed) {
        if (rank == 0 || !wrong)
            MPI_Reduce_scatter_block(numbers, more, 1, MPI_INT, MPI_SUM, WORLD);
    }
    /* -n 4: 120
     * ranks 0-2 wait for rank 3, which has reached MPI_Finalize
     * ranks 0-2 {a} MPI_Barrier(MPI_COMM_WORLD)
     */
    CASE (missing_barrier) {
        if (rank < 3 || !wrong)
            MPI_Barrier(WORLD); // a
    }
    /* -n 2: 120
     * Rank 0 calls MPI_Barrier ({a}) at the point where rank 1 calls MPI_Allreduce ({b}).
     */
    CASE (different_collectives) {
        if (rank == 0 && wrong)
            MPI_Barrier(WORLD);                                   // a
        MPI_Allreduce(numbers, more, 1, MPI_INT, MPI_SUM, WORLD); // b
    }
    /* -n 2: 120
     * Rank 0 gives MPI_Bcast the root 1, but rank 1 gives it 0.
     */
    CASE (different_roots) {
        MPI_Bcast(numbers, 1, MPI_INT, wrong ? other : 0, WORLD);
    }
    /* -n 2: 120
     * {a} stuck on MPI_Ibarrier(MPI_COMM_WORLD)
     * This call is collective, but rank 1 did not make it.
     */
    CASE (missing_ibarrier) {
        if (rank == 0 || !wrong) {
            MPI_Ibarrier(WORLD, &request); // a
            MPI_Wait(&request, IGNORE);
        }
    }
    /* -n 2: 120
     * rank 0 {a} MPI_File_write_ordered(
     * rank 1
     * collective
     */
    CASE (file) {
        MPI_File file;
        MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
        if (rank == 0 || !wrong)
            MPI_File_write_ordered(file, numbers, 1, MPI_INT, IGNORE); // a
        MPI_Barrier(WORLD);
        MPI_File_close(&file);
    }
    /* -n 1: 120
     * rank 0 of spawned world 1 {a} MPI_Recv(
     */
    CASE (spawned) {
        MPI_Comm family;
        MPI_Comm_get_parent(&family);
        char *arguments[] = {"spawned", wrong ? NULL : "right", NULL};
        if (family == MPI_COMM_NULL)
            MPI_Comm_spawn("./cases", arguments, 1, MPI_INFO_NULL, 0, WORLD, &family, NULL);
        else if (wrong)
            MPI_Recv(more, 1, MPI_INT, 0, 0, family, IGNORE); // a
        MPI_Comm_disconnect(&family);
    }
}

static void windows(void)
{
    MPI_Win window;
    /* -n 2: 120
     * rank 0 {b} MPI_Win_fence(assert=0, window from {a})
     */
    CASE (missing_fence) {
        MPI_Win_create(numbers, 4, 4, MPI_INFO_NULL, WORLD, &window); // a
        if (rank == 0 || !wrong)
            MPI_Win_fence(0, window); // b
        MPI_Barrier(WORLD);
        MPI_Win_free(&window);
    }
    /* -n 2: 120
     * Rank 0 holds the lock that rank 1 waits for: it took it at {a}.
     */
    CASE (held_lock) {
        MPI_Win_create(numbers, 4, 4, MPI_INFO_NULL, WORLD, &window);
        if (rank == 0)
            MPI_Win_lock(wrong ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, window); // a
        MPI_Barrier(WORLD);
        if (rank == 1)
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        MPI_Barrier(WORLD);
        MPI_Win_unlock(0, window);
        MPI_Win_free(&window);
    }
}

static void patience(void)
{
    /* -n 2: 120
     * rank 0 waits for rank 1, which has reached MPI_Finalize
     */
    CASE (slow_sender) {
        if (rank == 1)
            usleep(500000);
        if (rank == 0 || !wrong)
            exchange(1, other);
    }
    /* -n 1: 120
     * rank 0 waits for itself
     */
    CASE (multiple_threads) {
        pthread_t thread;
        pthread_create(&thread, NULL, wrong ? receive : send_late, NULL);
        receive(NULL);
        pthread_join(thread, NULL);
    }
    /* -n 2: 120
     * rank 1 {a} MPI_Barrier(
     * and 16 more threads in MPI
     * A collective call waits for all its ranks, and these are not in the same one.
     */
    CASE (multiple_listeners) {
        pthread_t threads[20];
        MPI_Comm copy;
        MPI_Comm_dup(WORLD, &copy);
        for (int i = 0; i < 20; i++)
            pthread_create(&threads[i], NULL, listen_for_anyone, NULL);
        usleep(100000);
        MPI_Barrier(wrong && rank ? copy : WORLD); // a
        for (int i = 0; i < 20; i++)
            MPI_Send(numbers, 1, MPI_INT, other, 0, WORLD);
        for (int i = 0; i < 20; i++)
            pthread_join(threads[i], NULL);
        MPI_Comm_free(&copy);
    }
    /* -n 3 --timeout 1: 124
     * mpiexec: timeout: the job has reached its time limit of 1 s
     * rank 0 {a} MPI_Barrier(MPI_COMM_WORLD)
     * rank 1 {b} in patience
     * rank 2 {c}
     * !deadlock:
     */
    CASE (timeout) {
        if (rank == 0 && wrong)
            MPI_Barrier(WORLD); // a
        if (rank == 1 && wrong)
            sleep(100); // b
        int flag = rank != 2 || !wrong;
        // clang-format off
        while (!flag) MPI_Iprobe(0, 0, WORLD, &flag, IGNORE); // c
        // clang-format on
    }
}

static void cases(void)
{
    messages();
    collectives();
    windows();
    patience();
}
