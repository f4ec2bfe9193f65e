/* An operation's way through its stages. A blocking one waits between them; the others are taken
 * on by the progress engine.
 *
 * 1. It waits its turn in its area's queue.
 * 2. If there is no area yet, rank 0 may offer one, by a broadcast of messages.
 * 3. With an area, its shared-memory algorithm runs, pausing whenever it needs another member.
 * 4. Whatever is left, which without an area is everything, goes as messages.
 */
#include "src/coll/operation.h"

#include "src/base/spares.h"
#include "src/coll/shared_memory.h"

#include <stdlib.h>

/* So that a poll takes no longer when thousands of persistent operations are under way. */
#define PAUSED_PER_POLL 8

struct operation {
    enum {
        QUEUED,
        OFFERING,
        IN_AREA,
        AS_MESSAGES
    } stage;
    int tag;
    uint64_t id_shift;
    uint32_t *running;
    void (*done)(void *argument);
    void *argument;
    struct schedule schedule;
    bool is_planned; /* the schedule holds the whole collective */

    area_algorithm *algorithm; /* or null */

    /* But for work.mismatch, the rest is set only if keeps_description says so. */
    struct collective collective;
    struct neighbors neighbors;
    struct area_queue *queue, own_queue;
    struct operation *next; /* in the queue */
    struct link link;       /* in `paused` */
    shared_offset offer;
    struct area_work work;
};

/* ---- Getting an area ---- */

static struct link queues_with_area = EMPTY_LIST(queues_with_area);
static unsigned areas_joined;

/* An area costs a broadcast and some memory, which many communicators would never repay. So rank 0
 * thinks it over each time that the count of runs has doubled. */
static bool offer_is_due(const struct area_queue *queue, const struct team *team)
{
    uint32_t runs = queue->runs + 1;
    bool is_sure_to_repay = team->context.size > 16 || queue != &team->queue;
    return runs >= (is_sure_to_repay ? 1 : 4) && (runs & (runs - 1)) == 0;
}

static bool count_run(struct area_queue *queue, const struct team *team)
{
    bool is_due = offer_is_due(queue, team);
    queue->runs++;
    return is_due;
}

/* Rank 0 asks for more proof the more areas it has. */
static COLD void plan_offer(struct schedule *schedule, const struct area_queue *queue,
                            struct team *team, shared_offset *offer)
{
    bool makes_one = team->context.rank == 0 && queue->runs >= areas_joined / 16;
    *offer = makes_one ? area_create(team->context.size) : 0;
    plan_bcast(schedule, team, byte_buffer(offer, sizeof *offer), 0);
}

static void take_offer(const struct schedule *schedule, struct area_queue *queue,
                       const struct team *team, shared_offset offer)
{
    if (!offer || schedule->mismatch.found)
        return;
    queue->area = area_join(offer, &team->context);
    list_append(&queues_with_area, &queue->link);
    areas_joined++;
}

void area_queue_close(struct area_queue *queue)
{
    /* An operation that the program never completed may yet look at its area. */
    if (!queue->area || queue->first)
        return;
    area_leave(queue->area);
    queue->area = NULL;
    list_remove(&queue->link);
    areas_joined--;
}

void leave_all_areas(void)
{
    LIST_EACH (link, &queues_with_area)
        area_queue_close(CONTAINER_OF(link, struct area_queue, link));
}

/* ---- What all forms share ---- */

static void begin_work(struct area_work *work, const struct collective *collective,
                       struct area *area)
{
    area->operation = (uint32_t)collective->root << IDENTITY_BITS | collective_identity(collective);
    work->collective = collective;
    work->area = area;
    work->done = work->total = work->uncollected = 0;
    work->has_written = work->has_met_stranger = work->is_over = work->mismatch.found = false;
    work->left_over = NULL;
}

static bool resume_work(struct area_work *work, area_algorithm *algorithm)
{
    if (!work->is_over)
        work->is_over = algorithm(work);
    return work->is_over && area_end_operation(work->area);
}

static void plan_left_over(struct schedule *schedule, struct area_work *work)
{
    struct team *team = work->collective->team;
    schedule->footprint = collective_footprint(work->collective);
    scattered_alltoall(schedule, team, &(struct blocks){.list = work->left_over},
                       &(struct blocks){.list = work->left_over + team->context.size});
    free(work->left_over);
}

/* ---- The blocking form ---- */

static bool queue_is_empty(void *queue)
{
    return !((struct area_queue *)queue)->first;
}

static struct area *await_area(struct team *team, int tag)
{
    struct area_queue *queue = &team->queue;
    if (UNLIKELY(queue->first))
        wait_until(WAIT_OTHER, queue_is_empty, queue);
    if (UNLIKELY(!queue->area) && count_run(queue, team)) {
        struct schedule schedule;
        shared_offset offer;
        schedule_init(&schedule, tag, false);
        plan_offer(&schedule, queue, team, &offer);
        take_offer(&schedule, queue, team, offer);
        schedule_destroy(&schedule);
    }
    return queue->area;
}

