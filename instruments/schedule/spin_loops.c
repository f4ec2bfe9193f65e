/* The part that windows have in a streak. */
#include "instruments/schedule/spin_loops.h"

#include "instruments/schedule/parts.h"
#include "instruments/schedule/steps.h"

#include <unistd.h>

#define TRIES_BEFORE_A_PAUSE 4

/* From here on the rank is slowed, or one that is stuck would fill the steps and its journal. */
#define HASTY_TRIES 100000

static bool is_synchronization(call_site site)
{
    enum call_id id = site_base_id(site);
    return id == CALL_ID_WIN_SYNC || id == CALL_ID_WIN_FLUSH || id == CALL_ID_WIN_FLUSH_ALL ||
           id == CALL_ID_WIN_FLUSH_LOCAL || id == CALL_ID_WIN_FLUSH_LOCAL_ALL ||
           id == CALL_ID_WIN_UNLOCK || id == CALL_ID_WIN_UNLOCK_ALL;
}

static void count_spin(const struct vain_try *entry)
{
    struct exploration *exploration = &plan->exploration;
    struct option_source *spinner = &exploration->spinner;
    /* The loop's access says more than its flush. */
    if (!is_synchronization(entry->site) || !spinner->site || is_synchronization(spinner->site))
        *spinner = (struct option_source){(int)entry->count, self->index, entry->site};
    fetch_add(&exploration->spins, 1);
    if (streak.repeats > HASTY_TRIES)
        usleep(200);
}

void spin_note_try(uint64_t key, uint32_t step)
{
    struct vain_try *entry = streak_find(key, CHOICE_ACCESS);
    entry->step = step;
    streak_lengthen(entry);
    if (entry->count > 1)
        count_spin(entry);
}

static void look_again(uint64_t key)
{
    struct vain_try *entry = streak_find(key, CHOICE_PAUSE);
    streak_lengthen(entry);
    if (entry->count <= TRIES_BEFORE_A_PAUSE)
        return;
    count_spin(entry);
    pause_for_others(never, NULL);
}

void spin_note_get(uint64_t key)
{
    /* A loop that gets other items each time flushes at one site too. */
    if (!streak_find(key, CHOICE_PAUSE)->count) {
        fetch_add(&plan->exploration.news, 1);
        for (struct vain_try *entry = streak.tries; entry < streak.tries + streak.key_count;
             entry++)
            entry->count = entry->kind == CHOICE_PAUSE ? MIN(entry->count, 1) : entry->count;
    }
    look_again(key);
}

void spin_loop_gives_up(void)
{
    struct exploration *exploration = &plan->exploration;
    for (const struct vain_try *entry = streak.tries; entry < streak.tries + streak.key_count;
         entry++)
        if (entry->kind == CHOICE_ACCESS && entry->count > 1 && exploration->tests_a_loop)
            note_site(entry->site);
    for (uint32_t step = streak.first_step; step <= exploration->step_count; step++)
        step_at(step)->spins &= step_at(step)->process != self->index;
}

static void call_ends(struct call *call, int error)
{
    if (!error && is_synchronization(call->site))
        look_again(site_key(call->site));
}

void spin_loops_start(void)
{
    static const struct events events = {.call_ends = call_ends};
    listen_to_events(&events);
}
