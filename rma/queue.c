/* A ring of active messages. Each has a ticket, which is its number. A slot's stamp counts up for
 * ever, through three phases in each lap, so one load tells how far a ticket's message has come. */
#include "rma/queue.h"

#include "src/base/threads.h"
#include "src/shm/cleanup.h"
#include "src/shm/remote.h"
#include "src/shm/wait.h"

#include <unistd.h>

enum phase {
    VACANT,
    SUBMITTED,
    ANSWERED,
    PHASES /* vacant again, for the next lap */
};

enum thread_state {
    THREAD_RESTS,
    THREAD_WANTED,
    THREAD_DISMISSED
};

/* How long an origin leaves a message to an owner that was polling: a few system calls' worth. */
#define PATIENCE_NS 4000
#define POLLS_PER_CLOCK_READ 128
#define TICKETS_PER_LOOK 16

static struct queue *own;
static shared_offset own_block;
static pthread_t service_thread;
static pid_t service_pid;

/* This process's last message to each other process, and the list of those not yet flushed. */
static struct outstanding {
    struct queue *queue; /* null once it is known to be served */
    uint64_t ticket;
    int owner_id; /* if it is of another world, and so may end before this process; or -1 */
    struct outstanding *next;
    bool listed;
} outstanding[MAX_PROCESSES], *unflushed;

static struct active_message *slot_of(struct queue *queue, uint64_t ticket)
{
    return &queue->slots[ticket % QUEUE_SLOTS];
}

static uint64_t stamp_for(uint64_t ticket, enum phase phase)
{
    return ticket / QUEUE_SLOTS * PHASES + phase;
}

static bool has_reached(struct queue *queue, uint64_t ticket, enum phase phase)
{
    return load_acquire(&slot_of(queue, ticket)->stamp) >= stamp_for(ticket, phase);
}

/* The release hands the slot over, and pairs with the acquire in has_reached. Each caller says what
 * it hands over. */
static void move_to(struct queue *queue, uint64_t ticket, enum phase phase)
{
    store_release(&slot_of(queue, ticket)->stamp, stamp_for(ticket, phase));
}

static bool has_work(struct queue *queue)
{
    return has_reached(queue, load_acquire(&queue->served), SUBMITTED);
}

static bool try_lock(struct queue *queue)
{
    return !load_relaxed(&queue->lock) && compare_swap(&queue->lock, 0, 1);
}

/* Serves a lap at most, and gives up the lock. False if the kernel refused. */
static bool serve_and_unlock(struct queue *queue)
{
    uint64_t ticket = load_relaxed(&queue->served), end = ticket + QUEUE_SLOTS;
    bool allowed = true;
    for (; ticket < end && has_reached(queue, ticket, SUBMITTED); ticket++) {
        struct active_message *message = slot_of(queue, ticket);
        struct payload *payload = needs_payload(message->bytes, message->runs)
                                      ? shared_at(queue->payloads[ticket % QUEUE_SLOTS])
                                      : NULL;
        if (queue == own)
            active_message_run(message, payload);
        else if (!(allowed = active_message_run_remotely(message, payload, queue->owner)))
            break;
        /* Puts the message's effect, and its answer, before the stamp that the origin awaits. */
        move_to(queue, ticket, action_answers(message->action) ? ANSWERED : PHASES);
    }
    /* Puts the effects before the count. Pairs with the acquire in has_work, so queue_drain may
     * return without taking the lock. */
    store_release(&queue->served, ticket);
    spin_unlock(&queue->lock);
    return allowed;
}

void queue_drain(void)
{
    if (own && has_work(own)) {
        spin_lock(&own->lock);
        serve_and_unlock(own);
    }
}

static bool poll_own_queue(void)
{
    if (UNLIKELY(!load_acquire32(&own->owner_polls)))
        store_release32(&own->owner_polls, true);
    return has_work(own) && try_lock(own) && serve_and_unlock(own);
}

static void *run_service_thread(void *unused)
{
    while (load_acquire32(&own->thread_state) != THREAD_DISMISSED) {
        /* Rest first and then look, so that a request that comes meanwhile is not lost: it makes
         * futex_wait return at once. Pairs with the compare-and-swap in help. */
        if (compare_swap32(&own->thread_state, THREAD_WANTED, THREAD_RESTS))
            queue_drain();
        futex_wait(&own->thread_state, THREAD_RESTS);
    }
    return unused;
}

static bool start_service_thread(void)
{
    bool started = start_own_thread(&service_thread, run_service_thread, NULL) == 0;
    if (started) {
        service_pid = getpid();
        store_release32(&self->helper_threads, load_acquire32(&self->helper_threads) + 1);
    }
    return started;
}

/* A child of fork has no thread, and must leave its parent's alone. */
__attribute__((destructor)) static void end_service_thread(void)
{
    if (!service_pid || service_pid != getpid())
        return;
    store_release32(&own->thread_state, THREAD_DISMISSED);
    futex_wake(&own->thread_state);
    pthread_join(service_thread, NULL);
}

/* A queue and its payloads serve all of their owner's windows, and last as long as it does. */
static shared_offset allocate_for(int owner, size_t bytes)
{
    shared_offset block = shared_allocate(bytes);
    if (block)
        cleanup_add(process_at(owner)->world, block, bytes, AT_WORLDS_END);
    return block;
}

