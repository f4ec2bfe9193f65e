/* Under --network 50s,1GB/s on 2 ranks. Each timer must see a message's 50 s, and each kind of
 * wait its own length, which it must also take in real time. */
#include "tests/check.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define WAIT_NS 40000000L
#define LATENCY 50

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return seconds_of(now);
}

static double real_seconds(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return seconds_of(now);
}

#define TIMERS 9

static void read_timers(double times[TIMERS])
{
    const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW,
                                CLOCK_BOOTTIME, CLOCK_MONOTONIC_COARSE};
    struct timeval day;
    struct timespec utc;
    gettimeofday(&day, NULL);
    timespec_get(&utc, TIME_UTC);
    times[0] = (double)time(NULL);
    times[1] = MPI_Wtime();
    times[2] = (double)day.tv_sec + (double)day.tv_usec * 1e-6;
    times[3] = seconds_of(utc);
    for (int i = 4; i < TIMERS; i++)
        times[i] = read_clock(clocks[i - 4]);
}

static struct timespec deadline(clockid_t clock)
{
    struct timespec end;
    clock_gettime(clock, &end);
    end.tv_nsec += WAIT_NS;
    return (struct timespec){end.tv_sec + end.tv_nsec / 1000000000, end.tv_nsec % 1000000000};
}

static void wait_on_condition(clockid_t clock)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_condattr_t attributes;
    pthread_cond_t condition;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_cond_init(&condition, &attributes);
    pthread_mutex_lock(&lock);
    struct timespec end = deadline(clock);
    CHECK_EQ(pthread_cond_timedwait(&condition, &lock, &end), ETIMEDOUT);
    CHECK(read_clock(clock) >= seconds_of(end));
    pthread_mutex_unlock(&lock);
}

static void wait_in_way(int way)
{
    struct timespec end = deadline(way == 2 ? CLOCK_MONOTONIC : CLOCK_REALTIME);
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    // clang-format off
    switch (way) {
    case 0: usleep(WAIT_NS / 1000); break;
    case 1: nanosleep(&(struct timespec){0, WAIT_NS}, NULL); break;
    case 2: clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL); break;
    case 3: select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_NS / 1000}); break;
    case 4: poll(NULL, 0, WAIT_NS / 1000000); break;
    case 5: CHECK(sem_timedwait(&semaphore, &end) < 0 && errno == ETIMEDOUT); break;
    default: wait_on_condition(way == 6 ? CLOCK_MONOTONIC : CLOCK_REALTIME);
    }
    // clang-format on
}

static void *check_waits(void *unused)
{
    for (int way = 0; way < 8; way++) {
        double real = real_seconds(), simulated = MPI_Wtime();
        wait_in_way(way);
        CHECK_NEAR(MPI_Wtime() - simulated, WAIT_NS * 1e-9, 0.015);
        CHECK(real_seconds() - real > WAIT_NS * 0.5e-9);
    }
    return unused;
}

static void *compute(void *unused)
{
    for (double end = read_clock(CLOCK_THREAD_CPUTIME_ID) + 0.05;
         read_clock(CLOCK_THREAD_CPUTIME_ID) < end;)
        continue;
    return unused;
}

static double time_of_threads(void *(*run)(void *), int count)
{
    pthread_t threads[2];
    double start = MPI_Wtime();
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, run, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return MPI_Wtime() - start;
}

int main(int argc, char **argv)
{
    int rank, level;
    double early[TIMERS], before[TIMERS], after[TIMERS], theirs[TIMERS];
    read_timers(early);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    read_timers(before);
    MPI_Sendrecv(before, TIMERS, MPI_DOUBLE, !rank, 0, theirs, TIMERS, MPI_DOUBLE, !rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    read_timers(after);
    for (int i = 0; i < TIMERS; i++) {
        CHECK(before[i] >= early[i]);
        CHECK_NEAR(theirs[i], before[i], i ? 0.015 : 1);
        CHECK_NEAR(after[i] - before[i], LATENCY, i ? 0.015 : 1);
    }

    check_waits(NULL);
    CHECK_NEAR(time_of_threads(check_waits, 1), 0, 0.03);
    CHECK_NEAR(time_of_threads(compute, 2), 0.1, 0.02);

    double end = MPI_Wtime();
    MPI_Finalize();
    CHECK(read_clock(CLOCK_MONOTONIC) >= end);
    return 0;
}
