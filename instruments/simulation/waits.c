/* Plans each sleep for the agenda, and sets the clock after it. waits.h has the rules. */
#include "instruments/simulation/waits.h"

#include "instruments/simulation/events.h"
#include "instruments/simulation/messages.h"
#include "instruments/simulation/stopwatch.h"
#include "src/coll/schedule.h"
#include "src/p2p/partitioned.h"

#define MS UINT64_C(1000000)

/* A sleep that the agenda will end must not look like a deadlock, so it gets a real alarm too. */
#define LONG_NAP_NS (3600000 * MS)

/* A dozer's loop may wait for something that Chalk does not see. So it goes on now and then. */
#define DOZE_NS_PER_PROCESS MS
#define SHORTEST_DOZE_NS (10 * MS)

/* While other threads compute, one that waits keeps the clock up to date. */
#define LONGEST_NAP_BESIDE_THREADS_NS MS

/* A thread in await_time. */
struct appointment {
    struct link link;
    uint64_t ns, doze_ns;
    wait_condition *is_moot;
    void *argument;
    bool was_moot, is_roused;
};

uint64_t sleeps_in_mpi;
_Thread_local bool follows_turns;

static struct link appointments = EMPTY_LIST(appointments);
static uint64_t turn_ns, packets_before_turn, known_until_ns, wanted_ns = NEVER, nap_until_ns;
static struct sleep_plan plan;
static _Thread_local bool has_jumped __attribute__((tls_model("initial-exec")));
static _Thread_local bool has_slept __attribute__((tls_model("initial-exec")));

/* ---- Turns ---- */

bool is_known_until(uint64_t ns)
{
    /* What was sent before the turn was given may not have been read yet. */
    if (known_until_ns < turn_ns && self->inbox.consumed >= packets_before_turn)
        known_until_ns = turn_ns;
    return ns <= known_until_ns;
}

static bool appointment_is_over(void *argument)
{
    struct appointment *appointment = argument;
    appointment->was_moot = appointment->is_moot(appointment->argument);
    bool is_over = appointment->was_moot || appointment->is_roused ||
                   (is_known_until(appointment->ns) && events_next_ns() > clock_ns());
    if (is_over)
        list_remove(&appointment->link);
    return is_over;
}

bool await_time_dozing(uint64_t ns, uint64_t order_ns, wait_condition *is_moot, void *argument)
{
    struct appointment appointment = {
        .ns = ns, .doze_ns = order_ns, .is_moot = is_moot, .argument = argument};
    list_append(&appointments, &appointment.link);
    wait_until(WAIT_OTHER, appointment_is_over, &appointment);
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): its end took it off the list
    return appointment.was_moot;
}

bool await_time(uint64_t ns, wait_condition *is_moot, void *argument)
{
    return await_time_dozing(ns, NEVER, is_moot, argument);
}

void take_turn(uint64_t delay_ns)
{
    await_time(clock_ns() + delay_ns, never, NULL);
    agenda_note_action(clock_now());
}

void want_turn(bool wanted)
{
    wanted_ns = wanted ? MIN(wanted_ns, clock_ns()) : NEVER;
}

bool wants_turn(void)
{
    return wanted_ns != NEVER;
}

bool wanted_turn_has_come(void)
{
    bool has_come = is_known_until(wanted_ns);
    if (has_come)
        wanted_ns = NEVER;
    return has_come;
}

/* ---- Waits that need no turn ---- */

static const struct transfer *awaited_by(const struct waiter *waiter)
{
    if (waiter->kind == WAIT_TRANSFER)
        return waiter->argument;
    if (waiter->kind == WAIT_ROUND)
        return schedule_awaited(waiter->argument);
    if (waiter->kind != WAIT_ALL_REQUESTS)
        return NULL;
    const struct request_set *set = waiter->argument;
    const struct request *request =
        set->next < set->count ? active_request(set->handles[set->next]) : NULL;
    /* A partitioned one may not have begun. */
    return request && request->kind->has_transfer && request->kind != &partitioned_kind
               ? &request->transfer
               : NULL;
}

/* A transfer with one known peer that the only wait cannot end without; or null. A collective in
 * the background must take each step on time, so it rules this out. */
static const struct transfer *needed_transfer(void)
{
    if (list_is_empty(&waiters) || waiters.next != waiters.previous || background_schedules)
        return NULL;
    const struct transfer *transfer = awaited_by(CONTAINER_OF(waiters.next, struct waiter, link));
    return transfer && !transfer->done && transfer->peer != MPI_ANY_SOURCE ? transfer : NULL;
}

