/* The agenda's queues, and the giving of turns. agenda.h has the rules. */
#include "instruments/simulation/agenda.h"

#include "src/shm/doorbell.h"

#define WAKE_UPS_PER_ROUND 16

struct agenda *agenda;

/* System calls wait until the lock is free again. */
struct wake_ups {
    int count, processes[WAKE_UPS_PER_ROUND];
    struct participant *asked;
};

static int index_of(const struct participant *participant)
{
    return (int)(participant - agenda->participants);
}

static shared_offset offset_of(const struct timed *entry)
{
    return job_note()->agenda + (size_t)((const char *)entry - (const char *)agenda);
}

static struct participant *first_in(shared_offset queue)
{
    return CONTAINER_OF(timed_at(queue), struct participant, place);
}

/* ---- Places ---- */

static bool is_queued(const struct participant *participant)
{
    return participant->attendance != ABSENT && participant->place.ns != NEVER;
}

static shared_offset *queue_of(const struct participant *participant)
{
    return participant->attendance == WAITING ? &agenda->alarms : &agenda->running;
}

static void count(const struct participant *participant, int change)
{
    agenda->on_core += participant->attendance == RUNNING ? change : 0;
    agenda->workers += is_queued(participant) && !participant->only_polls ? change : 0;
}

static void move(struct participant *participant, enum attendance attendance, uint64_t ns)
{
    count(participant, -1);
    if (is_queued(participant))
        time_queue_remove(queue_of(participant), offset_of(&participant->place));
    if (participant->is_dozing && attendance != WAITING) {
        participant->is_dozing = false;
        time_queue_remove(&agenda->dozers, offset_of(&participant->doze));
    }
    participant->attendance = attendance;
    participant->place.ns = ns;
    participant->place.order = (uint64_t)index_of(participant);
    if (is_queued(participant))
        time_queue_add(queue_of(participant), offset_of(&participant->place), ns);
    count(participant, 1);
}

static void set_polling(struct participant *participant, bool only_polls)
{
    count(participant, -1);
    participant->only_polls = only_polls;
    count(participant, 1);
}

static void resume(struct participant *participant)
{
    if (participant->attendance != WAITING && participant->attendance != HELD_UP)
        return;
    set_polling(participant, false);
    move(participant, RUNNING, load_acquire(&participant->clock_ns));
}

/* ---- Flights ---- */

static void tell_of_landing(shared_offset flight, enum flight_side side, uint64_t arrival_ns)
{
    struct participant *watcher = participant_of(flight_at(flight)->watchers[side] - 1);
    flight_at(flight)->ends[side].event.next = watcher->landed;
    watcher->landed = offset_of_end(flight, side);
    store_release32(&watcher->has_landings, true);
    if (watcher->attendance == WAITING && arrival_ns < watcher->place.ns)
        move(watcher, WAITING, arrival_ns);
}

/* A flight that has left is entered one latency before it is due. That is early enough for its
 * order, since whatever is sent from then on is due later. */
static void advance_first_flight(void)
{
    shared_offset first = agenda->flights;
    struct flight *flight = flight_at(first);
    uint64_t ns = flight->place.ns, latency = network_cost_ns(0);
    time_queue_remove(&agenda->flights, first);
    if (!flight->has_left) {
        uint64_t *busy = &participant_of(flight->from)->sending_until_ns;
        *busy = MIN(MAX(*busy, ns) + flight->cost_ns, END_OF_TIME_NS);
        flight->has_left = true;
        time_queue_add(&agenda->flights, first, *busy - latency);
        return;
    }
    uint64_t *busy = &participant_of(flight->to)->receiving_until_ns;
    *busy = MIN(MAX(ns + latency, *busy + flight->cost_ns), END_OF_TIME_NS);
    if (flight->reply_cost_ns) {
        uint16_t origin = flight->from;
        flight->from = flight->to;
        flight->to = origin;
        flight->cost_ns = flight->reply_cost_ns;
        flight->reply_cost_ns = flight->has_left = 0;
        time_queue_add(&agenda->flights, first, *busy);
        return;
    }
    store_release(&flight->arrival_ns, *busy);
    for (enum flight_side side = AT_SOURCE; side <= AT_DESTINATION; side++)
        if (flight->watchers[side])
            tell_of_landing(first, side, *busy);
}

