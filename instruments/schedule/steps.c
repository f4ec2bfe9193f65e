/* Follows the plan's departures, and logs each step for mpiexec. steps.h has the idea. */
#include "instruments/schedule/steps.h"

#include "comm/channel.h"
#include "instruments/report/records.h"
#include "instruments/schedule/lots.h"
#include "instruments/schedule/streak.h"
#include "instruments/schedule/turns.h"
#include "src/p2p/transfer.h"

#include <stdlib.h>

#define AGE_BITS 27

/* Among equals, the choice that has waited longest goes first. */
enum urgency {
    LAST_RESORT = 1, /* a deferred choice that has nothing new; a loop that may never end */
    IDLE,            /* it would find nothing */
    READY,
    AFTER_EACH_STEP, /* a rank that may be spinning on memory looks again */
};

static struct exploration *exploration;
static uint32_t paused_after; /* the latest step before this process's latest pause */

uint64_t site_key(call_site site)
{
    uint64_t key = site_address(site) % 4096; /* a file is loaded at the start of a page */
    if (site & SITE_IS_PYTHON)
        key = (uint64_t)((const struct python_place *)shared_at(site_address(site)))->line;
    else if (site & SITE_IS_TEXT)
        key = hash_of_string(shared_at(site_address(site)));
    return mix(key, (uint64_t)site_call_id(site));
}

void note_blind_spot(enum blind_spot spot)
{
    exploration->blind_spots[spot] = (struct option_source){0, self->index, current_site()};
}

/* Its slot, or else the first free one, or else null. */
static uint64_t *slot_of(call_site site)
{
    for (uint64_t *slot = exploration->noted_sites; slot < exploration->noted_sites + NOTED_SITES;
         slot++)
        if (!*slot || *slot == site_key(site))
            return slot;
    return NULL;
}

bool is_noted(call_site site)
{
    return slot_of(site) && *slot_of(site);
}

void note_site(call_site site)
{
    uint64_t *slot = slot_of(site);
    if (!slot) {
        note_blind_spot(BLIND_MANY_SITES);
    } else if (!*slot) {
        *slot = site_key(site);
        exploration->has_new_site = true;
    }
}

static const struct departure *departure_from(uint32_t step)
{
    const struct departure *departures = shared_at(exploration->departures);
    for (int i = 0; i < exploration->departure_count; i++)
        if (departures[i].step >= step)
            return &departures[i];
    return NULL;
}

bool departures_remain(void)
{
    return departure_from(exploration->step_count + 1);
}

void steps_are_not_new_after(uint32_t step)
{
    if (!exploration->last_new || step < exploration->last_new)
        exploration->last_new = step;
}

void step_could_defer(uint32_t number)
{
    struct search_step *step = step_at(number);
    bool reads = step->kind == CHOICE_ACCESS && step->effect == EFFECT_READ;
    step->deferrals |= 1 << -(step->is_repeat ? DEFER_IN_LOOP : reads ? DEFER_READ : DEFER);
}

/* ---- Options ---- */

static bool is_excluded(const struct choice *choice, const struct candidate *candidate)
{
    return choice->excluded && choice->excluded[candidate->source.option - MISS] &&
           candidate->renewed <= choice->step;
}

static bool look_at(struct choice *choice, int option, struct candidate *candidate)
{
    *candidate = (struct candidate){.source = {option, .process = -1}};
    return option == MISS ? choice->may_miss : choice->type->offers(choice, option, candidate);
}

static enum urgency urgency_of(struct choice *choice)
{
    if (choice->kind == CHOICE_PAUSE && paused_after != plan->exploration.step_count)
        return AFTER_EACH_STEP;
    enum urgency idle =
        load_acquire(&plan->exploration.deferred) && streak_seems_endless() ? LAST_RESORT : IDLE;
    enum urgency urgency = 0;
    struct candidate candidate;
    for (int option = choice->first_option; option < choice->end_option; option++) {
        if (!look_at(choice, option, &candidate))
            continue;
        if (!is_excluded(choice, &candidate))
            return choice->is_vain ? idle : READY;
        urgency = LAST_RESORT;
    }
    if (!look_at(choice, MISS, &candidate))
        return urgency;
    return is_excluded(choice, &candidate) ? LAST_RESORT : idle;
}

