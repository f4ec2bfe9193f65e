/* A callback gets MPICH's handles and codes, and what it returns comes back unchanged. */
#include "tests/mpich/extensions.h"

static int keyval, result, calls;
static MPI_Comm comm;

static int discard(MPI_Comm given, int key, void *value, void *state)
{
    CHECK(given == comm && key == keyval && value == &calls && state == &result);
    return result;
}

static void handle_error(MPI_Comm *given, int *code, ...)
{
    CHECK(*given == comm && *code == MPI_ERR_ROOT);
    *code = MPI_ERR_REQUEST;
}

static void count_call(void *state)
{
    CHECK(state == &calls);
    calls++;
}

static void add(void *in, void *inout, MPI_Count count, MPI_Datatype type, void *state)
{
    CHECK(count == 1 && type == MPI_INT && state == &calls);
    *(int *)inout += *(int *)in;
}

int main(void)
{
    int *value, is_set, sum = 3;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, discard, &keyval, &result);
    MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, &calls);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_get_attr(comm, keyval, &value, &is_set);
    CHECK(is_set && value == &calls);
    const int results[] = {MPI_ERR_ROOT, 54, 1001, 16383, 20000, MPI_ERR_LASTCODE, -7, 0};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
        result = results[i];
        CHECK_EQ(MPI_Comm_delete_attr(comm, keyval), result);
    }

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(handle_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    CHECK_EQ(MPI_Bcast(&sum, 1, MPI_INT, 9, comm), MPI_ERR_REQUEST);
    MPI_Comm_set_errhandler(comm, MPIR_ERRORS_THROW_EXCEPTIONS);
    CHECK_EQ(MPI_Bcast(&sum, 1, MPI_INT, 9, comm), MPI_ERR_ROOT);
    MPI_Comm_get_errhandler(comm, &handler);
    CHECK_EQ(handler, MPIR_ERRORS_THROW_EXCEPTIONS);

    MPI_Op op;
    MPIX_Op_create_x(add, count_call, 1, &calls, &op);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, comm);
    MPI_Op_free(&op);
    CHECK(sum == 6 && calls == 1);
    comm = MPI_COMM_WORLD;
    return MPI_Finalize();
}
