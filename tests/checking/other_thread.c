/* A rank waits for a message from itself, while other threads do what the case's name says.
 * threads.py runs this as a program, and as a library under Python and Java. */
#include <errno.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define DELAY_MS 900 /* long enough for several looks */
#define WAKES(name) (strcmp(chosen, #name) == 0)
#define STUCK(name) (strcmp(chosen, #name) == 0)

static char chosen[64];
static sem_t semaphore, reply;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static double deadline;

static void must(bool succeeded)
{
    if (!succeeded)
        abort();
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    must(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

static void *delay(void *unused)
{
    usleep(DELAY_MS * 1000);
    return unused;
}

static void take(sem_t *which)
{
    while (sem_wait(which))
        must(errno == EINTR);
}

static void *receive(void *unused)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); // stuck
    return unused;
}

static void *send(void *unused)
{
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    return unused;
}

static void post(int number)
{
    (void)number;
    sem_post(&semaphore);
}

static void post_from_thread(union sigval unused)
{
    (void)unused;
    sem_post(&semaphore);
}

static void set_timer(struct sigevent event)
{
    timer_t timer;
    struct itimerspec when = {.it_value.tv_nsec = DELAY_MS * 1000000L};
    must(!timer_create(CLOCK_MONOTONIC, &event, &timer) && !timer_settime(timer, 0, &when, NULL));
}

/* True in the child, after the delay. */
static bool in_late_child(void)
{
    pid_t child = fork();
    must(child >= 0);
    return child == 0 && !delay(NULL);
}

static void *echo(void *unused)
{
    for (;;) {
        take(&semaphore);
        sem_post(&reply);
    }
    return unused;
}

static void *hand_on(void *unused)
{
    pthread_detach(pthread_self());
    start(now() < deadline ? hand_on : send);
    return unused;
}

static void *call_now_and_then(void *unused)
{
    for (int size; now() < deadline; usleep(2000))
        MPI_Pack_size(1, MPI_INT, MPI_COMM_SELF, &size);
    return unused;
}

static void slow_operator(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
    delay(NULL);
}

static void await_time(void)
{
    struct timespec limit = {(time_t)deadline, (long)((deadline - (double)(time_t)deadline) * 1e9)};
    if (WAKES(sleep))
        delay(NULL);
    if (WAKES(poll))
        poll(NULL, 0, DELAY_MS);
    if (WAKES(timed_semaphore))
        sem_timedwait(&semaphore, &limit);
    if (WAKES(timed_condition)) {
        pthread_mutex_lock(&mutex);
        pthread_cond_timedwait(&condition, &mutex, &limit);
    }
    if (WAKES(join_of_sleeper))
        pthread_join(start(delay), NULL);
    if (WAKES(timer_thread)) {
        set_timer((struct sigevent){.sigev_notify = SIGEV_THREAD,
                                    .sigev_notify_function = post_from_thread});
        take(&semaphore);
    }
}

static void work(void)
{
    int number = 0, other = 0;
    if (WAKES(computation))
        while (now() < deadline)
            continue;
    /* At any moment, either thread may be seen in a wait with no time-out. */
    if (WAKES(ping_pong))
        for (start(echo); now() < deadline; take(&reply))
            sem_post(&semaphore);
    if (WAKES(succession)) {
        start(hand_on);
        pthread_exit(NULL);
    }
    /* While the idle threads are being looked at, the last comes to wait for the library's lock. */
    if (WAKES(calls)) {
        for (int i = 0; i < 100; i++)
            start(echo);
        pthread_join(start(call_now_and_then), NULL);
    }
    if (WAKES(slow_reduction)) {
        MPI_Op op;
        MPI_Op_create(slow_operator, true, &op);
        MPI_Reduce_local(&number, &other, 1, MPI_INT, op);
        MPI_Op_free(&op);
    }
}

static void await_process(void)
{
    if (WAKES(read)) {
        int ends[2];
        must(pipe(ends) == 0);
        if (in_late_child())
            _exit(write(ends[1], "", 1) != 1);
        must(read(ends[0], &(char){0}, 1) == 1);
    }
    if (WAKES(shared_semaphore)) {
        sem_t *shared =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        must(shared != MAP_FAILED && sem_init(shared, true, 0) == 0);
        if (in_late_child())
            _exit(sem_post(shared));
        take(shared);
    }
}

static void await_signal(void)
{
    pid_t rank = getpid();
    int number = 0;
    if (WAKES(alarm)) {
        signal(number = SIGALRM, post);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = DELAY_MS * 1000L}, NULL);
    }
    if (WAKES(timer)) {
        signal(number = SIGALRM, post);
        set_timer((struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number});
    }
    if (WAKES(end_of_child)) {
        signal(number = SIGCHLD, post);
        if (in_late_child())
            _exit(0);
    }
    if (WAKES(signal_from_child)) {
        signal(number = SIGTERM, post);
        if (in_late_child())
            _exit(kill(rank, number));
    }
    if (WAKES(timer_with_abort)) {
        signal(number = SIGABRT, post);
        set_timer((struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number});
    }
    if (WAKES(signal_from_stranger) || WAKES(alarm_from_stranger)) {
        signal(number = WAKES(alarm_from_stranger) ? SIGALRM : SIGUSR1, post);
        pid_t child = fork();
        if (child == 0)
            _exit(in_late_child() && kill(rank, number));
        must(waitpid(child, NULL, 0) == child);
    }
    if (number)
        take(&semaphore);
}

static void get_stuck(void)
{
    while (strcmp(chosen, "forever") == 0)
        delay(NULL);
    if (STUCK(semaphore))
        take(&semaphore);
    if (STUCK(condition))
        for (pthread_mutex_lock(&mutex);;)
            pthread_cond_wait(&condition, &mutex);
    if (STUCK(mutex))
        for (;;)
            pthread_mutex_lock(&mutex);
    if (STUCK(join))
        pthread_join(start(echo), NULL);
    if (STUCK(receive))
        receive(NULL);
    if (STUCK(sleep_and_wait)) {
        delay(NULL);
        take(&semaphore);
    }
    if (STUCK(sleep_and_end)) {
        delay(NULL);
        pthread_exit(NULL);
    }
    if (STUCK(childless)) {
        signal(SIGCHLD, post);
        take(&semaphore);
    }
    /* The library has a thread of its own for a window. */
    if (STUCK(window)) {
        MPI_Win window;
        MPI_Win_create(chosen, sizeof chosen, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
        take(&semaphore);
    }
    if (STUCK(openmp)) {
#pragma omp parallel num_threads(4)
        sched_yield();
        take(&semaphore);
    }
}

static void *act(void *unused)
{
    pthread_detach(pthread_self());
    await_time();
    work();
    await_process();
    await_signal();
    get_stuck();
    return send(unused);
}

void start_other_thread(void)
{
    const char *name = getenv("CASE");
    must(name);
    strncpy(chosen, name, sizeof chosen - 1);
    deadline = now() + DELAY_MS * 1e-3;
    must(!sem_init(&semaphore, false, 0) && !sem_init(&reply, false, 0));
    start(act);
}

void Java_Threads_startNativeThread(void)
{
    start_other_thread();
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, (int)strtol(argv[1], NULL, 10), &provided);
    start_other_thread();
    if (strcmp(argv[2], "receives") == 0) {
        receive(NULL);
    } else if (strcmp(argv[2], "joins") == 0) {
        pthread_join(start(receive), NULL);
    } else {
        start(receive);
        pthread_exit(NULL);
    }
    return MPI_Finalize();
}
