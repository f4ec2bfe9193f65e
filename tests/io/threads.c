/* Threads share files, and one that is held up in a file call holds up no other. */
#include "tests/io/forms.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THREADS 3
#define RECORD 200
#define RECORDS 60
#define KEPT (MPI_MODE_CREATE | MPI_MODE_RDWR)

static int rank, size;

/* ---- A thread stops in the middle of its work until the main thread has made a call. ---- */

static _Thread_local bool is_slow;
static sem_t stopped, released;
static atomic_bool finished;
static _Thread_local const char *wanted;
static _Thread_local int stops;

static void stop_in(const char *what)
{
    if (!is_slow || (wanted && strcmp(what, wanted) != 0))
        return;
    stops++;
    sem_post(&stopped);
    while (sem_wait(&released) != 0)
        continue;
}

/* Unlike the job's shared memory. */
static bool has_name(int file)
{
    struct stat facts;
    return file == AT_FDCWD || (is_slow && fstat(file, &facts) == 0 && facts.st_nlink > 0);
}

/* These come before the C library's. */
#define STOPPING(result, name, parameters, number, file, ...)                                      \
    result name parameters                                                                         \
    {                                                                                              \
        if (has_name(file))                                                                        \
            stop_in(#name);                                                                        \
        return (result)syscall(number, file, __VA_ARGS__);                                         \
    }
STOPPING(ssize_t, pread, (int file, void *to, size_t bytes, off_t at), SYS_pread64, file, to, bytes,
         at)
STOPPING(ssize_t, pwrite, (int file, const void *from, size_t bytes, off_t at), SYS_pwrite64, file,
         from, bytes, at)
STOPPING(int, fsync, (int file), SYS_fsync, file, 0)
STOPPING(int, ftruncate, (int file, off_t bytes), SYS_ftruncate, file, bytes)
STOPPING(int, fallocate, (int file, int mode, off_t at, off_t bytes), SYS_fallocate, file, mode, at,
         bytes)
STOPPING(int, unlink, (const char *path), SYS_unlinkat, AT_FDCWD, path, 0)

/* Copies and conversions stop at the first touch of the program's memory. */
#define TRAP_BYTES 65536
static int *trap;

static void on_touch(int number)
{
    (void)number;
    stop_in("memory");
    CHECK_EQ(mprotect(trap, TRAP_BYTES, PROT_READ | PROT_WRITE), 0);
}

#define MUST_STOP(what, call) (wanted = (what), stops = 0, call, CHECK(stops > 0))

static void *work_slowly(void *comm)
{
    is_slow = true;
    MPI_File file = open_on(*(MPI_Comm *)comm, "slow", KEPT);
    bool leads = rank == 0;
    for (int form = 0; form < FORMS; form++) {
        for (int writing = 1; writing >= 0; writing--) {
            view_runs(file, 0, 1, 1, "native");
            MUST_STOP(writing ? "pwrite" : "pread",
                      move_all_as(form, writing, file, trap, 1000, MPI_INT));
            view_runs(file, form >= SHARED ? 0 : rank * sizeof(int), 1, size + 1,
                      form % 2 ? "external32" : "native");
            CHECK_EQ(mprotect(trap, TRAP_BYTES, PROT_NONE), 0);
            MUST_STOP("memory", move_all_as(form, writing, file, trap, 1000, MPI_INT));
        }
    }
    wanted = NULL;
    stops = 0;
    CHECK_OK(MPI_File_preallocate(file, 100000));
    CHECK_OK(MPI_File_set_size(file, 100));
    CHECK_OK(MPI_File_sync(file));
    CHECK_OK(MPI_File_close(&file));
    if (leads)
        CHECK_OK(MPI_File_delete("slow", MPI_INFO_NULL));
    CHECK_EQ(stops, leads ? 5 : 0);
    finished = true;
    sem_post(&stopped);
    return NULL;
}

static void check_slow_thread(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    trap = mmap(NULL, TRAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(trap != MAP_FAILED && sem_init(&stopped, 0, 0) == 0 && sem_init(&released, 0, 0) == 0);
    struct sigaction before;
    CHECK_EQ(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_touch}, &before), 0);
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, work_slowly, &comm), 0);
    while (sem_wait(&stopped) == 0 && !finished) {
        MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        sem_post(&released);
    }
    CHECK(pthread_join(thread, NULL) == 0 && sigaction(SIGSEGV, &before, NULL) == 0);
    MPI_Comm_free(&comm);
}