/* ---- Turns ---- */

static uint64_t next_event_ns(void)
{
    return MIN(time_queue_first_ns(agenda->alarms), time_queue_first_ns(agenda->flights));
}

static void set_laggard(uint32_t laggard)
{
    if (load_acquire32(&agenda->laggard) != laggard)
        store_release32(&agenda->laggard, laggard);
}

/* Null if nobody can act before this time. */
static struct participant *find_laggard(uint64_t ns)
{
    while (time_queue_first_ns(agenda->running) < ns) {
        struct participant *slowest = first_in(agenda->running);
        set_laggard(1 + (uint32_t)index_of(slowest));
        full_fence(); /* before the look at its clock; pairs with agenda_tell_time */
        uint64_t clock_ns = load_acquire(&slowest->clock_ns);
        if (clock_ns <= slowest->place.ns)
            return slowest;
        move(slowest, slowest->attendance, clock_ns);
    }
    return NULL;
}

/* With more processes running than there are cores, letting more go would gain nothing. */
static bool is_worth_asking(const struct participant *laggard)
{
    return load_acquire32(&laggard->may_be_asked) && agenda->on_core <= job->cores;
}

static void let_go(struct participant *sleeper, uint64_t ns, struct wake_ups *wake_ups)
{
    move(sleeper, RUNNING, ns);
    wake_ups->processes[wake_ups->count++] = index_of(sleeper);
}

static void give_turns(struct wake_ups *wake_ups, bool insists)
{
    for (uint64_t ns; (ns = next_event_ns()) != NEVER && wake_ups->count < WAKE_UPS_PER_ROUND;) {
        struct participant *laggard = find_laggard(ns);
        if (laggard) {
            if (!insists && !is_worth_asking(laggard))
                return;
            uint32_t asked = load_acquire32(&laggard->asked);
            wake_ups->asked = asked == NOT_ASKED ? laggard : NULL;
            store_release32(&laggard->asked, MAX(asked, insists ? ASKED_URGENTLY : ASKED));
            return;
        }
        if (ns == time_queue_first_ns(agenda->flights)) {
            advance_first_flight();
        } else {
            agenda->now.ns = MAX(agenda->now.ns, ns);
            first_in(agenda->alarms)->turn_ns = ns;
            let_go(first_in(agenda->alarms), ns, wake_ups);
        }
    }
    set_laggard(0);
}

/* Nothing will come for those that poll. Their loops may have work of their own, or an end. */
static void rouse_dozers(struct wake_ups *wake_ups)
{
    while (!agenda->workers && !agenda->flights && agenda->dozers && agenda->on_core < job->cores &&
           wake_ups->count < WAKE_UPS_PER_ROUND &&
           time_queue_first_ns(agenda->dozers) <= time_queue_first_ns(agenda->running)) {
        struct participant *dozer =
            CONTAINER_OF(timed_at(agenda->dozers), struct participant, doze);
        dozer->is_roused = true;
        let_go(dozer, load_acquire(&dozer->clock_ns), wake_ups);
    }
}

static void unlock_with_turns(bool insists)
{
    for (;; spin_lock(&agenda->lock)) {
        struct wake_ups wake_ups = {0};
        give_turns(&wake_ups, insists);
        rouse_dozers(&wake_ups);
        spin_unlock(&agenda->lock);
        for (int i = 0; i < wake_ups.count; i++)
            wake(process_at(wake_ups.processes[i]));
        if (wake_ups.asked)
            futex_wake(&wake_ups.asked->asked);
        if (wake_ups.count < WAKE_UPS_PER_ROUND)
            return;
    }
}

/* ---- What a process says of itself ---- */

struct instant agenda_attend(int process, enum attendance attendance)
{
    struct participant *participant = participant_of(process);
    spin_lock(&agenda->lock);
    move(participant, attendance, load_acquire(&participant->clock_ns));
    store_release32(&participant->is_absent, attendance == ABSENT);
    struct instant now = agenda->now;
    unlock_with_turns(false);
    return now;
}

void agenda_tell_time(void)
{
    full_fence(); /* between the new time and the look; pairs with find_laggard */
    if (load_acquire32(&agenda->laggard) != 1 + (uint32_t)self->index)
        return;
    spin_lock(&agenda->lock);
    unlock_with_turns(false);
}

