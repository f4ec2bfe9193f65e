/* What --check finds in collectives. */
#include "cases.h"

static void calls(void)
{
    /* --check -n 2: 120
     * rank 0 {a} MPI_Bcast(
     * With --check, every collective waits for all its ranks
     */
    CASE (needs_early_return) {
        if (rank == 1 && wrong)
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        MPI_Bcast(numbers, 1, MPI_INT, 0, WORLD); // a
        if (rank == 0 && wrong)
            MPI_Send(numbers, 1, MPI_INT, 1, 0, WORLD);
    }
    /* --check -n 2: 122
     * collective mismatch: rank 0 calls MPI_Ibcast at the point where rank 1 calls MPI_Bcast
     * rank 0 {a} MPI_Ibcast(count=1, MPI_INT, root=0, MPI_COMM_WORLD)
     * rank 1 {b} MPI_Bcast(count=1, MPI_INT, root=0, MPI_COMM_WORLD)
     */
    CASE (different_forms) {
        if (rank == 0 || !wrong) {
            MPI_Ibcast(numbers, 1, MPI_INT, 0, WORLD, &request); // a
            MPI_Wait(&request, IGNORE);
        } else {
            MPI_Bcast(numbers, 1, MPI_INT, 0, WORLD); // b
        }
    }
    /* --check -n 2: 122
     * rank 0 calls MPI_Barrier at the point where rank 1 calls MPI_Comm_dup
     */
    CASE (different_order) {
        MPI_Comm copy;
        if (rank == 0 || !wrong)
            MPI_Barrier(WORLD);
        MPI_Comm_dup(WORLD, &copy);
        if (rank == 1 && wrong)
            MPI_Barrier(WORLD);
        MPI_Comm_free(&copy);
    }
}

static void arguments(void)
{
    /* --check -n 2: 122
     * rank 0 calls MPI_Bcast with root=0, but rank 1 with root=1
     */
    CASE (roots) {
        MPI_Bcast(numbers, 1, MPI_INT, wrong ? rank : 0, WORLD);
    }
    /* --check -n 2: 122
     * rank 0 calls MPI_Allreduce with MPI_SUM, but rank 1 with MPI_MAX
     */
    CASE (operators) {
        MPI_Allreduce(numbers, more, 1, MPI_INT, rank && wrong ? MPI_MAX : MPI_SUM, WORLD);
    }
    /* --check -n 2: 122
     * type mismatch: in MPI_Reduce, rank 1 sends 1 x MPI_FLOAT where rank 0 expects 1 x MPI_INT
     */
    CASE (types) {
        MPI_Reduce(numbers, more, 1, rank && wrong ? MPI_FLOAT : MPI_INT, MPI_SUM, 0, WORLD);
    }
    /* --check -n 4: 122
     * in MPI_Gatherv, rank 3 sends 2 x MPI_INT where rank 0 expects 3 x MPI_INT
     */
    CASE (amounts) {
        MPI_Gatherv(numbers, rank - (rank == 3 && wrong), MPI_INT, more, (int[]){0, 1, 2, 3},
                    (int[]){0, 0, 1, 3}, MPI_INT, 0, WORLD);
    }
    /* --check -n 4: 122
     * in MPI_Gather, rank 0 sends 2 x MPI_INT where it expects 8 x MPI_INT
     * make it that of one rank's share
     */
    CASE (whole_array) {
        MPI_Gather(numbers, 2, MPI_INT, more, wrong ? 8 : 2, MPI_INT, 0, WORLD);
    }
    /* --check -n 2: 122
     * in MPI_Bcast, rank 0 sends 2 x MPI_INT where rank 1 expects 2 x MPI_FLOAT
     */
    CASE (between_groups) {
        MPI_Comm pair;
        MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 0, &pair);
        MPI_Bcast(numbers, 2, rank && wrong ? MPI_FLOAT : MPI_INT, rank ? 0 : MPI_ROOT, pair);
        MPI_Comm_free(&pair);
    }
    /* --check -n 2: 122
     * sends 1 x MPI_INT, but
     * receives it as 1 x MPI_FLOAT
     */
    CASE (neighbors) {
        MPI_Comm line;
        MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
        MPI_Neighbor_allgather(numbers, 1, MPI_INT, more, 1, wrong ? MPI_FLOAT : MPI_INT, line);
        MPI_Comm_free(&line);
    }
}

static void buffers(void)
{
    /* --check -n 2: 122
     * aliased buffers: in MPI_Allgather on rank
     * pass MPI_IN_PLACE
     */
    CASE (aliased) {
        MPI_Allgather(wrong ? &more[other] : MPI_IN_PLACE, 1, MPI_INT, more, 1, MPI_INT, WORLD);
    }
    /* --check -n 2: 122
     * in MPI_Gatherv on rank 0, parts of the receive buffer overlap each other
     */
    CASE (displacements) {
        MPI_Gatherv(numbers, 2, MPI_INT, more, (int[]){2, 2}, (int[]){0, 2 - wrong}, MPI_INT, 0,
                    WORLD);
    }
    /* --check -n 2: 122
     * changed the send buffer of MPI_Iallreduce
     */
    CASE (operand_changed) {
        MPI_Iallreduce(numbers, more, 1, MPI_INT, MPI_SUM, WORLD, &request);
        numbers[0] += wrong;
        MPI_Wait(&request, IGNORE);
    }
    /* --check -n 2: 122
     * rank 1 changed the receive buffer of MPI_Bcast_init
     */
    CASE (result_changed) {
        MPI_Bcast_init(numbers, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request);
        numbers[0]++;
        MPI_Start(&request);
        numbers[0] += wrong && rank;
        MPI_Wait(&request, IGNORE);
        MPI_Request_free(&request);
    }
}

static void cases(void)
{
    /* --check -n 2: 0
     * warning: overlapping shares: in MPI_Scatterv, rank 0 sends some of its buffer more than once
     */
    CASE (scatter_with_halo) {
        int counts[] = {4, 4}, at[] = {0, 4 - wrong};
        MPI_Scatterv(numbers, counts, at, MPI_INT, more, 4, MPI_INT, 0, WORLD);
    }
    /* --check --keep-going -n 3: 122
     * collective mismatch
     * type mismatch
     * !deadlock
     */
    CASE (goes_on) {
        MPI_Allreduce(numbers, more, 1, MPI_INT, rank && wrong ? MPI_MAX : MPI_MIN, WORLD);
        MPI_Bcast(numbers, 1, rank && wrong ? MPI_FLOAT : MPI_INT, 0, WORLD);
    }
    calls();
    arguments();
    buffers();
}
