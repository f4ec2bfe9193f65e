/* Mistakes with windows. */
#include "cases.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static MPI_Win window;
static int one = 1, two = 2;

static void open_window(void)
{
    MPI_Win_create(numbers, 4096, sizeof(int), MPI_INFO_NULL, WORLD, &window);
}

/* Fixes the order of a race between ranks 0 and 1 in a way that MPI does not see. */
static void meet_secretly(const char *name)
{
    mkfifo(name, 0600);
    close(open(name, rank == 0 ? O_RDONLY : O_WRONLY));
}

static void fence(void)
{
    MPI_Win_fence(0, window);
}

static void buffers(void)
{
    /* --check -n 2: 122
     * buffer changed: rank 0 changed the buffer that MPI_Put reads before the access was complete
     * rank 0 {a} MPI_Put(origin_count=1, MPI_INT, target_rank=1,
     * {b} it had changed before MPI_Win_fence
     * until the next MPI_Win_fence
     */
    CASE (changed_source) {
        fence();
        if (rank == 0) {
            MPI_Put(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window); // a
            more[!wrong] = 5;
        }
        MPI_Win_fence(0, window); // b
    }
    /* --check -n 1: 122
     * changed the buffer that MPI_Get fills
     * {a} MPI_Get(
     * until a flush or an unlock
     */
    CASE (changed_result) {
        MPI_Win_lock_all(0, window);
        MPI_Get(more, 2, MPI_INT, 0, 0, 2, MPI_INT, window); // a
        if (!wrong)
            MPI_Win_flush_local(0, window);
        more[1] = 5;
        MPI_Win_unlock_all(window);
    }
    /* --check -n 1: 122
     * changed the buffer that MPI_Rput reads
     * {a} it had changed before MPI_Wait
     */
    CASE (changed_before_wait) {
        MPI_Win_lock_all(0, window);
        MPI_Rput(more, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &request);
        more[0] += wrong;
        MPI_Wait(&request, IGNORE); // a
        more[0] = 7;
        MPI_Win_unlock_all(window);
    }
    /* --check -n 1: 122
     * buffer in use: MPI_Put on rank 0 reads memory that a pending MPI_Get is still filling
     * {b} MPI_Put(
     * {a} overlaps the buffer of MPI_Get(
     */
    CASE (get_then_put) {
        fence();
        MPI_Get(more, 2, MPI_INT, 0, 0, 2, MPI_INT, window);             // a
        MPI_Put(more + 2 - wrong, 1, MPI_INT, 0, 5, 1, MPI_INT, window); // b
        fence();
    }
    /* --check -n 2: 122
     * MPI_Send on rank 0 reads memory that a pending MPI_Get is still filling
     */
    CASE (get_then_send) {
        if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
            MPI_Get(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
            if (!wrong)
                MPI_Win_flush(1, window);
            MPI_Send(more, 1, MPI_INT, 1, 0, WORLD);
            MPI_Win_unlock(1, window);
        } else {
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        }
    }
    /* --check -n 1: 122
     * aliased buffers: in MPI_Fetch_and_op on rank 0, origin_addr and result_addr overlap
     */
    CASE (aliased_result) {
        fence();
        MPI_Fetch_and_op(more, more + !wrong, MPI_INT, 0, 0, MPI_SUM, window);
        fence();
    }
    /* --check -n 1: 122
     * type mismatch: in MPI_Put on rank 0, the origin has 2 x MPI_INT but the target has 2 x
     * MPI_FLOAT
     */
    CASE (other_type) {
        fence();
        MPI_Put(more, 2, MPI_INT, 0, 0, 2, wrong ? MPI_FLOAT : MPI_INT, window);
        fence();
    }
}

