/* Follows the calls on windows, and gives each its time. windows.h has the rules. */
#include "instruments/simulation/windows.h"

#include "instruments/report/describe.h"
#include "instruments/simulation/events.h"
#include "instruments/simulation/polls.h"
#include "instruments/simulation/waits.h"
#include "rma/access.h"
#include "src/p2p/request.h"

#include <stdlib.h>

/* Past this, an access waits for an older one, as it would for a network card's queue. */
#define MOST_IN_FLIGHT 1024

struct access_in_flight {
    struct link link;
    const struct window *window;
    int target;
    struct request *request; /* or null */
};

static struct link in_flight = EMPTY_LIST(in_flight);
static int in_flight_count;

static bool is_remote(const struct window *window, int rank)
{
    return node_of(window->group->processes[rank]) != node_of(self->index);
}

/* Of a message without data, to this rank or to the farthest. */
static uint64_t latency_to(const struct window *window, int target)
{
    if (target == EVERY_TARGET)
        return MAX(latency_to(window, 0), latency_to(window, window->size - 1));
    return target == window->rank      ? 0
           : is_remote(window, target) ? network_cost_ns(0)
                                       : MEMORY_LATENCY_NS;
}

/* ---- Flights ---- */

static void access_has_arrived(shared_offset flight, void *subject)
{
    (void)flight;
    struct access_in_flight *access = subject;
    if (access->request)
        request_complete(access->request);
    list_remove(&access->link);
    in_flight_count--;
    free(access);
}

static bool none_is_in_flight(void *argument)
{
    const struct access_in_flight *kind = argument;
    LIST_EACH (link, &in_flight) {
        const struct access_in_flight *access = CONTAINER_OF(link, struct access_in_flight, link);
        if (access->window == kind->window &&
            (kind->target == EVERY_TARGET || kind->target == access->target))
            return false;
    }
    return true;
}

static void await_accesses(const struct window *window, int target)
{
    wait_until(WAIT_OTHER, none_is_in_flight,
               &(struct access_in_flight){.window = window, .target = target});
}

static bool has_room(void *unused)
{
    (void)unused;
    return in_flight_count < MOST_IN_FLIGHT;
}

/* A put is one message. What fetches is a message there and another back. */
static void send_access(const struct window *window, const struct access *access)
{
    wait_until(WAIT_OTHER, has_room, NULL);
    shared_offset flight =
        flight_new(window->group->processes[access->rank], access->source.type ? access->bytes : 0);
    if (!flight)
        return;
    flight_at(flight)->reply_cost_ns = access->result.type ? network_cost_ns(access->bytes) : 0;
    struct access_in_flight *sent = allocate(1, sizeof *sent);
    *sent = (struct access_in_flight){.window = window,
                                      .target = access->rank,
                                      .request = object_find(access->request, KIND_REQUEST)};
    if (sent->request)
        request_begin(sent->request);
    list_append(&in_flight, &sent->link);
    in_flight_count++;
    agenda_add_flight(flight);
    event_add(flight, AT_SOURCE, access_has_arrived, sent, 0);
    flight_release(flight);
}

/* ---- Accesses ---- */

/* The latest access, if it changed nothing. The same again is a poll. */
static struct {
    const struct window *window;
    int target;
    MPI_Aint displacement;
    uint64_t value, operand, expected;
} reading;

static bool is_repeated(const struct window *window, const struct access *access)
{
    return reading.window == window && reading.target == access->rank &&
           reading.displacement == access->displacement && access->result.type;
}

/* The latest lock is one of a tight series that changes nothing. Then the lock is the poll, since a
 * process must not doze while it holds one. */
static bool polls_by_locking;

static uint64_t first_bytes(const struct buffer *buffer, size_t bytes)
{
    uint64_t value = 0;
    if (buffer->type)
        buffer_pack(buffer, 0, MIN(bytes, sizeof value), (char *)&value);
    return value;
}

static void access_begins(struct window *window, struct access *access)
{
    bool is_passive = access_state(window, access->rank) >= ACCESS_UNCHECKED;
    bool is_atomic = access->result.type && access->action != ACTION_GET;
    if (!is_passive || !is_repeated(window, access)) {
        if (is_passive || is_atomic)
            take_turn(0);
    } else if (!polls_by_locking) {
        polls_prolong(never, NULL, window->group->processes[access->rank]);
    }
    /* The result may overwrite these. */
    reading.operand = is_atomic ? first_bytes(&access->source, access->bytes) : 0;
    reading.expected = 0;
    if (access->action == ACTION_COMPARE_AND_SWAP)
        memcpy(&reading.expected, access->expected, MIN(access->bytes, sizeof reading.expected));
}

/* A test-and-set that finds the flag set does not, nor does adding 0. */
static bool has_changed_target(const struct access *access, uint64_t fetched)
{
    if (!access->source.type || !access->result.type || access->bytes > sizeof fetched)
        return access->source.type;
    if (access->action == ACTION_COMPARE_AND_SWAP)
        return fetched == reading.expected && fetched != reading.operand;
    return access->op->operation == OP_REPLACE ? reading.operand != fetched
                                               : reading.operand || access->op->operation != OP_SUM;
}

/* Tells from the first bytes of what it fetched whether a loop of reads has found anything. */
static void follow_polls(const struct window *window, const struct access *access)
{
    uint64_t value = first_bytes(&access->result, access->bytes);
    bool writes = has_changed_target(access, value);
    if (writes || !is_repeated(window, access) || value != reading.value)
        polls_succeed();
    if (writes)
        polls_stir(window->group->processes[access->rank]);
    reading.window = writes ? NULL : window;
    reading.target = access->rank;
    reading.displacement = access->displacement;
    reading.value = value;
}

