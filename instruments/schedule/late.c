/* Keeps a watch for each of this process's steps that could have had other options. */
#include "instruments/schedule/late.h"

#include "instruments/schedule/candidates.h"
#include "instruments/schedule/steps.h"

#include <stdlib.h>

struct watch {
    uint32_t step;
    struct watch *previous;
    struct watch *previous_unknown; /* the latest that is not in this one's past */

    struct envelope pattern;
    uint64_t receives_before;
    bool *was_offered; /* by sender; null if it is for requests */

    const struct request **missing;
    int missing_count, needed;
};

static struct watch *latest;

/* From this one back, the first that is not in the past. */
static struct watch *unknown_from(struct watch *watch, past_id past)
{
    while (watch && past_has(past, watch->step))
        watch = watch->previous_unknown;
    return watch;
}

#define EACH_UNKNOWN(watch, past)                                                                  \
    for (struct watch * (watch) = unknown_from(latest, past); watch;                               \
         (watch) = unknown_from((watch)->previous, past))

static void add(struct watch watch)
{
    watch.previous = latest;
    watch.previous_unknown = unknown_from(latest, step_at(watch.step)->past);
    latest = duplicate(&watch, 1, sizeof watch);
}

void late_watch_messages(uint32_t step, const struct envelope *pattern,
                         const struct match_entry *receive, int senders, uint64_t before)
{
    bool *was_offered = allocate((size_t)senders, sizeof *was_offered);
    for (int sender = 0; sender < senders; sender++) {
        if (pattern->source != MPI_ANY_SOURCE && pattern->source != sender)
            continue;
        struct message *message = candidate_of(sender, pattern, receive);
        was_offered[sender] = message;
        /* No later receive could have had it before this step. */
        if (message && receive)
            GATE_NOTE(message)->past = past_join(GATE_NOTE(message)->past, step_at(step)->past);
        /* An earlier receive holds it up, and may leave it. */
        if (!message && unexpected_find(&(struct envelope){pattern->context, sender, pattern->tag}))
            step_could_defer(step);
    }
    add((struct watch){step, .pattern = *pattern, .receives_before = before,
                       .was_offered = was_offered});
}

void late_see_message(const struct message *message, uint64_t taker)
{
    const struct envelope *envelope = &message->entry.envelope;
    EACH_UNKNOWN (watch, GATE_NOTE(message)->past)
        if (watch->was_offered && envelopes_match(&watch->pattern, envelope) &&
            !watch->was_offered[envelope->source] && !(taker && taker <= watch->receives_before))
            step_could_defer(watch->step);
}

void late_watch_requests(uint32_t step, const struct request_set *set, bool needs_all)
{
    struct watch watch = {.step = step};
    for (int i = set->next; i < set->count; i++) {
        struct request *request = active_request(set->handles[i]);
        if (!request || request->complete)
            continue;
        if (!watch.missing)
            watch.missing = allocate((size_t)(set->count - i), sizeof(struct request *));
        watch.missing[watch.missing_count++] = request;
        if (!GATE_NOTE(request)->mark)
            GATE_NOTE(request)->mark = step;
    }
    watch.needed = needs_all ? watch.missing_count : 1;
    if (watch.missing)
        add(watch);
}

void late_see_completion(const struct request *request)
{
    const struct gate_note *note = GATE_NOTE(request);
    if (!note->mark)
        return;
    EACH_UNKNOWN (watch, note->past) {
        /* An earlier watch means another request at the same address. */
        if (watch->step < note->mark)
            break;
        for (int i = 0; i < watch->missing_count; i++)
            if (watch->missing[i] == request && --watch->needed == 0)
                step_could_defer(watch->step);
    }
}
