/* Buffers that change too early, in requests that Chalk itself is done with at once. */
#include "cases.h"

static void buffered(void)
{
    /* --check -n 1: 0
     * tight buffer: on rank 0, the attached buffer has 400 bytes for a message of 400
     */
    CASE (no_overhead) {
        MPI_Buffer_attach(numbers, 400 + (wrong ? 0 : MPI_BSEND_OVERHEAD));
        MPI_Bsend(more, 100, MPI_INT, 0, 0, WORLD);
        MPI_Recv(more, 100, MPI_INT, 0, 0, WORLD, IGNORE);
        return;
    }
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    /* --check -n 1: 122
     * buffer changed: rank 0 changed the send buffer of MPI_Ibsend before the call was complete
     */
    CASE (buffered_send) {
        MPI_Bsend(more, 2, MPI_INT, 0, 0, WORLD);
        more[0] = 1;
        MPI_Ibsend(more, 2, MPI_INT, 0, 0, WORLD, &request);
        more[2 - wrong] = 1;
        MPI_Wait(&request, IGNORE);
        for (int i = 0; i < 2; i++)
            MPI_Recv(more, 2, MPI_INT, 0, 0, WORLD, IGNORE);
    }
    /* --check -n 1: 122
     * buffer changed: rank 0 changed the send buffer of MPI_Bsend_init
     */
    CASE (persistent_buffered_send) {
        MPI_Bsend_init(more, 2, MPI_INT, 0, 0, WORLD, &request);
        for (int round = 0; round < 3; round++) {
            more[0]++;
            MPI_Start(&request);
            more[0] += wrong && round == 2;
            MPI_Wait(&request, IGNORE);
            MPI_Recv(more, 2, MPI_INT, 0, 0, WORLD, IGNORE);
        }
        MPI_Request_free(&request);
    }
    /* --check -n 1: 122
     * buffer in use: rank 0 sends from memory that a pending MPI_Irecv is still receiving into
     */
    CASE (buffered_send_of_a_pending_receive) {
        MPI_Irecv(more, 1, MPI_INT, 0, 0, WORLD, &request);
        MPI_Bsend(more + !wrong, 1, MPI_INT, 0, 0, WORLD);
        MPI_Wait(&request, IGNORE);
    }
}

static void cases(void)
{
    buffered();
    /* --check -n 2: 122
     * buffer changed: rank 0 changed the send buffer of MPI_Psend_init
     */
    CASE (partitions) {
        if (rank == 0)
            MPI_Psend_init(more, 4, 100, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
        else
            MPI_Precv_init(more, 4, 100, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
        for (int round = 0; round < 2; round++) {
            MPI_Start(&request);
            for (int i = 3; rank == 0 && i >= 0; i--) {
                more[100 * i + 99 + (wrong && round && !i)]++;
                MPI_Pready(i, request);
            }
            MPI_Wait(&request, IGNORE);
        }
        MPI_Request_free(&request);
    }
    /* --check -n 1: 122
     * buffer changed: rank 0 changed the buffer that MPI_File_iwrite reads
     */
    CASE (file_request) {
        MPI_File file;
        MPI_File_open(WORLD, wrong ? "wrong" : "right", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                      MPI_INFO_NULL, &file);
        MPI_File_iwrite(file, more, 2, MPI_INT, &request);
        more[2 - wrong] = 1;
        MPI_Wait(&request, IGNORE);
        MPI_File_close(&file);
    }
}
