/* Works out from the list of waiters what this rank waits for, and whom. */
#include "instruments/report/statement.h"

#include "call_ids.h"
#include "instruments/report/fatal.h"
#include "instruments/report/finding.h"
#include "instruments/report/ignored_errors.h"
#include "instruments/report/near_miss.h"
#include "instruments/report/overrun.h"
#include "instruments/report/polling.h"
#include "instruments/report/python.h"
#include "instruments/report/stuck_threads.h"
#include "io/file.h"
#include "rma/waits.h"
#include "src/base/settings.h"
#include "src/base/threads.h"
#include "src/p2p/history.h"
#include "src/p2p/partitioned.h"
#include "src/shm/cleanup.h"
#include "src/shm/exit_status.h"

#include <stdio.h>
#include <string.h>

#define REQUESTS_SHOWN 3
#define LOOK_INTERVAL_NS UINT64_C(100000000)

/* A statement stays true of the first obstacle. Later ones only add to who is awaited. */
static bool meet(struct statement *statement, enum obstacle obstacle)
{
    bool first = statement->obstacle == OBSTACLE_NONE;
    if (first)
        statement->obstacle = obstacle;
    return first;
}

static struct team_progress progress_of(const struct comm *comm)
{
    struct team_progress progress = {
        comm->context.id, first_process_of(comm), comm->team.begun, {0}};
    memcpy(progress.recent, comm->team.recent, sizeof progress.recent);
    return progress;
}

/* The number of the latest collective that this call began on the communicator, or 0. */
static uint64_t number_begun_by(const struct comm *comm, call_site site)
{
    for (uint64_t back = 0; back < MIN(comm->team.begun, RECENT_COLLECTIVES); back++)
        if (comm->team.recent[(comm->team.begun - back) % RECENT_COLLECTIVES] == site)
            return comm->team.begun - back;
    return 0;
}

/* A call on a file works on a communicator that is none of its arguments. */
static struct comm *comm_used_by(const struct call *call)
{
    const struct file *file = argument_of_kind(call, PARAMETER_FILE);
    return file ? file->comm : argument_of_kind(call, PARAMETER_COMM);
}

static void await_group(struct statement *statement, const struct group *group)
{
    for (int rank = 0; group && rank < group->size; rank++)
        if (group->processes[rank] != self->index)
            process_set_add(&statement->awaited, group->processes[rank]);
}

static void await_rank(struct statement *statement, const struct context *context, int rank)
{
    if (rank >= 0) {
        process_set_add(&statement->awaited, context->processes[rank]);
    } else if (rank == MPI_ANY_SOURCE) {
        statement->needs_any = true;
        for (int other = 0; other < context->size; other++)
            if (context->processes[other] != self->index)
                process_set_add(&statement->awaited, context->processes[other]);
    }
}

/* Reports name ranks as MPI_COMM_WORLD does, but a call's arguments may not. */
static void translate_rank(struct statement *statement, const struct context *context, int rank)
{
    if (statement->obstacle == OBSTACLE_NONE && rank >= 0 &&
        context->processes[rank] != world_of(self)->first_process + rank)
        finding_mention(&statement->account, THIS_PROCESS, 0,
                        "(rank %d of that communicator is %s)", rank,
                        process_name(context->processes[rank]).text);
}

/* The places of a spawned world may have had other owners. */
static void count_receipts(struct statement *statement, const struct context *context, int rank)
{
    statement->partner = rank >= 0 ? context->processes[rank] : MPI_ANY_SOURCE;
    if (!is_users_context(context->id))
        return;
    int64_t received = 0;
    for (int other = MAX(rank, 0); other < (rank >= 0 ? rank + 1 : context->size); other++) {
        int process = context->processes[other];
        if (process_at(process)->world != self->world)
            return;
        received += (int64_t)history.from[process].count;
    }
    statement->received = received;
    statement->latest_received = rank >= 0 ? history.from[statement->partner].latest : 0;
}

static void await_message(struct statement *statement, const struct context *context,
                          const struct envelope *pattern)
{
    translate_rank(statement, context, pattern->source);
    if (meet(statement, OBSTACLE_RECEIVE) && comm_of(context->owner)) {
        statement->team = progress_of(comm_of(context->owner));
        count_receipts(statement, context, pattern->source);
    }
    await_rank(statement, context, pattern->source);
    near_miss_of_receive(statement, context, pattern);
}