bool wait_jumps(void)
{
    const struct transfer *needed = receives_under_way ? NULL : needed_transfer();
    uint64_t due_ns = needed ? message_due_ns(needed) : NEVER;
    if (due_ns == NEVER || due_ns <= clock_ns() || events_next_ns() == NEVER ||
        clock_runs_in_other_threads())
        return false;
    events_jump(MIN(due_ns, events_next_ns()));
    return has_jumped = true;
}

/* ---- Sleeping ---- */

static void plan_sleep(void)
{
    plan = (struct sleep_plan){wanted_ns, NEVER, .is_held_up = receives_under_way};
    /* Only a needed transfer's event matters, unless a sender waits for one. */
    if (events_urgent || !needed_transfer())
        plan.alarm_ns = MIN(plan.alarm_ns, events_next_ns());
    LIST_EACH (link, &appointments) {
        const struct appointment *appointment = CONTAINER_OF(link, struct appointment, link);
        plan.alarm_ns = MIN(plan.alarm_ns, appointment->ns);
        plan.doze_ns = MIN(plan.doze_ns, appointment->doze_ns);
    }
    plan.only_polls = plan.doze_ns != NEVER && events_next_ns() == NEVER && !events_unknown;
}

static bool needs_agenda(void)
{
    return plan.alarm_ns != NEVER || plan.doze_ns != NEVER || events_unknown;
}

/* To the agenda, a process that spins may act at any moment. */
bool wait_must_sleep(void)
{
    plan_sleep();
    return needs_agenda() || load_acquire32(&agenda->laggard);
}

static bool may_sleep(void)
{
    plan_sleep();
    uint64_t nap_ns =
        plan.doze_ns == NEVER
            ? LONG_NAP_NS
            : MAX(DOZE_NS_PER_PROCESS * load_acquire32(&job->live_count), SHORTEST_DOZE_NS);
    bool naps = needs_agenda();
    if ((naps || threads_multiple) && clock_runs_in_other_threads() && plan.alarm_ns > clock_ns()) {
        naps = plan.is_held_up = true;
        nap_ns = MIN(MAX(plan.alarm_ns - clock_ns(), OTHER_THREADS_NAP_NS),
                     LONGEST_NAP_BESIDE_THREADS_NS);
    }
    nap_until_ns = naps ? now_ns() + nap_ns : 0;
    return true;
}

static uint64_t alarm_ns(void)
{
    return nap_until_ns;
}

static void fell_asleep(uint32_t doorbell)
{
    if (!(has_slept = clock_has_joined()))
        return;
    clock_publish();
    agenda_fall_asleep(doorbell, plan);
}

static void rouse_dozers(void)
{
    LIST_EACH (link, &appointments) {
        struct appointment *appointment = CONTAINER_OF(link, struct appointment, link);
        appointment->is_roused = appointment->doze_ns != NEVER;
    }
}

static void rest_ends(void)
{
    if (!has_jumped)
        stopwatch_doubt();
    has_jumped = false;
    if (!has_slept)
        return;
    has_slept = false;
    sleeps_in_mpi++;
    struct awakening awakening = agenda_wake_up();
    if (awakening.turn_ns) {
        events_take_landings();
        events_jump(awakening.turn_ns);
        turn_ns = MAX(turn_ns, awakening.turn_ns);
        packets_before_turn = load_relaxed(&self->inbox.claimed);
    } else if (plan.doze_ns != NEVER && !load_acquire32(&own_participant()->is_stirred)) {
        if (awakening.is_roused || now_ns() >= nap_until_ns)
            rouse_dozers();
    } else if ((follows_turns || plan.doze_ns != NEVER) && awakening.now.ns > clock_ns()) {
        clock_jump(awakening.now);
    }
}

void waits_start(void)
{
    static const struct events listener = {.fell_asleep = fell_asleep,
                                           .rest_ends = rest_ends,
                                           .ring_begins = agenda_ring_begins,
                                           .ring_ends = agenda_ring_ends,
                                           .waking_ends = stopwatch_doubt};
    static struct progress_hook hook = {events_advance, may_sleep, .alarm_ns = alarm_ns};
    listen_to_events(&listener);
    progress_add(&hook);
}
