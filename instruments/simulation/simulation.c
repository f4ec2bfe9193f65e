/* Starts and ends a process's part in the simulation, and follows its calls. */
#include "instruments/simulation/simulation.h"

#include "instruments/report/describe.h"
#include "instruments/simulation/events.h"
#include "instruments/simulation/messages.h"
#include "instruments/simulation/polls.h"
#include "instruments/simulation/remarks.h"
#include "instruments/simulation/samples.h"
#include "instruments/simulation/stopwatch.h"
#include "instruments/simulation/timekeeper.h"
#include "instruments/simulation/timers.h"
#include "instruments/simulation/waits.h"
#include "instruments/simulation/windows.h"
#include "src/base/settings.h"

#include <sys/prctl.h>
#include <sys/resource.h>

/* Less than this part of a rank's time, or than this, is not worth a remark. */
#define NOTABLE_PART 50
#define NOTABLE_NS 1000000

enum call_trait {
    FOLLOWS_TURNS = 1 << 0, /* see waits.h */
    TAKES_TURN = 1 << 1,
    IS_WORK = 1 << 2, /* its processor time counts as the program's */
};

static uint8_t traits[CALL_ID_LIMIT];
static _Thread_local uint64_t call_began_ns __attribute__((tls_model("initial-exec")));
static uint64_t children_before_ns;

static uint8_t traits_of(const struct call_info *info)
{
    switch (info->base_id) {
    case CALL_ID_PACK:
    case CALL_ID_UNPACK:
    case CALL_ID_PACK_EXTERNAL:
    case CALL_ID_UNPACK_EXTERNAL:
    case CALL_ID_REDUCE_LOCAL:
        return IS_WORK;
    case CALL_ID_FINALIZE:
        return FOLLOWS_TURNS;
    case CALL_ID_COMM_ACCEPT:
    case CALL_ID_COMM_CONNECT:
    case CALL_ID_COMM_JOIN:
    case CALL_ID_COMM_SPAWN:
    case CALL_ID_COMM_SPAWN_MULTIPLE:
    case CALL_ID_CLOSE_PORT:
    case CALL_ID_PUBLISH_NAME:
    case CALL_ID_UNPUBLISH_NAME:
    case CALL_ID_LOOKUP_NAME:
        return FOLLOWS_TURNS | TAKES_TURN;
    default:
        break;
    }
    if (info->flags & CALL_FILE_ERRORS)
        return FOLLOWS_TURNS | TAKES_TURN | IS_WORK;
    return call_takes(info, PARAMETER_WIN) ? FOLLOWS_TURNS : 0;
}

/* ---- Calls ---- */

static void call_begins(struct call *call)
{
    clock_pause(call->site);
    call_began_ns = clock_ns();
    follows_turns = traits[site_call_id(call->site)] & FOLLOWS_TURNS;
}

static void call_ends(struct call *call, int error)
{
    (void)error;
    follows_turns = call->outer && traits[site_call_id(call->outer->site)] & FOLLOWS_TURNS;
    clock_resume(call->site, traits[site_call_id(call->site)] & IS_WORK);
}

static void order_call(struct call *call)
{
    enum call_id id = site_base_id(call->site);
    if (id == CALL_ID_FILE_OPEN)
        remark(REMARK_FILES, "opens a file. Access takes the processor time that it needs here; "
                             "waiting for a disk, and ranks that compete for one, are left out");
    if (id == CALL_ID_WIN_ALLOCATE_SHARED)
        remark(REMARK_SHARED_MEMORY, "makes a shared window. Plain loads and stores carry no time "
                                     "between ranks, so a flag in it may be seen too early");
    if (traits[id] & TAKES_TURN)
        take_turn(0);
}

static void end_polls(struct call *call, int error)
{
    const struct call_info *info = site_info(call->site);
    if (error || !(info->flags & CALL_PROBES || info->base_id == CALL_ID_WIN_TEST ||
                   info->base_id == CALL_ID_PARRIVED))
        return;
    const union argument *flag = argument_named(call, NAMED_FLAG);
    if (!flag || *(const int *)flag->pointer)
        polls_succeed();
}

static void request_released(const struct request *request)
{
    (void)request;
    polls_succeed();
}

static void operator_begins(void)
{
    clock_resume(current_site(), false);
}

static void operator_ends(void)
{
    clock_pause(current_site());
}

/* ---- For the gate ---- */

bool simulation_prolong_poll(wait_condition *is_over, void *argument)
{
    enum call_id id = site_base_id(current_site());
    /* These two nap in real time, for a partner whose turn must be able to come. */
    if (id == CALL_ID_COMM_JOIN || id == CALL_ID_COMM_CONNECT || id == CALL_ID_COMM_ACCEPT)
        agenda_attend(self->index, ABSENT);
    return site_info(current_site())->flags & CALL_POLLS &&
           polls_prolong(is_over, argument, id == CALL_ID_WIN_TEST ? self->index : WATCHES_NOTHING);
}

