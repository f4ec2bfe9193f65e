/* MPI has two rules of order. A message goes to the oldest receive that matches it, and a receive
 * gets the oldest message of a sender that it matches. So each sender has one candidate at most,
 * and any choice among those is one that MPI allows. */
#include "instruments/schedule/candidates.h"

#include "instruments/schedule/lots.h"
#include "instruments/simulation/clock.h"
#include "instruments/simulation/messages.h"
#include "src/p2p/request.h"

#define RECEIVES_COMPARED 1024

static uint64_t choices; /* that this process has made */

static bool has_arrived(const struct message *message)
{
    return !agenda || message_arrival_ns(message) <= clock_ns();
}

struct message *candidate_of(int sender, const struct envelope *pattern,
                             const struct match_entry *receive)
{
    struct message *oldest =
        unexpected_find(&(struct envelope){pattern->context, sender, pattern->tag});
    return oldest && has_arrived(oldest) &&
                   match_find(&posted_queue, &oldest->entry.envelope) == receive
               ? oldest
               : NULL;
}

/* Of equally good ones, the oldest of all is preferred, as it is without a gate. */
static struct message *best_candidate(const struct envelope *pattern,
                                      const struct match_entry *receive, int senders,
                                      uint64_t (*rating_of)(const struct message *))
{
    const struct message *oldest = unexpected_find(pattern);
    if (!oldest)
        return NULL;
    struct message *best = candidate_of(oldest->entry.envelope.source, pattern, receive);
    for (int sender = 0; pattern->source == MPI_ANY_SOURCE && sender < senders; sender++) {
        struct message *candidate = candidate_of(sender, pattern, receive);
        if (candidate && (!best || rating_of(candidate) > rating_of(best)))
            best = candidate;
    }
    return best;
}

static uint64_t earliness(const struct message *message)
{
    return GATE_NOTE(message)->is_probed ? UINT64_MAX
                                         : UINT64_MAX - 1 - message_arrival_ns(message);
}

struct message *first_candidate(const struct envelope *pattern, const struct match_entry *receive,
                                int senders)
{
    return best_candidate(pattern, receive, senders, earliness);
}

static uint64_t lot_of(int candidate)
{
    return draw_lot((uint64_t)self->index + 1, choices, candidate);
}

static uint64_t luck(const struct message *message)
{
    return lot_of(message->entry.envelope.source);
}

/* The unlucky sender for a wildcard is one whose message a later receive needs. */
static uint64_t is_named_by_a_receive(const struct message *message)
{
    const struct match_entry *entry = NULL;
    for (int i = 0; i < RECEIVES_COMPARED && (entry = match_next(&posted_queue, entry)); i++)
        if (entry->envelope.source != MPI_ANY_SOURCE &&
            envelopes_match(&entry->envelope, &message->entry.envelope))
            return true;
    return false;
}

struct message *choose_candidate(const struct envelope *pattern, const struct match_entry *receive,
                                 int senders)
{
    struct message *chosen = best_candidate(pattern, receive, senders,
                                            is_seeded()    ? luck
                                            : is_steered() ? earliness
                                                           : is_named_by_a_receive);
    choices += chosen != NULL;
    return chosen;
}

bool sender_offers(int sender, const struct envelope *pattern, const struct match_entry *receive,
                   struct candidate *candidate)
{
    const struct message *message = candidate_of(sender, pattern, receive);
    if (!message)
        return false;
    const struct gate_note *note = GATE_NOTE(message);
    candidate->source.process = message->packet.process;
    candidate->source.site = message->packet.site;
    candidate->past = note->past;
    candidate->since = note->is_probed ? 0 : ((uint64_t)note->since + 1) << 32 | note->mark;
    return true;
}

int choose_one_of(int count)
{
    if (count < 2)
        return 0;
    choices++;
    return (int)(lot_of(-1) / 2 % (uint64_t)count);
}

int choose_request(const struct request_set *set)
{
    int winner = MISS;
    uint64_t best = 0;
    for (int i = 0; i < set->count; i++) {
        const struct request *request = active_request(set->handles[i]);
        if (request && request->complete && lot_of(i) > best)
            best = lot_of(winner = i);
    }
    choices += best != 0;
    return winner;
}
