/* Matches the posted queue with the unexpected queue, and holds the choices. gate.h has the rules.
 *
 * Most matches are no choice, and are made as soon as the receive or the message is there. What is
 * held stays in the two queues, where reports and MPI_Cancel find it as ever.
 */
#include "instruments/schedule/gate.h"

#include "instruments/schedule/candidates.h"
#include "instruments/schedule/lots.h"
#include "instruments/schedule/turns.h"
#include "instruments/simulation/clock.h"
#include "instruments/simulation/messages.h"
#include "instruments/simulation/simulation.h"
#include "instruments/simulation/waits.h"
#include "src/p2p/receive.h"
#include "src/p2p/request.h"

#define RECEIVES_CONSIDERED 16

/* A thread that waits for its turn, or else for a condition that leaves it no choice. */
struct chooser {
    struct link link;
    wait_condition *is_moot;
    void *argument;
    bool has_turn;
};

static struct link choosers = EMPTY_LIST(choosers);
static bool holds_a_receive; /* a wildcard that has a candidate */
static bool may_have_others; /* receives that are no choice, in the posted queue */
static bool is_choosing;

/* The policy: the earliest in simulated time. A seed overrules it. */
static bool goes_by_time(void)
{
    return is_simulated() && !is_seeded();
}

static void choices_have_changed(void)
{
    if (goes_by_time())
        want_turn(holds_a_receive);
    else
        turn_set_wanted(holds_a_receive || !list_is_empty(&choosers));
}

/* ---- Receives ---- */

static struct transfer *receive_of(struct match_entry *entry)
{
    return CONTAINER_OF(entry, struct transfer, entry);
}

static bool is_a_choice(const struct transfer *receive)
{
    const struct envelope *pattern = &receive->entry.envelope;
    if (goes_by_time())
        return pattern->source == MPI_ANY_SOURCE;
    /* For --check, its thread can have posted no later receive behind a blocking one. */
    return pattern->source == MPI_ANY_SOURCE && is_users_context(pattern->context) &&
           (is_seeded() || (settings.check && site_info(receive->site)->flags & CALL_NONBLOCKING &&
                            !site_is_exempt(receive->site)));
}

static struct message *candidate_for(const struct transfer *receive)
{
    return first_candidate(&receive->entry.envelope, &receive->entry, receive->context->size);
}

/* For a receive that has a candidate. */
static void choose_and_match(struct transfer *receive)
{
    receive_match(receive, choose_candidate(&receive->entry.envelope, &receive->entry,
                                            receive->context->size));
}

/* False if the receive stays posted: it has no candidate, or it is held. */
static bool try_match(struct transfer *receive)
{
    struct message *message = candidate_for(receive);
    if (!message) {
        may_have_others |= !is_a_choice(receive);
        return false;
    }
    if (!is_a_choice(receive) || message->note & NOTE_PROBED ||
        (goes_by_time() && is_known_until(message_arrival_ns(message)))) {
        receive_match(receive, message);
    } else if (goes_by_time() || (is_choosing && turns_are_worth_waiting_for())) {
        holds_a_receive = true;
        choices_have_changed();
        return false;
    } else {
        choose_and_match(receive);
    }
    return true;
}

/* Receives may have been waiting behind a held one. Once another is held, later wildcards can only
 * be held too, so the search goes on only if there may be receives of the other kind. */
static void match_again(void)
{
    bool has_others = may_have_others;
    holds_a_receive = may_have_others = false;
    for (struct match_entry *entry, *kept = NULL;
         (!holds_a_receive || has_others) && (entry = match_next(&posted_queue, kept));) {
        struct transfer *receive = receive_of(entry);
        if ((holds_a_receive && is_a_choice(receive)) || !try_match(receive))
            kept = entry;
    }
    choices_have_changed();
}

static void receive_posted(struct transfer *receive)
{
    if (is_seeded() || is_simulated() || !is_a_choice(receive)) {
        try_match(receive);
        return;
    }
    /* --check varies only the order of messages that come after their receive. */
    struct message *message = candidate_for(receive);
    if (message)
        receive_match(receive, message);
}

/* Several may arrive at one moment, so the first receive may take another than this one. */
static void message_has_arrived(const struct envelope *envelope)
{
    struct match_entry *entry;
    while ((entry = match_find(&posted_queue, envelope)) && try_match(receive_of(entry)))
        continue;
}

static void message_queued(struct message *message)
{
    struct envelope envelope = message->entry.envelope;
    message->note = 0;
    if (!message_expect(message, message_has_arrived))
        message_has_arrived(&envelope);
}

static void entry_cancelled(void)
{
    if (holds_a_receive)
        match_again();
}

/* ---- Probes, requests, cancelling and polls: the thread itself waits ---- */

static bool chooser_may_go(void *argument)
{
    struct chooser *chooser = argument;
    if (chooser->has_turn)
        return true;
    if (!chooser->is_moot(chooser->argument))
        return false;
    list_remove(&chooser->link);
    choices_have_changed();
    return true;
}

