/* Proves quiescence from the doorbells, as mpiexec proves a deadlock. turns.h has the rules, and
 * tests/models/turns.pml checks them. */
#include "instruments/schedule/turns.h"

#include "instruments/notes.h"
#include "instruments/report/records.h"
#include "instruments/schedule/lots.h"
#include "instruments/simulation/agenda.h"
#include "src/shm/doorbell.h"

#include <stdio.h>

#define MS UINT64_C(1000000)
#define HASTY_PATIENCE_NS (50 * MS)

static uint64_t wanted_since_ns; /* or 0 */
static uint64_t budget_ns;       /* for all waits that are not exact */
static uint32_t last_sleep;      /* the doorbell's reading; a turn names the sleep that it is for */

static void set_standing(uint32_t standing)
{
    atomic32 *word = &note_of_process(self)->standing;
    int change = (standing >= HAS_CHOICE) - (load_acquire32(word) >= HAS_CHOICE);
    store_release32(word, standing);
    if (change)
        fetch_add(&job_note()->choosers, (uint64_t)change);
}

/* One pass over the processes. */
struct rest_survey {
    uint64_t total;         /* of the doorbells, each of which is higher in every later sleep */
    struct process *winner; /* null if a process may still act, or if none has a choice */
    uint32_t winners_sleep;
};

static struct rest_survey survey(void)
{
    struct rest_survey found = {0};
    uint64_t turns = load_acquire(&job_note()->turns), best = 0;
    for (int index = 0; index < (int)load_acquire32(&job->process_count); index++) {
        struct process *process = process_at(index);
        uint32_t standing = load_acquire32(&note_of_process(process)->standing);
        uint32_t doorbell = load_acquire32(&process->doorbell);
        /* One with a choice has its deadline as an alarm. Any other alarm brings news. */
        if (standing != HAS_LEFT &&
            doorbell_state(doorbell) != (standing >= HAS_CHOICE ? NAPPING : ASLEEP))
            return (struct rest_survey){0};
        found.total += standing == HAS_LEFT ? UINT64_C(1) << 32 : doorbell;
        uint64_t claim = is_steered() ? standing : draw_lot(0, turns, index);
        if (standing >= HAS_CHOICE && claim > best) {
            best = claim;
            found.winner = process;
            found.winners_sleep = doorbell;
        }
    }
    return found;
}

/* Each process calls this after a fence that follows its falling asleep, so the last one sees all.
 * If two passes find everyone in the same sleep, all slept at the moment between them. Several may
 * prove the same moment, and they then give the same turn. */
static void give_turn_if_quiescent(void)
{
    if (!load_acquire(&job_note()->choosers))
        return;
    struct rest_survey first = survey();
    if (!first.winner || (agenda && !agenda_is_idle()))
        return;
    struct rest_survey second = survey();
    if (!second.winner || second.total != first.total)
        return;
    store_release32(&note_of_process(second.winner)->turn, second.winners_sleep);
    wake(second.winner);
}

static void fell_asleep(uint32_t doorbell)
{
    last_sleep = doorbell;
    give_turn_if_quiescent();
}

void turns_start(void)
{
    static const struct events events = {.fell_asleep = fell_asleep, .process_exits = turns_leave};
    listen_to_events(&events);
    budget_ns = is_seeded() ? 1000 * MS : 100 * MS;
    /* Every choice waits until all ranks sleep. */
    if (is_seeded() || is_explored())
        settings.yield_us = settings.spin_us = 0;
}

void turns_join(void)
{
    set_standing(HAS_NO_CHOICE);
}

void turns_leave(void)
{
    set_standing(HAS_LEFT);
    full_fence(); /* before our survey; pairs with a sleeper's update of its doorbell */
    give_turn_if_quiescent();
}

bool turns_are_exact(void)
{
    return (is_seeded() || is_steered()) && !load_acquire32(&job_note()->has_given_up);
}

bool turns_are_worth_waiting_for(void)
{
    return turns_are_exact() || is_steered() || budget_ns > 0;
}

void turn_set_wanted(bool wanted)
{
    if (wanted == (wanted_since_ns != 0))
        return;
    uint64_t now = now_ns();
    if (!wanted && !turns_are_exact() && !is_steered())
        budget_ns -= MIN(now - wanted_since_ns, MIN(budget_ns, HASTY_PATIENCE_NS));
    wanted_since_ns = wanted ? now : 0;
}

uint64_t turn_deadline_ns(void)
{
    if (!wanted_since_ns)
        return 0;
    if (!turns_are_exact())
        return wanted_since_ns + MIN(budget_ns, HASTY_PATIENCE_NS);
    uint64_t last_turn_ns = load_acquire(&job_note()->last_turn_ns);
    /* A replay may well be stopped in a debugger. */
    uint64_t seconds = is_replayed() ? 24 * 3600 : is_explored() ? EXPLORE_PATIENCE_S : 5;
    return MAX(wanted_since_ns, last_turn_ns) + seconds * 1000 * MS;
}

/* The first that is neither asleep nor gone; or else this one. */
static int restless_process(void)
{
    for (int index = 0; index < (int)load_acquire32(&job->process_count); index++)
        if (index != self->index &&
            load_acquire32(&note_of_process(process_at(index))->standing) != HAS_LEFT &&
            doorbell_state(load_acquire32(&process_at(index)->doorbell)) == AWAKE)
            return index;
    return self->index;
}

static void give_up_being_exact(void)
{
    if (!compare_swap32(&job_note()->has_given_up, false, true))
        return;
    if (is_steered())
        plan->exploration.blind_spots[BLIND_SLOW_RANK] =
            (struct option_source){0, restless_process(), current_site()};
    else
        fprintf(
            stderr,
            "Chalk MPI: --seed: %s has waited 5 s for all ranks to come to rest in MPI. It goes "
            "on without that, so the seed may not repeat the order of this run.\n",
            process_name(self->index).text);
}

bool turn_has_come(void)
{
    if (!wanted_since_ns)
        return false;
    if (!last_sleep || load_acquire32(&note_of_process(self)->turn) != last_sleep) {
        if (now_ns() < turn_deadline_ns())
            return false;
        if (turns_are_exact())
            give_up_being_exact();
    }
    last_sleep = 0;
    fetch_add(&job_note()->turns, 1);
    store_release(&job_note()->last_turn_ns, now_ns());
    turn_set_wanted(false);
    return true;
}

void turn_prepare_sleep(uint32_t claim)
{
    turn_set_wanted(claim);
    set_standing(claim);
}

void turns_wake_followers(void)
{
    for (int index = 0; index < (int)load_acquire32(&job->process_count); index++) {
        uint32_t standing = load_acquire32(&note_of_process(process_at(index))->standing);
        if (standing > HAS_CHOICE && standing & FOLLOWS_STEPS)
            wake(process_at(index));
    }
}
