/* Matches the posted queue with the unexpected queue, and holds the receives that have a choice.
 *
 * Most matches are no choice, and are made as soon as the receive or the message is there. What is
 * held stays in the two queues, where reports and MPI_Cancel find it as ever.
 */
#include "instruments/schedule/candidates.h"
#include "instruments/schedule/journal.h"
#include "instruments/schedule/late.h"
#include "instruments/schedule/parts.h"
#include "instruments/schedule/script.h"
#include "instruments/schedule/steps.h"
#include "instruments/simulation/clock.h"
#include "instruments/simulation/messages.h"
#include "instruments/simulation/waits.h"
#include "src/p2p/receive.h"

#include <stdlib.h>

struct receive_choice {
    struct choice choice;
    struct transfer *receive;
    struct decision *recorded; /* or null */
};

struct receive_note {
    uint64_t others[2];            /* causality's, or the simulation's */
    struct receive_choice *choice; /* until it is matched; or null */
    uint64_t number;               /* among the program's receives, from 1; or 0 */
    uint32_t step;                 /* that has matched it, or 0 */
    bool is_a_choice;              /* that waits for a turn */
    bool awaits_cancel;            /* as its script says */
} __attribute__((may_alias));

static bool holds_a_receive; /* that is a choice, and has a candidate */
static bool may_have_others; /* receives that are no choice, in the posted queue */
static uint64_t posted;

static struct receive_note *note_of(const struct transfer *receive)
{
    return (struct receive_note *)&receive->note;
}

static struct transfer *receive_of(struct match_entry *entry)
{
    return CONTAINER_OF(entry, struct transfer, entry);
}

static void set_holding(bool holds)
{
    holds_a_receive = holds;
    if (goes_by_time())
        want_turn(holds);
    else
        choices_note_held(holds);
}

static const struct decision *script_of(const struct transfer *receive)
{
    return note_of(receive)->choice ? note_of(receive)->choice->choice.scripted : NULL;
}

static struct message *candidate_for(const struct transfer *receive)
{
    const struct match_entry *entry = &receive->entry;
    if (note_of(receive)->awaits_cancel)
        return NULL;
    return script_of(receive)
               ? candidate_of(scripted_pick(script_of(receive)), &entry->envelope, entry)
               : first_candidate(&entry->envelope, entry, receive->context->size);
}

static void end_choice(struct transfer *receive, int sender)
{
    struct receive_choice *choice = note_of(receive)->choice;
    if (!choice)
        return;
    if (choice->recorded)
        choice->recorded->value = sender;
    note_of(receive)->step = choice->choice.step;
    note_of(receive)->choice = NULL;
    choice_close(&choice->choice);
    free(choice);
}

static void match(struct transfer *receive, struct message *message)
{
    end_choice(receive, message->entry.envelope.source);
    receive_match(receive, message);
}

static struct message *draw_message(const struct transfer *receive)
{
    return choose_candidate(&receive->entry.envelope, &receive->entry, receive->context->size);
}

/* False if the receive stays posted: it has no candidate, or it is held. */
static bool try_match(struct transfer *receive)
{
    bool is_a_choice = note_of(receive)->is_a_choice;
    struct message *message = candidate_for(receive);
    if (!message) {
        may_have_others |= !is_a_choice;
        return false;
    }
    if (!is_a_choice || (GATE_NOTE(message)->is_probed && !is_steered()) ||
        (goes_by_time() && is_known_until(message_arrival_ns(message)))) {
        match(receive, message);
    } else if (goes_by_time() || choices_are_held()) {
        set_holding(true);
        return false;
    } else {
        match(receive, draw_message(receive));
    }
    return true;
}

/* Receives may have been waiting behind a held one. Once another is held, later choices can only be
 * held too, so the search goes on only if there may be receives of the other kind. */
static void match_all(void)
{
    bool has_others = may_have_others;
    holds_a_receive = may_have_others = false;
    for (struct match_entry *entry, *kept = NULL;
         (!holds_a_receive || has_others) && (entry = match_next(&posted_queue, kept));) {
        struct transfer *receive = receive_of(entry);
        if ((holds_a_receive && note_of(receive)->is_a_choice) || !try_match(receive))
            kept = entry;
    }
    set_holding(holds_a_receive);
}

void gate_match_again(void)
{
    if (holds_a_receive || (is_replayed() && unexpected_queue.length))
        match_all();
}

bool gate_holds_a_receive(void)
{
    return holds_a_receive;
}

uint64_t receives_posted(void)
{
    return posted;
}

/* ---- The choice of a sender ---- */

static struct transfer *chooser(struct choice *choice)
{
    return CONTAINER_OF(choice, struct receive_choice, choice)->receive;
}

static bool offers_sender(struct choice *choice, int sender, struct candidate *candidate)
{
    const struct match_entry *entry = &chooser(choice)->entry;
    return sender_offers(sender, &entry->envelope, entry, candidate);
}

static int draw_sender(struct choice *choice)
{
    return draw_message(chooser(choice))->entry.envelope.source;
}

static void watch_receive(const struct transfer *receive, uint32_t step)
{
    late_watch_messages(step, &receive->entry.envelope, &receive->entry, receive->context->size,
                        note_of(receive)->number - 1);
}

static void watch_senders(struct choice *choice, uint32_t step)
{
    watch_receive(chooser(choice), step);
}

static void take_sender(struct choice *choice)
{
    struct transfer *receive = chooser(choice);
    match(receive, candidate_of(choice->pick, &receive->entry.envelope, &receive->entry));
    match_all();
}

