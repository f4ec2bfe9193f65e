/* MPI_T: settings change what the library does, and counters follow what it did. */
#include "tests/check.h"

#define SMALL 8

static MPI_T_pvar_session session;

static MPI_T_pvar_handle watch(const char *name, int variable_class)
{
    int index, count;
    MPI_T_pvar_handle handle;
    CHECK_OK(MPI_T_pvar_get_index(name, variable_class, &index));
    CHECK_OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
    return handle;
}

static unsigned long long reading(MPI_T_pvar_handle handle)
{
    unsigned long long value;
    CHECK_OK(MPI_T_pvar_read(session, handle, &value));
    return value;
}

static void exchange(int rank)
{
    char out[SMALL] = "", in[SMALL];
    MPI_Sendrecv(out, SMALL, MPI_CHAR, !rank, 0, in, SMALL, MPI_CHAR, !rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

/* A byte counts once, on the rank that copies it: the receiver reads it, or the sender posts it. */
static void single_copies(int rank)
{
    static char out[32768], in[sizeof out];
    MPI_T_pvar_handle copied = watch("single_copy_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle posted = watch("cell_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    CHECK_OK(MPI_T_pvar_start(session, copied));
    CHECK_OK(MPI_T_pvar_start(session, posted));
    MPI_Request request;
    MPI_Irecv(in, sizeof in, MPI_CHAR, rank, 0, MPI_COMM_WORLD, &request);
    MPI_Ssend(out, sizeof out, MPI_CHAR, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(reading(copied), 0);

    if (rank == 0)
        MPI_Ssend(out, sizeof out, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(in, sizeof in, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(rank == 1 || reading(copied) == 0);
    unsigned long long bytes = reading(copied) + reading(posted);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(bytes, sizeof out);
    CHECK_OK(MPI_T_pvar_handle_free(session, &copied));
    CHECK_OK(MPI_T_pvar_handle_free(session, &posted));
}

static void counters(int rank)
{
    CHECK_OK(MPI_T_pvar_session_create(&session));
    single_copies(rank);
    /* Under --check, even a small message travels in a cell. */
    const char *way = getenv("CHALK_CHECK") ? "cell_bytes" : "inline_bytes";
    MPI_T_pvar_handle bytes = watch(way, MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle posted = watch("posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    exchange(rank);
    CHECK_EQ(reading(bytes), 0);
    CHECK_OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    exchange(rank);
    CHECK_OK(MPI_T_pvar_stop(session, bytes));
    exchange(rank);
    unsigned long long value;
    CHECK_OK(MPI_T_pvar_readreset(session, bytes, &value));
    CHECK(value == SMALL && reading(bytes) == 0);

    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, rank, 9, MPI_COMM_WORLD, &request);
    CHECK_EQ(reading(posted), 1);
    MPI_Send(NULL, 0, MPI_INT, rank, 9, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(reading(posted), 0);
    CHECK_EQ(MPI_T_pvar_start(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK_EQ(MPI_T_pvar_reset(session, posted), MPI_T_ERR_PVAR_NO_WRITE);

    MPI_T_pvar_handle stale = bytes;
    CHECK_OK(MPI_T_pvar_handle_free(session, &bytes));
    CHECK_EQ(MPI_T_pvar_read(session, stale, &value), MPI_T_ERR_INVALID_HANDLE);
    CHECK_OK(MPI_T_pvar_session_free(&session));
    CHECK_EQ(MPI_T_pvar_read(session, posted, &value), MPI_T_ERR_INVALID_SESSION);
}

/* With the limit lowered, even this send has to wait for its receive. */
static void send_is_not_buffered(int rank)
{
    char message[4096] = "";
    MPI_Request request;
    int done = 0;
    if (rank == 0) {
        MPI_Isend(message, sizeof message, MPI_CHAR, 1, 1, MPI_COMM_WORLD, &request);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        CHECK(!done);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Recv(message, sizeof message, MPI_CHAR, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int main(void)
{
    int index, provided, rank, count;
    CHECK_EQ(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
    CHECK_OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    CHECK_EQ(MPI_T_cvar_get_index("absent", &index), MPI_T_ERR_INVALID_NAME);
    CHECK_OK(MPI_T_cvar_get_index("CHALK_EAGER_LIMIT", &index));
    char name[6];
    int length = sizeof name;
    CHECK_OK(MPI_T_cvar_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    CHECK_STR(name, "CHALK");
    CHECK_EQ(length, sizeof "CHALK_EAGER_LIMIT");

    MPI_T_cvar_handle limit;
    MPI_Count value = -1;
    CHECK_OK(MPI_T_cvar_handle_alloc(index, NULL, &limit, &count));
    CHECK_EQ(MPI_T_cvar_write(limit, &value), MPI_T_ERR_INVALID);
    value = 1000;
    CHECK_OK(MPI_T_cvar_write(limit, &value));

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    value = 0;
    CHECK_EQ(MPI_T_cvar_write(limit, &value), MPI_T_ERR_CVAR_SET_NEVER);
    CHECK_OK(MPI_T_cvar_read(limit, &value));
    CHECK_EQ(value, 1000);
    send_is_not_buffered(rank);
    counters(rank);
    MPI_Finalize();
    CHECK_OK(MPI_T_finalize());
    CHECK_EQ(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    return 0;
}