static void conflicts_in_an_epoch(void)
{
    /* --check -n 3: 122
     * window conflict: MPI_Put and MPI_Put both access bytes 12 to 15 of rank 2's window
     * rank 0 {a} MPI_Put
     * rank 1 {b} MPI_Put
     * An access may happen at any moment of its epoch
     */
    CASE (two_puts) {
        fence();
        if (rank == 0)
            MPI_Put(more, 4, MPI_INT, 2, 0, 4, MPI_INT, window); // a
        MPI_Barrier(WORLD);
        if (rank == 1)
            MPI_Put(more, 4, MPI_INT, 2, 4 - wrong, 4, MPI_INT, window); // b
        fence();
    }
    /* --check -n 1: 122
     * MPI_Put and MPI_Get both access bytes 232 to 235 of rank 0's window
     * {a} MPI_Put writes the same bytes
     */
    CASE (columns_and_a_row) {
        MPI_Datatype column;
        MPI_Type_vector(10, 1, 10, MPI_INT, &column);
        MPI_Type_commit(&column);
        fence();
        for (int i = 8; i < 10; i++)
            MPI_Put(more, 10, MPI_INT, 0, i, 1, column, window); // a
        MPI_Get(more + 10, 9, MPI_INT, 0, 50, 8 + wrong, MPI_INT, window);
        fence();
        MPI_Type_free(&column);
    }
    /* --check -n 2: 122
     * atomic with each other only if they use the same basic type
     */
    CASE (accumulates_of_two_types) {
        MPI_Datatype type = rank && wrong ? MPI_FLOAT : MPI_INT;
        fence();
        MPI_Accumulate(more, 1, type, 0, 0, 1, type, MPI_SUM, window);
        fence();
    }
    /* --check -n 2: 122
     * atomic with each other only if their items line up
     */
    CASE (accumulates_out_of_line) {
        MPI_Win bytes;
        MPI_Win_create(more, 400, 1, MPI_INFO_NULL, WORLD, &bytes);
        MPI_Win_fence(0, bytes);
        MPI_Accumulate(numbers, 4, MPI_INT, 0, 2 + rank * (4 - wrong), 4, MPI_INT, MPI_SUM, bytes);
        MPI_Win_fence(0, bytes);
        MPI_Win_free(&bytes);
    }
    /* --check -n 3: 122
     * window conflict: MPI_Put and MPI_Put
     */
    CASE (one_exposure) {
        MPI_Group all;
        MPI_Win_get_group(window, &all);
        for (int turn = 0; turn < 2; turn++) {
            MPI_Win_post(all, 0, window);
            MPI_Win_start(all, 0, window);
            if (wrong || rank == turn)
                MPI_Put(&rank, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
            MPI_Win_complete(window);
            MPI_Win_wait(window);
        }
        MPI_Group_free(&all);
    }
    /* --check -n 2: 122
     * {a} MPI_Get has its result in the same bytes
     */
    CASE (result_in_the_window) {
        fence();
        if (rank == 0)
            MPI_Get(numbers + !wrong, 1, MPI_INT, 1, 9, 1, MPI_INT, window); // a
        MPI_Barrier(WORLD);
        if (rank == 1)
            MPI_Get(more, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        fence();
    }
}

static void put_under(int lock_type)
{
    MPI_Win_lock(lock_type, 2, 0, window);
    MPI_Put(&rank, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
    MPI_Win_unlock(2, window);
}

static void put_and_flush(void)
{
    MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    (wrong ? MPI_Win_flush_local : MPI_Win_flush)(0, window);
}

static void conflicts_between_epochs(void)
{
    /* --check -n 1: 122
     * {a} called from
     * {b} called from
     * A local flush or MPI_Wait only frees the origin's buffer
     */
    CASE (local_flush) {
        MPI_Win_lock_all(0, window);
        put_and_flush(); // a
        put_and_flush(); // b
        MPI_Win_unlock_all(window);
    }
    /* --check -n 3: 122
     * window conflict: MPI_Put and MPI_Put
     * !local flush
     */
    CASE (unrelated_message) {
        if (rank == 0)
            put_under(MPI_LOCK_SHARED);
        if (rank < 2)
            meet_secretly(wrong ? "unrelated" : "related");
        if (rank == 2 * wrong)
            MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        if (rank == 1) {
            MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
            put_under(MPI_LOCK_SHARED);
        }
    }
    /* --check -n 3: 122
     * No exclusive lock, message or barrier makes one end before the other begins
     * Use MPI_LOCK_EXCLUSIVE
     */
    CASE (shared_locks) {
        MPI_Barrier(WORLD);
        if (rank < 2)
            put_under(wrong || rank ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE);
        MPI_Barrier(WORLD);
    }
    /* --check -n 3: 122
     * window conflict: MPI_Put and MPI_Put
     */
    CASE (message_too_early) {
        if (rank == 0 && !wrong)
            put_under(MPI_LOCK_SHARED);
        if (rank > 0)
            MPI_Recv(more, 0, MPI_INT, (rank + 1) % 3, 0, WORLD, IGNORE);
        if (rank != 1)
            MPI_Send(more, 0, MPI_INT, (rank + 2) % 3, 0, WORLD);
        if (rank < 2)
            meet_secretly(wrong ? "early" : "in time");
        if (rank == 1 || (rank == 0 && wrong))
            put_under(MPI_LOCK_SHARED);
    }
    /* --check -n 1: 122
     * MPI_Put and MPI_Get both access addresses 0x
     * Call MPI_Win_flush between the two
     */
    CASE (missing_flush) {
        MPI_Win dynamic;
        MPI_Aint address;
        MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &dynamic);
        MPI_Win_attach(dynamic, &two, sizeof two);
        MPI_Get_address(&two, &address);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, dynamic);
        MPI_Put(&one, 1, MPI_INT, 0, address, 1, MPI_INT, dynamic);
        (wrong ? MPI_Win_flush_local : MPI_Win_flush)(0, dynamic);
        MPI_Get(more, 1, MPI_INT, 0, address, 1, MPI_INT, dynamic);
        MPI_Win_unlock(0, dynamic);
        MPI_Win_free(&dynamic);
    }
}

static void stores(void)
{
    /* --check -n 2: 122
     * rank 1 stored into bytes 0 to 3 of rank 1's window while MPI_Put could
     * the store came before MPI_Win_free
     */
    CASE (store_after_a_passive_put) {
        if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
            MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
            MPI_Win_unlock(1, window);
        }
        meet_secretly(wrong ? "after the put" : "after the news");
        if (!wrong)
            MPI_Bcast(more, 1, MPI_INT, 0, WORLD);
        numbers[0] = 5;
    }
    /* --check -n 2: 122
     * rank 1 stored into bytes 0 to 3 of rank 1's window while MPI_Get could
     * rank 1 {a} the store came before MPI_Barrier
     */
    CASE (store_after_a_passive_get) {
        MPI_Win_lock_all(0, window);
        MPI_Barrier(WORLD);
        if (rank == 0)
            MPI_Get(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        MPI_Win_unlock_all(window);
        meet_secretly(wrong ? "passive" : "ordered");
        if (!wrong)
            MPI_Bcast(more, 1, MPI_INT, 0, WORLD);
        numbers[0] = 5;
        MPI_Barrier(WORLD); // a
    }
    /* --check -n 2: 122
     * store under access: rank 1 stored into bytes 8 to 11 of rank 1's window while MPI_Get could
     * rank 0 {b} MPI_Get(
     * rank 1 {a} the store came after MPI_Win_fence
     */
    CASE (store_before_get) {
        MPI_Win_fence(0, window); // a
        numbers[3 - wrong] = rank;
        meet_secretly(wrong ? "before" : "apart");
        if (rank == 0)
            MPI_Get(more, 1, MPI_INT, 1, 2, 1, MPI_INT, window); // b
        fence();
    }
    /* --check -n 2: 122
     * rank 1 stored into bytes 0 to 3 of rank 1's window while MPI_Put could
     * rank 0 {a} MPI_Put writes these bytes
     * rank 1 {b} the store came before MPI_Win_fence
     */
    CASE (store_after_put) {
        fence();
        if (rank == 0)
            MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, window); // a
        meet_secretly(wrong ? "after" : "beside");
        numbers[!wrong] = 2;
        MPI_Win_fence(0, window); // b
    }
    /* --check -n 2: 122
     * the store came after MPI_Win_create
     * Put a barrier or a message between the store and the access
     */
    CASE (late_initialization) {
        numbers[0] = 7;
        if (wrong)
            meet_secretly("late");
        else
            MPI_Sendrecv(NULL, 0, MPI_INT, other, 0, NULL, 0, MPI_INT, other, 0, WORLD, IGNORE);
        if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
            MPI_Fetch_and_op(&one, more, MPI_INT, 1, 0, MPI_SUM, window);
            MPI_Win_unlock(1, window);
        }
    }
    /* --check -n 2: 122
     * rank 1 {a} the store came after MPI_Win_lock_all
     */
    CASE (store_under_a_shared_lock) {
        numbers[0] = 1;
        MPI_Win_lock_all(0, window); // a
        numbers[!wrong] = 2;
        meet_secretly(wrong ? "under" : "outside");
        if (rank == 0)
            MPI_Get(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        MPI_Win_unlock_all(window);
    }
}