int operation_run(const struct collective *collective, int tag)
{
    area_algorithm *algorithm = shared_memory_algorithm(collective);
    struct area *area = algorithm ? await_area(collective->team, tag) : NULL;
    struct schedule schedule;
    if (!area) {
        schedule_init(&schedule, tag, false);
        plan_collective(&schedule, collective);
        return schedule_end(&schedule);
    }

    struct area_work work;
    begin_work(&work, collective, area);
    while (!resume_work(&work, algorithm))
        wait_until(WAIT_OTHER, area_can_go_on, area);
    int error = MPI_SUCCESS;
    if (work.left_over) {
        schedule_init(&schedule, tag, false);
        plan_left_over(&schedule, &work);
        error = schedule_end(&schedule);
    }
    return UNLIKELY(work.mismatch.found) ? refuse_mismatch(&work.mismatch) : error;
}

/* ---- In the background ---- */

/* Those at the head of their queues that have not been begun yet, or have paused. */
static struct link paused = EMPTY_LIST(paused);

/* A program may have many inactive persistent operations, and planning again takes little time. */
static void drop_large_plan(struct operation *operation)
{
    if (scratch_bytes(operation->schedule.scratch) >= LARGE_SCRATCH) {
        schedule_destroy(&operation->schedule);
        operation->is_planned = false;
    }
}

static void finish(void *argument)
{
    struct operation *operation = argument;
    if (operation->running)
        --*operation->running;
    else
        drop_large_plan(operation);
    operation->done(operation->argument);
}

static struct schedule *empty_schedule(struct operation *operation)
{
    schedule_destroy(&operation->schedule);
    schedule_init(&operation->schedule, operation->tag, true);
    operation->schedule.id_shift = operation->id_shift;
    operation->is_planned = false;
    return &operation->schedule;
}

static void plan_whole(struct operation *operation, const struct collective *collective)
{
    plan_collective(empty_schedule(operation), collective);
    operation->is_planned = !operation->schedule.out_of_memory;
}

static void start_messages(struct operation *operation)
{
    if (!operation->is_planned)
        plan_whole(operation, &operation->collective);
    schedule_start(&operation->schedule, finish, operation);
}

static void leave_queue(struct operation *operation)
{
    if ((operation->queue->first = operation->next))
        list_append(&paused, &operation->next->link);
    operation->stage = AS_MESSAGES;
    pending_work--;
}

static void resume(struct operation *operation)
{
    if (!resume_work(&operation->work, operation->algorithm)) {
        list_append(&paused, &operation->link);
        return;
    }
    leave_queue(operation);
    if (operation->work.left_over) {
        plan_left_over(empty_schedule(operation), &operation->work);
        schedule_start(&operation->schedule, finish, operation);
    } else {
        finish(operation);
    }
}

static void begin(struct operation *operation)
{
    if (operation->queue->area) {
        operation->stage = IN_AREA;
        atomic64 *starts = &operation->queue->area->member->starts;
        store_relaxed(starts, load_relaxed(starts) + 1);
        begin_work(&operation->work, &operation->collective, operation->queue->area);
        resume(operation);
        return;
    }
    leave_queue(operation);
    start_messages(operation);
}

static void begin_after_offer(void *argument)
{
    struct operation *operation = argument;
    take_offer(&operation->schedule, operation->queue, operation->collective.team,
               operation->offer);
    begin(operation);
}

static void take_turn(struct operation *operation)
{
    struct team *team = operation->collective.team;
    if (operation->queue->area || !count_run(operation->queue, team)) {
        begin(operation);
        return;
    }
    operation->stage = OFFERING;
    plan_offer(empty_schedule(operation), operation->queue, team, &operation->offer);
    schedule_start(&operation->schedule, begin_after_offer, operation);
}

static bool can_go_on(const struct operation *operation)
{
    return operation->stage == QUEUED || area_can_go_on(operation->work.area);
}

/* Looks at the first few, and sends those that must still wait to the back. */
static bool advance_paused(void)
{
    for (int looks = 0; looks < PAUSED_PER_POLL && !list_is_empty(&paused); looks++) {
        struct operation *operation = CONTAINER_OF(paused.next, struct operation, link);
        if (can_go_on(operation)) {
            list_remove(&operation->link);
            (operation->stage == QUEUED ? take_turn : resume)(operation);
            return true;
        }
        if (paused.next == paused.previous)
            break;
        list_remove(&operation->link);
        list_append(&paused, &operation->link);
    }
    return false;
}

/* Looks at all, and brings those that can go on to the front. */
static bool all_stay_paused(void)
{
    bool stay = true;
    LIST_EACH (link, &paused) {
        if (can_go_on(CONTAINER_OF(link, struct operation, link))) {
            list_remove(link);
            list_append(paused.next, link);
            stay = false;
        }
    }
    return stay;
}

