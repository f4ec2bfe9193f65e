/* Whether a poll succeeds yet. A rank that polls would never fall asleep, so it sleeps here until
 * its turn, and failing is its choice. */
#include "instruments/schedule/journal.h"
#include "instruments/schedule/late.h"
#include "instruments/schedule/parts.h"
#include "instruments/schedule/polling_loops.h"
#include "instruments/schedule/steps.h"
#include "instruments/schedule/turns.h"

struct poll_choice {
    struct choice choice;
    enum wait_kind kind;
    wait_condition *is_over;
    void *argument;
    bool could_succeed;
};

static struct poll_choice *poll_of(struct choice *choice)
{
    return CONTAINER_OF(choice, struct poll_choice, choice);
}

static bool could_succeed(struct choice *choice)
{
    struct poll_choice *poll = poll_of(choice);
    return poll->could_succeed = poll->could_succeed || poll->is_over(poll->argument);
}

static bool offers(struct choice *choice, int option, struct candidate *candidate)
{
    (void)option, (void)candidate;
    return could_succeed(choice);
}

static void watch(struct choice *choice, uint32_t step)
{
    const struct poll_choice *poll = poll_of(choice);
    if (poll->could_succeed)
        return;
    if (poll->kind == WAIT_PROBE)
        probe_watch(poll->argument, step);
    else if (poll->kind != WAIT_WINDOW)
        late_watch_requests(step, poll->argument, poll->kind == WAIT_ALL_REQUESTS);
    else if (load_acquire(&job_note()->choosers) > 1) /* no past travels with an epoch's end */
        step_could_defer(step);
}

static const struct choice_type type = {offers, .is_settled = could_succeed, .watch = watch};

bool pause_for_others(wait_condition *is_over, void *argument)
{
    struct poll_choice pause = {
        {&type, CHOICE_PAUSE, 0, 1, .may_miss = true}, WAIT_OTHER, is_over, .argument = argument};
    /* In a replay, only a rank that is past its script waits for the others. */
    if (!choices_take_turns() || (is_replayed() && !load_acquire(&job_note()->choosers)))
        return false;
    return choose(&pause.choice) != MISS;
}

/* ---- What is polled for ---- */

static bool is_for_requests(const struct poll_choice *poll)
{
    return poll->kind == WAIT_ALL_REQUESTS || poll->kind == WAIT_ANY_REQUEST;
}

/* Whether enough of its requests are complete, and have this in their notes. */
static bool requests_would_do(const struct poll_choice *poll, bool (*is_sure)(struct gate_note))
{
    const struct request_set *set = poll->argument;
    int active = 0, sure = 0;
    for (int i = 0; i < set->count; i++) {
        const struct request *request = active_request(set->handles[i]);
        active += request != NULL;
        sure += request && request->complete && is_sure(*GATE_NOTE(request));
    }
    return sure == active || (sure && poll->kind == WAIT_ANY_REQUEST);
}

static bool is_seen(struct gate_note note)
{
    return note.is_seen;
}

static bool is_prompt(struct gate_note note)
{
    return note.is_seen || !note.may_lag;
}

/* The program knows already that it will succeed. */
static bool is_foregone(const struct poll_choice *poll)
{
    return poll->kind == WAIT_PROBE ? probe_has_seen_a_match(poll->argument)
                                    : is_for_requests(poll) && requests_would_do(poll, is_seen);
}

/* Chalk moves all partitions at once, but each is polled for by itself. */
static bool asks_for_partition(void)
{
    return site_base_id(current_site()) == CALL_ID_PARRIVED;
}

static uint64_t key_of(const struct poll_choice *poll)
{
    uint64_t key = site_key(current_site());
    const struct envelope *pattern = poll->argument;
    const struct request_set *set = poll->argument;
    if (poll->kind == WAIT_PROBE)
        return mix(mix(key, pattern->context),
                   mix((uint64_t)pattern->source, (uint64_t)pattern->tag));
    if (asks_for_partition())
        key = mix(key, (uint64_t)this_thread.call->arguments[1].number);
    for (int i = 0; is_for_requests(poll) && i < set->count; i++)
        key = mix(key, (uintptr_t)set->handles[i]);
    return key;
}

static void note_success(const struct poll_choice *poll)
{
    if (asks_for_partition())
        return;
    const struct request_set *set = poll->argument;
    for (int i = 0; poll->kind == WAIT_ALL_REQUESTS && i < set->count; i++)
        if (active_request(set->handles[i]))
            GATE_NOTE(active_request(set->handles[i]))->is_seen = true;
}

/* ---- Polls ---- */

static bool poll_as_explored(struct poll_choice *poll)
{
    uint64_t key = key_of(poll);
    poll->choice.may_miss = !is_for_requests(poll) || !requests_would_do(poll, is_prompt);
    loop_prepare_poll(&poll->choice, key);
    choose(&poll->choice);
    loop_note_poll(&poll->choice, key, poll->could_succeed);
    return poll->choice.pick != MISS;
}

static bool poll_as_replayed(struct poll_choice *poll)
{
    if (choose(&poll->choice) != MISS)
        return true;
    return poll_now(never, NULL); /* the others need this process's progress, and its core */
}

static bool poll_as_ever(struct poll_choice *poll)
{
    if (poll_now(poll->is_over, poll->argument))
        return true;
    if (turns_are_exact())
        return pause_for_others(poll->is_over, poll->argument);
    return is_simulated() && simulation_prolong_poll(poll->is_over, poll->argument);
}

bool gate_poll(int kind, wait_condition *is_over, void *argument)
{
    struct poll_choice poll = {
        {&type, CHOICE_POLL, 0, 1, .may_miss = true}, kind, is_over, .argument = argument};
    /* spin_loops.c knows better when a rank spins on a window. */
    if (is_explored() && kind == WAIT_OTHER && call_takes(site_info(current_site()), PARAMETER_WIN))
        return poll_now(is_over, argument);
    if (!plan || kind == WAIT_OTHER)
        return poll_as_ever(&poll);
    if (is_foregone(&poll))
        return true;
    bool succeeds = is_explored()   ? poll_as_explored(&poll)
                    : is_replayed() ? poll_as_replayed(&poll)
                                    : poll_as_ever(&poll);
    journal_add(CHOICE_POLL, !succeeds);
    if (succeeds)
        note_success(&poll);
    return succeeds;
}