/* --explore and --replay may also have set the policies. */
static const char *this_way(void)
{
    return settings.check ? "With --check" : "In this run";
}

static const char *the_plain_way(void)
{
    return settings.check ? "without --check" : "in a plain run";
}

static void explain_standard_send(struct statement *statement, const struct transfer *send)
{
    if (policies.never_buffer && !site_is_exempt(send->site))
        APPEND(statement->reason,
               "%s, standard sends are not buffered, as MPI allows. If this program works "
               "%s, it does so only by luck, and hangs once its messages are larger.",
               this_way(), the_plain_way());
    else if (send->message_bytes > (size_t)settings.eager_limit && settings.eager_limit)
        APPEND(
            statement->reason,
            "A send of %zu bytes is too large to be buffered, so it waits for its receive. Smaller "
            "ones may work by luck; mpiexec --check finds this at any size.",
            send->message_bytes);
}

static void await_transfer(struct statement *statement, const struct transfer *transfer)
{
    if (!transfer->is_send) {
        await_message(statement, transfer->context, &transfer->entry.envelope);
        return;
    }
    translate_rank(statement, transfer->context, transfer->peer);
    if (meet(statement, OBSTACLE_SEND)) {
        count_receipts(statement, transfer->context, transfer->peer);
        if (transfer->mode != SEND_SYNCHRONOUS && !(transfer->context->id & CONTEXT_PARTITIONED))
            explain_standard_send(statement, transfer);
    }
    await_rank(statement, transfer->context, transfer->peer);
}

static void await_collective(struct statement *statement, const struct comm *comm, call_site site)
{
    if (!meet(statement, OBSTACLE_COLLECTIVE) || !comm)
        return;
    statement->team = progress_of(comm);
    statement->collective = site;
    statement->number = number_begun_by(comm, site);
    if (policies.collectives_synchronize && !comm->team.is_exempt &&
        !(site_info(site)->flags & CALL_WAITS_FOR_ALL))
        APPEND(statement->reason,
               "%s, every collective waits for all its ranks, as MPI allows. If this "
               "program works %s, it does so only by luck.",
               this_way(), the_plain_way());
    await_group(statement, comm->group);
    await_group(statement, comm->remote);
}

/* True if the request has not got as far as its message. */
static bool await_partitions(struct statement *statement, const struct request *request)
{
    const struct partitions *partitions = request->detail;
    struct finding *account = &statement->account;
    bool is_unpaired = !request->transfer.is_send && !partitions->pairing.done;
    if (is_unpaired)
        await_message(statement, &partitions->pairing_context, &partitions->pairing.entry.envelope);
    if (is_unpaired && !account->explanation[0]) {
        APPEND(account->explanation,
               "No MPI_Psend_init is left to pair with the receive of %s (%s).", own_name().text,
               place_phrase(self->index, request->object.created).text);
        APPEND(account->advice,
               "Partitioned requests with the same ranks, tag and communicator pair in the order "
               "that they are made. One that is never started counts too.");
    } else if (partitions->unready && meet(statement, OBSTACLE_OTHER) && !account->explanation[0]) {
        APPEND(account->explanation, "%s has not marked %d of its %d partitions as ready.",
               own_name().text, partitions->unready, partitions->count);
        APPEND(account->advice, "Call MPI_Pready for each partition, after each MPI_Start.");
    }
    return is_unpaired || partitions->unready;
}