/* ---- Threads use one handle, and one pointer. ---- */

static struct {
    MPI_File file;
    enum form form;
    bool writing;
    atomic_int next, seen[8 * THREADS * RECORDS];
} common;

static void *move_records(void *unused)
{
    for (int i = 0; i < RECORDS; i++) {
        int record[RECORD], number = rank * THREADS * RECORDS + common.next++;
        for (int j = 0; j < RECORD; j++)
            record[j] = number;
        MPI_Datatype type;
        MPI_Type_contiguous(RECORD, MPI_INT, &type);
        MPI_Type_commit(&type);
        move_all_as(common.form, common.writing, common.file, record, 1, type);
        MPI_Type_free(&type);
        CHECK(memcmp(record, record + 1, sizeof record - sizeof(int)) == 0);
        CHECK(record[0] >= 0 && record[0] < size * THREADS * RECORDS);
        common.seen[record[0]] += !common.writing;
    }
    return unused;
}

static void in_threads(bool writing)
{
    pthread_t threads[THREADS];
    common.writing = writing;
    common.next = 0;
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, move_records, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

static void check_each_record_was_read_once(void)
{
    for (int i = 0; i < size * THREADS * RECORDS; i++) {
        int times = atomic_exchange(&common.seen[i], 0);
        MPI_Allreduce(MPI_IN_PLACE, &times, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        CHECK_EQ(times, 1);
    }
}

static void check_sharing(enum form form, bool atomic, const char *datarep)
{
    common.file = open_on(MPI_COMM_WORLD, "common", KEPT | MPI_MODE_DELETE_ON_CLOSE);
    common.form = form;
    CHECK_OK(MPI_File_set_atomicity(common.file, atomic));
    for (int writing = 1; writing >= 0; writing--) {
        view_runs(common.file, form >= SHARED ? 0 : rank * sizeof(int), 1, size + 1, datarep);
        in_threads(writing);
    }
    CHECK_OK(MPI_File_close(&common.file));
    check_each_record_was_read_once();
}

/* One thread waits for a FIFO's reader, and then for room in it. The others are that reader. */
static void *fill_fifo(void *comm)
{
    MPI_File file = open_on(*(MPI_Comm *)comm, "fifo", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    int *records = malloc(sizeof(int) * THREADS * RECORDS * RECORD);
    for (int i = 0; i < THREADS * RECORDS * RECORD; i++)
        records[i] = rank * THREADS * RECORDS + i / RECORD;
    move_all_as(ORDERED, true, file, records, THREADS * RECORDS * RECORD, MPI_INT);
    CHECK_OK(MPI_File_close(&file));
    free(records);
    return NULL;
}

static void check_fifo(enum form form)
{
    MPI_Comm comm;
    pthread_t thread;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_EQ(pthread_create(&thread, NULL, fill_fifo, &comm), 0);
    usleep(20000);
    common.file = open_on(MPI_COMM_WORLD, "fifo", MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL);
    common.form = form;
    in_threads(false);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_OK(MPI_File_close(&common.file));
    check_each_record_was_read_once();
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= 8 && (rank > 0 || mkfifo("fifo", 0600) == 0));
    check_slow_thread();
    const enum form forms[] = {PLAIN, NONBLOCKING, SHARED, NONBLOCKING_SHARED};
    for (int i = 0; i < 16; i++)
        check_sharing(forms[i % 4], i / 4 % 2, i / 8 ? "external32" : "native");
    check_fifo(SHARED);
    check_fifo(NONBLOCKING_SHARED);
    MPI_Finalize();
}
