/* Plays the scene that its first argument names, for the tests of mpiexec. */
#include "tests/check.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;

static bool is(const char *word, const char *other)
{
    return word && strcmp(word, other) == 0;
}

static void hello(char **unused)
{
    (void)unused;
    MPI_Barrier(WORLD);
    printf("rank %d of %d\n", rank, size);
}

/* Every rank waits in its own way, until rank 0's stdin ends. */
static void idle(char **unused)
{
    (void)unused;
    MPI_Win window;
    MPI_Win_create(&size, sizeof size, 1, MPI_INFO_NULL, WORLD, &window);
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Barrier(WORLD);
    printf("process %d\n", getpid());
    if (rank == 0) {
        while (getchar() != EOF)
            continue;
        MPI_Win_unlock(0, window);
        if (size > 1)
            MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
    } else if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 2) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Barrier(WORLD);
    MPI_Win_free(&window);
}

static void *unreadable_page(void)
{
    return mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static _Noreturn void end_by(const char *cause)
{
    printf("last words\n");
    if (is(cause, "crash"))
        *(volatile char *)unreadable_page() = 1;
    if (is(cause, "crash-in-send"))
        MPI_Send(unreadable_page(), 2, MPI_INT, 0, 0, WORLD);
    if (is(cause, "kill"))
        raise(SIGKILL);
    if (is(cause, "abort"))
        abort();
    if (is(cause, "MPI_Abort"))
        MPI_Abort(WORLD, 7);
    exit((int)strtol(cause, NULL, 10));
}

/* Rank 1 ends while the others wait for it: for a message, for its lock, or not at all. */
static void fail(char **words)
{
    int *memory;
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &memory, &window);
    if (rank == 1 && is(words[0], "locking"))
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    if (is(words[0], "stubborn"))
        signal(SIGTERM, SIG_IGN);
    MPI_Barrier(WORLD);
    if (rank == 1)
        end_by(words[1]);
    while (is(words[0], "stubborn"))
        pause();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Win_unlock(0, window);
    MPI_Recv(memory, 1, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE);
}

/* The library grows its memory file under the heap's lock, so this is a way to die holding it. */
static bool dies_in_ftruncate;

int ftruncate(int file, off_t length)
{
    if (dies_in_ftruncate) {
        kill(getppid(), SIGCONT);
        usleep(100000);
        raise(SIGKILL);
    }
    return (int)syscall(SYS_ftruncate, file, length);
}

/* mpiexec is held back until rank 0 has asked it to spawn and rank 1 has that lock. */
static void die_during_spawn(char **unused)
{
    (void)unused;
    MPI_Comm children;
    void *memory;
    MPI_Barrier(WORLD);
    if (rank == 0) {
        kill(getppid(), SIGSTOP);
        MPI_Barrier(WORLD);
        MPI_Comm_spawn("true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &children,
                       MPI_ERRCODES_IGNORE);
    }
    MPI_Barrier(WORLD);
    usleep(50000);
    dies_in_ftruncate = true;
    MPI_Alloc_mem(2 << 20, MPI_INFO_NULL, &memory);
}

static void catch_signals(char **unused)
{
    (void)unused;
    sigset_t wanted;
    sigemptyset(&wanted);
    for (const int *number = (int[]){SIGINT, SIGTERM, SIGHUP, SIGUSR1, 0}; *number; number++)
        sigaddset(&wanted, *number);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    printf("process %d\n", getpid());
    int number;
    sigwait(&wanted, &number);
    printf("rank %d got signal %d\n", rank, number);
}

/* Each line is written in two pieces, and its length depends on its number. */
static void flood(char **words)
{
    long lines = strtol(words[0], NULL, 10), widest = strtol(words[1], NULL, 10);
    char *letters = malloc(widest);
    memset(letters, 'a' + rank, widest);
    for (long line = 0; line < lines; line++) {
        FILE *file = line % 8 == 7 ? stderr : stdout;
        fprintf(file, "%d %ld ", rank, line);
        fflush(file);
        fprintf(file, "%.*s\n", (int)(line * 7919 % widest), letters);
    }
    free(letters);
}

static void take_turns(char **unused)
{
    (void)unused;
    for (int turn = 0; turn < 300; turn++) {
        if (turn % size == rank)
            printf("%d\n", turn);
        MPI_Barrier(WORLD);
    }
}

static void ask(char **unused)
{
    (void)unused;
    char answer[64] = "";
    if (rank == 0) {
        printf("Your name: ");
        fflush(stdout);
        CHECK(fgets(answer, sizeof answer, stdin));
    }
    MPI_Bcast(answer, sizeof answer, MPI_CHAR, 0, WORLD);
    printf("rank %d greets %s", rank, answer);
}

