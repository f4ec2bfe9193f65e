/* The steps at one target form a list, from the latest back. */
#include "instruments/schedule/conflicts.h"

#include "instruments/schedule/lots.h"
#include "instruments/schedule/spin_loops.h"
#include "instruments/schedule/steps.h"
#include "instruments/schedule/turns.h"

#define STEPS_COMPARED 4096

/* From this step back to `last`, the first that conflicts with the contender; or 0. */
static uint32_t conflict_from(uint32_t number, uint32_t last, const struct contender *contender)
{
    for (int compared = 0; number > last && step_at(number)->fences == contender->fences;) {
        const struct search_step *step = step_at(number);
        if (step->effect == contender->effect && step->effect != EFFECT_WRITE)
            number = step->previous_unlike;
        else if (step->from < contender->end && contender->from < step->end)
            return number;
        else
            number = step->previous;
        if (++compared == STEPS_COMPARED) {
            note_blind_spot(BLIND_LONG_RUN);
            break;
        }
    }
    return 0;
}

#define EACH_CONFLICT(number, contender, last)                                                     \
    for (uint32_t number =                                                                         \
             conflict_from((uint32_t)load_acquire((contender)->latest), last, contender);          \
         number; (number) = conflict_from(step_at(number)->previous, last, contender))

/* The first step after that one which has changed what the contender sees; or 0. */
static uint32_t first_change(const struct contender *contender, uint32_t after)
{
    uint32_t first = 0;
    EACH_CONFLICT (number, contender, after)
        first = step_at(number)->has_changed ? number : first;
    return first;
}

static bool is_vain_spin(uint32_t number)
{
    return step_at(number)->spins && !step_at(number)->has_changed;
}

/* From `number` back, the latest step that makes another option of the one that was deferred; or 0.
 * A spin does not, or there would be an order for every number of them. */
static uint32_t renewal(uint32_t number, uint32_t deferred, struct contender contender)
{
    contender.effect = step_at(deferred)->effect == EFFECT_READ ? EFFECT_READ : contender.effect;
    while ((number = conflict_from(number, deferred, &contender)) && is_vain_spin(number))
        number = step_at(number)->previous;
    return number;
}

void conflicts_look(const struct contender *contender, struct choice *choice,
                    struct candidate *candidate)
{
    const struct vain_try *tries = streak_find(contender->key, CHOICE_ACCESS);
    choice->is_vain = tries->count && !first_change(contender, tries->step);
    if (!choice->step || choice->deferral == DEFER_TO_LAST)
        return;
    candidate->renewed =
        renewal((uint32_t)load_acquire(contender->latest), choice->step, *contender);
    if (candidate->renewed) {
        candidate->source.process = step_at(candidate->renewed)->process;
        candidate->source.site = step_at(candidate->renewed)->site;
    }
}

static void add_to_list(const struct contender *contender, uint32_t number)
{
    struct search_step *step = step_at(number);
    step->from = contender->from;
    step->end = contender->end;
    step->effect = contender->effect;
    step->fences = contender->fences;
    step->previous = step->previous_unlike = (uint32_t)exchange(contender->latest, number);
    if (step->previous && step_at(step->previous)->effect == step->effect)
        step->previous_unlike = step_at(step->previous)->previous_unlike;
}

/* Whether the rival was the first conflict after some deferral of that step's choice. */
static bool has_renewed(uint32_t rival, uint32_t step, const struct contender *contender)
{
    while (step > rival)
        step = step_at(step)->deferred_at;
    return step && !renewal(step_at(rival)->previous, step, *contender);
}

void conflicts_settle(const struct contender *contender, const struct choice *choice,
                      past_id granted)
{
    if (!choice->step)
        return;
    struct vain_try *tries = streak_find(contender->key, CHOICE_ACCESS);
    uint32_t change = tries->count ? first_change(contender, tries->step) : 0;
    /* To go before the first change, or with none, would only be one more vain try. */
    uint32_t futile = !tries->count || is_noted(choice->site) ? 0 : change ? change : MOST_STEPS;
    step_at(choice->step)->spins = futile == MOST_STEPS;
    if (change && futile && !past_has(choice->past, change)) {
        step_at(change)->deferrals |= 1 << -DEFER_TO_LAST;
        step_at(change)->poll = streak_name(site_key(choice->site));
    }
    if (change)
        streak_succeed();

    past_id past = past_join(choice->past, granted);
    EACH_CONFLICT (number, contender, 0) {
        const struct search_step *rival = step_at(number);
        bool is_known = past_has(choice->past, number);
        bool covers = rival->effect == EFFECT_WRITE && rival->from <= contender->from &&
                      rival->end >= contender->end;
        /* The order in which this one goes first is the one that it was deferred from. Any other
         * that could renew it conflicts with a covering rival too, and speaks for itself. */
        bool is_tried = covers && has_renewed(number, choice->step, contender);
        if (!is_known && !is_tried && number > futile && !is_vain_spin(number))
            step_could_defer(number);
        past = past_join(past, rival->past);
        plan->exploration.outcome +=
            mix(mix((uint64_t)self->index, choice->number), ~(uint64_t)rival->process);
        /* All before it that conflict are in its past. */
        if (is_known && covers)
            break;
    }
    step_follows(choice->step, past);
    add_to_list(contender, choice->step);
    turns_wake_followers();
}

void conflicts_conclude(uint64_t key, uint32_t step, bool has_changed)
{
    step_at(step)->has_changed = has_changed;
    if (has_changed)
        streak_end();
    else
        spin_note_try(key, step);
}
