/* What the generated entries add: refusing null pointers, narrowing results, and profiling. */
#include "tests/check.h"

static int barriers;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

static void null_pointers(void)
{
    char text[MPI_MAX_ERROR_STRING];
    int length, flag, code = MPI_Comm_rank(MPI_COMM_WORLD, NULL);
    CHECK_CLASS(code, MPI_ERR_ARG);
    MPI_Error_string(code, text, &length);
    CHECK_CONTAINS(text, "rank");
    CHECK_CLASS(MPI_Comm_set_name(MPI_COMM_WORLD, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_free(NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Get_count(MPI_STATUS_IGNORE, MPI_INT, &length), MPI_ERR_ARG);
    CHECK_OK(MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE));
}

static void wide_results(void)
{
    MPI_Datatype huge;
    MPI_Count wide;
    int narrow;
    MPI_Type_contiguous(1 << 30, MPI_INT, &huge);
    MPI_Type_commit(&huge);
    CHECK_OK(MPI_Type_size(huge, &narrow));
    CHECK_EQ(narrow, MPI_UNDEFINED);
    CHECK_OK(MPI_Pack_size(1, huge, MPI_COMM_WORLD, &narrow));
    CHECK_EQ(narrow, MPI_UNDEFINED);
    CHECK_OK(MPI_Type_size_x(huge, &wide));
    CHECK_EQ(wide, 1LL << 32);
    MPI_Type_free(&huge);

    void *base;
    MPI_Win win;
    MPI_Aint size, unit;
    MPI_Win_allocate_shared_c(8, 1LL << 32, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Win_shared_query(win, 0, &size, &narrow, &base), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_OK(MPI_Win_shared_query_c(win, 0, &size, &unit, &base));
    CHECK_EQ(unit, 1LL << 32);
    MPI_Win_free(&win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    null_pointers();
    wide_results();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    CHECK_EQ(barriers, 1);
    return 0;
}
