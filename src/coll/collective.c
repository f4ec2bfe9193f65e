/* From a description to its algorithm, in the blocking, nonblocking and persistent forms. */
#include "src/coll/algorithms.h"
#include "src/coll/shared_memory.h"
#include "src/p2p/status.h"
#include "src/shm/wait.h"

#include <stdlib.h>

/* Only TAG_NUMBERS numbers fit in a tag. What follows keeps one from coming round while it is in
 * use. */
static uint32_t *running_in_half_of(struct team *team, uint64_t number)
{
    return &team->running[number / (TAG_NUMBERS / 2) % 2];
}

static bool none_is_running(void *count)
{
    return *(uint32_t *)count == 0;
}

/* A persistent operation may live for ever, so each round of numbers gets new context ids. The
 * standard lets the calls that make one wait for the other ranks. */
static COLD int renew_context_ids(struct team *team)
{
    uint64_t id = team_is_led_here(team) ? job_take_context_ids(1) : 0;
    TRY(collective_run(&(struct collective){team, LEADER_BCAST, .internal = true,
                                            .receive.first = byte_buffer(&id, sizeof id)}));
    team->id_shift = id - context_id_for(team->context.id, TRAFFIC_USER);
    return MPI_SUCCESS;
}

static inline uint64_t begin(const struct collective *collective)
{
    struct team *team = collective->team;
    if (UNLIKELY((team->begun + 1) % (TAG_NUMBERS / 2) == 0))
        wait_until(WAIT_OTHER, none_is_running, running_in_half_of(team, team->begun + 1));
    team->recent[++team->begun % RECENT_COLLECTIVES] = current_site();
    NOTIFY(collective_begins, collective, false);
    return team->begun;
}

/* True if it must wait for every rank, and would not do that by itself. */
static bool needs_barrier(const struct collective *collective)
{
    return policies.collectives_synchronize && collective->kind != BARRIER &&
           (collective->kind != ALLREDUCE || collective->team->local ||
            !buffer_bytes(&collective->send.first));
}

static void plan(struct schedule *schedule, const struct collective *collective)
{
    struct team *team = collective->team;
    const struct blocks *send = &collective->send, *receive = &collective->receive;
    if (UNLIKELY(needs_barrier(collective))) {
        plan_allreduce(schedule, team, byte_buffer(NULL, 0), byte_buffer(NULL, 0), NULL);
        schedule_wait(schedule);
    }
    switch ((enum collective_kind)collective->kind) {
    case BARRIER:
        plan_allreduce(schedule, team, byte_buffer(NULL, 0), byte_buffer(NULL, 0), NULL);
        break;
    case BCAST:
        plan_bcast(schedule, team, receive->first, collective->root);
        break;
    case LEADER_BCAST:
        plan_leader_bcast(schedule, team, receive->first);
        break;
    case GATHER:
        linear_gather(schedule, team, send->first, receive, collective->root);
        break;
    case SCATTER:
        linear_scatter(schedule, team, send, receive->first, collective->root);
        break;
    case ALLGATHER:
        plan_allgather(schedule, team, send->first, receive);
        break;
    case ALLTOALL:
    case ALLTOALLV:
        if (collective->in_place)
            pairwise_alltoall_in_place(schedule, team, receive);
        else
            scattered_alltoall(schedule, team, send, receive);
        break;
    case NEIGHBOR_ALLGATHER:
    case NEIGHBOR_ALLTOALL:
        linear_neighbor_exchange(schedule, collective);
        break;
    case REDUCE:
        plan_reduce(schedule, team, send->first, receive->first, collective->op, collective->root);
        break;
    case ALLREDUCE:
        plan_allreduce(schedule, team, send->first, receive->first, collective->op);
        break;
    case REDUCE_SCATTER:
        plan_reduce_scatter(schedule, collective);
        break;
    case SCAN:
    case EXSCAN:
        recursive_doubling_scan(schedule, collective);
        break;
    }
}

int collective_run(const struct collective *collective)
{
    int tag = collective_tag(begin(collective), false, collective_identity(collective));
    int error =
        UNLIKELY(needs_barrier(collective)) ? USE_MESSAGES : shared_memory_run(collective, tag);
    if (error != USE_MESSAGES)
        return error;
    struct schedule schedule;
    schedule_init(&schedule, tag, false);
    plan(&schedule, collective);
    return schedule_end(&schedule);
}

static void record(struct schedule *schedule, const struct collective *collective, bool persistent)
{
    struct team *team = collective->team;
    uint64_t number = persistent ? ++team->prepared : begin(collective);
    if (persistent)
        NOTIFY(collective_begins, collective, true);
    /* A persistent one keeps the tag that it was made with, and so may start in any order. */
    schedule_init(schedule, collective_tag(number, persistent, collective_identity(collective)),
                  true);
    if (persistent)
        schedule->id_shift = team->id_shift;
    else
        schedule->running = running_in_half_of(team, number);
    plan(schedule, collective);
}

static void complete_request(void *request)
{
    request_complete(request);
}

static int start_request(struct request *request)
{
    schedule_start(request->detail);
    return MPI_SUCCESS;
}

static int request_result(struct request *request, MPI_Status *status)
{
    status_fill_empty(status);
    return schedule_result(request->detail);
}

static void destroy_request(struct request *request)
{
    schedule_destroy(request->detail);
    free(request->detail);
}

static int awaited_rank(const struct request *request, const struct context **context)
{
    const struct transfer *transfer = schedule_awaited(request->detail);
    if (!transfer)
        return MPI_UNDEFINED;
    *context = transfer->context;
    return transfer->peer;
}

int collective_request(const struct collective *collective, bool persistent,
                       struct request **request)
{
    static const struct request_kind kind = {.start = start_request,
                                             .result = request_result,
                                             .destroy = destroy_request,
                                             .awaited = awaited_rank};
    if (UNLIKELY(persistent && (collective->team->prepared + 1) % TAG_NUMBERS == 0))
        TRY(renew_context_ids(collective->team));
    struct schedule *schedule = reallocate(NULL, 1, sizeof *schedule);
    record(schedule, collective, persistent);
    *request = request_new(&kind, collective->team->context.owner, persistent);
    (*request)->detail = schedule;
    schedule->done = complete_request;
    schedule->argument = *request;

    int error = schedule_result(schedule);
    if (error) {
        object_withdraw(&(*request)->object);
    } else if (!persistent) {
        request_begin(*request);
        schedule_start(schedule);
    }
    return error;
}

struct background_bcast {
    struct schedule schedule;
    struct object *owner;
    void (*done)(void *argument);
    void *argument;
};

static void end_background_bcast(void *argument)
{
    struct background_bcast *bcast = argument;
    bcast->done(bcast->argument);
    object_release(bcast->owner);
    schedule_destroy(&bcast->schedule);
    free(bcast);
}

void team_leader_bcast_start(struct team *team, void *data, size_t bytes,
                             void (*done)(void *argument), void *argument)
{
    struct background_bcast *bcast = allocate(1, sizeof *bcast);
    bcast->owner = team->context.owner;
    bcast->done = done;
    bcast->argument = argument;
    object_retain(bcast->owner);

    struct schedule *schedule = &bcast->schedule;
    record(schedule,
           &(struct collective){team, LEADER_BCAST, .internal = true,
                                .receive.first = byte_buffer(data, bytes)},
           false);
    schedule->done = end_background_bcast;
    schedule->argument = bcast;
    schedule_start(schedule);
}
