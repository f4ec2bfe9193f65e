/* Fatal errors, crashes and early exits. */
#include "cases.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static int *volatile nowhere;

static __attribute__((noinline)) void store(int *where)
{
    *where = 1; /* the crash */
}

static __attribute__((noinline)) int descend(int depth)
{
    volatile int frame[64] = {depth};
    return wrong ? descend(depth + 1) + frame[0] : 0;
}

static void own_handler(int number)
{
    (void)number;
    _exit(7);
}

static void errors(void)
{
    /* -n 2: 120
     * A source of -1 means
     */
    CASE (left_of_first) {
        MPI_Sendrecv(numbers, 1, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, more, 1, MPI_INT,
                     rank || wrong ? rank - 1 : MPI_PROC_NULL, 0, WORLD, IGNORE);
    }
    /* -n 4: 121
     * mpiexec: error: MPI_Send failed on rank 3 with MPI_ERR_RANK: dest is 4, but MPI_COMM_WORLD
     * rank 3 {a} MPI_Send(count=1, MPI_INT, dest=4, tag=0, MPI_COMM_WORLD)
     * Ranks go from 0 to size - 1.
     */
    CASE (bad_rank) {
        if (rank == size - 1)
            MPI_Send(numbers, 1, MPI_INT, wrong ? size : MPI_PROC_NULL, 0, WORLD); // a
    }
    /* -n 3: 121
     * dest is -1 (
     * If this is meant as the rank before 0 in a ring, that is size - 1.
     */
    CASE (negative_remainder) {
        MPI_Sendrecv_replace(numbers, 1, MPI_INT, (rank - 1 + (wrong ? 0 : size)) % size, 0,
                             (rank + 1) % size, 0, WORLD, IGNORE);
    }
    /* -n 2: 121
     * the message from rank 0 has 40 bytes, but the receive has room for only 20 (5 x MPI_INT)
     * rank 1 {c} MPI_Wait
     * {b} the receive was started by MPI_Irecv
     * rank 0 {a} the message was sent by MPI_Send
     * A receive's count is the most that it can take.
     */
    CASE (truncation) {
        if (rank == 0) {
            MPI_Send(numbers, 10, MPI_INT, 1, 0, WORLD); // a
        } else {
            MPI_Irecv(more, wrong ? 5 : 10, MPI_INT, 0, 0, WORLD, &request); // b
            MPI_Wait(&request, IGNORE);                                      // c
        }
    }
    /* -n 4: 121
     * {b} MPI_Barrier(
     * {a} it was freed by MPI_Comm_free
     */
    CASE (freed_handle) {
        MPI_Comm comm, copy;
        MPI_Comm_dup(WORLD, &comm);
        copy = comm;
        MPI_Comm_free(&comm);              // a
        MPI_Barrier(wrong ? copy : WORLD); // b
    }
    /* -n 1: 121
     * array_of_requests[1] is 0x0, which is not the handle of any request; was it ever set,
     * Only a nonblocking call makes a request.
     */
    CASE (unset_request) {
        requests[0] = MPI_REQUEST_NULL;
        MPI_Waitall(1 + wrong, requests, MPI_STATUSES_IGNORE);
    }
    /* -n 1: 121
     * which is not the handle of any message
     * !makes a request
     */
    CASE (unset_message) {
        MPI_Message message = wrong ? NULL : MPI_MESSAGE_NO_PROC;
        MPI_Mrecv(more, 1, MPI_INT, &message, IGNORE);
    }
    /* -n 1: 121
     * MPI_ERR_IN_STATUS
     * A receive's count is the most that it can take.
     */
    CASE (truncation_in_status) {
        MPI_Status status;
        MPI_Irecv(more, wrong ? 1 : 2, MPI_INT, 0, 0, WORLD, &request);
        MPI_Send(numbers, 2, MPI_INT, 0, 0, WORLD);
        MPI_Waitall(1, &request, &status);
    }
    /* -n 1: 121
     * If one is for the whole array, make it that of one rank's share.
     * !another has not
     */
    CASE (unequal_amounts) {
        MPI_Gather(numbers, 2, MPI_INT, more, wrong ? 1 : 2, MPI_INT, 0, WORLD);
    }
    /* -n 2: 121
     * A rank gets MPI_COMM_NULL when it is left out
     */
    CASE (null_comm_at_leader) {
        MPI_Comm inter;
        MPI_Intercomm_create(MPI_COMM_SELF, 0, wrong ? MPI_COMM_NULL : WORLD, other, 0, &inter);
        MPI_Comm_free(&inter);
    }
    /* -n 1: 121
     * starts at 0 and counts in the target's disp_unit
     */
    CASE (displacement_in_bytes) {
        MPI_Win window;
        MPI_Win_create(numbers, 8, 4, MPI_INFO_NULL, WORLD, &window);
        MPI_Win_fence(0, window);
        MPI_Put(more, 1, MPI_INT, 0, wrong ? 4 : 1, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
    }
    /* alone: 121
     * Chalk MPI: error: MPI_Barrier failed on rank 0
     * {a} it was shut down by MPI_Finalize
     */
    CASE (after_finalize) {
        MPI_Finalize(); // a
        if (wrong)
            MPI_Barrier(WORLD);
    }
    /* -n 2: 121
     * MPI_ERR_RMA_SYNC
     * {a} MPI_Put(
     */
    CASE (no_epoch) {
        MPI_Win window;
        MPI_Win_create(numbers, 4, 4, MPI_INFO_NULL, WORLD, &window);
        if (!wrong)
            MPI_Win_fence(0, window);
        MPI_Put(more, 1, MPI_INT, other, 0, 1, MPI_INT, window); // a
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
    }
}

static void endings(void)
{
    /* -n 2: 121
     * mpiexec: early exit: rank 1 exited without calling MPI_Finalize
     * rank 1 {a} in endings
     */
    CASE (early_exit) {
        if (rank == 1 && wrong)
            exit(0); // a
    }
    /* -n 2: 3
     * mpiexec: abort: rank 1 called MPI_Abort with error code 3
     * rank 1 {a} MPI_Abort(
     */
    CASE (abort) {
        if (rank == 1 && wrong)
            MPI_Abort(WORLD, 3); // a
    }
    /* -n 2: 139
     * mpiexec: crash: rank 1 was killed by signal 11 (Segmentation fault)
     * rank 1 errors.c:12 in store {a} called from endings
     * It used a null pointer
     */
    CASE (null_pointer) {
        store(rank == 1 && wrong ? nowhere : numbers); // a
    }
    /* -n 1: 139
     * {a} the address is in the buffer of MPI_Irecv(count=1, MPI_INT, source=0, tag=0
     */
    CASE (buffer_gone) {
        void *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        MPI_Irecv(page, 1, MPI_INT, 0, 0, WORLD, &request); // a
        if (wrong)
            mprotect(page, 4096, PROT_NONE);
        MPI_Send(numbers, 1, MPI_INT, 0, 0, WORLD);
        MPI_Wait(&request, IGNORE);
    }
    /* -n 1: 139
     * bytes into the argument recvbuf
     * !null pointer
     * mpiexec --check
     */
    CASE (buffer_too_short) {
        char *pages = mmap(NULL, 1 << 17, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
        MPI_Gather(numbers, 16384 + 100 * wrong, MPI_INT, pages, 16384 + 100 * wrong, MPI_INT, 0,
                   WORLD);
    }
    /* -n 1: 139
     * The argument recvbuf is 0x2a
     * !null pointer
     * !reach past
     */
    CASE (value_for_address) {
        MPI_Gather(numbers, 1, MPI_INT, wrong ? (int *)42 : more, 1, MPI_INT, 0, WORLD);
    }
    /* alone: -11
     * Chalk MPI: crash: rank 0 was killed by signal 11
     * It ran out of stack.
     * Look for recursion
     * !array
     */
    CASE (stack_overflow) {
        numbers[0] = descend(0);
    }
    /* -n 2: 7
     * exited with status 7
     * !crash
     */
    CASE (own_handler) {
        signal(SIGSEGV, own_handler);
        store(wrong ? nowhere : numbers);
    }
}

static void cases(void)
{
    errors();
    endings();
}