static int earliest_request(const struct request_set *set, uint64_t *completed_ns)
{
    int earliest = 0;
    *completed_ns = NEVER;
    for (int i = 0; i < set->count; i++) {
        const struct request *request = active_request(set->handles[i]);
        if (request && request->complete && request_completed_ns(request) < *completed_ns) {
            *completed_ns = request_completed_ns(request);
            earliest = i;
        }
    }
    return earliest;
}

int simulation_pick_request(struct request_set *set)
{
    uint64_t completed_ns;
    earliest_request(set, &completed_ns);
    if (completed_ns != NEVER)
        await_time(MAX(completed_ns, call_began_ns), all_requests_are_complete, set);
    return earliest_request(set, &completed_ns);
}

bool simulation_is_quiet(void)
{
    return !events_unknown && events_next_ns() == NEVER;
}

/* ---- The start ---- */

static uint64_t children_ns(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

/* The clocks start together. A session must not wait for the others, so its clock starts at once.
 */
static void meet_world(void)
{
    struct world *world = world_of(self);
    atomic32 *arrived = &note_of_process(process_at(world->first_process))->arrived;
    uint32_t count;
    do
        count = load_acquire32(arrived);
    while (!compare_swap32(arrived, count, count + 1));
    if (++count == (uint32_t)world->size)
        futex_wake(arrived);
    for (; world->initialized && count < (uint32_t)world->size; count = load_acquire32(arrived))
        futex_wait(arrived, count);
    compare_swap(&agenda->epoch_ns, 0, now_ns());
}

static bool has_coarse_times(void)
{
    uint64_t used_ns = host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return used_ns % 1000000 == 0 && used_ns == host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void remark_on_start(void)
{
    if (has_coarse_times())
        remark(REMARK_COARSE, "runs on a kernel that counts processor time in coarse ticks, so "
                              "times of less than a second are rough");
    if (world_of(self)->number)
        remark(REMARK_SPAWN, "starts at the time of its spawn. Starting processes takes no "
                             "simulated time, and each gets a core of its own");
    if (settings.check)
        remark(REMARK_CHECK, "runs under --check, whose sends and collectives wait longer than "
                             "those of a plain run");
    if (settings.seed >= 0)
        remark(REMARK_SEED, "runs under --seed, whose choices wait for all ranks. The order is the "
                            "seed's, and times are longer");
}

void simulation_start(void)
{
    static const struct events listener = {.call_begins = call_begins,
                                           .call_ends = call_ends,
                                           .request_released = request_released,
                                           .operator_begins = operator_begins,
                                           .operator_ends = operator_ends};
    static const struct pace functions = {.holds_transfer = message_holds,
                                          .wait_jumps = wait_jumps,
                                          .must_sleep = wait_must_sleep,
                                          .reach_barrier = windows_reach_barrier,
                                          .first_in_line = windows_first_in_line};
    if (!job_note()->agenda)
        return;
    agenda = shared_at(job_note()->agenda);
    pace = &functions;
    for (int id = 0; id < CALL_ID_LIMIT; id++)
        traits[id] = traits_of(&call_table[id]);
    timers_find();
    remark_on_start();
    listen_to_events(&listener);
    messages_listen();
    waits_start();
    policies.ranks_per_node = agenda->named_node_size;

    (void)prctl(PR_SET_TIMERSLACK, 1); /* where it is refused, sleeps take 50 microseconds more */
    uint64_t arrived_ns = now_ns();
    stopwatch_start(timekeeper_start());
    clock_pause(current_site());
    clock_join();
    samples_start(clock_ns());
    children_before_ns = children_ns();
    meet_world();
    timers_start(arrived_ns);
}

void simulation_order_calls(void)
{
    static const struct events listener = {.call_begins = order_call, .call_ends = end_polls};
    if (!is_simulated())
        return;
    listen_to_events(&listener);
    windows_listen();
}

void simulation_open(void)
{
    if (clock_has_joined())
        return;
    clock_pause(current_site());
    clock_join();
}

/* ---- The end ---- */

static bool is_quiet(void *unused)
{
    (void)unused;
    return simulation_is_quiet();
}

void simulation_finalize(void)
{
    polls_give_up();
    wait_until(WAIT_OTHER, is_quiet, NULL);
    take_turn(0);
}

void simulation_close(void)
{
    struct participant *me = own_participant();
    me->ended = clock_now();
    me->computed_ns = clock_computed_ns() - polls_waited_ns;
    /* A coarse tick between two readings looks like another thread's time. */
    uint64_t notable_ns = has_coarse_times() ? 100 * NOTABLE_NS : NOTABLE_NS;
    if (stopwatch_others_ns() > clock_computed_ns() / NOTABLE_PART + notable_ns)
        remark(REMARK_THREADS, "has computed in several threads. A rank has one simulated core, so "
                               "their times add up");
    if (children_ns() - children_before_ns > me->ended.ns / NOTABLE_PART + NOTABLE_NS)
        remark(REMARK_CHILDREN, "has run other programs, whose time is not counted");
    polls_succeed();
    clock_leave();
    clock_resume(current_site(), false);
}
