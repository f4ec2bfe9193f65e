/* Loads and stores that race with MPI, in a program that is compiled with mpicc --check. */
#include "cases.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static MPI_Win window;
static int one = 1;
static int memory[4096];
int sink;

/* Fixes the order of a race between ranks 0 and 1 in a way that MPI does not see. */
static void meet_secretly(void)
{
    char name[80];
    snprintf(name, sizeof name, "%s %d", chosen, wrong);
    mkfifo(name, 0600);
    if (rank < 2)
        close(open(name, rank == 0 ? O_RDONLY : O_WRONLY));
}

static void send_to_self(const void *buffer, int count, MPI_Datatype type)
{
    MPI_Isend(buffer, count, type, 0, 0, MPI_COMM_SELF, &requests[0]);
}

static void finish(void)
{
    MPI_Wait(&request, IGNORE);
    MPI_Wait(&requests[0], IGNORE);
}

static void finish_if_right(void)
{
    if (!wrong)
        finish();
}

static void *read_in_thread(void *buffer)
{
    sink = *(int *)buffer; // thread
    return NULL;
}

static __attribute__((noinline)) void receive_and_return(void)
{
    int local[64];
    MPI_Irecv(wrong ? local : more, 64, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
}

static __attribute__((noinline)) void use_the_stack(void)
{
    char fresh[1024];
    memset(fresh, one, sizeof fresh);
    sink = (int)strnlen(fresh, sizeof fresh);
}

static void messages(void)
{
    /* --check -n 1: 122
     * buffer out of scope
     * !writes to
     */
    CASE (place_of_a_dead_variable) {
        receive_and_return();
        use_the_stack();
        send_to_self(&one, 1, MPI_INT);
        finish();
    }
    /* --check -n 1: 0
     * count too large
     * !early read
     */
    CASE (beside_a_short_buffer) {
        char *first = malloc(8), *second = malloc(8);
        MPI_Irecv(first, wrong ? 4000 : 8, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
        strcpy(second, "text");
        send_to_self(second, 5, MPI_CHAR);
        finish();
        free(first);
        free(second);
    }
    /* --check -n 1: 122
     * early read: rank 0 reads the buffer that MPI_Irecv fills, before that call is complete
     * {b} reads it here
     * called from main
     * {a} it is the buffer of MPI_Irecv(count=1, MPI_INT,
     */
    CASE (scalar_on_the_stack) {
        int x = 0;
        MPI_Irecv(&x, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request); // a
        send_to_self(&one, 1, MPI_INT);
        finish_if_right();
        sink = x; // b
        finish();
    }
    /* --check -n 1: 122
     * buffer changed: rank 0 writes to the buffer that MPI_Isend reads
     * {a} writes to it here
     */
    CASE (array_on_the_stack) {
        double items[10] = {0};
        MPI_Irecv(more, 9, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request);
        send_to_self(items, 9, MPI_DOUBLE);
        items[9] = items[8];
        finish_if_right();
        items[8] = one - 1; // a
        finish();
        sink = (int)items[8];
    }
    /* --check -n 1: 122
     * {a} reads it here
     */
    CASE (middle_of_a_large_buffer) {
        MPI_Irecv(more + 1, 60000, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        send_to_self(numbers, 60000, MPI_INT);
        sink = more[0] + more[60001] + numbers[30000];
        sink += more[wrong * 30000]; // a
        finish();
    }
    /* --check -n 1: 122
     * {a} reads it here
     */
    CASE (column) {
        MPI_Datatype column;
        MPI_Type_vector(100, 1, 100, MPI_INT, &column);
        MPI_Type_commit(&column);
        MPI_Irecv(more, 1, column, 0, 0, MPI_COMM_SELF, &request);
        MPI_Type_free(&column);
        send_to_self(numbers, 100, MPI_INT);
        for (int i = 0; i < 100; i++)
            for (int j = i < 99 || !wrong; j < 100; j++)
                sink += more[100 * i + j]; // a
        finish();
    }
    /* --check -n 1: 122
     * {a} reads it here
     */
    CASE (neighbouring_byte) {
        char *bytes = (char *)more;
        MPI_Irecv(bytes + 1, 2, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
        send_to_self("ab", 2, MPI_CHAR);
        bytes[0] = bytes[3 - wrong]; // a
        finish();
    }
    /* --check -n 1: 122
     * {a} reads it here
     */
    CASE (copied_by_the_library) {
        MPI_Irecv(more, 10, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        send_to_self(memory, 10, MPI_INT);
        finish_if_right();
        memcpy(numbers, more, 40); // a
        finish();
    }
    /* --check -n 1: 122
     * {a} reads it here
     */
    CASE (printed_as_text) {
        char text[8] = "";
        MPI_Irecv(text, 3, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
        send_to_self("ab", 3, MPI_CHAR);
        printf("%.0s%.*s%%\n", text, 0, text);
        finish_if_right();
        printf("%5.1f %*ld %Lg %s\n", 1.0, 3, 2L, 3.0L, text); // a
        finish();
    }
    /* --check -n 1: 122
     * early read: rank 0 reads the buffer that MPI_Irecv fills
     * reads it here
     */
    CASE (from_another_thread) {
        pthread_t thread;
        MPI_Irecv(more, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        send_to_self(&one, 1, MPI_INT);
        finish_if_right();
        pthread_create(&thread, NULL, read_in_thread, more);
        pthread_join(thread, NULL);
        finish();
    }
    /* --check -n 1: 122
     * reads the buffer that MPI_Irecv fills
     */
    CASE (but_not_in_a_child) {
        MPI_Irecv(more, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        int status = 1;
        if (fork() == 0)
            _exit(more[0]);
        if (wait(&status) < 0 || status)
            abort();
        sink = more[!wrong];
        send_to_self(&one, 1, MPI_INT);
        finish();
    }
    /* --check -n 2: 122
     * reads the buffer that MPI_Allreduce_init fills
     */
    CASE (persistent_collective) {
        MPI_Allreduce_init(&one, more, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
        for (int round = 0; round < 3; round++) {
            more[0] = one;
            MPI_Start(&request);
            sink += more[round < 2 || !wrong] + one;
            MPI_Wait(&request, IGNORE);
        }
        MPI_Request_free(&request);
    }
    /* --check -n 2: 122
     * rank 0 writes to the buffer that MPI_Psend_init reads
     */
    CASE (ready_partition) {
        int arrived = 0;
        if (rank == 0)
            MPI_Psend_init(more, 4, 2, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
        else
            MPI_Precv_init(more, 4, 2, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
        for (int round = 0; round < 2; round++) {
            MPI_Start(&request);
            for (int i = 0; rank == 0 && i < 4; i++) {
                more[2 * i - (wrong && round && i == 3)] = i;
                MPI_Pready(i, request);
            }
            while (rank == 1 && !arrived)
                MPI_Parrived(request, 1, &arrived);
            sink += more[2];
            arrived = 0;
            MPI_Wait(&request, IGNORE);
        }
        MPI_Request_free(&request);
    }
    /* --check -n 1: 122
     * reads the buffer that MPI_File_read_all_begin fills
     * until its _end call
     */
    CASE (split_read) {
        MPI_File file;
        MPI_File_open(MPI_COMM_SELF, "cases", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
        MPI_File_iread(file, more, 1, MPI_INT, &request);
        MPI_Wait(&request, IGNORE);
        MPI_File_read_all_begin(file, more, 1, MPI_INT);
        sink = more[!wrong];
        MPI_File_read_all_end(file, more, IGNORE);
        sink += more[0];
        MPI_File_close(&file);
    }
    /* --check -n 1: 122
     * {a} writes to it here
     */
    CASE (atomic_counter) {
        static atomic_int counter;
        int expected = 5;
        send_to_self(&counter, 1, MPI_INT);
        MPI_Irecv(more, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        finish_if_right();
        atomic_fetch_add(&counter, 5); // a
        if (!atomic_compare_exchange_strong(&counter, &expected, 7) || counter != 7)
            abort();
    }
}

static void fence(void)
{
    MPI_Win_fence(0, window);
}

static void put_to(int target, int count)
{
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
    MPI_Put(more, count, MPI_INT, target, 0, count, MPI_INT, window); // put
    MPI_Win_unlock(target, window);
}

static void tell(int from, int to)
{
    if (rank == from)
        MPI_Send(NULL, 0, MPI_INT, to, 0, WORLD);
    if (rank == to)
        MPI_Recv(NULL, 0, MPI_INT, from, 0, WORLD, IGNORE);
}

static void epochs(void)
{
    /* --check -n 1: 122
     * early read: rank 0 reads the buffer that MPI_Get fills
     * until the next MPI_Win_fence
     */
    CASE (result_of_a_get) {
        fence();
        MPI_Get(more, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        sink = more[!wrong];
        fence();
        sink += more[0];
    }
    /* --check -n 2: 122
     * load under access: rank 1 read bytes 4 to 7 of rank 1's window while MPI_Put could be writing
     * rank 1 {a} reads these bytes
     * rank 0 {b} MPI_Put writes them
     */
    CASE (load_before_the_put) {
        fence();
        sink = memory[2 - wrong]; // a
        meet_secretly();
        if (rank == 0)
            MPI_Put(more, 2, MPI_INT, 1, 0, 2, MPI_INT, window); // b
        fence();
        sink += memory[1];
    }
    /* --check -n 2: 122
     * store under access: rank 1 stored into bytes 0 to 3 of rank 1's window while MPI_Get could be
     * rank 1 {a} writes these bytes
     */
    CASE (store_of_the_same_value_after_the_get) {
        fence();
        if (rank == 0)
            MPI_Get(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        meet_secretly();
        MPI_Barrier(WORLD);
        sink = memory[0];
        memory[!wrong] = one - 1; // a
        fence();
    }
    /* --check -n 2: 122
     * rank 1 read bytes 0 to 3 of rank 1's window
     * Read the window after the call that closes the epoch
     */
    CASE (before_the_wait) {
        MPI_Group all, peer;
        MPI_Win_get_group(window, &all);
        MPI_Group_incl(all, 1, &other, &peer);
        for (int round = 0; round < 3; round++) {
            memory[0] = round;
            MPI_Win_post(peer, 0, window);
            MPI_Win_start(peer, 0, window);
            MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, window);
            MPI_Win_complete(window);
            MPI_Barrier(WORLD);
            sink += memory[!(wrong && rank == 1)];
            MPI_Win_wait(window);
            sink += memory[0];
        }
        MPI_Group_free(&all);
        MPI_Group_free(&peer);
    }
    /* --check -n 2: 122
     * rank 1 stored into bytes 3996 to 3999
     */
    CASE (more_puts_than_records) {
        fence();
        memory[1000 - wrong] = 1;
        for (int i = 0; rank == 0 && i < 2000; i++)
            MPI_Put(&one, 1, MPI_INT, 1, 1 + 2 * i, 1, MPI_INT, window);
        fence();
    }
    /* --check -n 2: 122
     * rank 1 read addresses 0x
     */
    CASE (attached_memory) {
        MPI_Win dynamic;
        MPI_Aint address;
        int *cell = calloc(4, sizeof *cell);
        MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &dynamic);
        MPI_Win_attach(dynamic, cell, 4 * sizeof *cell);
        MPI_Get_address(cell, &address);
        MPI_Bcast(&address, 1, MPI_AINT, 1, WORLD);
        MPI_Win_lock_all(0, dynamic);
        if (rank == 0)
            MPI_Put(more, 4, MPI_INT, 1, address, 4, MPI_INT, dynamic);
        MPI_Win_unlock_all(dynamic);
        if (!wrong)
            MPI_Barrier(WORLD);
        sink = *cell;
        MPI_Win_free(&dynamic);
        free(cell);
    }
    /* --check -n 2: 122
     * store under access: rank 1 stored into bytes 0 to 3
     * rank 1 {a} MPI_Recv writes these bytes
     */
    CASE (received_into_the_window) {
        fence();
        if (rank == 0) {
            MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
            MPI_Send(&one, 1, MPI_INT, 1, 0, WORLD);
        } else {
            MPI_Recv(memory + !wrong, 1, MPI_INT, 0, 0, WORLD, IGNORE); // a
        }
        fence();
    }
}

/* In each, rank 0 puts and rank 1 reads, and only the twin has the news flow from the one to the
 * other. */
static void order(void)
{
    /* --check -n 3: 122
     * load under access: rank 1 read bytes 0 to 3
     * No exclusive lock, message or barrier makes one end before the other begins
     */
    CASE (unrelated_message) {
        if (rank == 0)
            put_to(1, 4);
        meet_secretly();
        tell(1, 2);
        if (!wrong)
            tell(0, 2);
        tell(2, 1);
        sink = memory[0];
    }
    /* --check -n 2: 122
     * load under access: rank 1 read bytes 0 to 3
     */
    CASE (standard_send_tells_its_sender_nothing) {
        if (rank == 0) {
            put_to(1, 4);
            MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, IGNORE);
        } else {
            (wrong ? MPI_Isend : MPI_Issend)(NULL, 0, MPI_INT, 0, 0, WORLD, &request);
            MPI_Wait(&request, IGNORE);
        }
        sink = memory[0];
    }
    /* --check -n 2: 122
     * load under access: rank 1 read bytes 0 to 3
     */
    CASE (receive_that_is_only_matched) {
        if (rank == 1)
            MPI_Irecv(NULL, 0, MPI_INT, 0, 0, WORLD, &request);
        if (rank == 0) {
            put_to(1, 4);
            MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        }
        tell(1, 0);
        if (rank == 1 && !wrong)
            MPI_Wait(&request, IGNORE);
        sink = memory[0];
        if (rank == 1)
            MPI_Wait(&request, IGNORE);
    }
    /* --check -n 2: 122
     * load under access: rank 1 read bytes 0 to 3
     */
    CASE (probe) {
        if (rank == 0) {
            put_to(1, 4);
            MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        } else {
            MPI_Probe(wrong ? MPI_PROC_NULL : 0, 0, WORLD, IGNORE);
            sink = memory[0];
            MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, IGNORE);
        }
    }
    /* --check -n 3: 122
     * load under access: rank 1 read bytes 0 to 3
     */
    CASE (broadcast_from_another_root) {
        if (rank == 0)
            put_to(1, 4);
        MPI_Bcast(numbers, 1, MPI_INT, 2 * wrong, WORLD);
        sink = memory[0];
    }
    /* --check -n 3: 122
     * load under access: rank 1 read bytes 0 to 3
     */
    CASE (reduction_to_another_root) {
        if (rank == 0)
            put_to(1, 4);
        MPI_Ireduce(&one, numbers, 1, MPI_INT, MPI_SUM, 1 + wrong, WORLD, &request);
        MPI_Wait(&request, IGNORE);
        sink = memory[0];
    }
    /* --check -n 2: 122
     * A local flush or MPI_Wait only frees the origin's buffer
     */
    CASE (barrier_after_a_local_flush) {
        MPI_Win_lock_all(0, window);
        if (rank == 0)
            MPI_Put(more, 4, MPI_INT, 1, 0, 4, MPI_INT, window);
        (wrong ? MPI_Win_flush_local_all : MPI_Win_flush_all)(window);
        MPI_Barrier(WORLD);
        sink = memory[0];
        MPI_Win_unlock_all(window);
    }
    /* --check -n 2: 0
     * warning: store under access: rank 1 stored into bytes 0 to 3
     */
    CASE (initialization) {
        memory[0] = 5;
        if (!wrong)
            MPI_Barrier(WORLD);
        put_to(1, 4 * !rank);
    }
    /* --check -n 2: 122
     * store under access: rank 1 stored into bytes 0 to 3
     * !warning
     */
    CASE (initialization_without_a_lock) {
        memory[!wrong * 4] = 5;
        if (rank == 0)
            put_to(1, 4);
    }
    /* --check -n 2: 122
     * store under access: rank 1 stored into bytes 0 to 3
     */
    CASE (own_lock) {
        if (rank == 0) {
            put_to(1, 4);
        } else {
            MPI_Win_lock(wrong ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 1, 0, window);
            memory[0] = 5;
            MPI_Win_unlock(1, window);
        }
    }
    /* --check -n 2: 122
     * load under access: rank 1 read bytes 0 to 3
     */
    CASE (polled_flag) {
        MPI_Win_lock_all(0, window);
        for (int round = 1; round <= 20; round++) {
            if (round == 1 && rank == 1) /* so that its first look finds the flag */
                meet_secretly();
            if (rank == round % 2) {
                while (!memory[9])
                    MPI_Win_sync(window);
                memory[9] = 0;
                sink += memory[0];
                continue;
            }
            MPI_Put(more, 4, MPI_INT, other, 0, 4, MPI_INT, window);
            if (!wrong)
                MPI_Win_flush(other, window);
            MPI_Put(&one, 1, MPI_INT, other, 9, 1, MPI_INT, window);
            MPI_Win_flush(other, window);
            if (round == 1)
                meet_secretly();
        }
        MPI_Win_unlock_all(window);
    }
    /* --check -n 2: 122
     * load under access: rank 1 read bytes 0 to 3
     */
    CASE (fetched_flag) {
        MPI_Win_lock_all(0, window);
        if (rank == 0) {
            MPI_Put(more, 4, MPI_INT, 1, 0, 4, MPI_INT, window);
            (wrong ? MPI_Win_flush_local : MPI_Win_flush)(1, window);
            MPI_Accumulate(&one, 1, MPI_INT, 1, 9, 1, MPI_INT, MPI_SUM, window);
        }
        for (int flag = 0; rank == 1 && !flag; MPI_Win_flush_local(1, window))
            MPI_Fetch_and_op(NULL, &flag, MPI_INT, 1, 9, MPI_NO_OP, window);
        memory[9] = memory[0];
        MPI_Win_unlock_all(window);
    }
}

static void cases(void)
{
    messages();
    MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    epochs();
    order();
    MPI_Win_free(&window);
}
