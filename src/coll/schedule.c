/* Doing the steps of a schedule, at once or in the background. */
#include "src/coll/schedule.h"

#include "src/base/spares.h"
#include "src/coll/algorithms.h"
#include "src/shm/wait.h"

#include <stdio.h>
#include <stdlib.h>

enum step_action {
    SEND,
    RECEIVE,
    WAIT,
    COPY,
    COMBINE,
};

/* A recorded step retains its datatypes and its operator. */
struct step {
    enum step_action action;
    int peer;
    struct buffer data; /* what is sent, or written */
    union {
        const struct context *context;
        struct buffer from;
        struct {
            struct op *op;
            char *left, *right;
        };
    };
};

struct pending {
    struct link link;
    struct schedule *schedule;
    struct context context;
    struct transfer transfer;
};

#define FEW_STEPS 8

DEFINE_SPARES(spare_pendings, sizeof(struct pending))
DEFINE_SPARES(spare_steps, FEW_STEPS * sizeof(struct step))

size_t background_schedules;

/* Recorded schedules whose round has ended. */
static struct link ready = EMPTY_LIST(ready);

static void count_finished(struct transfer *transfer)
{
    struct schedule *schedule = CONTAINER_OF(transfer, struct pending, transfer)->schedule;
    if (--schedule->unfinished == 0 && schedule->recorded)
        list_append(&ready, &schedule->ready);
}

static void start_transfer(struct schedule *schedule, const struct step *step)
{
    struct pending *pending = spare_take(&spare_pendings);
    struct transfer *transfer = &pending->transfer;
    pending->schedule = schedule;
    pending->context = *step->context;
    pending->context.id += schedule->id_shift;
    list_append(&schedule->transfers, &pending->link);
    if (step->action == SEND)
        send_start(transfer, &step->data, step->peer, schedule->tag, &pending->context,
                   SEND_STANDARD);
    else
        receive_block_start(transfer, &step->data, step->peer, schedule->tag, &pending->context,
                            schedule->footprint);
    if (!transfer->done) {
        transfer->when_done = count_finished;
        schedule->unfinished++;
    }
}

static void end_round(struct schedule *schedule)
{
    LIST_EACH (link, &schedule->transfers) {
        struct pending *pending = CONTAINER_OF(link, struct pending, link);
        const struct transfer *transfer = &pending->transfer;
        size_t expected = buffer_bytes(&transfer->buffer);
        if (!transfer->is_send && transfer->message_bytes != expected && !schedule->mismatch.found)
            schedule->mismatch = (struct mismatch){
                true,
                transfer->peer,
                transfer->message_bytes,
                expected,
                transfer->process,
                transfer->sender_site,
                .may_be_pieces = kind_in_tag(schedule->tag) >= REDUCE &&
                                 MAX(transfer->message_bytes, expected) >= LARGE_BLOCK};
        spare_give_back(&spare_pendings, pending);
    }
    list_init(&schedule->transfers);
}

static void copy(struct schedule *schedule, const struct buffer *to, const struct buffer *from)
{
    size_t sent = buffer_bytes(from), expected = buffer_bytes(to);
    check_amount(&schedule->mismatch, MPI_PROC_NULL, sent, expected);
    if (to->base == from->base && to->type == from->type)
        return;
    NOTIFY(step_copies, sent);
    RUN_ASIDE(sent, copy_locally(to, from, 0, MIN(sent, expected), schedule->footprint));
}

static inline void perform(struct schedule *schedule, const struct step *step)
{
    switch (step->action) {
    case SEND:
        if (schedule->id_shift || !send_now(&step->data, step->peer, schedule->tag, step->context))
            start_transfer(schedule, step);
        break;
    case RECEIVE:
        start_transfer(schedule, step);
        break;
    case WAIT:
        end_round(schedule);
        break;
    case COPY:
        copy(schedule, &step->data, &step->from);
        break;
    case COMBINE:
        NOTIFY(step_copies, buffer_bytes(&step->data));
        op_combine(step->op, step->left, step->right, step->data.base, step->data.count,
                   step->data.type);
        break;
    }
}

INLINE void for_each_object(const struct step *step, void (*visit)(struct object *))
{
    if (step->action != WAIT)
        visit(&step->data.type->object);
    if (step->action == COPY)
        visit(&step->from.type->object);
    if (step->action == COMBINE)
        visit(&step->op->object);
}

INLINE void record(struct schedule *schedule, const struct step *step)
{
    if (!schedule->steps) {
        schedule->step_capacity = FEW_STEPS;
        schedule->steps = spare_take(&spare_steps);
    } else if (schedule->step_count == schedule->step_capacity) {
        schedule->step_capacity *= 2;
        schedule->steps = reallocate(schedule->steps, schedule->step_capacity, sizeof *step);
    }
    schedule->steps[schedule->step_count++] = *step;
    for_each_object(step, object_retain);
}

static inline void add(struct schedule *schedule, const struct step *step)
{
    if (UNLIKELY(schedule->out_of_memory) && step->action != WAIT)
        return;
    if (schedule->recorded)
        record(schedule, step);
    else
        perform(schedule, step);
}

void schedule_send(struct schedule *schedule, struct buffer data, int dest,
                   const struct context *context)
{
    if (dest != MPI_PROC_NULL && data.type)
        add(schedule, &(struct step){SEND, dest, data, .context = context});
}

void schedule_receive(struct schedule *schedule, struct buffer data, int source,
                      const struct context *context)
{
    if (source != MPI_PROC_NULL && data.type)
        add(schedule, &(struct step){RECEIVE, source, data, .context = context});
}

