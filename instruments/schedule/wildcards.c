/* To have a choice of senders, a rank must let the slower ones catch up. So before a wildcard
 * receive it waits until the others have settled; and while one is pending, messages for it are
 * held back until then. Each sender's messages keep their order, so every outcome is one that MPI
 * allows.
 */
#include "instruments/schedule/wildcards.h"

#include "call_ids.h"
#include "instruments/report/describe.h"
#include "src/base/observer.h"
#include "src/base/settings.h"
#include "src/base/threads.h"
#include "src/p2p/packet.h"
#include "src/p2p/request.h"
#include "src/shm/wait.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_NS UINT64_C(50000000)
#define MOST_MESSAGES 1024 /* that are held, or put in another order */

/* All waiting for a choice comes out of this, so that a long run is hardly slower. */
static int64_t budget_ns;

static struct packet held[MOST_MESSAGES];
static int held_count;
static uint64_t held_since_ns;

/* SplitMix64. */
static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* The candidate with the highest lot wins, so the order in which they came does not matter. */
static uint64_t choices;

static uint64_t lot_of(int candidate)
{
    uint64_t salt = scramble(scramble((uint64_t)settings.seed + 1) + (uint64_t)self->index);
    return scramble(scramble(salt + choices) + (uint64_t)candidate) >> 1 | 1;
}

static bool others_have_settled(uint64_t since_ns)
{
    uint64_t waited = now_ns() - since_ns;
    if (waited > PATIENCE_NS || (int64_t)waited > budget_ns)
        return true;
    return load_relaxed(&job->sleepers) + 1 >= load_acquire32(&job->live_count) &&
           inbox_is_empty(&self->inbox);
}

/* ---- Messages that come after their receive ---- */

static bool is_named_by_a_receive(const struct packet *message)
{
    const struct match_entry *entry = NULL;
    for (int i = 0; i < MOST_MESSAGES && (entry = match_next(&posted_queue, entry)); i++)
        if (entry->envelope.source != MPI_ANY_SOURCE &&
            envelopes_match(&entry->envelope, &message->envelope))
            return true;
    return false;
}

/* The unlucky sender for a wildcard is one whose message a later receive needs. */
static uint64_t rating_of(const struct packet *message)
{
    return settings.seed >= 0 ? lot_of(message->process) : is_named_by_a_receive(message);
}

static bool holds(const struct packet *packet);

static bool release(void)
{
    if (!held_count)
        return false;
    budget_ns -= (int64_t)(now_ns() - held_since_ns);
    p2p_holds = NULL;
    for (; held_count; choices++) {
        int best = 0;
        for (int i = 1; i < held_count; i++)
            if (rating_of(&held[i]) > rating_of(&held[best]))
                best = i;
        int oldest = 0;
        while (held[oldest].process != held[best].process)
            oldest++;
        struct packet message = held[oldest];
        memmove(&held[oldest], &held[oldest + 1], (size_t)(--held_count - oldest) * sizeof *held);
        handle_packet(&message);
    }
    p2p_holds = budget_ns > 0 ? holds : NULL;
    return true;
}

static bool release_if_overdue(void)
{
    return held_count && now_ns() - held_since_ns > PATIENCE_NS && inbox_is_empty(&self->inbox) &&
           release();
}

static bool may_sleep(void)
{
    if (held_count && others_have_settled(held_since_ns))
        return !release();
    return !held_count;
}

static bool holds(const struct packet *packet)
{
    static struct progress_hook hook = {.advance = release_if_overdue, .may_sleep = may_sleep};
    if (packet->kind == PACKET_CANCEL || held_count == MOST_MESSAGES)
        release();
    if (packet->kind > PACKET_RTS || !is_users_context(packet->envelope.context) || !p2p_holds)
        return false;
    if (!held_count) {
        const struct match_entry *receive = match_find(&posted_queue, &packet->envelope);
        if (!receive || receive->envelope.source != MPI_ANY_SOURCE)
            return false;
        /* No later receive can be waiting behind a blocking one. */
        call_site site = CONTAINER_OF(receive, struct transfer, entry)->site;
        if (settings.seed < 0 && !(site_info(site)->flags & CALL_NONBLOCKING))
            return false;
        held_since_ns = now_ns();
        progress_add(&hook);
    }
    memcpy(&held[held_count++], packet, SLOT_BYTES);
    return true;
}

/* ---- Messages that came first, and requests ---- */

static void let_others_settle(void)
{
    uint64_t since_ns = now_ns();
    for (progress_all(); !others_have_settled(since_ns); progress_all())
        RUN_CALLBACK(usleep(100));
    budget_ns -= (int64_t)(now_ns() - since_ns);
    release();
}

/* Sends all other senders' messages to the back of the queue. */
static void pick_sender(const struct envelope *pattern)
{
    int count = (int)p2p_counters.unexpected_messages, winner = MPI_ANY_SOURCE;
    if (count > MOST_MESSAGES)
        return;
    struct match_entry *entries[MOST_MESSAGES], *entry = NULL;
    for (int i = 0; i < count; i++) {
        entries[i] = entry = match_next(&unexpected_queue, entry);
        if (envelopes_match(pattern, &entry->envelope) &&
            (winner == MPI_ANY_SOURCE || lot_of(entry->envelope.source) > lot_of(winner)))
            winner = entry->envelope.source;
    }
    if (winner == MPI_ANY_SOURCE)
        return;
    choices++;
    for (int i = 0; i < count; i++) {
        if (entries[i]->envelope.context == pattern->context &&
            entries[i]->envelope.source != winner) {
            match_remove(&unexpected_queue, entries[i]);
            match_append(&unexpected_queue, entries[i]);
        }
    }
}

int wildcards_pick_request(int count, const MPI_Request handles[])
{
    if (count > 1)
        let_others_settle();
    int winner = 0;
    uint64_t best = 0;
    for (int i = 0; i < count; i++) {
        const struct request *request = active_request(handles[i]);
        if (request && request->complete && lot_of(i) > best)
            best = lot_of(winner = i);
    }
    choices++;
    return winner;
}

static void before(struct call *call)
{
    int id = site_call_id(call->site);
    if (id == CALL_ID_FINALIZE) {
        budget_ns = 0;
        release();
        p2p_holds = NULL;
    }
    const union argument *source = settings.seed >= 0 ? argument_named(call, "source") : NULL;
    const struct comm *comm = source ? argument_of_kind(call, PARAMETER_COMM) : NULL;
    const union argument *tag = comm ? argument_named(call, "tag") : NULL;
    if (comm && !tag)
        tag = argument_named(call, "recvtag");
    if (!tag || source->number != MPI_ANY_SOURCE)
        return;
    let_others_settle();
    pick_sender(&(struct envelope){comm->context.id, MPI_ANY_SOURCE, (int)tag->number});
}

void wildcards_start(void)
{
    static const struct call_observer observer = {.before = before};
    budget_ns = (settings.seed >= 0 ? 20 : 2) * (int64_t)PATIENCE_NS;
    p2p_holds = holds;
    call_observer_add(&observer);
}
