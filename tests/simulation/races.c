/* Whatever depends on timing goes in simulated order. Ranks 1 and up race: the highest is the first
 * in simulated time, and the last in real time. */
#include "tests/simulation/scenes.h"

#define UNIT_MS 30
#define AT(units) CHECK_NEAR(elapsed() * 1000 / UNIT_MS, units, 0.45)

static int place_of(int racer)
{
    return size - racer;
}

static void rest(int units)
{
    usleep(1000 * UNIT_MS * (useconds_t)units);
}

static void race(void)
{
    rest(place_of(rank));
    dawdle(2 * UNIT_MS * rank);
}

/* ---- Messages ---- */

static int racer_sends(void)
{
    if (rank > 0) {
        race();
        MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
    }
    return rank > 0;
}

static int receive(int source)
{
    int sender;
    MPI_Recv(&sender, 1, MPI_INT, source, 0, WORLD, MPI_STATUS_IGNORE);
    return sender;
}

static int by_receive(void)
{
    return receive(MPI_ANY_SOURCE);
}

static int by_probe(void)
{
    MPI_Status status;
    MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status);
    return receive(status.MPI_SOURCE);
}

static int by_polling(void)
{
    MPI_Status status;
    for (int found = 0; !found;)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, &status);
    return receive(status.MPI_SOURCE);
}

static int by_polling_each(void)
{
    for (int source = 1, found;; source = source % (size - 1) + 1) {
        MPI_Iprobe(source, 0, WORLD, &found, MPI_STATUS_IGNORE);
        if (found)
            return receive(source);
    }
}

static MPI_Request *named_receives(void)
{
    static MPI_Request requests[8];
    static int values[8], has_posted;
    for (int source = 1; !has_posted && source < size; source++)
        MPI_Irecv(&values[source], 1, MPI_INT, source, 0, WORLD, &requests[source - 1]);
    has_posted = 1;
    return requests;
}

static int by_waitany(void)
{
    int index;
    MPI_Waitany(size - 1, named_receives(), &index, MPI_STATUS_IGNORE);
    return index + 1;
}

static int by_testany(void)
{
    int index;
    for (int found = 0; !found;)
        MPI_Testany(size - 1, named_receives(), &index, &found, MPI_STATUS_IGNORE);
    return index + 1;
}

static int (*const ways[])(void) = {by_receive,      by_probe,   by_polling,
                                    by_polling_each, by_waitany, by_testany};
static int way;

static void in_time(void)
{
    for (int place = racer_sends() ? size : 1; place < size; place++) {
        CHECK_EQ(place_of(ways[way]()), place);
        AT(place);
    }
}

/* All messages are due by the time that rank 0 looks, but none is there yet. */
static void afterwards(void)
{
    if (racer_sends())
        return;
    rest(size);
    for (int place = 1; place < size; place++)
        CHECK_EQ(place_of(ways[way]()), place);
    AT(size);
}

/* The message is there in real time, and not yet in simulated time. */
static void too_early(void)
{
    if (rank == 1) {
        rest(2);
        MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
    } else if (rank == 0) {
        int found = 0, value;
        MPI_Request request;
        MPI_Status status;
        dawdle(5 * UNIT_MS);
        for (int poll = 0; poll < 1000 && !found; poll++)
            MPI_Iprobe(1, 0, WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(!found);
        MPI_Irecv(&value, 1, MPI_INT, 1, 0, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &found);
        CHECK(found);
        AT(0);
        rest(3);
        MPI_Iprobe(1, 0, WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(found);
        receive(1);
    }
}

static void time_out(void)
{
    MPI_Request request;
    int done = 0;
    if (rank == 0)
        rest(6);
    MPI_Ibarrier(WORLD, &request);
    while (rank > 0 && !done && elapsed() < 3e-3 * UNIT_MS)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    AT(rank ? 3 : 6);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    AT(6);
}

/* A search that polls as it goes is no wait, however tight its loop. */
static void search(void)
{
    int found = 0;
    for (long step = 0; !found; step++) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
        for (int other = 1; rank == 0 && step == 300000 && other <= size; other++)
            MPI_Send(&rank, 1, MPI_INT, other % size, 0, WORLD);
    }
    CHECK_EQ(receive(0), 0);
}

/* ---- Windows ---- */

static MPI_Win window;

static int exposed;

static void open_window(void)
{
    MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, WORLD, &window);
    started = MPI_Wtime();
}

static int fetch(int amount, MPI_Op op)
{
    int value;
    MPI_Fetch_and_op(&amount, &value, MPI_INT, 0, 0, op, window);
    MPI_Win_flush(0, window);
    return value;
}

static void counter(void)
{
    open_window();
    MPI_Win_lock_all(0, window);
    if (rank > 0) {
        race();
        CHECK_EQ(fetch(1, MPI_SUM) + 1, place_of(rank));
    }
    while (fetch(0, MPI_NO_OP) < size - 1)
        continue;
    AT(size - 1);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

/* Rank 0 holds the lock until all are in line. */
static void lock(void)
{
    open_window();
    if (rank > 0)
        race();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    AT(rank ? size + place_of(rank) - 1 : 0);
    rest(rank ? 1 : size);
    MPI_Win_unlock(0, window);
    MPI_Win_fence(0, window);
    AT(2 * size - 1);
    MPI_Win_free(&window);
}

/* A token goes up the ranks, each of which spins for it in one of five ways. */
static int has_token(void)
{
    int value;
    if (way == 0) {
        MPI_Win_test(window, &value);
    } else if (way == 1) {
        MPI_Win_sync(window);
        value = *(volatile int *)&exposed;
    } else if (way == 2) {
        MPI_Fetch_and_op(&(int){0}, &value, MPI_INT, rank, 0, MPI_REPLACE, window);
        MPI_Win_flush(rank, window);
    } else {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
        value = exposed;
        if (way == 4)
            MPI_Get(&value, 1, MPI_INT, rank, 0, 1, MPI_INT, window);
        MPI_Win_unlock(rank, window);
    }
    return value;
}

static MPI_Group group_of(int member)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, member >= 0 && member < size, &member, &group);
    return group;
}

static void token(void)
{
    int next = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    open_window();
    if (way == 0 && rank > 0)
        MPI_Win_post(group_of(rank - 1), 0, window);
    if (way == 1 || way == 2)
        MPI_Win_lock_all(0, window);
    while (rank > 0 && !has_token())
        continue;
    AT(rank);
    rest(1);
    if (way == 0)
        MPI_Win_start(group_of(rank + 1), 0, window);
    if (way > 2)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window);
    MPI_Accumulate(&(int){1}, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_REPLACE, window);
    if (way == 0)
        MPI_Win_complete(window);
    else if (way > 2)
        MPI_Win_unlock(next, window);
    else
        MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

/* ---- Files ---- */

static void shared_pointer(void)
{
    MPI_File file;
    MPI_File_open(WORLD, "order", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    if (rank > 0) {
        race();
        MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    for (int place = 1, racer; place < size; place++) {
        MPI_File_read_at(file, (place - 1) * (int)sizeof racer, &racer, 1, MPI_INT,
                         MPI_STATUS_IGNORE);
        CHECK_EQ(place_of(racer), place);
    }
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    way = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    static const struct scene scenes[] = {{"in_time", in_time},
                                          {"afterwards", afterwards},
                                          {"too_early", too_early},
                                          {"time_out", time_out},
                                          {"search", search},
                                          {"counter", counter},
                                          {"lock", lock},
                                          {"token", token},
                                          {"shared_pointer", shared_pointer},
                                          {NULL, NULL}};
    return run_scene(argc, argv, scenes);
}
