/* Exercise 2: a window whose hint no_locks is true refuses to be locked. */
#include "tests/check.h"

static int class_of(int error)
{
    MPI_Error_class(error, &error);
    return error;
}

int main(int argc, char **argv)
{
    int *memory;
    MPI_Info info;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", "true");
    MPI_Win_allocate(sizeof *memory, sizeof *memory, info, MPI_COMM_WORLD, &memory, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_EQ(class_of(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win)), MPI_ERR_RMA_SYNC);
    CHECK_EQ(class_of(MPI_Win_lock_all(0, win)), MPI_ERR_RMA_SYNC);

    /* A refusal leaves no epoch open, and the hint may change. */
    CHECK_OK(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    MPI_Info_set(info, "no_locks", "false");
    MPI_Win_set_info(win, info);
    CHECK_OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win));
    CHECK_OK(MPI_Win_unlock(0, win));
    MPI_Info_free(&info);
    MPI_Win_free(&win);
    MPI_Finalize();
}