void operation_start(struct operation *operation, void (*done)(void *argument), void *argument)
{
    static struct progress_hook hook = {.advance = advance_paused, .may_sleep = all_stay_paused};
    operation->done = done;
    operation->argument = argument;
    if (operation->running)
        ++*operation->running;
    else
        NOTIFY(collective_restarted, &operation->collective);
    if (!operation->algorithm) {
        start_messages(operation);
        return;
    }

    progress_add(&hook);
    pending_work++;
    struct area_queue *queue = operation->queue;
    operation->stage = QUEUED;
    operation->next = NULL;
    operation->work.mismatch.found = operation->schedule.mismatch.found = false;
    if (queue->first) {
        queue->last = queue->last->next = operation;
    } else {
        queue->last = queue->first = operation;
        take_turn(operation);
    }
}

/* ---- Making and ending one ---- */

DEFINE_SPARES(spare_operations, sizeof(struct operation))

INLINE void for_each_type(const struct blocks *blocks, int count, void (*visit)(struct object *))
{
    for (int i = 0; blocks->list && i < count; i++)
        visit(&blocks->list[i].type->object);
    if (blocks->first.type)
        visit(&blocks->first.type->object);
}

INLINE void for_each_object(const struct collective *collective, void (*visit)(struct object *))
{
    for_each_type(&collective->send, send_peers(collective), visit);
    for_each_type(&collective->receive, receive_peers(collective), visit);
    if (!is_neighborly(collective->kind) && collective->op)
        visit(&collective->op->object);
}

static void copy_list(struct blocks *blocks, int count)
{
    if (blocks->list)
        blocks->list = count ? duplicate(blocks->list, count, sizeof *blocks->list) : NULL;
}

/* A nonblocking one that is all messages has no more use for it once they are recorded. */
static bool keeps_description(const struct operation *operation)
{
    return operation->algorithm || !operation->running;
}

static void keep_description(struct operation *operation, const struct collective *collective)
{
    operation->collective = *collective;
    if (is_neighborly(collective->kind)) {
        operation->neighbors = *collective->neighbors;
        operation->collective.neighbors = &operation->neighbors;
    }
    copy_list(&operation->collective.send, send_peers(collective));
    copy_list(&operation->collective.receive, receive_peers(collective));
    for_each_object(collective, object_retain);
    operation->own_queue = (struct area_queue){0};
    operation->queue = operation->running ? &collective->team->queue : &operation->own_queue;
}

struct operation *operation_new(const struct collective *collective, int tag, uint32_t *running)
{
    struct operation *operation = spare_take(&spare_operations);
    operation->stage = AS_MESSAGES;
    operation->tag = tag;
    operation->id_shift = running ? 0 : collective->team->id_shift;
    operation->running = running;
    operation->is_planned = operation->work.mismatch.found = false;
    schedule_init(&operation->schedule, tag, true);
    operation->algorithm = shared_memory_algorithm(collective);
    const struct area_queue *queue = &collective->team->queue;
    /* Now, if it is sure to need the messages, so that a shortage of memory fails this call. */
    if (!operation->algorithm ||
        (running && !queue->area && !queue->first && !offer_is_due(queue, collective->team)))
        plan_whole(operation, collective);
    if (!running)
        drop_large_plan(operation);
    if (keeps_description(operation))
        keep_description(operation, collective);
    return operation;
}

void operation_free(struct operation *operation)
{
    schedule_destroy(&operation->schedule);
    if (keeps_description(operation)) {
        area_queue_close(&operation->own_queue);
        for_each_object(&operation->collective, object_release);
        free(operation->collective.send.list);
        free(operation->collective.receive.list);
    }
    spare_give_back(&spare_operations, operation);
}

int operation_result(const struct operation *operation)
{
    return UNLIKELY(operation->work.mismatch.found) ? refuse_mismatch(&operation->work.mismatch)
                                                    : schedule_result(&operation->schedule);
}

/* Whoever comes last writes a result, so it waits for a member that has not come. */
static int member_behind(const struct area *area)
{
    for (int rank = 0; rank < area->context->size; rank++)
        if (load_relaxed(&area->shared->members[rank].starts) < load_relaxed(&area->member->starts))
            return rank;
    return MPI_ANY_SOURCE;
}

int operation_awaited(const struct operation *operation, const struct context **context)
{
    if (operation->stage == QUEUED)
        operation = operation->queue->first;
    if (operation->stage == IN_AREA) {
        const struct area *area = operation->work.area;
        *context = area->context;
        return area->awaited.writer == RESULTS ? member_behind(area) : area->awaited.writer;
    }
    const struct transfer *transfer = schedule_awaited(&operation->schedule);
    if (!transfer)
        return MPI_UNDEFINED;
    *context = transfer->context;
    return transfer->peer;
}
