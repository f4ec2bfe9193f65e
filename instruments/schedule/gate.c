/* Sets the gate up. gate.h says what it is for. */
#include "instruments/schedule/gate.h"

#include "instruments/report/modules.h"
#include "instruments/schedule/parts.h"
#include "instruments/schedule/spin_loops.h"
#include "instruments/schedule/steps.h"
#include "instruments/schedule/turns.h"
#include "instruments/simulation/waits.h"

struct plan *plan;

static bool is_open;

static bool advance(void)
{
    if (!goes_by_time())
        return choices_advance();
    if (!wanted_turn_has_come())
        return false;
    gate_match_again();
    return true;
}

static bool is_empty(void)
{
    return !gate_holds_a_receive() && simulation_is_quiet();
}

void gate_start(void)
{
    static const struct gate functions = {.receive_posted = gate_receive_posted,
                                          .message_queued = gate_message_queued,
                                          .prepare_cancel = gate_prepare_cancel,
                                          .entry_cancelled = gate_match_again,
                                          .probe = gate_probe,
                                          .pick_request = gate_pick_request,
                                          .pick_another = gate_pick_another,
                                          .poll = gate_poll,
                                          .lock = gate_lock,
                                          .unlock = gate_unlock,
                                          .is_empty = is_empty};
    static struct progress_hook hook = {advance, choices_prepare_sleep,
                                        .alarm_ns = turn_deadline_ns};
    plan = job_note()->choices ? shared_at(job_note()->choices) : NULL;
    if (!plan && !is_seeded() && !settings.check && !is_simulated())
        return;
    gate = &functions;
    progress_add(&hook);
    turns_start();
    if (plan) {
        accesses_start();
        spawns_start();
    }
    if (is_explored()) {
        steps_start();
        causality_start();
        streaks_start();
        spin_loops_start();
    }
}

static void agree_on_buffering(void)
{
    if (!is_steered()) {
        store_release(&plan->buffering,
                      (uint64_t)(policies.never_buffer ? BUFFER_NOTHING : settings.eager_limit));
        return;
    }
    int64_t buffering = (int64_t)load_acquire(&plan->buffering);
    policies.never_buffer = policies.collectives_synchronize = buffering == BUFFER_NOTHING;
    policies.always_buffer = buffering == BUFFER_EVERYTHING;
    /* Pasts travel with messages, and a shared area can make a root wait for the others. */
    policies.collectives_as_messages = buffering < 0;
    policies.messages_carry_notes |= buffering < 0; /* or a small send takes the short way */
    if (buffering >= 0)
        settings.eager_limit = buffering;
}

void gate_open(void)
{
    is_open = true;
    choices_begin();
    turns_join();
    if (!plan)
        return;
    agree_on_buffering();
    publish_modules(); /* this rank may be killed, and its choices still need their lines */
}

void gate_stop_choosing(void)
{
    is_open = false;
    choices_end();
    gate_match_again();
}

void gate_close(void)
{
    /* After a mere session, the process may well open another. Then it leaves as it exits. */
    if (!is_open)
        turns_leave();
}
