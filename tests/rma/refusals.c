/* Mistakes with windows: each gets its class and a sentence, and leaves the window usable. */
#include "flavors.h"

#include <stdint.h>

#define OUT_OF_TURN(call, words) CHECK_REFUSED(call, MPI_ERR_RMA_SYNC, words)

static MPI_Win win;
static MPI_Aint start;
static int data[8], seen[8];

static int put_at(MPI_Aint offset, int count, MPI_Datatype type)
{
    return MPI_Put(data, count, type, right, start + offset, count, type, win);
}

static int put(void)
{
    return put_at(0, 1, MPI_INT);
}

static void outside_epochs(void)
{
    OUT_OF_TURN(put(), "no epoch is open");
    OUT_OF_TURN(MPI_Win_unlock(right, win), "has not locked rank");
    OUT_OF_TURN(MPI_Win_unlock_all(win), "passive-target epoch");
    OUT_OF_TURN(MPI_Win_flush(right, win), "has not locked rank");
    OUT_OF_TURN(MPI_Win_flush_local_all(win), "passive-target epoch");
    OUT_OF_TURN(MPI_Win_complete(win), "MPI_Win_start");
    OUT_OF_TURN(MPI_Win_wait(win), "MPI_Win_post");
    CHECK_REFUSED(MPI_Win_fence(-1, win), MPI_ERR_ASSERT, "assert is -1");
    CHECK_REFUSED(MPI_Win_lock(0, right, 0, win), MPI_ERR_LOCKTYPE, "lock_type is 0");
    CHECK_REFUSED(MPI_Win_lock(MPI_LOCK_SHARED, size, 0, win), MPI_ERR_RANK, "rank is");
    CHECK_REFUSED(MPI_Win_lock_all(MPI_MODE_NOPUT, win), MPI_ERR_ASSERT, "MPI_MODE_NOCHECK");
}

static void mixed_epochs(void)
{
    MPI_Group origins = group_of(1, &left), targets = group_of(1, &right);
    MPI_Request request;
    CHECK_OK(MPI_Win_fence(0, win));
    CHECK_OK(put());
    OUT_OF_TURN(MPI_Rget(seen, 1, MPI_INT, right, start, 1, MPI_INT, win, &request), "not locked");
    OUT_OF_TURN(MPI_Win_lock_all(0, win), "only another MPI_Win_fence");
    OUT_OF_TURN(MPI_Win_free(&win), "only another MPI_Win_fence");
    OUT_OF_TURN(MPI_Win_fence(MPI_MODE_NOPRECEDE, win), "MPI_MODE_NOPRECEDE");
    CHECK_OK(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    OUT_OF_TURN(put(), "no epoch is open");

    CHECK_OK(MPI_Win_post(origins, 0, win));
    CHECK_OK(MPI_Win_start(targets, 0, win));
    OUT_OF_TURN(MPI_Win_post(origins, 0, win), "MPI_Win_wait first");
    OUT_OF_TURN(MPI_Win_start(targets, 0, win), "MPI_Win_complete first");
    OUT_OF_TURN(MPI_Win_lock_all(0, win), "MPI_Win_complete first");
    if (size > 1)
        OUT_OF_TURN(MPI_Get(seen, 1, MPI_INT, rank, 0, 1, MPI_INT, win), "not in the group");
    CHECK_OK(MPI_Win_complete(win));
    OUT_OF_TURN(MPI_Win_free(&win), "MPI_Win_wait first");
    CHECK_OK(MPI_Win_wait(win));
    MPI_Barrier(MPI_COMM_WORLD);

    CHECK_OK(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win));
    OUT_OF_TURN(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win), "locked that rank already");
    OUT_OF_TURN(MPI_Win_unlock_all(win), "MPI_Win_unlock first");
    OUT_OF_TURN(MPI_Win_fence(0, win), "MPI_Win_unlock first");
    OUT_OF_TURN(MPI_Win_free(&win), "MPI_Win_unlock first");
    if (size > 1)
        OUT_OF_TURN(MPI_Get(seen, 1, MPI_INT, rank, 0, 1, MPI_INT, win), "instead");
    CHECK_OK(MPI_Win_unlock(right, win));
    MPI_Group_free(&origins);
    MPI_Group_free(&targets);
}

static void out_of_range(const char *words)
{
    MPI_Datatype backward;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backward);
    MPI_Type_commit(&backward);
    CHECK_OK(put_at(12, 1, MPI_INT));
    CHECK_REFUSED(put_at(13, 1, MPI_INT), MPI_ERR_RMA_RANGE, words);
    CHECK_REFUSED(put_at(0, 5, MPI_INT), MPI_ERR_RMA_RANGE, words);
    CHECK_REFUSED(put_at(INTPTR_MAX - start, 1, MPI_INT), MPI_ERR_RMA_RANGE, "target_disp");
    CHECK_REFUSED(MPI_Get(seen, 2, MPI_INT, right, start, 1, backward, win), MPI_ERR_RMA_RANGE,
                  words);
    CHECK_REFUSED(MPI_Fetch_and_op(data, seen, MPI_INT, right, start + 16, MPI_SUM, win),
                  MPI_ERR_RMA_RANGE, words);
    CHECK_REFUSED(put_at(-1 - start, 1, MPI_INT), MPI_ERR_DISP, "target_disp is -1");
    MPI_Type_free(&backward);
}

static int accumulate(MPI_Datatype ours, MPI_Datatype theirs, MPI_Op op)
{
    return MPI_Accumulate(data, 1, ours, right, start, 1, theirs, op, win);
}

