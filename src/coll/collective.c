/* The blocking, nonblocking and persistent forms of a collective: its tag, and its request. */
#include "src/coll/operation.h"
#include "src/p2p/history.h"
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
    const struct blocks *receive = &collective->receive;
    if (!collective->internal && (receive->first.type || receive->list)) {
        size_t bytes =
            collective->kind >= REDUCE ? block_bytes(receive, 0) : collective_footprint(collective);
        history_note_buffer(current_site(), bytes ? block_at(receive, 0).base : NULL, bytes);
    }
    NOTIFY(collective_begins, collective, false);
    return team->begun;
}

/* The team says so only until its next operation, and this one may be planned later. */
static inline const struct collective *as_agreed(const struct collective *collective,
                                                 struct collective *copy)
{
    if (LIKELY(!collective->team->is_exempt))
        return collective;
    *copy = *collective;
    copy->is_exempt = true;
    return copy;
}

int collective_run(const struct collective *collective)
{
    int tag = collective_tag(begin(collective), false, collective_identity(collective));
    struct collective copy;
    return operation_run(as_agreed(collective, &copy), tag);
}

static struct operation *make_operation(const struct collective *collective, bool persistent)
{
    struct team *team = collective->team;
    uint64_t number = persistent ? ++team->prepared : begin(collective);
    if (persistent)
        NOTIFY(collective_begins, collective, true);
    /* A persistent one keeps the tag that it was made with, and so may start in any order. */
    int tag = collective_tag(number, persistent, collective_identity(collective));
    struct collective copy;
    return operation_new(as_agreed(collective, &copy), tag,
                         persistent ? NULL : running_in_half_of(team, number));
}

static void complete_request(void *request)
{
    request_complete(request);
}

static int start_request(struct request *request)
{
    operation_start(request->detail, complete_request, request);
    return MPI_SUCCESS;
}

static int request_result(struct request *request, MPI_Status *status)
{
    status_fill_empty(status);
    return operation_result(request->detail);
}

static void destroy_request(struct request *request)
{
    operation_free(request->detail);
}

static int awaited_rank(const struct request *request, const struct context **context)
{
    return operation_awaited(request->detail, context);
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
    struct operation *operation = make_operation(collective, persistent);
    *request = request_new(&kind, collective->team->context.owner, persistent);
    (*request)->detail = operation;

    int error = operation_result(operation);
    if (error) {
        object_withdraw(&(*request)->object);
    } else if (!persistent) {
        request_begin(*request);
        start_request(*request);
    }
    return error;
}

struct background_bcast {
    struct operation *operation;
    struct object *owner;
    void (*done)(void *argument);
    void *argument;
};

static void end_background_bcast(void *argument)
{
    struct background_bcast *bcast = argument;
    bcast->done(bcast->argument);
    operation_free(bcast->operation);
    object_release(bcast->owner);
    free(bcast);
}

void team_leader_bcast_start(struct team *team, void *data, size_t bytes,
                             void (*done)(void *argument), void *argument)
{
    struct collective collective = {team, LEADER_BCAST, .internal = true,
                                    .receive.first = byte_buffer(data, bytes)};
    struct background_bcast *bcast = allocate(1, sizeof *bcast);
    *bcast = (struct background_bcast){make_operation(&collective, false), team->context.owner,
                                       done, argument};
    object_retain(bcast->owner);
    operation_start(bcast->operation, end_background_bcast, bcast);
}
