/* Seeded random traffic against a model: whatever the sizes, modes, layouts and wildcards, each
 * receive gets the oldest message that matches it, whole. */
#include "common.h"

#define MESSAGES 330 /* from each rank: more than an inbox holds */
#define TAGS 24

struct planned {
    int dest, tag, bytes, mode;
    int received;
};

static unsigned state;

static int below(int limit)
{
    state = state * 1103515245U + 12345U;
    return (int)((state >> 8) % (unsigned)limit);
}

static int random_size(void)
{
    static const int edges[] = {0, 32, 256, 1024, 4096, 16384, 65536, 131072, 524288};
    int edge = edges[below(12) ? below(4) : below(9)];
    return edge + (edge ? below(3) - 1 : below(32));
}

static void start_send(const struct planned *message, int seed, unsigned char **data,
                       MPI_Request *request)
{
    *data = new_pattern((size_t)message->bytes, seed);
    if (message->mode == 0)
        MPI_Issend(*data, message->bytes, MPI_BYTE, message->dest, message->tag, WORLD, request);
    else if (message->mode == 1)
        MPI_Ibsend(*data, message->bytes, MPI_BYTE, message->dest, message->tag, WORLD, request);
    else
        MPI_Isend(*data, message->bytes, MPI_BYTE, message->dest, message->tag, WORLD, request);
}

static int oldest_match(struct planned *plan, int source, int tag)
{
    for (int i = source * MESSAGES; i < (source + 1) * MESSAGES; i++)
        if (plan[i].dest == rank && !plan[i].received && (tag == MPI_ANY_TAG || plan[i].tag == tag))
            return i;
    FAIL("no message from rank %d with tag %d was due", source, tag);
}

/* Into every other byte of a buffer, or into all of them. */
static void receive_one(struct planned *plan, int source, int tag)
{
    MPI_Status status;
    MPI_Message handle;
    MPI_Datatype layout;
    int bytes, step = below(4) ? 1 : 2;
    MPI_Mprobe(source, tag, WORLD, &handle, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    unsigned char *data = calloc((size_t)bytes + 1, 2);
    MPI_Type_vector(bytes, 1, step, MPI_BYTE, &layout);
    MPI_Type_commit(&layout);
    MPI_Mrecv(data, 1, layout, &handle, &status);
    MPI_Type_free(&layout);

    CHECK(source == MPI_ANY_SOURCE || status.MPI_SOURCE == source);
    int due = oldest_match(plan, status.MPI_SOURCE, tag);
    check_status(&status, due / MESSAGES, plan[due].tag, plan[due].bytes);
    for (int at = 0; at < bytes; at++)
        data[at] = data[(size_t)at * step];
    check_pattern(data, (size_t)bytes, due);
    plan[due].received = 1;
    free(data);
}

static void receive_as_they_come(struct planned *plan)
{
    int total = size * MESSAGES;
    for (int start = below(total), n = 0; n < total; n++) {
        struct planned *wanted = &plan[(start + (size_t)n * 7919) % total];
        while (wanted->dest == rank && !wanted->received)
            receive_one(plan, below(4) ? (int)(wanted - plan) / MESSAGES : MPI_ANY_SOURCE,
                        below(4) ? wanted->tag : MPI_ANY_TAG);
    }
}

/* Receives for one tag after another, so that most messages must pass many that do not match. */
static int post_all_receives(struct planned *plan, unsigned char **data, MPI_Request *requests)
{
    int posted = 0;
    for (int tag = TAGS - 1; tag >= 0; tag--) {
        for (int i = 0; i < size * MESSAGES; i++) {
            if (plan[i].dest != rank || plan[i].tag != tag)
                continue;
            data[i] = malloc((size_t)plan[i].bytes + 1);
            MPI_Irecv(data[i], plan[i].bytes, MPI_BYTE, i / MESSAGES, tag, WORLD,
                      &requests[posted++]);
        }
    }
    return posted;
}

static void run_round(unsigned seed, int receives_first, int all_to_one)
{
    int total = size * MESSAGES;
    struct planned *plan = calloc((size_t)total, sizeof *plan);
    unsigned char **incoming = calloc((size_t)total, sizeof *incoming), *outgoing[MESSAGES];
    MPI_Request *receives = calloc((size_t)total, sizeof(MPI_Request)), sends[MESSAGES];
    state = seed;
    for (int i = 0; i < total; i++) {
        plan[i].dest = all_to_one ? 0 : below(size);
        plan[i].tag = below(TAGS);
        plan[i].bytes = random_size();
        plan[i].mode = below(8);
    }

    int posted = receives_first ? post_all_receives(plan, incoming, receives) : 0;
    for (int i = 0; i < MESSAGES; i++)
        start_send(&plan[rank * MESSAGES + i], rank * MESSAGES + i, &outgoing[i], &sends[i]);
    if (!receives_first)
        receive_as_they_come(plan);
    MPI_Waitall(posted, receives, MPI_STATUSES_IGNORE);
    MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);

    for (int i = 0; i < total; i++) {
        if (incoming[i])
            check_pattern(incoming[i], (size_t)plan[i].bytes, i);
        free(incoming[i]);
    }
    for (int i = 0; i < MESSAGES; i++)
        free(outgoing[i]);
    free(receives);
    free(incoming);
    free(plan);
    MPI_Barrier(WORLD);
}
