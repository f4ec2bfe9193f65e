/* FIFOs and terminals, in every form that has the shared pointer. A thread is the other end, and
 * takes or gives small and odd amounts, while a timer interrupts every system call. */
#include "tests/io/forms.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

#define WRITE_MODE (MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL)
#define READ_MODE (MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL)

static int rank, size;

struct other_end {
    int descriptor; /* or -1, to open the FIFO */
    bool writes;
    char *bytes;
    size_t length;
};

static void *serve(void *argument)
{
    struct other_end *end = argument;
    int descriptor = end->descriptor;
    while (descriptor < 0)
        CHECK((descriptor = open("fifo", end->writes ? O_WRONLY : O_RDONLY)) >= 0 ||
              errno == EINTR);
    for (size_t done = 0, turn = 0; done < end->length; turn++) {
        size_t step = turn % 3 ? 30001 : 7;
        step = step < end->length - done ? step : end->length - done;
        ssize_t moved = end->writes ? write(descriptor, end->bytes + done, step)
                                    : read(descriptor, end->bytes + done, step);
        CHECK(moved > 0 || (moved < 0 && errno == EINTR));
        done += moved > 0 ? moved : 0;
    }
    if (end->descriptor < 0) {
        ssize_t more = 0;
        while (!end->writes && (more = read(descriptor, &(char){0}, 1)) < 0)
            CHECK_EQ(errno, EINTR);
        CHECK(more == 0 && close(descriptor) == 0);
    }
    return NULL;
}

/* The stream is `size` records of `count` ints, of which the view has every `period`th. A record
 * counts upwards from its number times `count`. */
static void run(const char *path, int terminal, enum form form, bool writing, int count, int period,
                bool external)
{
    int total = count * size, length = total ? (total - 1) * period + 1 : 0;
    int *stream = calloc(length + 1, sizeof(int)), *data = calloc(count + 1, sizeof(int));
    for (int i = 0; !writing && i < total; i++)
        stream[i * period] = external ? (int)htonl(i) : i;
    for (int i = 0; writing && i < count; i++)
        data[i] = rank * count + i;
    struct other_end end = {terminal, !writing, (char *)stream, length * sizeof(int)};
    pthread_t thread = 0;
    if (rank == size - 1)
        CHECK_EQ(pthread_create(&thread, NULL, serve, &end), 0);

    MPI_File file = open_on(MPI_COMM_WORLD, path, writing ? WRITE_MODE : READ_MODE);
    view_runs(file, MPI_DISPLACEMENT_CURRENT, 1, period, external ? "external32" : "native");
    move_all_as(form, writing, file, data, count, MPI_INT);
    MPI_Barrier(MPI_COMM_WORLD);
    if (!writing && terminal < 0) {
        int moved = -1;
        CHECK_OK(move_as(form, false, file, &(int){0}, 1, MPI_INT, &moved));
        CHECK_EQ(moved, 0);
    }
    CHECK_OK(MPI_File_close(&file));

    int records = 0; /* a bit for each that has been seen whole */
    if (rank == size - 1)
        CHECK_EQ(pthread_join(thread, NULL), 0);
    for (int i = 0; writing && rank == size - 1 && i < length; i++) {
        stream[i] = external ? (int)ntohl(stream[i]) : stream[i];
        int index = i / period, first = stream[index / count * count * period];
        CHECK_EQ(stream[i], i % period ? 0 : (form >= ORDERED ? index : first + index % count));
        records |= 1 << first / count;
    }
    for (int i = 0; !writing && i < count; i++) {
        CHECK_EQ(data[i], (form >= ORDERED ? rank : data[0] / count) * count + i);
        records |= 1 << data[0] / count;
    }
    MPI_Allreduce(MPI_IN_PLACE, &records, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD);
    CHECK_EQ(records, count ? (1 << size) - 1 : 0);
    free(stream);
    free(data);
}

static void run_all(const char *path, int terminal)
{
    const int counts[] = {0, 1, 300, 20000};
    for (int form = SHARED; form < FORMS; form++)
        for (int writing = 0; writing < 2; writing++)
            for (int i = 0; i < 4; i++)
                run(path, terminal, form, writing, counts[i], i == 2 && form % 2 ? 3 : 1,
                    (form + i + size) % 3 == 0);
}

static void check_terminal(void)
{
    char path[100] = "";
    int master = 0, slave = -1;
    if (rank == size - 1) {
        struct termios modes;
        CHECK((master = posix_openpt(O_RDWR | O_NOCTTY)) >= 0 && unlockpt(master) == 0);
        CHECK(ptsname_r(master, path, sizeof path) == 0);
        CHECK((slave = open(path, O_RDWR | O_NOCTTY)) >= 0 && tcgetattr(slave, &modes) == 0);
        cfmakeraw(&modes);
        CHECK_EQ(tcsetattr(slave, TCSANOW, &modes), 0);
    }
    MPI_Bcast(path, sizeof path, MPI_CHAR, size - 1, MPI_COMM_WORLD);
    run_all(path, master);
    CHECK(slave < 0 || (close(slave) == 0 && close(master) == 0));
}