uint32_t step_claim(struct choice *choice)
{
    enum urgency urgency = urgency_of(choice);
    uint32_t oldest = (1U << AGE_BITS) - 1;
    bool follows_steps = urgency < READY && (choice->kind >= CHOICE_ACCESS || choice->repeats);
    return urgency ? (urgency << AGE_BITS | (oldest - (uint32_t)MIN(choice->since, oldest))) << 1 |
                         (follows_steps ? FOLLOWS_STEPS : 0)
                   : HAS_NO_CHOICE;
}

bool is_urgent(uint32_t claim)
{
    return claim >> 1 >> AGE_BITS >= READY;
}

/* Lists those that are not excluded, with the one that a plain run is likeliest to take first. */
static int list_options(struct choice *choice, struct candidate *options)
{
    int count = 0, first = 0;
    for (int option = choice->first_option; option < choice->end_option; option++) {
        if (!look_at(choice, option, &options[count]) || is_excluded(choice, &options[count]))
            continue;
        if (options[count].since < options[first].since)
            first = count;
        count++;
    }
    if (look_at(choice, MISS, &options[count]) &&
        (!is_excluded(choice, &options[count]) || (count && choice->deferral == DEFER_IN_LOOP))) {
        first = choice->keeps_missing ? count : first;
        count++;
    }
    for (struct candidate moved = options[first]; first > 0; options[--first] = moved)
        options[first] = options[first - 1];
    return count;
}

/* ---- Steps ---- */

static void defer(struct choice *choice, const struct candidate *options, int count, int pick)
{
    if (!choice->excluded) {
        choice->excluded = allocate((size_t)(choice->end_option - MISS), sizeof(bool));
        fetch_add(&exploration->deferred, 1);
    }
    for (int i = 0; i < count; i++)
        choice->excluded[options[i].source.option - MISS] = true;
    choice->deferral = pick;
    step_at(choice->step)->effect = pick == DEFER_READ ? EFFECT_READ : EFFECT_WRITE;
    if (pick == DEFER_TO_LAST) {
        exploration->tests_a_loop = true;
        steps_are_not_new_after(choice->step);
    }
}

void step_end_deferral(struct choice *choice)
{
    free(choice->excluded);
    choice->excluded = NULL;
    fetch_add(&exploration->deferred, (uint64_t)-1);
}

static struct search_step *log_step(struct choice *choice, const struct candidate *options,
                                    int count)
{
    uint64_t hash = mix(mix(exploration->fingerprint, load_acquire(&exploration->traffic)),
                        site_key(choice->site) + (uint64_t)self->index);
    spin_lock(&exploration->lock); /* turns that are no longer exact may overlap */
    struct search_step *step = step_at(choice->step = ++exploration->step_count);
    spin_unlock(&exploration->lock);
    *step = (struct search_step){choice->site,
                                 self->index,
                                 .kind = choice->kind,
                                 .is_repeat = choice->kind == CHOICE_POLL && choice->repeats,
                                 .options = count,
                                 .poll = choice->poll,
                                 .first = options[0].source,
                                 .taken.option = UNDECIDED};
    for (int i = 0; i < count; i++) {
        hash = mix(hash, (uint64_t)options[i].source.option);
        step->miss = options[i].source.option == MISS ? i : step->miss;
    }
    step->fingerprint = exploration->fingerprint = (uint32_t)hash;
    return step;
}