static void await_request(struct statement *statement, const struct request *request,
                          const char *label)
{
    call_site site = request->object.created;
    const struct context *context = NULL;
    int rank = request->kind->awaited ? request->kind->awaited(request, &context) : MPI_UNDEFINED;
    bool is_transfer = request->kind->has_transfer;
    struct phrase call = is_transfer ? describe_transfer(&request->transfer, site)
                                     : describe_request(request, request->owner);
    if (label)
        finding_mention(&statement->account, THIS_PROCESS, site, "%s %s", label, call.text);

    bool is_collective = site_info(site)->flags & CALL_COLLECTIVE;
    if (request->kind == &partitioned_kind && await_partitions(statement, request))
        return;
    if (is_transfer) {
        await_transfer(statement, &request->transfer);
        return;
    }
    if (is_collective && !request->persistent && comm_of(request->owner))
        await_collective(statement, comm_of(request->owner), site);
    if (meet(statement, is_collective ? OBSTACLE_COLLECTIVE : OBSTACLE_OTHER) && is_collective &&
        request->persistent)
        APPEND(statement->reason,
               "Every rank must start a persistent collective, and as often as the others.");
    if (rank != MPI_UNDEFINED && statement->collective != site)
        await_rank(statement, context, rank);
}

static void await_requests(struct statement *statement, const struct request_set *set, bool any)
{
    int stuck = 0;
    for (int i = 0; i < set->count; i++) {
        const struct request *request = active_request(set->handles[i]);
        if (!request || request->complete)
            continue;
        char label[48] = "stuck on";
        if (set->count > 1)
            APPEND(label, " request %d,", i);
        await_request(statement, request, ++stuck <= REQUESTS_SHOWN ? label : NULL);
    }
    if (stuck > REQUESTS_SHOWN)
        finding_mention(&statement->account, THIS_PROCESS, 0, "and on %d more",
                        stuck - REQUESTS_SHOWN);
    statement->needs_any |= any && stuck > 1;
}

static void await_window(struct statement *statement, const struct window_wait *wait)
{
    meet(statement, wait->kind == FOR_LOCK      ? OBSTACLE_LOCK
                    : wait->kind == FOR_BARRIER ? OBSTACLE_COLLECTIVE
                                                : OBSTACLE_EPOCH);
    for (int rank = 0; rank < wait->window->size; rank++) {
        call_site locked;
        if (!window_wait_needs(wait, rank, &locked))
            continue;
        int process = wait->window->group->processes[rank];
        process_set_add(&statement->awaited, process);
        if (locked && !statement->account.explanation[0])
            APPEND(statement->account.explanation,
                   "%s holds the lock that %s waits for: it took it at %s.",
                   process_name(process).text, own_name().text, place_phrase(process, locked).text);
    }
}

/* Flushing a buffer, and the start of MPI_Finalize, wait for sends that have no request. */
static void await_pending_sends(struct statement *statement)
{
    int shown = 0;
    LIST_EACH (link, &pending_sends) {
        const struct transfer *send = CONTAINER_OF(link, struct transfer, entry.link);
        if (meet(statement, OBSTACLE_SEND) && site_info(send->site)->flags & CALL_BUFFERED)
            APPEND(statement->reason, "Detaching or flushing a buffer waits until its messages "
                                      "have left, which may be only once they are received.");
        await_rank(statement, send->context, send->peer);
        if (shown++ < REQUESTS_SHOWN)
            finding_mention(&statement->account, THIS_PROCESS, send->site, "stuck on %s",
                            describe_transfer(send, send->site).text);
    }
}

static void await_rest_of_call(struct statement *statement, const struct call *call)
{
    const struct comm *comm = comm_used_by(call);
    if (!(site_info(call->site)->flags & CALL_COLLECTIVE) || !comm) {
        await_pending_sends(statement);
        return;
    }
    const union argument *root = argument_named(call, NAMED_ROOT);
    if (root && !comm->remote && statement->obstacle == OBSTACLE_NONE)
        statement->root = (int)root->number;
    await_collective(statement, comm, call->site);
}

static void await(struct statement *statement, const struct waiter *waiter)
{
    switch (waiter->kind) {
    case WAIT_TRANSFER:
        await_transfer(statement, waiter->argument);
        break;
    case WAIT_PROBE:
        if (comm_used_by(waiter->call))
            await_message(statement, &comm_used_by(waiter->call)->context, waiter->argument);
        break;
    case WAIT_ALL_REQUESTS:
    case WAIT_ANY_REQUEST:
        await_requests(statement, waiter->argument, waiter->kind == WAIT_ANY_REQUEST);
        break;
    case WAIT_WINDOW:
        await_window(statement, waiter->argument);
        break;
    case WAIT_FINALIZE:
        meet(statement, OBSTACLE_FINALIZE);
        break;
    case WAIT_ROUND:
    case WAIT_OTHER:
        await_rest_of_call(statement, waiter->call);
        break;
    }
    meet(statement, OBSTACLE_OTHER);
}