static void begin_choice(struct transfer *receive)
{
    static const struct choice_type type = {offers_sender, draw_sender, .watch = watch_senders,
                                            .take = take_sender};
    struct receive_note *note = note_of(receive);
    int source = receive->entry.envelope.source;
    bool is_wildcard = source == MPI_ANY_SOURCE;
    /* For --check, its thread can have posted no later receive behind a blocking one. */
    note->is_a_choice = choices_take_turns() ||
                        (settings.check && site_info(receive->site)->flags & CALL_NONBLOCKING &&
                         !site_is_exempt(receive->site));
    if (!note->is_a_choice && !plan)
        return;
    note->choice = allocate(1, sizeof *note->choice);
    *note->choice =
        (struct receive_choice){{&type, CHOICE_SENDER, is_wildcard ? 0 : source,
                                 .end_option = is_wildcard ? receive->context->size : source + 1},
                                receive,
                                is_wildcard ? journal_add(CHOICE_SENDER, UNDECIDED) : NULL};
    choice_open(&note->choice->choice, note->is_a_choice && !note->awaits_cancel);
    note->is_a_choice &= !script_of(receive);
}

/* ---- Arrivals ---- */

void gate_receive_posted(struct transfer *receive)
{
    const struct envelope *pattern = &receive->entry.envelope;
    struct receive_note *note = note_of(receive);
    bool is_programs =
        is_users_context(pattern->context) && !(pattern->context & CONTEXT_PARTITIONED);
    *note = (struct receive_note){{note->others[0], note->others[1]},
                                  .number = is_programs ? ++posted : 0};
    note->awaits_cancel = is_replayed() && is_programs && script_cancels(note->number);
    if (goes_by_time())
        note->is_a_choice = pattern->source == MPI_ANY_SOURCE;
    else if (is_programs &&
             (pattern->source == MPI_ANY_SOURCE || (is_explored() && is_noted(receive->site))))
        begin_choice(receive);

    if (choices_take_turns() || is_simulated() || !note->is_a_choice) {
        try_match(receive);
        return;
    }
    /* --check varies only the order of messages that come after their receive. */
    struct message *message = candidate_for(receive);
    if (message)
        match(receive, message);
}

/* Several may arrive at one moment, so the first receive may take another than this one. */
static void message_has_arrived(const struct envelope *envelope)
{
    bool may_free_others = false;
    for (struct match_entry *entry; (entry = match_find(&posted_queue, envelope));) {
        bool is_scripted = script_of(receive_of(entry));
        if (!try_match(receive_of(entry)))
            break;
        may_free_others |= is_scripted;
    }
    if (may_free_others)
        gate_match_again();
}

/* The number of the receive that is bound to get the message, or 0. */
static uint64_t taker_of(const struct message *message)
{
    struct match_entry *entry = match_find(&posted_queue, &message->entry.envelope);
    return entry && !note_of(receive_of(entry))->is_a_choice &&
                   unexpected_find(&entry->envelope) == message
               ? note_of(receive_of(entry))->number
               : 0;
}

void gate_message_queued(struct message *message)
{
    static uint32_t arrivals[MAX_PROCESSES];
    struct envelope envelope = message->entry.envelope;
    message->note = 0;
    if (is_explored() && is_users_context(envelope.context)) {
        GATE_NOTE(message)->past = past_of_message(&message->packet);
        GATE_NOTE(message)->since = plan->exploration.step_count;
        GATE_NOTE(message)->mark = ++arrivals[message->packet.process];
        late_see_message(message, taker_of(message));
    }
    if (!message_expect(message, message_has_arrived))
        message_has_arrived(&envelope);
}

/* ---- Cancelling. It is too late once the receive is matched. ---- */

static bool is_too_late(struct choice *choice)
{
    return chooser(choice)->matched || chooser(choice)->done;
}

/* A receive that has been matched cannot be cancelled, so that option goes away. */
static bool offers_too_late(struct choice *choice, int option, struct candidate *candidate)
{
    (void)option, (void)candidate;
    choice->may_miss = !is_too_late(choice);
    return !choice->may_miss;
}

static void watch_cancelled(struct choice *choice, uint32_t step)
{
    if (!is_too_late(choice))
        watch_receive(chooser(choice), step);
}

/* In another order, the message is slower. */
static void note_late_cancel(const struct transfer *receive, past_id past)
{
    uint32_t step = note_of(receive)->step;
    if (!step)
        note_site(receive->site);
    else if (!past_has(past, step))
        step_could_defer(step);
}

void gate_prepare_cancel(struct transfer *transfer)
{
    static const struct choice_type type = {offers_too_late, .is_settled = is_too_late,
                                            .watch = watch_cancelled};
    /* It was over before it began, or has been cancelled already. */
    if (transfer->peer == MPI_PROC_NULL || transfer->cancelled ||
        call_takes(site_info(transfer->site), PARAMETER_MESSAGE))
        return;
    if (transfer->is_send) {
        if (is_explored())
            note_blind_spot(BLIND_CANCEL);
        pause_for_others(transfer_is_done, transfer);
        return;
    }
    struct receive_choice cancel = {{&type, CHOICE_CANCEL, 0, 1, .may_miss = true},
                                    .receive = transfer};
    if (goes_by_time() && !transfer->done)
        await_time(clock_ns(), transfer_is_done, transfer);
    if (choices_take_turns())
        choose(&cancel.choice);
    /* As without a gate, a message that is there comes first. */
    if (!is_steered() && !is_too_late(&cancel.choice) && candidate_for(transfer)) {
        match(transfer, draw_message(transfer));
        match_all();
    }
    bool works = !is_too_late(&cancel.choice);
    journal_add(CHOICE_CANCEL, works ? (int64_t)note_of(transfer)->number : 0);
    if (works)
        end_choice(transfer, UNDECIDED);
    else if (is_explored())
        note_late_cancel(transfer, cancel.choice.past);
}