/* Runs a shell command in each rank, forks too, and then shows that the job is unharmed. */
static void have_children(char **words)
{
    CHECK_EQ(system(words[0]), 0); // NOLINT(cert-env33-c)
    pid_t child = fork();
    if (child == 0)
        exit(5);
    int status, sum;
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(WEXITSTATUS(status), 5);
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK_EQ(sum, size);
}

/* The last rank alone asks for this many MiB, and all say how that went. */
static void allocate_windows(char **words)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Aint bytes = strtol(words[0], NULL, 10) << 20, own = rank == size - 1 ? bytes : 8;
    for (int shared = 0; shared < 2; shared++) {
        char *memory, text[MPI_MAX_ERROR_STRING] = "works";
        MPI_Win window;
        int code = (shared ? MPI_Win_allocate_shared : MPI_Win_allocate)(own, 1, MPI_INFO_NULL,
                                                                         WORLD, &memory, &window);
        if (code == MPI_SUCCESS) {
            memset(memory, rank, own);
            char last;
            MPI_Win_fence(0, window);
            MPI_Get(&last, 1, MPI_CHAR, size - 1, bytes - 1, 1, MPI_CHAR, window);
            MPI_Win_fence(0, window);
            CHECK_EQ(last, size - 1);
            MPI_Win_free(&window);
        } else {
            CHECK_CLASS(code, MPI_ERR_NO_MEM);
            MPI_Error_string(code, text, &(int){0});
        }
        printf("%s\n", text);
    }
}

static void go_to_extremes(char **unused)
{
    (void)unused;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    void *memory;
    CHECK_CLASS(MPI_Alloc_mem((MPI_Aint)1 << 50, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM);

    MPI_Datatype type = MPI_INT;
    int code = MPI_SUCCESS;
    for (int depth = 0; depth < 100000 && code == MPI_SUCCESS; depth++)
        code = MPI_Type_contiguous(1, type, &type);
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(code, text, &(int){0});
    CHECK_CONTAINS(text, "1000");

    static MPI_Comm copies[5000];
    for (int i = 0; i < 5000; i++)
        MPI_Comm_dup(WORLD, &copies[i]);
    for (int i = 0; i < 5000; i++)
        MPI_Barrier(copies[i]);

    static int regions[1000][2];
    MPI_Win window;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    for (int i = 0; i < 1000; i++)
        MPI_Win_attach(window, regions[i], sizeof(int));
    MPI_Win_free(&window);
}

/* Rank 0 exits or runs another program, and the others wait until it is gone. */
static void outlive(char **words)
{
    pid_t first = getpid();
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, WORLD);
    MPI_Finalize();
    if (rank == 0 && is(words[0], "exec"))
        execlp("true", "true", (char *)NULL);
    while (rank != 0 && kill(first, 0) == 0)
        usleep(1000);
    if (rank != 0)
        printf("outlived\n");
    exit(0);
}

static void print_place(char **unused)
{
    (void)unused;
    int *app, *universe, found;
    MPI_Comm_get_attr(WORLD, MPI_APPNUM, &app, &found);
    MPI_Comm_get_attr(WORLD, MPI_UNIVERSE_SIZE, &universe, &found);
    printf("rank %d of %d, program %d, universe %d\n", rank, size, *app, *universe);
}

static void spawn_hello(char **words)
{
    MPI_Comm children;
    printf("parent\n");
    MPI_Comm_spawn(words[0], (char *[]){"hello", NULL}, 2, MPI_INFO_NULL, 0, WORLD, &children,
                   MPI_ERRCODES_IGNORE);
}

static const struct scene {
    const char *name;
    void (*play)(char **words);
} scenes[] = {
    {"hello", hello},
    {"idle", idle},
    {"fail", fail},
    {"die-during-spawn", die_during_spawn},
    {"catch", catch_signals},
    {"flood", flood},
    {"turns", take_turns},
    {"ask", ask},
    {"children", have_children},
    {"windows", allocate_windows},
    {"extremes", go_to_extremes},
    {"outlive", outlive},
    {"spawn-hello", spawn_hello},
    {"place", print_place},
};

int main(int argc, char **argv)
{
    if (is(argv[1], "fail-before") && is(getenv("CHALK_RANK"), "1"))
        end_by(argv[2]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (is(argv[1], scenes[i].name))
            scenes[i].play(argv + 2);
    MPI_Finalize();
    if (is(argv[1], "fail-after") && rank == 1)
        end_by(argv[2]);
    return 0;
}
