/* Tells a polling loop that gives up from one that waits. */
#include "instruments/schedule/polling_loops.h"

#include "instruments/schedule/steps.h"
#include "instruments/schedule/streak.h"

#define WAIT_TRIES 10000
#define STUBBORN_SLOTS 64

/* How often each poll has been made to fail since it last succeeded, with other calls between. */
static struct {
    uint64_t key;
    int misses;
} stubborn[STUBBORN_SLOTS];

static bool is_known_to_wait(uint32_t name)
{
    const uint32_t *waits = shared_at(plan->exploration.waits);
    for (int i = 0; i < plan->exploration.wait_count; i++)
        if (waits[i] == name)
            return true;
    return false;
}

/* A loop that sleeps or works gets fewer tries, and so does one at a line that has waited before.
 */
static bool has_tried_enough(uint32_t line)
{
    if (plan->exploration.most_misses)
        return streak.repeats + 1 >= plan->exploration.most_misses;
    if (is_known_to_wait(line))
        return streak.repeats >= 128 || streak_has_lasted(1, 0.05);
    return streak_has_lasted(128, 0.25) || streak_has_lasted(12, 2) || streak_has_lasted(3, 5);
}

static void look_for_wait(void)
{
    struct exploration *exploration = &plan->exploration;
    uint32_t name = streak_name(streak.keys), line = (uint32_t)site_key(current_site()) | 1;
    bool is_second_round = !streak.round_end;
    if (is_second_round)
        streak.round_end = exploration->step_count;
    /* Up to its last departure a run must go as an earlier one did, whatever the clock says. */
    streak.is_a_wait = streak.repeats >= WAIT_TRIES ||
                       (!departures_remain() &&
                        ((is_second_round && is_known_to_wait(name)) || has_tried_enough(line)));
    if (!streak.is_a_wait)
        return;
    exploration->new_waits[0] = name;
    exploration->new_waits[1] = line;
    exploration->waiting_loop =
        (struct option_source){(int)streak.repeats, self->index, current_site()};
    steps_are_not_new_after(streak.round_end);
}

/* A loop that waits would have got those polls' messages in a later round. */
static void name_first_round(void)
{
    for (const struct vain_try *entry = streak.tries; entry < streak.tries + streak.key_count;
         entry++)
        if (entry->kind == CHOICE_POLL && entry->step)
            step_at(entry->step)->loop = streak_name(streak.keys);
}

void loop_prepare_poll(struct choice *poll, uint64_t key)
{
    const struct vain_try *entry = streak_find(key, CHOICE_POLL);
    if (entry->count && entry->step)
        step_at(entry->step)->is_repeat = true;
    if (entry->count && !streak.has_deliberate && !streak.repeats)
        name_first_round();
    if (entry->count && streak.has_deliberate && !streak.is_a_wait)
        look_for_wait();
    poll->repeats = entry->count;
    poll->poll = streak_name(entry->count && !streak.has_deliberate ? key : streak.keys);
    poll->keeps_missing = entry->was_deliberate && !streak.is_a_wait;
}

void loop_note_poll(const struct choice *poll, uint64_t key, bool could_succeed)
{
    int *misses = &stubborn[key % STUBBORN_SLOTS].misses;
    if (stubborn[key % STUBBORN_SLOTS].key != key || poll->pick != MISS)
        *misses = 0;
    stubborn[key % STUBBORN_SLOTS].key = key;
    if (poll->pick != MISS) {
        streak_note_call();
        streak_succeed();
        return;
    }
    /* The rounds in which nothing had come do not count. */
    if (could_succeed && poll->repeats && !streak.has_deliberate)
        streak_succeed();
    struct vain_try *entry = streak_find(key, CHOICE_POLL);
    if (!entry->count || (could_succeed && !entry->was_deliberate))
        entry->step = poll->step;
    if (could_succeed && !entry->was_deliberate && ++*misses >= MOST_DELIBERATE_MISSES) {
        note_blind_spot(BLIND_STUBBORN_POLL);
        steps_are_not_new_after(plan->exploration.step_count);
    }
    if (could_succeed && !streak.has_deliberate)
        fetch_add(&plan->exploration.delays, 1);
    streak.has_deliberate |= could_succeed;
    entry->was_deliberate |= could_succeed;
    step_at(entry->step)->misses += could_succeed;
    streak_lengthen(entry);
    /* This process may be at work, so those that spin are not stuck. */
    if (streak.key_count == 1)
        fetch_add(&plan->exploration.news, 1);
}