/* True if the condition came first. */
static bool await_turn(wait_condition *is_moot, void *argument)
{
    if (!is_seeded() || !is_choosing || !turns_are_worth_waiting_for())
        return false;
    struct chooser chooser = {.is_moot = is_moot, .argument = argument};
    list_append(&choosers, &chooser.link);
    choices_have_changed();
    wait_until(WAIT_OTHER, chooser_may_go, &chooser);
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): either end took it off the list
    return !chooser.has_turn;
}

struct probe {
    struct envelope pattern; /* first, as WAIT_PROBE says */
    int senders;
};

static struct message *probe_look(const struct probe *probe)
{
    /* Or each poll would look at every sender's future. */
    if (messages_on_their_way == unexpected_queue.length)
        return NULL;
    return first_candidate(&probe->pattern, NULL, probe->senders);
}

static bool probe_has_candidate(void *probe)
{
    return probe_look(probe);
}

static struct message *probe(int source, int tag, const struct context *context, bool wait)
{
    struct probe probe = {{context->id, source, tag}, context->size};
    if (!wait && !poll_for(WAIT_PROBE, probe_has_candidate, &probe))
        return NULL;
    struct message *message;
    /* Another thread may take the message while this one waits. */
    do {
        if (wait)
            wait_until(WAIT_PROBE, probe_has_candidate, &probe);
        message = probe_look(&probe);
        if (message && source == MPI_ANY_SOURCE && is_seeded() && !(message->note & NOTE_PROBED)) {
            await_turn(never, NULL);
            if ((message = choose_candidate(&probe.pattern, NULL, probe.senders)))
                message->note |= NOTE_PROBED;
        } else if (message && source == MPI_ANY_SOURCE && goes_by_time()) {
            await_time(message_arrival_ns(message), never, NULL);
            message = probe_look(&probe);
        }
    } while (wait && !message);
    return message;
}

static int pick_request(struct request_set *set)
{
    if (!is_seeded())
        return is_simulated() ? simulation_pick_request(set) : 0;
    await_turn(all_requests_are_complete, set);
    return choose_request(set);
}

/* It is too late once a message is there, as it is without a gate. */
static void prepare_cancel(struct transfer *transfer)
{
    if (goes_by_time() && !transfer->is_send)
        await_time(clock_ns(), transfer_is_done, transfer);
    await_turn(transfer_is_done, transfer);
    if (!transfer->is_send && !transfer->matched && !transfer->done && candidate_for(transfer)) {
        choose_and_match(transfer);
        match_again();
    }
}

/* A rank that polls would never fall asleep. So it sleeps here, and failing is its choice. */
static bool prolong_poll(wait_condition *is_over, void *argument)
{
    if (turns_are_exact())
        return await_turn(is_over, argument);
    return is_simulated() && simulation_prolong_poll(is_over, argument);
}

/* ---- Progress ---- */

/* Lists the first few receives that are held. */
static int list_held(struct transfer *held[RECEIVES_CONSIDERED])
{
    int count = 0;
    struct match_entry *entry = NULL;
    for (int seen = 0; holds_a_receive && seen < RECEIVES_CONSIDERED &&
                       (entry = match_next(&posted_queue, entry));
         seen += count > 0)
        if (is_a_choice(receive_of(entry)) && candidate_for(receive_of(entry)))
            held[count++] = receive_of(entry);
    return count;
}

/* Which choice comes first is a choice too: a later one may bring an earlier one more candidates.
 */
static void use_turn(void)
{
    struct transfer *held[RECEIVES_CONSIDERED];
    int count = list_held(held);
    int chosen = choose_one_of(count + !list_is_empty(&choosers));
    if (chosen < count) {
        choose_and_match(held[chosen]);
        match_again();
        return;
    }
    ASSERT(!list_is_empty(&choosers));
    struct chooser *chooser = CONTAINER_OF(choosers.next, struct chooser, link);
    chooser->has_turn = true;
    list_remove(&chooser->link);
    choices_have_changed();
}

static bool advance(void)
{
    if (goes_by_time() ? !wanted_turn_has_come() : !turn_has_come())
        return false;
    if (goes_by_time())
        match_again();
    else
        use_turn();
    return true;
}

static bool may_sleep(void)
{
    turn_prepare_sleep();
    return true;
}

static bool is_empty(void)
{
    return !holds_a_receive && simulation_is_quiet();
}

void gate_start(void)
{
    static const struct gate functions = {.receive_posted = receive_posted,
                                          .message_queued = message_queued,
                                          .prepare_cancel = prepare_cancel,
                                          .entry_cancelled = entry_cancelled,
                                          .probe = probe,
                                          .pick_request = pick_request,
                                          .prolong_poll = prolong_poll,
                                          .is_empty = is_empty};
    static struct progress_hook hook = {advance, may_sleep, .alarm_ns = turn_deadline_ns};
    if (!is_seeded() && !settings.check && !is_simulated())
        return;
    gate = &functions;
    progress_add(&hook);
    turns_start();
}

void gate_open(void)
{
    is_choosing = true;
    turns_join();
}

void gate_stop_choosing(void)
{
    is_choosing = false;
    entry_cancelled();
}

void gate_close(void)
{
    /* After a mere session, the process may well open another. Then it leaves as it exits. */
    if (!is_choosing)
        turns_leave();
}