shared_offset queue_open(const char **shortage)
{
    static struct progress_hook hook = {.advance = poll_own_queue};
    if (!own) {
        if (!(own_block = allocate_for(self->index, sizeof *own))) {
            *shortage = shared_shortage();
            return 0;
        }
        own = shared_at(own_block);
        own->owner = self->index;
        progress_add(&hook);
    }
    if (!own->payloads[0] &&
        !(own->payloads[0] = allocate_for(self->index, sizeof(struct payload)))) {
        *shortage = shared_shortage();
        return 0;
    }
    if (!service_pid && !start_service_thread()) {
        *shortage = "cannot start the thread that serves a window (see ulimit -u and ulimit -v)";
        return 0;
    }
    return own_block;
}

bool queue_owner_polls(struct queue *queue)
{
    struct process *owner = process_at(queue->owner);
    if (job_is_crowded())
        return false;
    if (doorbell_state(load_acquire32(&owner->doorbell)) == ASLEEP) {
        store_release32(&queue->owner_polls, false);
        doorbell_ring(owner);
    }
    return load_acquire32(&queue->owner_polls);
}

/* Gets the queue served without its owner, unless somebody is serving it already. */
static void help(struct queue *queue)
{
    if (load_relaxed(&queue->lock) || !has_work(queue))
        return;
    if (load_acquire32(&queue->owner_polls))
        store_release32(&queue->owner_polls, false);
    if (remote_may_work(queue->owner) && (!try_lock(queue) || serve_and_unlock(queue)))
        return;
    if (compare_swap32(&queue->thread_state, THREAD_RESTS, THREAD_WANTED))
        futex_wake(&queue->thread_state);
}

static void await_phase(struct queue *queue, uint64_t ticket, enum phase phase)
{
    if (has_reached(queue, ticket, phase))
        return;
    bool trusted = queue_owner_polls(queue);
    uint64_t deadline = 0;
    unsigned polls = 0, tries = 0;
    while (!has_reached(queue, ticket, phase)) {
        /* The owner may be waiting for us in just the same way. */
        if (own)
            poll_own_queue();
        if (!trusted) {
            help(queue);
            if (!has_reached(queue, ticket, phase))
                wait_briefly(&tries);
        } else if (++polls % POLLS_PER_CLOCK_READ == 0) {
            uint64_t now = now_ns();
            deadline = deadline ? deadline : now + PATIENCE_NS;
            trusted = now < deadline;
        }
    }
}

struct active_message *queue_reserve(struct queue *queue, bool may_wait, uint64_t *ticket)
{
    for (unsigned tries = 0;;) {
        uint64_t issued = load_relaxed(&queue->issued);
        *ticket = issued / 2;
        if (UNLIKELY(!has_reached(queue, *ticket, VACANT))) {
            if (!may_wait)
                return NULL;
            await_phase(queue, *ticket, VACANT);
        } else if (issued % 2 == 0 && compare_swap(&queue->issued, issued, issued + 1)) {
            return slot_of(queue, *ticket);
        } else {
            wait_briefly(&tries);
        }
    }
}

struct payload *queue_payload(struct queue *queue, uint64_t ticket)
{
    shared_offset *payload = &queue->payloads[ticket % QUEUE_SLOTS];
    if (UNLIKELY(!*payload) && heap_can_spare(sizeof(struct payload)))
        *payload = allocate_for(queue->owner, sizeof(struct payload));
    return *payload ? shared_at(*payload) : NULL;
}

static bool is_of_own_world(int process)
{
    return (unsigned)(process - world_of(self)->first_process) < (unsigned)world_of(self)->size;
}

void queue_submit(struct queue *queue, uint64_t ticket)
{
    ASSERT(load_relaxed(&queue->issued) == 2 * ticket + 1); /* still ours, since queue_reserve */
    move_to(queue, ticket, SUBMITTED); /* puts the message and its payload before the stamp */
    /* Only now may another origin reserve, so no submitted message is ever behind an unfilled slot.
     * Pairs with the compare-and-swap in queue_reserve. */
    store_release(&queue->issued, 2 * (ticket + 1));

    struct outstanding *last = &outstanding[queue->owner];
    last->owner_id = is_of_own_world(queue->owner) ? -1 : id_of(process_at(queue->owner));
    last->queue = queue;
    last->ticket = ticket;
    if (!last->listed) {
        last->listed = true;
        last->next = unflushed;
        unflushed = last;
    }
    /* Ranks that fill each other's queues must also empty their own. */
    if (ticket % TICKETS_PER_LOOK == 0 && own)
        poll_own_queue();
}

struct active_message *queue_await(struct queue *queue, uint64_t ticket)
{
    await_phase(queue, ticket, ANSWERED);
    if (outstanding[queue->owner].ticket == ticket)
        outstanding[queue->owner].queue = NULL;
    return slot_of(queue, ticket);
}

void queue_release(struct queue *queue, uint64_t ticket)
{
    ASSERT(load_relaxed(&slot_of(queue, ticket)->stamp) == stamp_for(ticket, ANSWERED));
    move_to(queue, ticket, PHASES); /* puts our reading of the answer before the slot's reuse */
}

void queue_flush(int process)
{
    struct outstanding *last = &outstanding[process];
    /* A process that ends without freeing its windows takes its queue with it. */
    if (UNLIKELY(last->queue && last->owner_id >= 0) &&
        (load_acquire32(&process_at(process)->stage) == STAGE_FINALIZED ||
         id_of(process_at(process)) != last->owner_id))
        last->queue = NULL;
    if (last->queue)
        queue_await(last->queue, last->ticket);
}

void queue_flush_all(void)
{
    for (; unflushed; unflushed = unflushed->next) {
        queue_flush((int)(unflushed - outstanding));
        unflushed->listed = false;
    }
}

void queue_flush_all_origins(struct queue *queue)
{
    uint64_t next = load_acquire(&queue->issued) / 2;
    if (next > 0)
        await_phase(queue, next - 1, ANSWERED);
}
