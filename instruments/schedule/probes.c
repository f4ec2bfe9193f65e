/* Probes. Whether MPI_Iprobe finds a message is one choice (polls.c), and whose is another. */
#include "instruments/schedule/candidates.h"
#include "instruments/schedule/journal.h"
#include "instruments/schedule/late.h"
#include "instruments/schedule/parts.h"
#include "instruments/simulation/messages.h"
#include "instruments/simulation/waits.h"

#define MESSAGES_COMPARED 256

struct probe_choice {
    struct choice choice;
    const struct probe *probe;
};

static struct message *look(const struct probe *probe)
{
    /* Or each poll would look at every sender's future. */
    if (messages_on_their_way == unexpected_queue.length)
        return NULL;
    return first_candidate(&probe->pattern, NULL, probe->senders);
}

static bool has_candidate(void *probe)
{
    return look(probe);
}

bool probe_has_seen_a_match(const struct probe *probe)
{
    const struct envelope *pattern = &probe->pattern;
    if (!look(probe))
        return false;
    for (int sender = 0; sender < probe->senders; sender++) {
        const struct message *message =
            pattern->source == MPI_ANY_SOURCE || pattern->source == sender
                ? candidate_of(sender, pattern, NULL)
                : NULL;
        if (message && GATE_NOTE(message)->is_seen)
            return true;
    }
    /* With MPI_ANY_TAG, that message may be behind one with another tag. */
    struct match_entry *entry = NULL;
    for (int i = 0; pattern->tag == MPI_ANY_TAG && i < MESSAGES_COMPARED &&
                    (entry = match_next(&unexpected_queue, entry));
         i++)
        if (envelopes_match(pattern, &entry->envelope) &&
            GATE_NOTE(CONTAINER_OF(entry, struct message, entry))->is_seen)
            return true;
    return false;
}

void probe_watch(const struct probe *probe, uint32_t step)
{
    late_watch_messages(step, &probe->pattern, NULL, probe->senders, receives_posted());
}

static const struct probe *probe_of(struct choice *choice)
{
    return CONTAINER_OF(choice, struct probe_choice, choice)->probe;
}

static bool offers(struct choice *choice, int sender, struct candidate *candidate)
{
    return sender_offers(sender, &probe_of(choice)->pattern, NULL, candidate);
}

static int draw(struct choice *choice)
{
    const struct probe *probe = probe_of(choice);
    const struct message *message = choose_candidate(&probe->pattern, NULL, probe->senders);
    return message ? message->entry.envelope.source : MISS;
}

/* Another thread may take the message while this one waits. */
static bool is_settled(struct choice *choice)
{
    choice->may_miss = !look(probe_of(choice));
    return choice->may_miss;
}

static void watch(struct choice *choice, uint32_t step)
{
    probe_watch(probe_of(choice), step);
}

static struct message *choose_sender(const struct probe *probe, struct message *first)
{
    static const struct choice_type type = {offers, draw, is_settled, .watch = watch};
    /* A second probe finds what the first has, but one that takes the message is like a receive. */
    bool is_probed = GATE_NOTE(first)->is_probed;
    if (is_probed && !call_takes(site_info(current_site()), PARAMETER_MESSAGE))
        return first;
    struct message *message = first;
    if (is_steered() || (is_seeded() && !is_probed)) {
        struct probe_choice choice = {{&type, CHOICE_SENDER, .end_option = probe->senders}, probe};
        int sender = choose(&choice.choice);
        message = sender == MISS ? NULL : candidate_of(sender, &probe->pattern, NULL);
    } else if (goes_by_time()) {
        await_time(message_arrival_ns(first), never, NULL);
        return look(probe);
    }
    if (message) {
        GATE_NOTE(message)->is_probed = plan || is_seeded();
        journal_add(CHOICE_SENDER, message->entry.envelope.source);
    }
    return message;
}

struct message *gate_probe(int source, int tag, const struct context *context, bool wait)
{
    struct probe probe = {{context->id, source, tag}, context->size};
    if (!wait && !poll_for(WAIT_PROBE, has_candidate, &probe))
        return NULL;
    struct message *message;
    do {
        if (wait)
            wait_until(WAIT_PROBE, has_candidate, &probe);
        message = look(&probe);
        if (message && source == MPI_ANY_SOURCE)
            message = choose_sender(&probe, message);
    } while (wait && !message);
    if (message)
        GATE_NOTE(message)->is_seen = true;
    return message;
}
