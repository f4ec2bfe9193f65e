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
#include "src/type/scratch.h"

/* The first block whose two sides disagreed about its size. */
struct mismatch {
    bool found;
    int sender; /* MPI_PROC_NULL for this rank itself, or MPI_ANY_SOURCE if it is not known */
    size_t sent, expected;
    int process;
    call_site sender_site; /* or 0 */
    bool may_be_pieces;    /* of a large reduction, whose sizes would mean nothing to the user */
};

/* True if the two amounts agree. */
static inline bool check_amount(struct mismatch *first, int sender, size_t sent, size_t expected)
{
    if (UNLIKELY(sent != expected) && !first->found)
        *first = (struct mismatch){true, sender, sent, .expected = expected};
    return sent == expected;
}

/* Fails with MPI_ERR_TRUNCATE. */
COLD int refuse_mismatch(const struct mismatch *mismatch);

struct schedule {
    int tag;
    uint64_t id_shift; /* added to the id of each step's context */
    size_t footprint;  /* see unpack_payload */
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
    void (*done)(void *argument);
    void *argument;
};

void schedule_init(struct schedule *schedule, int tag, bool recorded);

/* Frees its steps and its scratch memory. Its result can still be read. */
void schedule_destroy(struct schedule *schedule);

/* These three do nothing with a buffer that has no type. */
void schedule_send(struct schedule *schedule, struct buffer data, int dest,
                   const struct context *context);
void schedule_receive(struct schedule *schedule, struct buffer data, int source,
                      const struct context *context);
void schedule_copy(struct schedule *schedule, struct buffer to, struct buffer from);

void schedule_wait(struct schedule *schedule);

/* out = left op right, where all three have the count and type of `out`. */
void schedule_combine(struct schedule *schedule, struct op *op, char *left, char *right,
                      struct buffer out);

/* Memory that lives as long as the schedule. */
struct buffer schedule_scratch(struct schedule *schedule, MPI_Count count, struct type *type);

/* Runs a recorded schedule, and then `done`, which may destroy it. */
void schedule_start(struct schedule *schedule, void (*done)(void *argument), void *argument);

/* Those that have been started so, and are not over. */
extern size_t background_schedules;

int schedule_result(const struct schedule *schedule);

/* Destroys a schedule, and gives its result. */
int schedule_end(struct schedule *schedule);

/* A transfer that the schedule cannot go on without, or null. */
const struct transfer *schedule_awaited(const struct schedule *schedule);

#endif
