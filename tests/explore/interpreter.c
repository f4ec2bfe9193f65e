/* Runs a program from programs.py, and appends what its ranks observed to a log, as one line.
 * model.py explains the operations and the observations. Usage: interpreter PROGRAM LOG */

#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ANY = -1,
    LAST = -2,
    FAILED = -1
};
enum {
    ALWAYS,
    IF,
    UNLESS
};
enum {
    SLOTS = 4,
    CELLS = 3,
    MAX_LINES = 64,
    MAX_RANKS = 8,
    MAX_TEXT = 512
};

struct op {
    char kind[32];
    int peer, tag, comm, slot, cell, value, guard;
};

struct message {
    int sender, line, tag;
};
enum {
    MESSAGE_INTS = sizeof(struct message) / sizeof(int)
};

static struct op ops[MAX_LINES];
static int lines, line, me;
static bool uses_window, uses_second_comm;

static MPI_Comm comms[2];
static MPI_Win window;
static MPI_Request requests[SLOTS];
static struct message buffers[SLOTS];
static bool active[SLOTS], receiving[SLOTS];

static int last_source = -1, last_tag = -1, result;
static bool condition;
static char seen[MAX_TEXT];

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "interpreter: rank %d, line %d: expected %s\n", me, line, what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void append(const char *format, ...)
{
    size_t used = strlen(seen), room = sizeof seen - used;
    va_list arguments;
    va_start(arguments, format);
    require((size_t)vsnprintf(seen + used, room, format, arguments) < room, "fewer observations");
    va_end(arguments);
}

static bool is(const struct op *op, const char *kind)
{
    return strcmp(op->kind, kind) == 0;
}

static bool is_access(const struct op *op)
{
    return is(op, "update") || is(op, "get") || strstr(op->kind, "fetch_") || is(op, "swap_if") ||
           is(op, "accumulate");
}

static void load(const char *path)
{
    FILE *file = fopen(path, "r");
    require(file, "a program to read");
    struct op op;
    int rank;
    while (fscanf(file, "%d %31s %d %d %d %d %d %d %d", &rank, op.kind, &op.peer, &op.tag, &op.comm,
                  &op.slot, &op.cell, &op.value, &op.guard) == 9) {
        uses_window |= is_access(&op);
        uses_second_comm |= op.comm == 1;
        if (rank == me) {
            require(lines < MAX_LINES, "fewer lines");
            ops[lines++] = op;
        }
    }
    require(feof(file), "nine fields on each line");
    fclose(file);
}

static void note_failure(void)
{
    result = FAILED;
    append("%d:failed ", line);
}

static void note_message(const struct message *message, const MPI_Status *status)
{
    last_source = status->MPI_SOURCE;
    last_tag = status->MPI_TAG;
    require(last_source == message->sender && last_tag == message->tag, "the message's status");
    append("%d:got%d.%d ", line, message->sender, message->line);
}

/* In the order of the slots, as MPI_Waitsome may list its indices in any order. */
static void note_completions(int count, const int *slots, const MPI_Status *statuses)
{
    const MPI_Status *by_slot[SLOTS] = {0};
    result = 0;
    for (int i = 0; i < count; i++) {
        if (active[slots[i]]) {
            active[slots[i]] = false;
            result |= 1 << slots[i];
            by_slot[slots[i]] = &statuses[i];
        }
    }
    append("%d:done%d ", line, result);
    for (int slot = 0; slot < SLOTS; slot++)
        if (by_slot[slot] && receiving[slot])
            note_message(&buffers[slot], by_slot[slot]);
}

static bool run_send(const struct op *op)
{
    struct message message = {me, line, op->tag};
    MPI_Comm comm = comms[op->comm];
    if (is(op, "send")) {
        MPI_Send(&message, MESSAGE_INTS, MPI_INT, op->peer, op->tag, comm);
    } else if (is(op, "ssend")) {
        MPI_Ssend(&message, MESSAGE_INTS, MPI_INT, op->peer, op->tag, comm);
    } else if (is(op, "isend") || is(op, "issend")) {
        struct message *buffer = &buffers[op->slot];
        MPI_Request *request = &requests[op->slot];
        *buffer = message;
        active[op->slot] = true;
        if (is(op, "isend"))
            MPI_Isend(buffer, MESSAGE_INTS, MPI_INT, op->peer, op->tag, comm, request);
        else
            MPI_Issend(buffer, MESSAGE_INTS, MPI_INT, op->peer, op->tag, comm, request);
    } else {
        return false;
    }
    return true;
}