static int decide(struct choice *choice, const struct candidate *options, int count)
{
    uint32_t deferred_at = choice->step;
    struct search_step *step = log_step(choice, options, count);
    uint32_t number = choice->step;
    step->deferred_at = deferred_at;
    if (!choice->is_vain) {
        exploration->last_fresh = number;
        fetch_add(&exploration->news, 1);
    }
    const struct departure *departure = departure_from(number);
    /* A program that does not repeat itself may have fewer options this time. */
    int pick =
        departure && departure->step == number && departure->pick < count ? departure->pick : 0;
    const struct candidate *taken = &options[MAX(pick, 0)];
    if (deferred_at && (pick >= 0 || choice->kind == CHOICE_ACCESS))
        step_at(deferred_at)->taken = taken->source;
    if (pick < 0) {
        defer(choice, options, count, pick);
        return UNDECIDED;
    }
    step->taken = taken->source;
    exploration->outcome +=
        mix(mix((uint64_t)self->index, choice->number), (uint64_t)taken->source.option);
    /* conflicts.c knows more of an access's past. */
    if (choice->kind != CHOICE_ACCESS)
        step_follows(number, past_join(choice->past, taken->past));
    if (choice->type->watch)
        choice->type->watch(choice, number);
    return taken->source.option;
}

int step_take(struct choice *choice)
{
    struct candidate *options =
        allocate((size_t)(choice->end_option - choice->first_option) + 1, sizeof *options);
    int count = list_options(choice, options), pick;
    if (!count) {
        exploration->is_duplicate = true;
        steps_are_not_new_after(exploration->last_fresh);
        if (choice->deferral == DEFER_TO_LAST &&
            exploration->step_count > exploration->last_fresh + 2)
            exploration->waiting_loop = exploration->spinner;
        step_end_deferral(choice);
        choice->step = 0;
        count = list_options(choice, options);
    }
    /* A loop may poll in vain for ever, and has no choice in that. */
    bool is_a_step = choice->kind != CHOICE_PAUSE &&
                     !(choice->repeats && count == 1 && options[0].source.option == MISS);
    if (is_a_step && exploration->step_count < MOST_STEPS - MAX_PROCESSES) {
        pick = decide(choice, options, count);
        turns_wake_followers();
    } else {
        if (is_a_step)
            note_blind_spot(BLIND_LONG_RUN);
        if (choice->kind == CHOICE_PAUSE)
            paused_after = exploration->step_count;
        choice->step = 0;
        pick = options[0].source.option;
        set_current_past(choice->past);
    }
    free(options);
    return pick;
}

/* ---- What the run does between its steps ---- */

/* A sum, since ranks send in any order between two steps. */
static void transfer_begins(struct transfer *transfer)
{
    if (transfer->is_send && is_users_context(transfer->context->id))
        fetch_add(&exploration->traffic,
                  mix(mix(site_key(transfer->site), (uint64_t)self->index),
                      mix((uint64_t)transfer->process, (uint64_t)transfer->tag)));
}

static void call_begins(struct call *call)
{
    static _Thread_local bool has_called;
    static int threads;
    const struct call_info *info = site_info(call->site);
    if (!has_called && threads_multiple &&
        (call_takes(info, PARAMETER_BUFFER) || call_takes(info, PARAMETER_REQUEST) ||
         info->flags & CALL_PROBES)) {
        has_called = true;
        if (++threads > 1)
            note_blind_spot(BLIND_THREADS);
    }
    switch (info->base_id) {
    case CALL_ID_FILE_READ_SHARED:
    case CALL_ID_FILE_WRITE_SHARED:
    case CALL_ID_FILE_IREAD_SHARED:
    case CALL_ID_FILE_IWRITE_SHARED:
        note_blind_spot(BLIND_SHARED_POINTER);
        break;
    case CALL_ID_COMM_ACCEPT:
        note_blind_spot(BLIND_PORT);
        break;
    default:
        break;
    }
}

void steps_start(void)
{
    static const struct events events = {.call_begins = call_begins,
                                         .transfer_begins = transfer_begins};
    exploration = &plan->exploration;
    listen_to_events(&events);
}
