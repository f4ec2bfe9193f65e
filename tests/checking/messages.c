/* What --check finds in messages, their buffers and their threads. */
#include "cases.h"

#include <pthread.h>
#include <unistd.h>

static void receive(int count, MPI_Datatype type)
{
    MPI_Recv(more, count, type, other, 0, WORLD, IGNORE);
}

static void exchange(void)
{
    MPI_Sendrecv(numbers, 1, MPI_INT, other, 0, more + 9, 1, MPI_INT, other, 0, WORLD, IGNORE);
}

/* Files put the ranks in order, without any MPI call. */
static const char *file_for(int turn)
{
    static char name[32];
    snprintf(name, sizeof name, "turn-%d-%d", getppid(), turn);
    return name;
}

static void await_turn(int turn)
{
    while (turn && access(file_for(turn), F_OK))
        usleep(1000);
}

static void end_turn(int turn)
{
    fclose(fopen(file_for(turn + 1), "w"));
}

static void luck(void)
{
    /* --check -n 2: 120
     * rank 0 {a} MPI_Send(count=1, MPI_INT, dest=1, tag=0, MPI_COMM_WORLD)
     * it does so only by luck
     */
    CASE (needs_buffering) {
        if (rank == 1 && !wrong)
            receive(1, MPI_INT);
        MPI_Send(numbers, 1, MPI_INT, other, 0, WORLD); // a
        if (rank == 0 || wrong)
            receive(1, MPI_INT);
    }
    /* --check -n 2: 0
     * warning: miscounted message: rank 1 counts a message of MPI_INT as MPI_SHORT
     * {a} the message was sent by MPI_Send
     */
    CASE (miscounted) {
        if (rank == 0) {
            MPI_Send(numbers, 2, MPI_INT, 1, 0, WORLD); // a
        } else {
            MPI_Status status;
            int count;
            MPI_Probe(0, 0, WORLD, &status);
            MPI_Get_count(&status, MPI_BYTE, &count);
            MPI_Get_count(&status, MPI_2INT, &count);
            MPI_Get_count(&status, wrong ? MPI_SHORT : MPI_INT, &count);
            receive(count, MPI_INT);
        }
    }
    /* --check -n 3: 120
     * {b} stuck on request 1, MPI_Irecv(count=1, MPI_INT, source=2
     * wildcard receive at {a} took a message of rank 2
     */
    CASE (unlucky_wildcard) {
        if (rank == 0) {
            MPI_Irecv(more, 1, MPI_INT, wrong ? MPI_ANY_SOURCE : 1, 0, WORLD, &requests[0]); // a
            MPI_Irecv(more + 1, 1, MPI_INT, 2, 0, WORLD, &requests[1]);                      // b
        }
        /* Rank 1's message comes first, and still the wildcard gets rank 2's. */
        await_turn(rank);
        if (rank > 0)
            MPI_Isend(numbers, 1, MPI_INT, 0, 0, WORLD, requests);
        end_turn(rank);
        await_turn(3);
        MPI_Waitall(rank ? 1 : 2, requests, MPI_STATUSES_IGNORE);
    }
    /* --check -n 2: 122
     * early ready send: rank 0 called MPI_Irsend before rank 1 had started the receive
     * rank 0 {a} the message had been sent by MPI_Irsend
     */
    CASE (ready_send) {
        if (rank == 1 && !wrong)
            MPI_Irecv(more, 1, MPI_INT, 0, 0, WORLD, &request);
        MPI_Barrier(WORLD);
        if (rank == 0)
            MPI_Irsend(numbers, 1, MPI_INT, 1, 0, WORLD, &request); // a
        MPI_Barrier(WORLD);
        if (rank == 1 && wrong)
            MPI_Irecv(more, 1, MPI_INT, 0, 0, WORLD, &request);
        MPI_Wait(&request, IGNORE);
    }
}