static void list_teams(struct statement *statement)
{
    for (uint32_t index = 0; index < handle_count; index++) {
        struct comm *comm = comm_of(handle_table[index].object);
        if (comm && comm->object.references && comm->group &&
            statement->team_count < (int)LENGTH(statement->teams))
            statement->teams[statement->team_count++] = progress_of(comm);
    }
}

static void mention_waiter(struct finding *account, const struct waiter *waiter)
{
    if (waiter->call == this_thread.call)
        finding_mention_this_thread(account);
    else
        finding_mention(account, THIS_PROCESS, waiter->call->site, "%s",
                        describe_call(waiter->call).text);
}

/* A thread that waits for any source is usually idle, and seldom the cause. */
static bool is_listener(const struct waiter *waiter)
{
    if (waiter->kind == WAIT_PROBE)
        return ((const struct envelope *)waiter->argument)->source == MPI_ANY_SOURCE;
    const struct transfer *transfer = waiter->argument;
    return waiter->kind == WAIT_TRANSFER && !transfer->is_send &&
           transfer->entry.envelope.source == MPI_ANY_SOURCE;
}

/* Listeners come last. The last row is kept for the count of threads that got none. */
static void await_threads(struct statement *statement)
{
    struct finding *account = &statement->account;
    int last_row = LENGTH(account->mentions) - 1, left_out = 0;
    for (int listeners = false; listeners <= true; listeners++) {
        LIST_EACH (link, &waiters) {
            const struct waiter *waiter = CONTAINER_OF(link, struct waiter, link);
            if (waiter->over || !waiter->call || is_listener(waiter) != listeners)
                continue;
            if (account->mention_count < last_row)
                mention_waiter(account, waiter);
            else
                left_out++;
            await(statement, waiter);
        }
    }
    if (left_out) {
        account->mention_count = last_row;
        finding_mention(account, THIS_PROCESS, 0, "and %d more %s in MPI", left_out,
                        left_out == 1 ? "thread" : "threads");
    }
}

/* 0 if no other thread can end the wait. */
static uint64_t weigh_doubt(void)
{
    return other_threads_are_stuck() ? 0 : only_daemons_may_wake() ? SLIGHT_DOUBT_NS : DOUBT_NS;
}

/* `poll` is null unless this thread is in one. */
static void fill_in_waits(struct statement *statement, uint64_t doubt_ns, const struct waiter *poll)
{
    static uint32_t questions;
    uint32_t sleeps = load_acquire32(&self->doorbell) / DOORBELL_STATES;
    statement->doorbell = sleeps * DOORBELL_STATES + ASLEEP;
    statement->wake_ups = sleeps - ++questions;
    statement->doubt_ns = doubt_ns;
    statement->root = statement->stray_sender = -1;
    statement->partner = MPI_PROC_NULL;
    statement->received = -1;
    statement->has_posted_receive = posted_queue.length;
    statement->holds_messages = unexpected_queue.length;
    if (poll) {
        statement->polls = true;
        statement->doorbell = UINT32_MAX; /* which names no sleep */
        mention_waiter(&statement->account, poll);
        await(statement, poll);
    }
    await_threads(statement);
    near_miss_of_rank(statement);
    list_teams(statement);
    if (statement->obstacle == OBSTACLE_FINALIZE)
        statement->has_called_exit = python_mention_exit(&statement->account);
    if (!doubt_ns && heap_is_damaged()) {
        statement->heap_is_damaged = true;
        statement->account.explanation[0] = '\0';
        explain_overrun(&statement->account);
    }
    /* The process is about to be killed. Its output should not go with it. */
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
}