static void access_ends(struct window *window, struct access *access, int error)
{
    if (error)
        return;
    follow_polls(window, access);
    if (is_remote(window, access->rank))
        send_access(window, access);
    else
        clock_delay(access->bytes / MEMORY_BYTES_PER_NS +
                    (access->result.type ? latency_to(window, access->rank) : 0));
}

/* ---- Epochs ---- */

/* As long as a barrier of messages takes at best. */
void windows_reach_barrier(struct window *window)
{
    await_accesses(window, EVERY_TARGET);
    int rounds = window->size > 1 ? 32 - __builtin_clz((unsigned)window->size - 1) : 0;
    take_turn((uint64_t)rounds * latency_to(window, EVERY_TARGET));
}

static uint64_t ticket_of(const struct window *window, int rank)
{
    return load_acquire(&participant_of(window->group->processes[rank])->lock_ticket);
}

int windows_first_in_line(const struct window *window, int target)
{
    int first = MPI_PROC_NULL;
    for (int rank = 0; rank < window->size; rank++)
        if (load_acquire8(&pair_of(window, rank, target)->access) == ACCESS_AWAITS_LOCK &&
            (first < 0 || ticket_of(window, rank) < ticket_of(window, first)))
            first = rank;
    return first;
}

/* Whose memory the program's own loads and stores may reach. */
static int within_reach(const struct window *window)
{
    return window->flavor == MPI_WIN_FLAVOR_SHARED ? WATCHES_ALL : self->index;
}

static void ask_for_lock(const struct window *window, int target, uint64_t latency_ns)
{
    clock_delay(latency_ns);
    polls_prolong(never, NULL,
                  target == EVERY_TARGET ? WATCHES_ALL : window->group->processes[target]);
    if (!(polls_by_locking = polls_are_idle()))
        take_turn(0);
    /* Another thread that waits for a lock must keep its place. */
    if (list_is_empty(&waiters))
        store_release(&own_participant()->lock_ticket, fetch_add(&agenda->lock_tickets, 1));
}

static uint64_t latency_to_each(const struct window *window, const struct group *group)
{
    uint64_t sum = 0;
    for (int i = 0; group && i < group->size; i++) {
        int rank = group_rank_of(window->group, group->ids[i]);
        sum += rank == MPI_UNDEFINED ? 0 : latency_to(window, rank);
    }
    return sum;
}

static uint64_t lock_latency(const struct call *call, const struct window *window, int target)
{
    return argument_named(call, NAMED_ASSERT)->number ? 0 : latency_to(window, target);
}

static void give_lock_back(const struct window *window, int target)
{
    await_accesses(window, target);
    if (access_state(window, MAX(target, 0)) > ACCESS_UNCHECKED)
        clock_delay(latency_to(window, target));
    if (polls_by_locking && polls_are_idle()) {
        agenda_note_action(clock_now());
    } else {
        take_turn(0);
        polls_stir(within_reach(window)); /* the program may have stored there */
    }
    polls_by_locking = false;
}

static void synchronize_memory(const struct window *window)
{
    if (!polls_by_locking)
        polls_prolong(never, NULL, within_reach(window));
    if (!polls_are_idle())
        polls_stir(within_reach(window));
}

static void complete_epoch(const struct window *window)
{
    int count = window->started.opened ? window->started.count : 0;
    await_accesses(window, EVERY_TARGET);
    for (int i = 0; i < count; i++)
        clock_delay(latency_to(window, window->started.ranks[i]));
    take_turn(0);
    for (int i = 0; i < count; i++)
        polls_stir(window->group->processes[window->started.ranks[i]]);
}

static void before(struct call *call)
{
    struct window *window = follows_turns ? argument_of_kind(call, PARAMETER_WIN) : NULL;
    int target = window ? target_named_by(call, window) : MPI_PROC_NULL;
    if (target == MPI_PROC_NULL)
        return;
    switch (site_base_id(call->site)) {
    case CALL_ID_WIN_LOCK:
    case CALL_ID_WIN_LOCK_ALL:
        ask_for_lock(window, target, lock_latency(call, window, target));
        break;
    case CALL_ID_WIN_UNLOCK:
    case CALL_ID_WIN_UNLOCK_ALL:
        give_lock_back(window, target);
        break;
    case CALL_ID_WIN_FLUSH:
    case CALL_ID_WIN_FLUSH_ALL:
    case CALL_ID_WIN_FLUSH_LOCAL:
    case CALL_ID_WIN_FLUSH_LOCAL_ALL:
        await_accesses(window, target);
        break;
    case CALL_ID_WIN_SYNC:
        synchronize_memory(window);
        break;
    case CALL_ID_WIN_POST:
        take_turn(latency_to_each(window, argument_of_kind(call, PARAMETER_GROUP)));
        break;
    case CALL_ID_WIN_COMPLETE:
        complete_epoch(window);
        break;
    default:
        break;
    }
}

/* The answer to a request for a lock takes its time too. */
static void after(struct call *call, int error)
{
    enum call_id id = site_base_id(call->site);
    if (error || (id != CALL_ID_WIN_LOCK && id != CALL_ID_WIN_LOCK_ALL))
        return;
    const struct window *window = argument_of_kind(call, PARAMETER_WIN);
    if (target_named_by(call, window) != MPI_PROC_NULL)
        clock_delay(lock_latency(call, window, target_named_by(call, window)));
}

void windows_listen(void)
{
    static const struct events listener = {.call_begins = before,
                                           .call_ends = after,
                                           .access_begins = access_begins,
                                           .access_ends = access_ends};
    listen_to_events(&listener);
}