static void types(void)
{
    /* --check -n 2: 122
     * mpiexec: type mismatch: rank 0 sends 3 x MPI_INT, but rank 1 receives it as 5 x MPI_FLOAT
     * rank 1 {b} MPI_Recv(count=5, MPI_FLOAT, source=0, tag=0, MPI_COMM_WORLD)
     * rank 0 {a} the message was sent by MPI_Send, as 3 x MPI_INT
     */
    CASE (basic_types) {
        if (rank == 0)
            MPI_Send(numbers, 3, MPI_INT, 1, 0, WORLD); // a
        else
            MPI_Recv(more, 5, wrong ? MPI_FLOAT : MPI_INT, 0, 0, WORLD, IGNORE); // b
    }
    /* --check -n 2: 122
     * sends 1 x MPI_DOUBLE, but rank 1 receives it as 1 x MPI_INT
     */
    CASE (larger_type) {
        if (rank == 0)
            MPI_Send(numbers, 1, MPI_DOUBLE, 1, 0, WORLD);
        else
            receive(1, wrong ? MPI_INT : MPI_DOUBLE);
    }
    /* --check -n 2: 122
     * sends 1 x {MPI_INT, MPI_FLOAT}, but rank 1 receives it as 2 x MPI_INT
     */
    CASE (struct_types) {
        MPI_Datatype pair, parts[] = {MPI_INT, wrong ? MPI_FLOAT : MPI_INT};
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, parts, &pair);
        MPI_Type_commit(&pair);
        if (rank == 0)
            MPI_Send(numbers, 1, pair, 1, 0, WORLD);
        else
            receive(2, MPI_INT);
        MPI_Type_free(&pair);
    }
    /* --check -n 2: 122
     * the message was sent by MPI_Bsend, as 2 x MPI_INT
     */
    CASE (buffered_types) {
        MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
        MPI_Bsend(numbers, 2, MPI_INT, other, 0, WORLD);
        receive(8, wrong ? MPI_BYTE : MPI_PACKED);
    }
}

static void buffers(void)
{
    /* --check -n 2: 122
     * buffer changed: rank 0 changed the send buffer of MPI_Isend before the call was complete
     * {a} MPI_Isend(count=9999, MPI_INT, dest=1, tag=0, MPI_COMM_WORLD)
     * {b} it had changed before MPI_Wait
     */
    CASE (send_buffer_changed) {
        if (rank == 0) {
            MPI_Isend(numbers, 9999, MPI_INT, 1, 0, WORLD, &request); // a
            numbers[wrong ? 5000 : 9999]++;
            MPI_Wait(&request, IGNORE); // b
        } else {
            receive(9999, MPI_INT);
        }
    }
    /* --check -n 2: 122
     * changed the receive buffer of MPI_Recv_init
     * {a} MPI_Recv_init(
     */
    CASE (receive_buffer_changed) {
        MPI_Recv_init(more, 1, MPI_INT, other, 0, WORLD, &request); // a
        for (int round = 0; round < 3; round++) {
            more[0]++;
            MPI_Start(&request);
            MPI_Send(numbers, 1, MPI_INT, other, 0, WORLD);
            more[0] += wrong && round == 2;
            MPI_Wait(&request, IGNORE);
        }
        MPI_Request_free(&request);
    }
    /* --check -n 2: 122
     * buffer in use: rank
     * receives into memory that a pending MPI_Irecv is still receiving into
     * {b} MPI_Irecv(count=1, datatype from {a}
     * {b} overlaps the buffer of MPI_Irecv(
     */
    CASE (columns_overlap) {
        MPI_Datatype column;
        MPI_Type_vector(10, 1, 10, MPI_INT, &column); // a
        MPI_Type_commit(&column);
        for (int i = 0; i < 2; i++)
            MPI_Irecv(&more[i * (9 + wrong)], 1, column, other, 0, WORLD, &requests[i]); // b
        for (int i = 0; i < 2; i++)
            MPI_Send(&more[i + 1], 1, column, other, 0, WORLD);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Type_free(&column);
    }
    /* --check -n 2: 122
     * sends from memory that a pending MPI_Irecv is still receiving into
     */
    CASE (send_from_pending_receive) {
        MPI_Irecv(wrong ? numbers : more, 1, MPI_INT, other, 0, WORLD, &request);
        MPI_Send(numbers, 1, MPI_INT, other, 0, WORLD);
        MPI_Wait(&request, IGNORE);
    }
    /* --check -n 2: 122
     * aliased buffers: in MPI_Sendrecv on rank
     * sendbuf and recvbuf overlap
     * MPI_Sendrecv_replace
     */
    CASE (aliased_exchange) {
        MPI_Sendrecv(more, 2, MPI_INT, other, 0, more + 2 - wrong, 2, MPI_INT, other, 0, WORLD,
                     IGNORE);
    }
}