/* Null if there is no question. */
static struct statement *begin_statement(void)
{
    if (!compare_swap32(&note_of_process(self)->question, QUESTION_OPEN, QUESTION_TAKEN))
        return NULL;
    publish_modules();
    if (!note_of_process(self)->statement) {
        note_of_process(self)->statement = shared_allocate_or_die(sizeof(struct statement));
        cleanup_add(self->world, note_of_process(self)->statement, sizeof(struct statement),
                    ONCE_FORGOTTEN);
    }
    return memset(shared_at(note_of_process(self)->statement), 0, sizeof(struct statement));
}

bool statement_give_from_handler(void)
{
    struct statement *statement = begin_statement();
    if (statement) {
        finding_mention_this_thread(&statement->account);
        store_release32(&note_of_process(self)->question, QUESTION_NONE);
    }
    return statement;
}

static void give(uint64_t doubt_ns, const struct waiter *poll)
{
    /* A script that has failed may wait on its way out, but the exception is the cause. */
    end_if_script_failed();
    report_ignored_error();
    struct statement *statement = begin_statement();
    if (statement) {
        fill_in_waits(statement, doubt_ns, poll);
        store_release32(&note_of_process(self)->question, QUESTION_NONE);
    }
}

/* ---- Without mpiexec, a process questions itself ---- */

static bool answer(void);
static uint64_t alarm_ns(void);
static struct progress_hook hook = {.may_sleep = answer, .alarm_ns = alarm_ns};

static uint64_t next_look_ns;
static int looks_since_last_call;

static void note_call(struct call *call, int error)
{
    (void)call;
    (void)error;
    looks_since_last_call = 0;
}

/* A thread that is running now may get stuck later, and no doorbell rings for that. */
static bool is_time_to_look(void)
{
    static const struct events events = {.call_ends = note_call};
    if (!threads_multiple)
        return true;
    if (!next_look_ns)
        listen_to_events(&events);
    if (now_ns() < next_look_ns)
        return false;
    next_look_ns = now_ns() + LOOK_INTERVAL_NS;
    return true;
}

static void look_for_deadlock_alone(void)
{
    static bool warned;
    uint64_t news_ns;
    if (!is_time_to_look() || !progress_may_sleep(&hook, &news_ns) || news_ns)
        return;
    uint64_t doubt_ns = weigh_doubt();
    if (doorbell_state(load_acquire32(&self->doorbell)) != DROWSY || job->launcher_pid)
        return;
    if (doubt_ns && (warned || ++looks_since_last_call * LOOK_INTERVAL_NS <= doubt_ns))
        return;
    store_release32(&note_of_process(self)->question, QUESTION_OPEN);
    give(doubt_ns, NULL);
    if (!doubt_ns)
        finding_end_job(&(struct finding){.status = EXIT_DEADLOCK});
    warned = true;
    if (doorbell_state(load_acquire32(&self->doorbell)) == DROWSY && !first_error(self->index))
        report_if_alone();
}

/* The process may since have started an mpiexec, in order to spawn. */
static uint64_t alarm_ns(void)
{
    return job->launcher_pid ? 0 : next_look_ns;
}

static bool answer(void)
{
    if (!job->launcher_pid)
        look_for_deadlock_alone();
    /* Under --seed, a poll may sleep too. It answers once it has failed. */
    if (load_acquire32(&note_of_process(self)->question) == QUESTION_OPEN &&
        !(polls_are_timed && site_info(current_site())->flags & CALL_POLLS))
        give(weigh_doubt(), NULL);
    return true;
}

void statement_give_from_poll(const struct waiter *poll, uint64_t idle_ns)
{
    static bool warned;
    bool is_due = !job->launcher_pid && !warned && idle_ns >= POLLING_DOUBT_NS;
    if (!is_due && load_acquire32(&note_of_process(self)->question) != QUESTION_OPEN)
        return;
    uint64_t doubt_ns = weigh_doubt();
    if (is_due && idle_ns < doubt_ns)
        return;
    if (is_due)
        store_release32(&note_of_process(self)->question, QUESTION_OPEN);
    give(MAX(doubt_ns, POLLING_DOUBT_NS), poll);
    if (!is_due)
        return;
    warned = true;
    if (!first_error(self->index))
        report_if_alone();
    /* Or a later report would print it again. */
    ((struct statement *)shared_at(note_of_process(self)->statement))->polls = false;
}

void statement_listen(void)
{
    progress_add(&hook);
}