/* The twins are the point here: no access may be taken for a store where the copy has gaps. */
static void large_windows(void)
{
    MPI_Win large;
    /* --check -n 2: 122
     * window conflict: MPI_Put and MPI_Get
     */
    CASE (copied_now_and_then) {
        MPI_Win_create(more, 100000, sizeof(int), MPI_INFO_NULL, WORLD, &large);
        for (int i = 1; i < 60; i++) {
            MPI_Barrier(WORLD);
            if (rank == 0) {
                MPI_Win_lock_all(0, large);
                MPI_Put(&i, 1, MPI_INT, 1, 0, 1, MPI_INT, large);
            }
            meet_secretly(wrong ? "put" : "put again");
            if (rank == 1)
                MPI_Win_lock_all(0, large);
            meet_secretly(wrong ? "locked" : "locked again");
            if (!wrong)
                MPI_Win_flush_all(large);
            if (rank == 0)
                MPI_Get(&two, 1, MPI_INT, 1, 0, 1, MPI_INT, large);
            MPI_Win_unlock_all(large);
        }
        MPI_Win_free(&large);
    }
    /* --check -n 1: 122
     * store under access: rank 0 stored into bytes 16777212 to 16777215
     */
    CASE (across_the_end_of_the_copy) {
        int *memory, last = (4 << 20) - 1;
        MPI_Win_allocate(17 << 20, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &large);
        MPI_Win_fence(0, large);
        MPI_Accumulate(&one, 1, MPI_INT, 0, last, 1, MPI_INT, MPI_SUM, large);
        more[0] = 1;
        if (wrong)
            memory[last]++;
        else
            MPI_Accumulate(more, 2, MPI_INT, 0, last, 2, MPI_INT, MPI_SUM, large);
        MPI_Win_fence(0, large);
        MPI_Win_free(&large);
    }
}