static void leftovers(void)
{
    /* --check -n 2: 122
     * unfinished request: rank 0 never completed 2 requests
     * rank 0 {a} MPI_Isend(count=1, MPI_INT, dest=1, tag=0, MPI_COMM_WORLD)
     */
    CASE (lost_request) {
        for (int i = 0; i < 3 && rank == 0; i++) {
            MPI_Isend(numbers, 1, MPI_INT, 1, 0, WORLD, &request); // a
            if (!wrong || i == 2)
                MPI_Wait(&request, IGNORE);
        }
        for (int i = 0; i < 3 && rank == 1; i++)
            receive(1, MPI_INT);
    }
    /* --check -n 2: 122
     * unreceived message: rank 1 never received a message from rank 0
     * rank 0 {a} sent by MPI_Isend: 4 bytes, tag 0, on MPI_COMM_WORLD
     */
    CASE (unreceived) {
        if (rank == 0) {
            MPI_Isend(numbers, 1, MPI_INT, 1, 0, WORLD, &request); // a
            MPI_Request_free(&request);
        } else if (!wrong) {
            receive(1, MPI_INT);
        }
    }
    /* --check -n 3: 0
     * warning: leak: rank 0 never freed a communicator
     * {a} made by MPI_Comm_dup
     * {b} made by MPI_Comm_group
     * {c} made by MPI_Type_contiguous
     * {d} made by MPI_Info_create
     * never closed a file
     * This happened on ranks 0-2.
     */
    CASE (leaks) {
        MPI_Comm comm;
        MPI_Group group;
        MPI_Datatype type;
        MPI_Info info;
        MPI_File file;
        MPI_Comm_dup(WORLD, &comm);             // a
        MPI_Comm_group(WORLD, &group);          // b
        MPI_Type_contiguous(2, MPI_INT, &type); // c
        MPI_Info_create(&info);                 // d
        MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_WRONLY, info, &file);
        if (wrong)
            return;
        MPI_File_close(&file);
        MPI_Type_free(&type);
        MPI_Group_free(&group);
        MPI_Comm_free(&comm);
        MPI_Finalize();
        MPI_Info_free(&info);
    }
    /* --strict -n 1: 122
     * mpiexec: leak: rank 0 never freed a group
     * {a} made by MPI_Group_from_session_pset
     * still there in MPI_Session_finalize
     */
    CASE (session_leak) {
        MPI_Session session;
        MPI_Group group;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group); // a
        MPI_Finalize();
        if (!wrong)
            MPI_Group_free(&group);
        MPI_Session_finalize(&session);
    }
}

static void *wait_for_other_rank(void *unused)
{
    MPI_Barrier(WORLD);
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    /* --check -n 2: 122
     * calls MPI_Barrier from a thread that did not start MPI
     * MPI_Init_thread asked for MPI_THREAD_FUNNELED
     * If this call is meant once for each rank, make it from the main thread alone.
     */
    CASE (not_funneled) {
        if (wrong && pthread_create(&thread, NULL, wait_for_other_rank, NULL) == 0)
            pthread_join(thread, NULL);
        exchange();
    }
    /* --check -n 2: 122
     * from two threads at once
     * another thread is in MPI_
     */
    CASE (not_serialized) {
        /* Rank 1 keeps whichever of rank 0's threads comes first waiting. */
        while (wrong && rank == 1)
            pause();
        pthread_create(&thread, NULL, wait_for_other_rank, NULL);
        if (!wrong)
            pthread_join(thread, NULL);
        exchange();
    }
}

static void cases(void)
{
    luck();
    types();
    buffers();
    leftovers();
    threads();
}