/* The job is both ends. A nonblocking call does not wait for the other. */
static void check_both_ends(void)
{
    enum {
        BYTES = 300000
    };
    static char out[BYTES], in[BYTES];
    memset(out, 'a' + rank, BYTES);
    MPI_File reader = open_end_at_once("fifo", READ_MODE);
    MPI_File writer = open_on(MPI_COMM_WORLD, "fifo", MPI_MODE_WRONLY);
    CHECK_REFUSED(MPI_File_write_at(writer, 0, out, 1, MPI_CHAR, MPI_STATUS_IGNORE),
                  MPI_ERR_UNSUPPORTED_OPERATION, "is a pipe");
    MPI_Request request;
    CHECK_OK(MPI_File_iwrite_shared(writer, out, BYTES, MPI_CHAR, &request));
    MPI_Barrier(MPI_COMM_WORLD);
    move_all_as(ORDERED, false, reader, in, BYTES, MPI_CHAR);
    CHECK_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK(in[0] >= 'a' && in[0] < 'a' + size && memcmp(in, in + 1, BYTES - 1) == 0);

    /* Closing finishes a write whose request was freed. A read gets what there is. */
    CHECK_OK(MPI_File_iwrite_shared(writer, out, 3, MPI_CHAR, &request));
    MPI_Request_free(&request);
    CHECK_OK(MPI_File_sync(writer));
    CHECK_OK(MPI_File_close(&writer));
    int moved = -1;
    CHECK_OK(move_as(ORDERED, false, reader, in, BYTES, MPI_CHAR, &moved));
    CHECK_EQ(moved, rank == 0 ? 3 * size : 0);

    writer = open_on(MPI_COMM_WORLD, "fifo", WRITE_MODE);
    CHECK_OK(MPI_File_close(&reader));
    for (int form = SHARED; form < FORMS; form++)
        CHECK_REFUSED(move_as(form, true, writer, out, 1, MPI_CHAR, &moved), MPI_ERR_IO,
                      strerror(EPIPE));
    CHECK_OK(MPI_File_close(&writer));
}

/* Rank 1 comes to read only when it has a message that rank 0, in its open, must still take. */
static void check_progress_in_open(void)
{
    MPI_File file = MPI_FILE_NULL;
    MPI_Request request;
    int word = 5;
    if (rank == 0) {
        MPI_Irecv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        file = open_on(MPI_COMM_SELF, "fifo", WRITE_MODE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        move_all_as(SHARED, true, file, &word, 1, MPI_INT);
    } else if (rank == 1) {
        usleep(50000);
        MPI_Ssend(&(int){7}, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        file = open_on(MPI_COMM_SELF, "fifo", READ_MODE);
        move_all_as(SHARED, false, file, &word, 1, MPI_INT);
        CHECK_EQ(word, 7);
    }
    if (file != MPI_FILE_NULL)
        CHECK_OK(MPI_File_close(&file));
}

/* A cancelled read takes nothing, also from behind another. One that has begun goes on. */
static void check_cancel(void)
{
    int ends[2], cancelled;
    char path[32], text[3][4] = {""};
    MPI_Request reads[3];
    MPI_Status statuses[3];
    CHECK_EQ(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    MPI_File file = open_on(MPI_COMM_SELF, path, READ_MODE);
    CHECK_OK(MPI_File_iread_shared(file, text[0], 3, MPI_CHAR, reads));
    CHECK_OK(MPI_Cancel(reads));
    CHECK_OK(MPI_Wait(reads, statuses));
    MPI_Test_cancelled(statuses, &cancelled);
    CHECK(cancelled);

    CHECK_EQ(write(ends[1], "a", 1), 1);
    for (int i = 0; i < 3; i++)
        CHECK_OK(MPI_File_iread_shared(file, text[i], 3, MPI_CHAR, &reads[i]));
    CHECK_OK(MPI_Cancel(&reads[0]));
    CHECK_OK(MPI_Cancel(&reads[1]));
    CHECK_EQ(write(ends[1], "bcdef", 5), 5);
    CHECK_OK(MPI_Waitall(3, reads, statuses));
    for (int i = 0; i < 3; i++) {
        MPI_Test_cancelled(&statuses[i], &cancelled);
        CHECK_EQ(cancelled, i == 1);
    }
    CHECK(memcmp(text, "abc\0\0\0\0\0def", sizeof text) == 0);
    CHECK_OK(MPI_File_close(&file));
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

static void on_timer(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(rank > 0 || mkfifo("fifo", 0600) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer}, NULL), 0);
    CHECK_EQ(setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL), 0);
    run_all("fifo", -1);
    check_terminal();
    CHECK_EQ(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL), 0);
    check_both_ends();
    check_cancel();
    if (size > 1)
        check_progress_in_open();
    MPI_Finalize();
}