static bool round_is_over(void *schedule)
{
    return ((struct schedule *)schedule)->unfinished == 0;
}

void schedule_wait(struct schedule *schedule)
{
    if (schedule->unfinished)
        wait_until(WAIT_ROUND, round_is_over, schedule);
    add(schedule, &(struct step){.action = WAIT});
}

void schedule_copy(struct schedule *schedule, struct buffer to, struct buffer from)
{
    if (to.type)
        add(schedule, &(struct step){COPY, .data = to, .from = from});
}

void schedule_combine(struct schedule *schedule, struct op *op, char *left, char *right,
                      struct buffer out)
{
    if (out.count > 0)
        add(schedule, &(struct step){COMBINE, .data = out, .op = op, .left = left, .right = right});
}

struct buffer schedule_scratch(struct schedule *schedule, MPI_Count count, struct type *type)
{
    struct buffer buffer = {NULL, count, type};
    if (buffer_bytes(&buffer) &&
        scratch_add(&schedule->scratch, &buffer, count, type) != MPI_SUCCESS)
        schedule->out_of_memory = true;
    return buffer;
}

static void have_no_steps(struct schedule *schedule)
{
    schedule->step_count = schedule->step_capacity = 0;
    schedule->scratch = NULL;
    schedule->steps = NULL;
}

void schedule_init(struct schedule *schedule, int tag, bool recorded)
{
    schedule->tag = tag;
    schedule->id_shift = schedule->footprint = 0;
    schedule->recorded = recorded;
    schedule->out_of_memory = schedule->mismatch.found = false;
    list_init(&schedule->transfers);
    schedule->unfinished = 0;
    have_no_steps(schedule);
}

void schedule_destroy(struct schedule *schedule)
{
    for (int i = 0; i < schedule->step_count; i++)
        for_each_object(&schedule->steps[i], object_release);
    if (schedule->step_capacity == FEW_STEPS)
        spare_give_back(&spare_steps, schedule->steps);
    else if (schedule->steps)
        free(schedule->steps);
    if (schedule->scratch)
        scratch_free(schedule->scratch);
    have_no_steps(schedule);
}

/* Goes on until a round has to be waited for. */
static void advance(struct schedule *schedule)
{
    /* A long step lets other threads in. The extra count keeps them from resuming us. */
    schedule->unfinished++;
    for (; schedule->next_step < schedule->step_count; schedule->next_step++) {
        const struct step *step = &schedule->steps[schedule->next_step];
        if (step->action == WAIT && schedule->unfinished > 1)
            break;
        perform(schedule, step);
    }
    if (--schedule->unfinished > 0)
        return;
    ASSERT(list_is_empty(&schedule->transfers)); /* every algorithm waits for its last round */
    pending_work--;
    background_schedules--;
    schedule->done(schedule->argument);
}

static bool advance_ready(void)
{
    bool advanced = !list_is_empty(&ready);
    while (!list_is_empty(&ready)) {
        struct schedule *schedule = CONTAINER_OF(ready.next, struct schedule, ready);
        list_remove(&schedule->ready);
        advance(schedule);
    }
    return advanced;
}

static bool nothing_is_ready(void)
{
    return list_is_empty(&ready);
}

void schedule_start(struct schedule *schedule, void (*done)(void *argument), void *argument)
{
    static struct progress_hook hook = {.advance = advance_ready, .may_sleep = nothing_is_ready};
    progress_add(&hook);
    pending_work++;
    background_schedules++;
    schedule->done = done;
    schedule->argument = argument;
    schedule->next_step = 0;
    schedule->mismatch.found = false;
    advance(schedule);
}

int refuse_mismatch(const struct mismatch *mismatch)
{
    char who[32];
    if (mismatch->sender >= 0)
        snprintf(who, sizeof who, "rank %d", mismatch->sender);
    else
        snprintf(who, sizeof who, mismatch->sender == MPI_PROC_NULL ? "this rank" : "another rank");
    if (mismatch->may_be_pieces)
        record_error(MPI_ERR_TRUNCATE, "%s passes another amount of data than this rank", who);
    else
        record_error(MPI_ERR_TRUNCATE, "%s sends %zu bytes where %s expects %zu", who,
                     mismatch->sent, mismatch->sender == MPI_PROC_NULL ? "it" : "this rank",
                     mismatch->expected);
    error_suspect(mismatch->sender == MPI_PROC_NULL ? MISTAKE_UNEQUAL_SIDES
                                                    : MISTAKE_UNEQUAL_AMOUNTS);
    if (mismatch->sender_site)
        error_relate("the data was sent by", mismatch->process, mismatch->sender_site);
    return MPI_ERR_TRUNCATE;
}

int schedule_result(const struct schedule *schedule)
{
    if (UNLIKELY(schedule->out_of_memory))
        return fail(MPI_ERR_NO_MEM, "there is no memory for a temporary copy of the data");
    return UNLIKELY(schedule->mismatch.found) ? refuse_mismatch(&schedule->mismatch) : MPI_SUCCESS;
}

int schedule_end(struct schedule *schedule)
{
    ASSERT(list_is_empty(&schedule->transfers)); /* they point to it, and it is about to go */
    int error = schedule_result(schedule);
    schedule_destroy(schedule);
    return error;
}

const struct transfer *schedule_awaited(const struct schedule *schedule)
{
    LIST_EACH (link, &schedule->transfers) {
        const struct transfer *transfer = &CONTAINER_OF(link, struct pending, link)->transfer;
        if (!transfer->done)
            return transfer;
    }
    return NULL;
}
