/* This process's streak, and the calls that end it. */
#include "instruments/schedule/streak.h"

#include "instruments/schedule/lots.h"
#include "instruments/schedule/spin_loops.h"
#include "instruments/schedule/steps.h"
#include "src/p2p/request.h"

#include <string.h>

struct streak streak;

static uint64_t path;

void streak_succeed(void)
{
    struct exploration *exploration = &plan->exploration;
    if (streak.has_deliberate)
        fetch_add(&exploration->delays, (uint64_t)-1);
    memset(&streak.key_count, 0, sizeof streak - offsetof(struct streak, key_count));
    fetch_add(&exploration->news, 1);
}

void streak_end(void)
{
    struct exploration *exploration = &plan->exploration;
    if (!exploration->is_duplicate && streak.repeats > exploration->longest_loop)
        exploration->longest_loop = streak.repeats;
    if (streak.repeats)
        spin_loop_gives_up();
    streak_succeed();
}

struct vain_try *streak_find(uint64_t key, enum choice_kind kind)
{
    for (int i = 0; i < streak.key_count; i++)
        if (streak.tries[i].key == key)
            return &streak.tries[i];
    if (streak.key_count == MOST_KEYS)
        streak_end();
    if (!streak.key_count) {
        streak.began_ns = now_ns();
        streak.first_step = plan->exploration.step_count;
    }
    streak.keys += key;
    streak.tries[streak.key_count] = (struct vain_try){key, current_site(), .kind = kind};
    return &streak.tries[streak.key_count++];
}

void streak_lengthen(struct vain_try *entry)
{
    streak.repeats += entry->count++ > 0;
}

void streak_note_call(void)
{
    path = mix(path, site_key(current_site()));
}

uint32_t streak_name(uint64_t keys)
{
    return (uint32_t)mix(mix(path, keys), (uint64_t)self->index) | 1;
}

bool streak_has_lasted(uint32_t repeats, double seconds)
{
    return streak.repeats >= repeats && (double)(now_ns() - streak.began_ns) >= seconds * 1e9;
}

bool streak_seems_endless(void)
{
    return streak.repeats / 2 >= plan->exploration.longest_loop &&
           (streak.repeats >= 1024 || streak_has_lasted(12, 0.25) || streak_has_lasted(3, 2));
}

static void note_news(void)
{
    streak_note_call();
    streak_end();
}

static void transfer_begins(struct transfer *transfer)
{
    if (is_users_context(transfer->context->id))
        note_news();
}

static void call_begins(struct call *call)
{
    if (site_info(call->site)->flags & CALL_COLLECTIVE ||
        site_base_id(call->site) == CALL_ID_FINALIZE)
        note_news();
}

/* A loop may look at a complete request again and again, and may wait for each MPI_Rget. */
static void request_released(const struct request *request)
{
    if (!(site_info(current_site())->flags & CALL_POLLS) &&
        !call_takes(site_info(request->object.created), PARAMETER_WIN))
        note_news();
}

void streaks_start(void)
{
    static const struct events events = {.call_begins = call_begins,
                                         .request_released = request_released,
                                         .transfer_begins = transfer_begins};
    listen_to_events(&events);
}
