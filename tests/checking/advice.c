/* Near twins of the other files' deadlocks and errors, for which their sentences would be false. */
#include "cases.h"

#include <sys/wait.h>
#include <unistd.h>

static void send_to(int dest)
{
    MPI_Send(numbers, 1, MPI_INT, dest, 0, WORLD);
}

static void receive_from(int source)
{
    MPI_Recv(more, 1, MPI_INT, source, 0, WORLD, IGNORE);
}

static void cycles(void)
{
    /* -n 2: 120
     * Rank 0 has already received 1 message from rank 1 (sent at {a}), and waits for more.
     * a receive too many
     * !gets as far
     * !with MPI_Irecv
     */
    CASE (receive_too_many) {
        for (int i = 0; i <= wrong; i++)
            MPI_Irecv(more + i, 1, MPI_INT, other, 0, WORLD, &requests[1 + i]);
        MPI_Isend(numbers, 1, MPI_INT, other, 0, WORLD, &requests[0]); // a
        MPI_Waitall(2 + wrong, requests, MPI_STATUSES_IGNORE);
    }
    /* -n 2: 120
     * Wait for the receives only after the sends.
     * !with MPI_Irecv
     */
    CASE (waits_before_sending) {
        MPI_Irecv(more, 1, MPI_INT, other, 0, WORLD, &request);
        if (wrong)
            MPI_Wait(&request, IGNORE);
        send_to(other);
        MPI_Wait(&request, IGNORE);
    }
    /* -n 2: 120
     * Wait for the sends only after the receives.
     * !use MPI_Isend
     */
    CASE (waits_before_receiving) {
        MPI_Issend(numbers, 1, MPI_INT, other, 0, WORLD, &request);
        if (wrong)
            MPI_Wait(&request, IGNORE);
        receive_from(other);
        MPI_Wait(&request, IGNORE);
    }
    /* -n 2: 120
     * Rank 0 has received no message from rank 1 so far.
     * Rank 1 has already received 1 message from rank 0
     * !gets as far
     */
    CASE (no_reply) {
        if (rank == 0)
            send_to(1);
        receive_from(other);
        if (rank == 1)
            (wrong ? receive_from : send_to)(0);
    }
    /* -n 3: 120
     * Rank 2 did send to rank 0
     * !gets as far
     */
    CASE (ring_backwards) {
        MPI_Isend(numbers, 1, MPI_INT, (rank + 1) % size, 0, WORLD, &request);
        receive_from((rank + (wrong ? 1 : 2)) % size);
        MPI_Wait(&request, IGNORE);
    }
    /* -n 2: 120
     * a send too many
     * !gets as far
     */
    CASE (send_too_many) {
        MPI_Sendrecv(numbers, 1, MPI_INT, other, 0, more, 1, MPI_INT, other, 0, WORLD, IGNORE);
        if (wrong)
            MPI_Ssend(numbers, 1, MPI_INT, other, 0, WORLD);
    }
    /* -n 2: 120
     * Rank 0 has never called MPI_Start on its request from MPI_Send_init ({a}).
     * !gets as far
     */
    CASE (never_started) {
        MPI_Recv_init(more, 1, MPI_INT, other, 0, WORLD, &requests[0]);
        MPI_Send_init(numbers, 1, MPI_INT, other, 0, WORLD, &requests[1]); // a
        MPI_Startall(2 - wrong, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Request_free(&requests[0]);
        MPI_Request_free(&requests[1]);
    }
    /* -n 2: 120
     * It is its own partner
     * !a nonblocking call
     * !only one rank
     */
    CASE (own_partner) {
        MPI_Irecv(more, 1, MPI_INT, wrong ? rank : MPI_PROC_NULL, 0, WORLD, &request);
        MPI_Wait(&request, IGNORE);
    }
}

static void dead_ends(void)
{
    /* -n 4: 120
     * ranks 1-3 wait for a message from any rank
     * rank 0 will send no more
     * !each other
     * !the source,
     * !source of -1
     */
    CASE (never_told_to_stop) {
        for (int worker = 1; worker < size && rank == 0 && !wrong; worker++)
            send_to(worker);
        if (rank > 0)
            receive_from(MPI_ANY_SOURCE);
    }
    /* -n 3: 120
     * Rank 0 has already received 2 messages, and waits for more.
     * !each other
     */
    CASE (one_result_too_many) {
        for (int i = !wrong; i < size && rank == 0; i++)
            receive_from(MPI_ANY_SOURCE);
        if (rank > 0)
            send_to(0);
        MPI_Barrier(WORLD);
    }
    /* -n 3: 120
     * Rank 0 has received no message from rank 1 so far.
     * !MPI_ANY_SOURCE
     */
    CASE (one_sender_fails) {
        for (int source = 1; source < size && rank == 0; source++)
            receive_from(source);
        if (rank > wrong)
            send_to(0);
    }
    /* -n 3: 120
     * This call is collective, but rank 2 did not make it.
     * but with tag 0; the receive at {a} waits for tag 1.
     * !tags equal
     */
    CASE (near_miss_aside) {
        MPI_Irecv(more, 1, MPI_INT, rank == 0 ? 1 : MPI_PROC_NULL, wrong, WORLD, &request); // a
        if (rank == 1)
            send_to(0);
        if (rank < 2 || !wrong)
            MPI_Barrier(WORLD);
        MPI_Wait(&request, IGNORE);
    }
    /* -n 2: 120
     * Only a receive can: a collective never matches a send.
     */
    CASE (send_to_broadcast) {
        if (rank == 0 && wrong)
            send_to(1);
        else
            MPI_Bcast(numbers, 1, MPI_INT, 0, WORLD);
    }
    /* -n 2: 120
     * which has not received it
     * !Only a receive can
     */
    CASE (send_to_barrier) {
        if (rank == 0 && wrong)
            send_to(1);
        else
            MPI_Barrier(WORLD);
    }
    /* -n 2: 120
     * No MPI_Psend_init is left to pair with the receive of rank 0 ({a}).
     * !another communicator
     */
    CASE (partitions_unpaired) {
        if (rank == 0 && wrong)
            MPI_Precv_init(more, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
        if (rank == 0)
            MPI_Precv_init(more, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request); // a
        else
            MPI_Psend_init(numbers, 1, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
        MPI_Start(&request);
        if (rank == 1)
            MPI_Pready(0, request);
        MPI_Wait(&request, IGNORE);
        MPI_Request_free(&request);
    }
    /* -n 2: 120
     * Rank 0 has not marked 1 of its 4 partitions as ready.
     * !receive of its own
     */
    CASE (partition_unready) {
        if (rank == 0)
            MPI_Psend_init(numbers, 4, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
        else
            MPI_Precv_init(more, 4, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
        MPI_Start(&request);
        if (rank == 0)
            MPI_Pready_range(wrong, 3, request);
        MPI_Wait(&request, IGNORE);
        MPI_Request_free(&request);
    }
}

static void amounts(void)
{
    /* -n 2: 121
     * The calls at {b} and {a} have met
     * one rank has made a collective call that another has not
     */
    CASE (extra_broadcast) {
        if (rank == 0 && wrong)
            MPI_Bcast(numbers, 1, MPI_INT, 0, WORLD); // a
        MPI_Bcast(more, 10, MPI_INT, 0, WORLD);       // b
        numbers[0] = 0;
    }
    /* -n 2: 121
     * Every rank must pass the same count and datatype.
     * !have met
     * !another has not
     * !share
     */
    CASE (broadcast_count) {
        MPI_Bcast(more, wrong ? 1 + rank : 1, MPI_INT, 0, WORLD);
    }
    /* -n 2: 121
     * The entry for a rank in a list of counts
     * !the same count
     */
    CASE (list_of_counts) {
        int counts[] = {1, 2 - wrong}, at[] = {0, 1};
        MPI_Gatherv(numbers, 1 + rank, MPI_INT, more, counts, at, MPI_INT, 0, WORLD);
    }
    /* --check -n 2: 122
     * The receiver's entry in recvcounts must describe the same data as the sender's
     * !that rank's own count
     */
    CASE (two_lists_of_counts) {
        int sent[] = {1 + rank, 1 + rank}, expected[] = {1, 2}, at[] = {0, 2};
        MPI_Alltoallv(numbers, sent, at, MPI_INT, more, wrong ? sent : expected, at, MPI_INT,
                      WORLD);
    }
    /* -n 2: 121
     * passes another amount of data than this rank
     * !bytes
     */
    CASE (large_reduction) {
        MPI_Allreduce(numbers, more, 50000 + 1000 * rank * wrong, MPI_INT, MPI_SUM, WORLD);
    }
}

static void arguments(void)
{
    /* -n 1: 121
     * comm is 0x0, which is not the handle of any communicator
     */
    CASE (two_unset_handles) {
        MPI_Send(numbers, 1, wrong ? NULL : MPI_INT, MPI_PROC_NULL, 0, wrong ? NULL : WORLD);
    }
    /* -n 2: 121
     * recvbuf is a null pointer
     */
    CASE (two_null_buffers) {
        MPI_Scatter(rank ? NULL : numbers, 1, MPI_INT, rank && wrong ? NULL : more, 1, MPI_INT, 0,
                    WORLD);
    }
    /* -n 4: 121
     * Each communicator numbers its ranks from 0.
     * !mpiexec -n
     */
    CASE (rank_of_world) {
        MPI_Comm half;
        MPI_Comm_split(WORLD, rank % 2, 0, &half);
        MPI_Send(numbers, 1, MPI_INT, wrong ? 3 : MPI_PROC_NULL, 0, half);
        MPI_Comm_free(&half);
    }
    /* -n 2: 121
     * the message from rank 1 of that communicator has 8 bytes
     * rank 0 {a} the message was sent by MPI_Send
     */
    CASE (sender_renumbered) {
        MPI_Comm reversed;
        MPI_Comm_split(WORLD, 0, -rank, &reversed);
        if (rank == 0)
            MPI_Send(numbers, 1 + wrong, MPI_INT, 0, 0, reversed); // a
        else
            MPI_Recv(more, 1, MPI_INT, 1, 0, reversed, IGNORE);
        MPI_Comm_free(&reversed);
    }
    /* -n 2: 121
     * none may be repeated
     * !neighbours
     */
    CASE (repeated_rank) {
        MPI_Group all, some;
        MPI_Comm_group(WORLD, &all);
        MPI_Group_incl(all, 2, (int[]){0, !wrong}, &some);
        MPI_Group_free(&some);
        MPI_Group_free(&all);
    }
    /* -n 1: 121
     * reaches bytes 400 to 403
     * !Check the displacement
     */
    CASE (displacement_too_far) {
        MPI_Win window;
        MPI_Win_create(numbers, 8, 4, MPI_INFO_NULL, WORLD, &window);
        MPI_Win_fence(0, window);
        MPI_Put(more, 1, MPI_INT, 0, wrong ? 100 : 1, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
    }
}

static void endings(void)
{
    /* -n 1: 121
     * call MPI_Finalize only once
     * !move this call
     */
    CASE (finalize_twice) {
        MPI_Finalize();
        if (wrong)
            MPI_Finalize();
    }
    /* -n 1: 121
     * exited without calling MPI_Session_finalize
     * {a} the session was opened by MPI_Session_init
     * !MPI_Finalize
     */
    CASE (session_left_open) {
        MPI_Session session;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session); // a
        if (!wrong)
            MPI_Session_finalize(&session);
    }
    /* -n 2: 3
     * rank 1 exited with status 3
     * !must call
     */
    CASE (gives_up) {
        if (rank == 1 && wrong)
            exit(3);
    }
    /* -n 2: 121
     * this process was forked from rank 0
     * !deadlock
     */
    CASE (forked_worker) {
        if (rank == 0 && fork() == 0) {
            MPI_Comm_rank(WORLD, &rank);
            if (wrong)
                send_to(1);
            _exit(0);
        }
        wait(NULL);
        if (rank == 1 && wrong)
            receive_from(0);
    }
}

static void files(void)
{
    const int amode = MPI_MODE_CREATE | MPI_MODE_WRONLY;
    MPI_File file;
    /* -n 2: 121
     * mpiexec: ignored error: MPI_File_open failed on rank 0 with MPI_ERR_NO_SUCH_FILE
     * {a} MPI_File_open(
     * {b} went on with MPI_File_write(MPI_FILE_NULL
     */
    CASE (open_ignored) {
        int error = MPI_File_open(WORLD, "no/file", amode, MPI_INFO_NULL, &file); // a
        if (!error || wrong)
            MPI_File_write(file, numbers, 1, MPI_INT, IGNORE); // b
        MPI_File_close(&file);
    }
    /* alone: 121
     * Chalk MPI: ignored error: MPI_File_open failed
     */
    CASE (errors_on_purpose) {
        MPI_File_open(WORLD, "no/file", amode, MPI_INFO_NULL, &file);
        int error = MPI_File_write(file, numbers, 1, MPI_INT, IGNORE);
        if (!wrong)
            MPI_Error_class(error, &error);
    }
    /* -n 1: 121
     * ignored error
     */
    CASE (handler_chosen) {
        if (!wrong)
            MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
        MPI_File_open(WORLD, "no/file", amode, MPI_INFO_NULL, &file);
        MPI_File_sync(file);
    }
    /* -n 2: 121
     * ignored error: MPI_File_set_view failed on rank 0 with MPI_ERR_UNSUPPORTED_DATAREP
     * {a} went on with MPI_File_write_at(
     */
    CASE (view_ignored) {
        MPI_File_open(WORLD, "viewed", amode, MPI_INFO_NULL, &file);
        if (MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "Native", MPI_INFO_NULL) && !wrong)
            MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
        MPI_File_write_at(file, rank, numbers, 1, MPI_INT, IGNORE); // a
        MPI_File_close(&file);
    }
    /* --check -n 1: 0
     * warning: ignored error: MPI_File_read failed
     */
    CASE (read_ignored) {
        MPI_File_open(WORLD, "unread", amode, MPI_INFO_NULL, &file);
        int error = MPI_File_read(file, more, 1, MPI_INT, IGNORE);
        if (!wrong)
            MPI_Error_class(error, &error);
        MPI_File_close(&file);
    }
}

static void cases(void)
{
    /* -n 2: 120
     * Rank 1's MPI_Irecv ({a}) has already taken such a message
     * !Each receive needs
     */
    CASE (probe_after_the_receive) {
        if (rank == 0) {
            MPI_Send(numbers, 1, MPI_INT, 1, 7, WORLD);
        } else {
            MPI_Irecv(numbers, 1, MPI_INT, 0, 7, WORLD, &request); // a
            if (wrong)
                MPI_Probe(0, 7, WORLD, IGNORE);
            MPI_Wait(&request, IGNORE);
        }
    }
    /* --check -n 3: 120
     * a wrong source or dest
     */
    CASE (send_to_the_wrong_worker) {
        if (rank == 0)
            MPI_Send(numbers, 1, MPI_INT, 2 - wrong, 0, WORLD);
        if (rank == 1)
            MPI_Send(numbers, 1, MPI_INT, 0, 0, WORLD);
        else
            MPI_Recv(numbers, 1, MPI_INT, !rank, 0, WORLD, IGNORE);
    }
    cycles();
    dead_ends();
    amounts();
    arguments();
    endings();
    files();
}