static bool run_receive(const struct op *op)
{
    struct message message;
    MPI_Status status;
    MPI_Comm comm = comms[op->comm];
    if (is(op, "recv")) {
        MPI_Recv(&message, MESSAGE_INTS, MPI_INT, op->peer, op->tag, comm, &status);
        note_message(&message, &status);
    } else if (is(op, "mprobe")) {
        MPI_Message handle;
        MPI_Mprobe(op->peer, op->tag, comm, &handle, &status);
        MPI_Mrecv(&message, MESSAGE_INTS, MPI_INT, &handle, MPI_STATUS_IGNORE);
        note_message(&message, &status);
    } else if (is(op, "irecv")) {
        active[op->slot] = receiving[op->slot] = true;
        MPI_Irecv(&buffers[op->slot], MESSAGE_INTS, MPI_INT, op->peer, op->tag, comm,
                  &requests[op->slot]);
    } else {
        return false;
    }
    return true;
}

/* Here and below, a single test and a polling loop have call sites of their own. */
static bool run_probe(const struct op *op)
{
    MPI_Status status;
    int flag = 1;
    if (is(op, "probe"))
        MPI_Probe(op->peer, op->tag, comms[op->comm], &status);
    else if (is(op, "iprobe"))
        MPI_Iprobe(op->peer, op->tag, comms[op->comm], &flag, &status);
    else if (is(op, "poll_iprobe"))
        for (flag = 0; !flag;)
            MPI_Iprobe(op->peer, op->tag, comms[op->comm], &flag, &status);
    else
        return false;

    if (flag) {
        last_source = status.MPI_SOURCE;
        last_tag = status.MPI_TAG;
        result = 1;
        append("%d:saw%d/%d ", line, last_source, last_tag);
    } else {
        note_failure();
    }
    return true;
}

static bool run_one(const struct op *op)
{
    MPI_Status status;
    int flag = 1;
    if (is(op, "wait"))
        MPI_Wait(&requests[op->slot], &status);
    else if (is(op, "test"))
        MPI_Test(&requests[op->slot], &flag, &status);
    else if (is(op, "poll_test"))
        for (flag = 0; !flag;)
            MPI_Test(&requests[op->slot], &flag, &status);
    else
        return false;

    if (flag)
        note_completions(1, &op->slot, &status);
    else
        note_failure();
    return true;
}

static bool run_all(const struct op *op)
{
    MPI_Status statuses[SLOTS];
    int flag = 1, slots[SLOTS];
    if (is(op, "waitall"))
        MPI_Waitall(SLOTS, requests, statuses);
    else if (is(op, "testall"))
        MPI_Testall(SLOTS, requests, &flag, statuses);
    else if (is(op, "poll_testall"))
        for (flag = 0; !flag;)
            MPI_Testall(SLOTS, requests, &flag, statuses);
    else
        return false;

    for (int slot = 0; slot < SLOTS; slot++)
        slots[slot] = slot;
    if (flag)
        note_completions(SLOTS, slots, statuses);
    else
        note_failure();
    return true;
}

static bool run_any(const struct op *op)
{
    MPI_Status status;
    int flag = 1, slot;
    if (is(op, "waitany"))
        MPI_Waitany(SLOTS, requests, &slot, &status);
    else if (is(op, "testany"))
        MPI_Testany(SLOTS, requests, &slot, &flag, &status);
    else if (is(op, "poll_testany"))
        for (flag = 0; !flag;)
            MPI_Testany(SLOTS, requests, &slot, &flag, &status);
    else
        return false;

    if (flag)
        note_completions(slot != MPI_UNDEFINED, &slot, &status);
    else
        note_failure();
    return true;
}

static bool run_some(const struct op *op)
{
    MPI_Status statuses[SLOTS];
    int count = 0, slots[SLOTS];
    if (is(op, "waitsome"))
        MPI_Waitsome(SLOTS, requests, &count, slots, statuses);
    else if (is(op, "testsome"))
        MPI_Testsome(SLOTS, requests, &count, slots, statuses);
    else if (is(op, "poll_testsome"))
        while (!count)
            MPI_Testsome(SLOTS, requests, &count, slots, statuses);
    else
        return false;

    if (count)
        note_completions(count == MPI_UNDEFINED ? 0 : count, slots, statuses);
    else
        note_failure();
    return true;
}

