/* The open choices of this process, and what it does with a turn. */
#include "instruments/schedule/choices.h"

#include "instruments/schedule/candidates.h"
#include "instruments/schedule/lots.h"
#include "instruments/schedule/script.h"
#include "instruments/schedule/steps.h"
#include "instruments/schedule/turns.h"

#include <stdlib.h>

/* A seed picks among so many. */
#define CHOICES_CONSIDERED 16

/* Oldest first: those that threads wait for, and receives. */
static struct link awaited = EMPTY_LIST(awaited), held = EMPTY_LIST(held);
static bool is_choosing, held_may_have_options;
static uint32_t published_claim;

bool choices_take_turns(void)
{
    return is_seeded() || is_steered();
}

void choices_begin(void)
{
    is_choosing = true;
}

void choices_end(void)
{
    is_choosing = false;
}

bool choices_are_held(void)
{
    return is_choosing && turns_are_worth_waiting_for();
}

/* A process that never sleeps still needs its deadline. One that does looks more closely then. */
static void choices_have_changed(void)
{
    turn_set_wanted(held_may_have_options || !list_is_empty(&awaited));
}

void choices_note_held(bool any)
{
    held_may_have_options = any;
    choices_have_changed();
}

void choice_open(struct choice *choice, bool is_queued)
{
    static uint64_t opened;
    choice->pick = UNDECIDED;
    choice->site = current_site();
    choice->number = choice->kind == CHOICE_PAUSE ? opened : ++opened;
    choice->since = load_acquire(&job_note()->turns);
    choice->past = own_past();
    choice->scripted = is_replayed() ? script_next(choice->kind) : NULL;
    list_init(&choice->link);
    if (is_queued && !choice->scripted) {
        list_append(choice->type->take ? &held : &awaited, &choice->link);
        choices_have_changed();
    }
}

static void leave_queue(struct choice *choice)
{
    if (list_is_empty(&choice->link))
        return;
    list_remove(&choice->link);
    list_init(&choice->link);
    choices_have_changed();
}

void choice_close(struct choice *choice)
{
    leave_queue(choice);
    if (choice->scripted)
        script_meet(choice->scripted);
    if (choice->excluded)
        step_end_deferral(choice);
}

static bool offers(struct choice *choice, int option)
{
    return option >= choice->first_option && option < choice->end_option &&
           choice->type->offers(choice, option, &(struct candidate){0});
}

int first_on_offer(struct choice *choice)
{
    for (int option = choice->first_option; option < choice->end_option; option++)
        if (offers(choice, option))
            return option;
    return MISS;
}

static int draw(struct choice *choice)
{
    return choice->type->draw ? choice->type->draw(choice) : first_on_offer(choice);
}

bool choice_is_made(void *argument)
{
    struct choice *choice = argument;
    if (choice->pick != UNDECIDED)
        return true;
    if (choice->scripted) {
        int pick = scripted_pick(choice->scripted);
        if (pick == MISS || offers(choice, pick))
            choice->pick = pick;
    } else if (!choices_are_held() ||
               (!is_explored() && choice->type->is_settled && choice->type->is_settled(choice))) {
        int pick = draw(choice);
        if (pick != MISS || choice->may_miss)
            choice->pick = pick;
    }
    if (choice->pick != UNDECIDED)
        leave_queue(choice);
    return choice->pick != UNDECIDED;
}

int choose(struct choice *choice)
{
    choice_open(choice, true);
    if (!choice_is_made(choice))
        wait_until(WAIT_OTHER, choice_is_made, choice);
    choice_close(choice);
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): closing took it off its list
    return choice->pick;
}

/* ---- Turns ---- */

/* The choices that could be made now, and the one with the strongest claim. */
struct contest {
    struct choice *ready[CHOICES_CONSIDERED], *best;
    int count;
    uint32_t claim;
};

static uint32_t claim_of(struct choice *choice)
{
    if (is_steered())
        return step_claim(choice);
    return choice->may_miss || first_on_offer(choice) != MISS ? HAS_CHOICE : HAS_NO_CHOICE;
}

static uint32_t enter(struct contest *contest, struct choice *choice)
{
    uint32_t claim = claim_of(choice);
    if (claim && contest->count < CHOICES_CONSIDERED)
        contest->ready[contest->count++] = choice;
    if (claim > contest->claim ||
        (claim && claim == contest->claim && choice->number < contest->best->number)) {
        contest->best = choice;
        contest->claim = claim;
    }
    return claim;
}

static struct contest hold_contest(void)
{
    struct contest contest = {0};
    int seen = 0;
    for (struct link *link = held.next;
         held_may_have_options && link != &held && (is_steered() || seen < CHOICES_CONSIDERED);
         link = link->next, seen += contest.count > 0)
        if (is_urgent(enter(&contest, CONTAINER_OF(link, struct choice, link))))
            break; /* all others are younger */
    LIST_EACH (link, &awaited)
        enter(&contest, CONTAINER_OF(link, struct choice, link));
    return contest;
}

/* Which choice comes first is a choice too: a later one may bring an earlier one more options. */
static void use_turn(void)
{
    struct contest contest = hold_contest();
    /* Another rank has taken the lock meanwhile, say. */
    if (!contest.best || (turns_are_exact() && contest.claim < published_claim))
        return;
    struct choice *choice =
        is_seeded() ? contest.ready[choose_one_of(contest.count)] : contest.best;
    choice->pick = is_explored() ? step_take(choice) : draw(choice);
    if (choice->pick == UNDECIDED)
        return;
    leave_queue(choice);
    if (choice->type->take)
        choice->type->take(choice);
}

bool choices_advance(void)
{
    if (!turn_has_come())
        return false;
    use_turn();
    choices_have_changed();
    return true;
}

bool choices_prepare_sleep(void)
{
    published_claim = hold_contest().claim;
    turn_prepare_sleep(published_claim);
    return true;
}