void agenda_fall_asleep(uint32_t doorbell, struct sleep_plan plan)
{
    struct participant *me = own_participant();
    spin_lock(&agenda->lock);
    bool has_news = me->landed && !plan.is_held_up;
    if (has_news || load_acquire32(&self->doorbell) != doorbell) {
        spin_unlock(&agenda->lock);
        wake(self);
        return;
    }
    set_polling(me, plan.only_polls);
    move(me, plan.is_held_up ? HELD_UP : WAITING,
         plan.is_held_up ? load_acquire(&me->clock_ns) : plan.alarm_ns);
    if ((me->is_dozing = !plan.is_held_up && plan.doze_ns != NEVER))
        time_queue_add(&agenda->dozers, offset_of(&me->doze), plan.doze_ns);
    unlock_with_turns(false);
}

struct awakening agenda_wake_up(void)
{
    struct participant *me = own_participant();
    spin_lock(&agenda->lock);
    resume(me);
    struct awakening awakening = {agenda->now, me->turn_ns, me->is_roused};
    me->turn_ns = me->is_roused = 0;
    spin_unlock(&agenda->lock);
    return awakening;
}

void agenda_ring_begins(void)
{
    spin_lock(&agenda->lock);
}

void agenda_ring_ends(struct process *process)
{
    resume(participant_of(process->index));
    spin_unlock(&agenda->lock);
}

void agenda_note_action(struct instant time)
{
    spin_lock(&agenda->lock);
    agenda->now = later_of(agenda->now, time);
    spin_unlock(&agenda->lock);
}

void agenda_stop_polling(void)
{
    spin_lock(&agenda->lock);
    set_polling(own_participant(), false);
    spin_unlock(&agenda->lock);
}

bool agenda_others_work(void)
{
    spin_lock(&agenda->lock);
    bool others_work = agenda->workers > !own_participant()->only_polls || agenda->flights;
    spin_unlock(&agenda->lock);
    return others_work;
}

void agenda_add_flight(shared_offset flight)
{
    spin_lock(&agenda->lock);
    flight_at(flight)->place.order = agenda->flights_begun++;
    time_queue_add(&agenda->flights, flight, flight_at(flight)->sent.ns);
    spin_unlock(&agenda->lock); /* whoever waits for it gives the turns as it falls asleep */
}

bool agenda_watch_flight(shared_offset flight, enum flight_side side)
{
    if (load_acquire(&flight_at(flight)->arrival_ns) != NEVER)
        return false;
    spin_lock(&agenda->lock);
    bool is_under_way = load_acquire(&flight_at(flight)->arrival_ns) == NEVER;
    if (is_under_way)
        flight_at(flight)->watchers[side] = (uint16_t)(1 + self->index);
    spin_unlock(&agenda->lock);
    return is_under_way;
}

shared_offset agenda_take_landings(void)
{
    struct participant *me = own_participant();
    if (!load_acquire32(&me->has_landings))
        return 0;
    spin_lock(&agenda->lock);
    shared_offset landed = me->landed;
    me->landed = 0;
    store_release32(&me->has_landings, false);
    spin_unlock(&agenda->lock);
    return landed;
}

/* ---- For those that look on ---- */

uint64_t agenda_report(uint64_t clock_ns)
{
    struct participant *me = own_participant();
    spin_lock(&agenda->lock);
    bool insists = load_acquire32(&me->asked) == ASKED_URGENTLY;
    if (me->attendance == RUNNING && clock_ns > me->place.ns)
        move(me, RUNNING, clock_ns);
    uint64_t next_ns = next_event_ns();
    bool lags = next_ns != NEVER && find_laggard(next_ns) == me && (insists || is_worth_asking(me));
    uint64_t behind_ns = lags ? next_ns - me->place.ns : 0;
    if (!lags)
        store_release32(&me->asked, NOT_ASKED);
    unlock_with_turns(insists && agenda->on_core > job->cores);
    return behind_ns;
}

void agenda_insist(void)
{
    spin_lock(&agenda->lock);
    unlock_with_turns(true);
}

bool agenda_is_idle(void)
{
    spin_lock(&agenda->lock);
    bool is_idle = !agenda->running && next_event_ns() == NEVER;
    spin_unlock(&agenda->lock);
    return is_idle;
}