static void run_round_robin(void)
{
    int left = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        left += active[slot];
    if (!left)
        note_completions(0, NULL, NULL);
    for (int slot = 0; left; slot = (slot + 1) % SLOTS) {
        MPI_Status status;
        int flag = 0;
        if (active[slot])
            MPI_Test(&requests[slot], &flag, &status);
        if (flag) {
            note_completions(1, &slot, &status);
            left--;
        }
    }
}

static void run_access(const struct op *op)
{
    int mine = me + 1, old = 0, target = op->peer;
    MPI_Win_lock(is(op, "update") ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, window);
    if (is(op, "update")) {
        MPI_Get(&old, 1, MPI_INT, target, op->cell, 1, MPI_INT, window);
        MPI_Win_flush(target, window);
        mine += 5 * old;
        MPI_Put(&mine, 1, MPI_INT, target, op->cell, 1, MPI_INT, window);
    } else if (is(op, "get")) {
        MPI_Get(&old, 1, MPI_INT, target, op->cell, 1, MPI_INT, window);
    } else if (is(op, "swap_if")) {
        MPI_Compare_and_swap(&mine, &op->value, &old, MPI_INT, target, op->cell, window);
    } else if (is(op, "accumulate")) {
        MPI_Accumulate(&mine, 1, MPI_INT, target, op->cell, 1, MPI_INT, MPI_SUM, window);
    } else {
        MPI_Op how = is(op, "fetch_sum")     ? MPI_SUM
                     : is(op, "fetch_no_op") ? MPI_NO_OP
                                             : MPI_REPLACE;
        MPI_Fetch_and_op(&mine, &old, MPI_INT, target, op->cell, how, window);
    }
    MPI_Win_unlock(target, window);
    if (!is(op, "accumulate")) {
        result = old;
        append("%d:read%d ", line, old);
    }
}

static void run(struct op op)
{
    if ((op.guard != ALWAYS && condition != (op.guard == IF)) ||
        (op.peer == LAST && last_source < 0))
        return;
    op.peer = op.peer == LAST ? last_source : op.peer == ANY ? MPI_ANY_SOURCE : op.peer;
    op.tag = op.tag == ANY ? MPI_ANY_TAG : op.tag;

    if (is(&op, "source_is"))
        condition = last_source == op.value;
    else if (is(&op, "tag_is"))
        condition = last_tag == op.value;
    else if (is(&op, "result_is"))
        condition = result == op.value;
    else if (is(&op, "barrier"))
        MPI_Barrier(MPI_COMM_WORLD);
    else if (is(&op, "round_robin"))
        run_round_robin();
    else if (is_access(&op))
        run_access(&op);
    else
        require(run_send(&op) || run_receive(&op) || run_probe(&op) || run_one(&op) ||
                    run_all(&op) || run_any(&op) || run_some(&op),
                "a known operation");
}

static int *open_window(void)
{
    int *cells;
    MPI_Win_allocate(CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                     &window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, me, 0, window);
    memset(cells, 0, CELLS * sizeof *cells);
    MPI_Win_unlock(me, window);
    MPI_Barrier(MPI_COMM_WORLD);
    return cells;
}

static void close_window(const int *cells)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, me, 0, window);
    for (int cell = 0; cell < CELLS; cell++)
        append("%s%d", cell ? "," : "cells", cells[cell]);
    append(" ");
    MPI_Win_unlock(me, window);
    MPI_Win_free(&window);
}

static void log_outcome(const char *path)
{
    static char all[MAX_RANKS][MAX_TEXT];
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(size <= MAX_RANKS, "fewer ranks");
    MPI_Gather(seen, MAX_TEXT, MPI_CHAR, all, MAX_TEXT, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (me == 0) {
        FILE *log = fopen(path, "a");
        require(log, "a log to append to");
        for (int rank = 0; rank < size; rank++)
            fprintf(log, "%s|%c", all[rank], rank == size - 1 ? '\n' : ' ');
        require(fclose(log) == 0, "room in the log");
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    require(argc == 3, "the arguments PROGRAM LOG");
    load(argv[1]);
    for (int slot = 0; slot < SLOTS; slot++)
        requests[slot] = MPI_REQUEST_NULL;
    comms[0] = MPI_COMM_WORLD;
    if (uses_second_comm)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    int *cells = uses_window ? open_window() : NULL;

    for (line = 0; line < lines; line++)
        run(ops[line]);

    if (uses_window)
        close_window(cells);
    if (uses_second_comm)
        MPI_Comm_free(&comms[1]);
    log_outcome(argv[2]);
    MPI_Finalize();
    return 0;
}