static void deadlocks(void)
{
    /* -n 2: 120
     * rank 0 {a} MPI_Win_complete
     * rank 1 {b} MPI_Barrier
     */
    CASE (missing_post) {
        MPI_Group all, peer;
        MPI_Win_get_group(window, &all);
        MPI_Group_incl(all, 1, &other, &peer);
        if (rank == 0) {
            MPI_Win_start(peer, 0, window);
            MPI_Win_complete(window); // a
        } else if (!wrong) {
            MPI_Win_post(peer, 0, window);
            MPI_Win_wait(window);
        }
        MPI_Barrier(WORLD); // b
        MPI_Group_free(&all);
        MPI_Group_free(&peer);
    }
    /* -n 3: 120
     * rank 2 waits for itself
     * ranks 0-2 {a} MPI_Win_wait
     */
    CASE (missing_start) {
        MPI_Group all;
        MPI_Win_get_group(window, &all);
        MPI_Win_post(all, 0, window);
        if (rank < 2 || !wrong) {
            MPI_Win_start(all, 0, window);
            MPI_Win_complete(window);
        }
        MPI_Win_wait(window); // a
        MPI_Group_free(&all);
    }
    /* -n 2: 120
     * ranks 0 and 1 wait for each other
     * it took it at {a}
     */
    CASE (locks_in_two_orders) {
        int first = wrong ? rank : 0;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, first, 0, window); // a
        if (wrong)
            MPI_Barrier(WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, !first, 0, window);
        MPI_Win_unlock(0, window);
        MPI_Win_unlock(1, window);
    }
    /* -n 2: 120
     * rank 0 {a} MPI_Win_fence
     * MPI_Win_free
     */
    CASE (fence_against_free) {
        if (rank == 0 || !wrong)
            MPI_Win_fence(0, window); // a
    }
}

static void cases(void)
{
    open_window();
    buffers();
    conflicts_in_an_epoch();
    conflicts_between_epochs();
    stores();
    large_windows();
    deadlocks();
    MPI_Win_free(&window);
}