static void bad_accesses(void)
{
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    CHECK_REFUSED(put_at(0, 1, pair), MPI_ERR_TYPE, "MPI_Type_commit");
    MPI_Type_commit(&pair);
    CHECK_REFUSED(put_at(0, -2, MPI_INT), MPI_ERR_COUNT, "count is -2");
    CHECK_REFUSED(MPI_Put(data, 1, MPI_INT, right, start, -3, MPI_INT, win), MPI_ERR_COUNT,
                  "target_count is -3");
    CHECK_REFUSED(MPI_Put(data, 1, MPI_INT, right, start, 1, MPI_DATATYPE_NULL, win), MPI_ERR_TYPE,
                  "target_datatype");
    CHECK_REFUSED(MPI_Put(NULL, 1, MPI_INT, right, start, 1, MPI_INT, win), MPI_ERR_BUFFER,
                  "origin_addr");
    CHECK_REFUSED(MPI_Put(data, 1, MPI_INT, size, start, 1, MPI_INT, win), MPI_ERR_RANK,
                  "target_rank");
    CHECK_REFUSED(MPI_Put(data, 2, MPI_INT, right, start, 1, MPI_INT, win), MPI_ERR_TRUNCATE,
                  "8 bytes");
    CHECK_REFUSED(MPI_Get(seen, 1, MPI_INT, right, start, 2, MPI_INT, win), MPI_ERR_TRUNCATE,
                  "8 bytes");
    CHECK_REFUSED(accumulate(MPI_INT, MPI_INT, MPI_NO_OP), MPI_ERR_OP, "MPI_NO_OP");
    CHECK_REFUSED(accumulate(MPI_FLOAT, MPI_FLOAT, MPI_BAND), MPI_ERR_OP, "MPI_FLOAT");
    CHECK_REFUSED(accumulate(MPI_FLOAT, MPI_INT, MPI_SUM), MPI_ERR_TYPE, "must agree");
    CHECK_REFUSED(MPI_Fetch_and_op(data, seen, pair, right, start, MPI_SUM, win), MPI_ERR_TYPE,
                  "predefined");
    CHECK_REFUSED(MPI_Fetch_and_op(data, NULL, MPI_INT, right, start, MPI_SUM, win), MPI_ERR_BUFFER,
                  "result_addr");
    CHECK_REFUSED(MPI_Compare_and_swap(data, data + 1, seen, MPI_FLOAT, right, start, win),
                  MPI_ERR_TYPE, "MPI_FLOAT");
    MPI_Type_free(&pair);
}

static void bad_attachments(const struct window *window)
{
    char *memory = window->memory;
    if (window->flavor < ATTACHED_MALLOC) {
        CHECK_REFUSED(MPI_Win_attach(win, data, 4), MPI_ERR_RMA_FLAVOR, "MPI_Win_create_dynamic");
        return;
    }
    CHECK_REFUSED(MPI_Win_attach(win, memory + 8, 4), MPI_ERR_RMA_ATTACH, "attached already");
    CHECK_REFUSED(MPI_Win_detach(win, memory + 8), MPI_ERR_RMA_ATTACH, "MPI_Win_attach was given");
    CHECK_OK(MPI_Win_detach(win, memory));
    MPI_Win_fence(0, win);
    CHECK_REFUSED(put(), MPI_ERR_RMA_RANGE, "has not attached");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static void bad_memory(void)
{
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Aint too_much = rank == size - 1 ? (MPI_Aint)1 << 60 : 8;
    char *memory;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    CHECK_REFUSED(MPI_Win_fence(0, win), MPI_ERR_WIN, "freed");
    CHECK_REFUSED(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN, "MPI_WIN_NULL");
    CHECK_REFUSED(MPI_Win_create(data, -1, 1, MPI_INFO_NULL, world, &win), MPI_ERR_SIZE,
                  "size is -1");
    CHECK_REFUSED(MPI_Win_create(data, 4, 0, MPI_INFO_NULL, world, &win), MPI_ERR_DISP,
                  "disp_unit is 0");
    CHECK_REFUSED(MPI_Win_create(NULL, 4, 1, MPI_INFO_NULL, world, &win), MPI_ERR_BASE,
                  "null pointer");
    CHECK_REFUSED(MPI_Win_allocate(too_much, 1, MPI_INFO_NULL, world, &memory, &win),
                  MPI_ERR_NO_MEM, "memory that is available");
    CHECK_REFUSED(MPI_Free_mem(data), MPI_ERR_BASE, "did not give");
    CHECK_OK(MPI_Alloc_mem(8, MPI_INFO_NULL, &memory));
    CHECK_REFUSED(MPI_Free_mem(memory + 2), MPI_ERR_BASE, "2 bytes into");
    CHECK_OK(MPI_Free_mem(memory));
    CHECK_REFUSED(MPI_Free_mem(memory), MPI_ERR_BASE, "free already");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        struct window window = open_window(flavor, 16);
        win = window.win;
        start = window.starts[right];
        MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
        outside_epochs();
        mixed_epochs();
        MPI_Win_lock_all(0, win);
        OUT_OF_TURN(MPI_Win_unlock(right, win), "MPI_Win_unlock_all");
        out_of_range(flavor >= ATTACHED_MALLOC ? "has not attached" : "which has 16 bytes");
        bad_accesses();
        MPI_Win_unlock_all(win);
        MPI_Barrier(MPI_COMM_WORLD);
        bad_attachments(&window);
        close_window(&window);
    }
    bad_memory();
    MPI_Finalize();
}
