/* Mistakes in point-to-point calls: each gets its class and a sentence, and harms nothing. */
#include "common.h"

#define REFUSED(call, error_class, words) check_refusal((call), (error_class), (words))

static void check_refusal(int code, int error_class, const char *words)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    CHECK_CLASS(code, error_class);
    MPI_Error_string(code, text, &length);
    CHECK_CONTAINS(text, words);
}

static void bad_arguments(void)
{
    int data[2] = {0}, *nowhere = NULL;
    MPI_Datatype pair, stale;
    REFUSED(MPI_Send(data, 1, MPI_INT, 99, 0, WORLD), MPI_ERR_RANK, "dest is 99");
    REFUSED(MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK,
            "only a receive may use");
    REFUSED(MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG, "MPI_ANY_TAG");
    REFUSED(MPI_Send(data, -4, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count is -4");
    REFUSED(MPI_Send(nowhere, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "buf is a null pointer");
    REFUSED(MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
    REFUSED(MPI_Send(data, 1, (MPI_Datatype)WORLD, 0, 0, WORLD), MPI_ERR_TYPE, "MPI_COMM_WORLD");
    REFUSED(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, WORLD), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    CHECK(MPI_Send(NULL, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, WORLD) == MPI_SUCCESS);
    REFUSED(MPI_Send(data, 1, MPI_INT, 0, 0, (MPI_Comm)data), MPI_ERR_COMM, "not the handle");
    REFUSED(MPI_Probe(-7, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is -7");
    REFUSED(MPI_Isend(data, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG, "request");
    REFUSED(MPI_Bsend(data, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "MPI_Buffer_attach");
    REFUSED(MPI_Init(NULL, NULL), MPI_ERR_OTHER, "already");

    MPI_Type_contiguous(2, MPI_INT, &pair);
    REFUSED(MPI_Send(data, 1, pair, 0, 0, WORLD), MPI_ERR_TYPE, "MPI_Type_commit");
    stale = pair;
    MPI_Type_free(&pair);
    MPI_Type_contiguous(2, MPI_INT, &pair); /* reuses the freed one's place */
    MPI_Type_commit(&pair);
    REFUSED(MPI_Send(data, 1, stale, 0, 0, WORLD), MPI_ERR_TYPE, "freed");
    MPI_Type_free(&pair);
}

static void bad_requests(void)
{
    MPI_Request request, stale;
    MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
    REFUSED(MPI_Start(&request), MPI_ERR_REQUEST, "not persistent");
    stale = request;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REFUSED(MPI_Wait(&stale, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "completed");
    REFUSED(MPI_Cancel(&request), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
}

static void truncation(int bytes, int room)
{
    unsigned char *out = new_pattern((size_t)bytes, 1), *in = new_pattern((size_t)bytes, 2);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Isend(out, bytes, MPI_BYTE, right, 0, WORLD, &requests[0]);
    REFUSED(MPI_Recv(in, room, MPI_BYTE, left, 0, WORLD, statuses), MPI_ERR_TRUNCATE, "room");
    CHECK_OK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));

    MPI_Isend(out, bytes, MPI_BYTE, right, 0, WORLD, &requests[0]);
    MPI_Irecv(in, room, MPI_BYTE, left, 0, WORLD, &requests[1]);
    REFUSED(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS, "request 1");
    CHECK_EQ(statuses[0].MPI_ERROR, MPI_SUCCESS);
    CHECK_EQ(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
    check_pattern(in, (size_t)room, 1);
    for (int at = room; at < bytes; at++)
        CHECK_EQ(in[at], pattern_byte((size_t)at, 2));
    free(out);
    free(in);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    bad_arguments();
    bad_requests();
    static const int sizes[] = {8, 200, 40000, 100000, LARGE};
    for (int i = 0; i < 5; i++) {
        truncation(sizes[i], 0);
        truncation(sizes[i], sizes[i] - 1);
    }
    MPI_Finalize();
    return 0;
}
