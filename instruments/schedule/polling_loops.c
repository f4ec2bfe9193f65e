/* This process's streak. polling_loops.h has the rules. */
#include "instruments/schedule/polling_loops.h"

#include "instruments/schedule/lots.h"
#include "instruments/schedule/steps.h"
#include "src/p2p/request.h"

/* A loop counts as a wait after so many tries, or after a few that have taken so long. */
#define WAIT_TRIES 1024
#define FEW_TRIES 3
#define WAIT_NS 250000000

#define MOST_KEYS 1024
#define STUBBORN_SLOTS 64

static struct {
    struct vain_try tries[MOST_KEYS];
    int key_count;
    uint64_t keys; /* their sum */
    uint32_t repeats, first_step;
    uint64_t began_ns;
    bool is_a_wait;
} streak;

/* A hash of the calls that this process has made, failed polls aside. */
static uint64_t path;

/* How often each poll has been made to fail since it last succeeded, with other calls between. */
static struct {
    uint64_t key;
    int misses;
} stubborn[STUBBORN_SLOTS];

static void clear_streak(void)
{
    streak.key_count = 0;
    streak.keys = streak.repeats = streak.first_step = 0;
    streak.is_a_wait = false;
}

void streak_end(void)
{
    uint32_t *longest = &plan->exploration.longest_loop;
    if (streak.repeats > *longest)
        *longest = streak.repeats;
    clear_streak();
}

struct vain_try *streak_find(uint64_t key)
{
    for (int i = 0; i < streak.key_count; i++)
        if (streak.tries[i].key == key)
            return &streak.tries[i];
    if (streak.key_count == MOST_KEYS)
        clear_streak();
    if (!streak.key_count)
        streak.began_ns = now_ns();
    streak.keys += key;
    streak.tries[streak.key_count] = (struct vain_try){.key = key};
    return &streak.tries[streak.key_count++];
}

void streak_lengthen(struct vain_try *entry)
{
    streak.repeats += entry->count++ > 0;
}

void streak_note_access(uint64_t key)
{
    struct vain_try *access = streak_find(key);
    for (struct vain_try *entry = streak.tries; !access->count && entry < access; entry++)
        entry->count = MIN(entry->count, 1);
    access->count = 1;
}

static bool has_lasted(void)
{
    return streak.repeats >= FEW_TRIES && now_ns() - streak.began_ns > WAIT_NS;
}

bool loop_seems_endless(void)
{
    return streak.repeats / 2 >= plan->exploration.longest_loop &&
           (streak.repeats >= WAIT_TRIES || has_lasted());
}

static uint32_t name_of_streak(void)
{
    return (uint32_t)mix(mix(path, streak.keys), (uint64_t)self->index) | 1;
}

static void take_for_a_wait(void)
{
    struct exploration *exploration = &plan->exploration;
    streak.is_a_wait = true;
    exploration->idle_poll = name_of_streak();
    for (uint32_t number = streak.first_step; number <= exploration->step_count; number++)
        step_at(number)->is_idle |=
            step_at(number)->process == self->index && step_at(number)->poll == name_of_streak();
    steps_are_not_new();
}

void loop_prepare_poll(struct choice *poll, uint64_t key)
{
    const struct vain_try *entry = streak_find(key);
    /* Up to its last departure a run must go as an earlier one did, whatever the clock says. */
    if (entry->was_deliberate && !streak.is_a_wait &&
        (streak.repeats >= WAIT_TRIES || (has_lasted() && !departures_remain())))
        take_for_a_wait();
    if (entry->count && entry->step)
        step_at(entry->step)->is_repeat = true;
    poll->repeats = entry->count;
    poll->poll = name_of_streak();
    poll->keeps_missing = entry->was_deliberate && !streak.is_a_wait;
}

void loop_note_poll(const struct choice *poll, uint64_t key, bool could_succeed)
{
    int *misses = &stubborn[key % STUBBORN_SLOTS].misses;
    if (stubborn[key % STUBBORN_SLOTS].key != key || poll->pick != MISS)
        *misses = 0;
    stubborn[key % STUBBORN_SLOTS].key = key;
    if (poll->pick != MISS) {
        path = mix(path, site_key(poll->site));
        clear_streak();
        return;
    }
    struct vain_try *entry = streak_find(key);
    if (could_succeed && !entry->was_deliberate && ++*misses >= MOST_DELIBERATE_MISSES) {
        note_blind_spot(BLIND_STUBBORN_POLL);
        steps_are_not_new();
    }
    entry->was_deliberate |= could_succeed;
    entry->step = entry->count ? entry->step : poll->step;
    streak.first_step = streak.first_step ? streak.first_step : poll->step;
    streak_lengthen(entry);
}

/* ---- What ends a streak ---- */

static void note_news(void)
{
    path = mix(path, site_key(current_site()));
    streak_end();
}

static void transfer_begins(struct transfer *transfer)
{
    if (is_users_context(transfer->context->id))
        note_news();
}

static void call_begins(struct call *call)
{
    if (site_info(call->site)->flags & CALL_COLLECTIVE)
        note_news();
}

/* A loop may look at a complete request again and again, and may wait for each MPI_Rget. */
static void request_released(const struct request *request)
{
    if (!(site_info(current_site())->flags & CALL_POLLS) &&
        !call_takes(site_info(request->object.created), PARAMETER_WIN))
        note_news();
}

void polling_loops_start(void)
{
    static const struct events events = {.call_begins = call_begins,
                                         .request_released = request_released,
                                         .transfer_begins = transfer_begins};
    listen_to_events(&events);
}
