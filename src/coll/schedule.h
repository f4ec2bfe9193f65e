/* A schedule is one rank's part in a collective: sends, receives and local work, in rounds.
 *
 * An algorithm lists its steps by calling the functions below. A blocking schedule does each step
 * at once. A recorded one keeps them, to run later and in the background, any number of times.
 * Either way steps begin in order, and only schedule_wait waits for the transfers before it.
 *
 * After a mismatch the schedule goes on, so that the other ranks can finish too.
 */
#ifndef CHALK_COLL_SCHEDULE_H
#define CHALK_COLL_SCHEDULE_H

#include "src/coll/collective.h"

/* The first transfer whose two sides disagreed about its size. */
struct mismatch {
    bool found;
    int sender, process;
    size_t sent, expected;
    call_site sender_site;
};

struct schedule {
    int tag;
    uint64_t id_shift; /* added to the id of each step's context */
    bool recorded;
    bool out_of_memory; /* further steps are dropped */
    struct mismatch mismatch;

    struct link transfers; /* of this round */
    int unfinished;        /* of those */
    struct scratch *scratch;

    /* Only if it is recorded. */
    struct step *steps;
    int step_count, step_capacity, next_step;
    struct link ready; /* while it waits for its turn to go on */
    uint32_t *running; /* a count that includes it while it runs, or null */
    void (*done)(void *argument);
    void *argument;
};

void schedule_init(struct schedule *schedule, int tag, bool recorded);
void schedule_destroy(struct schedule *schedule);

void schedule_send(struct schedule *schedule, struct buffer data, int dest,
                   const struct context *context);
void schedule_receive(struct schedule *schedule, struct buffer data, int source,
                      const struct context *context);
void schedule_wait(struct schedule *schedule);

/* Does nothing if the two are the same buffer. */
void schedule_copy(struct schedule *schedule, struct buffer to, struct buffer from);

/* out = left op right, where all three have the count and type of `out`. */
void schedule_combine(struct schedule *schedule, struct op *op, char *left, char *right,
                      struct buffer out);

/* Memory that lives as long as the schedule. */
struct buffer schedule_scratch(struct schedule *schedule, MPI_Count count, struct type *type);

/* Runs a recorded schedule, and then its `done`, which may destroy it. */
void schedule_start(struct schedule *schedule);

int schedule_result(const struct schedule *schedule);

/* Destroys a schedule, and gives its result. */
int schedule_end(struct schedule *schedule);

/* A transfer that the schedule cannot go on without, or null. */
const struct transfer *schedule_awaited(const struct schedule *schedule);

/* Fails with MPI_ERR_TRUNCATE. `sender` is a rank, or MPI_ANY_SOURCE if that is not known. */
COLD int refuse_amount(int sender, size_t sent, size_t expected);

#endif
