/* Compares the messages that nobody has received with the receives that have got none. */
#include "instruments/report/near_miss.h"

#include "comm/comm.h"
#include "instruments/report/finding.h"
#include "instruments/report/python.h"
#include "src/p2p/unexpected.h"

/* Of each queue. The oldest are the likeliest. */
#define MESSAGES_COMPARED 1000
#define RECEIVES_COMPARED 16

/* The best explanation first. */
enum miss {
    MISS_TAG,
    MISS_COMMUNICATOR,
    MISS_SOURCE,
    MISS_FAR,
};

static const struct comm *comm_with_id(uint64_t id)
{
    for (uint32_t index = 0; index < handle_count; index++) {
        const struct comm *comm = (struct comm *)handle_table[index].object;
        if (handle_table[index].kind == KIND_COMM && comm->object.references &&
            comm->context.id == id)
            return comm;
    }
    return NULL;
}

struct phrase describe_context(uint64_t id)
{
    struct phrase words = {""};
    const struct comm *comm = comm_with_id(id);
    if (comm)
        APPEND(words.text, "%s%s", comm->object.name ? "" : "the ",
               describe_object(&comm->object).text);
    else
        APPEND(words.text, "another communicator");
    return words;
}

/* Partitioned requests have contexts of their own, and so has mpi4py. */
static bool is_programs_own(uint64_t id)
{
    const struct comm *comm = python_is_running ? comm_with_id(id) : NULL;
    return is_users_context(id) && !(id & CONTEXT_PARTITIONED) &&
           !(comm && python_keeps_for_itself(comm->object.created));
}

static const struct packet *packet_of(const struct match_entry *entry)
{
    return &CONTAINER_OF(entry, struct message, entry)->packet;
}

static enum miss miss_of(const struct packet *message, const struct context *context,
                         const struct envelope *pattern)
{
    const struct envelope *sent = &message->envelope;
    bool right_sender = pattern->source == MPI_ANY_SOURCE ||
                        context->processes[pattern->source] == message->process;
    bool right_tag = pattern->tag == MPI_ANY_TAG || pattern->tag == sent->tag;
    /* One that does match is only held at the gate. */
    if (!is_programs_own(sent->context) || envelopes_match(pattern, sent))
        return MISS_FAR;
    if (sent->context != pattern->context)
        return right_sender && right_tag ? MISS_COMMUNICATOR : MISS_FAR;
    return right_sender ? MISS_TAG : right_tag ? MISS_SOURCE : MISS_FAR;
}

/* The latest messages that wildcard receives have taken, by their senders. */
static struct theft {
    struct envelope envelope;
    call_site receive, send;
} thefts[64];

void near_miss_note_wildcard(const struct transfer *receive, const struct envelope *message)
{
    thefts[message->source % LENGTH(thefts)] =
        (struct theft){*message, receive->site, receive->sender_site};
}

/* Likely, if another sender's message is left over, which the wildcard was meant for. */
static bool explain_theft(struct finding *account, const struct context *context,
                          const struct envelope *pattern)
{
    const struct theft *theft = &thefts[MAX(pattern->source, 0) % LENGTH(thefts)];
    if (pattern->source < 0 || !theft->receive || !is_programs_own(pattern->context) ||
        !envelopes_match(pattern, &theft->envelope) ||
        !match_find(&unexpected_queue,
                    &(struct envelope){pattern->context, MPI_ANY_SOURCE, MPI_ANY_TAG}))
        return false;
    int sender = context->processes[pattern->source];
    APPEND(account->explanation,
           "%s's wildcard receive at %s took a message of %s (%s), and now it waits for another. "
           "Which sender a wildcard gets differs from run to run.",
           own_name().text, place_phrase(self->index, theft->receive).text,
           process_name(sender).text, place_phrase(sender, theft->send).text);
    APPEND(account->advice,
           "Name the source in both receives, or give the messages different tags.");
    return true;
}

static enum miss find_nearest(const struct context *context, const struct envelope *pattern,
                              const struct packet **nearest)
{
    enum miss miss = MISS_FAR;
    const struct match_entry *entry = NULL;
    for (int i = 0; i < MESSAGES_COMPARED && is_programs_own(pattern->context) &&
                    (entry = match_next(&unexpected_queue, entry));
         i++) {
        enum miss this_miss = miss_of(packet_of(entry), context, pattern);
        if (this_miss < miss) {
            miss = this_miss;
            *nearest = packet_of(entry);
        }
    }
    return miss;
}

/* `waiting` is who waits, and how: "rank 1 waits". */
static void explain_miss(struct finding *account, enum miss miss, const struct packet *message,
                         const struct context *context, const struct envelope *pattern,
                         const char *waiting)
{
    APPEND(account->explanation, "%s did send to %s (%s), but ",
           process_name(message->process).text, own_name().text,
           place_phrase(message->process, message->site).text);
    if (miss == MISS_TAG) {
        APPEND(account->explanation, "with tag %d; %s for tag %d.", message->envelope.tag, waiting,
               pattern->tag);
        APPEND(account->advice,
               "A receive matches only a send with the same tag. If the two belong together, make "
               "the tags equal, or receive with MPI_ANY_TAG and read the tag from the status. If "
               "not, this receive's own send is missing or comes too late.");
    } else if (miss == MISS_COMMUNICATOR) {
        APPEND(account->explanation, "on %s; %s on %s.",
               describe_context(message->envelope.context).text, waiting,
               describe_context(pattern->context).text);
        APPEND(account->advice, "A receive matches only a send on the same communicator.");
    } else {
        /* No advice: a loop over the sources leaves such messages whenever one sender fails. */
        APPEND(account->explanation, "%s for a message from %s.", waiting,
               process_name(context->processes[pattern->source]).text);
    }
}

/* A probe does not see what a receive has taken, though nobody has waited for that yet. */
static bool explain_probe(struct finding *account, const struct envelope *pattern)
{
    if (!this_thread.call || !(site_info(current_site())->flags & CALL_PROBES))
        return false;
    for (uint32_t index = 0; index < handle_count; index++) {
        const struct request *request = (struct request *)handle_table[index].object;
        if (handle_table[index].kind != KIND_REQUEST || !handle_table[index].live_handle)
            continue;
        const struct transfer *receive = &request->transfer;
        if (!request->active || !request->kind->has_transfer || receive->is_send ||
            !receive->matched || receive->peer == MPI_PROC_NULL ||
            !envelopes_match(pattern,
                             &(struct envelope){receive->context->id, receive->peer, receive->tag}))
            continue;
        APPEND(account->explanation, "%s's %s (%s) has already taken such a message.",
               own_name().text, site_info(request->started)->name,
               place_phrase(self->index, request->started).text);
        APPEND(account->advice, "A probe finds only messages that no receive has taken. If that is "
                                "the one, give its request to MPI_Test or MPI_Wait instead.");
        return true;
    }
    return false;
}

void near_miss_of_receive(struct statement *statement, const struct context *context,
                          const struct envelope *pattern)
{
    struct finding *account = &statement->account;
    const struct packet *message;
    enum miss miss = find_nearest(context, pattern, &message);
    if (account->explanation[0] || explain_probe(account, pattern) ||
        explain_theft(account, context, pattern) || miss == MISS_FAR)
        return;
    struct phrase waiting = own_name();
    APPEND(waiting.text, " waits");
    explain_miss(account, miss, message, context, pattern, waiting.text);
}

/* The rank does not wait for these, so one is the cause only if the sender waits for it. */
static void compare_posted_receives(struct finding *account)
{
    const struct match_entry *entry = NULL;
    for (int i = 0; i < RECEIVES_COMPARED && !account->explanation[0] &&
                    (entry = match_next(&posted_queue, entry));
         i++) {
        const struct transfer *receive = CONTAINER_OF(entry, struct transfer, entry);
        const struct packet *message;
        enum miss miss = find_nearest(receive->context, &entry->envelope, &message);
        if (miss == MISS_FAR)
            continue;
        struct phrase waiting = {""};
        APPEND(waiting.text, "the receive at %s waits",
               place_phrase(self->index, receive->site).text);
        explain_miss(account, miss, message, receive->context, &entry->envelope, waiting.text);
        if (message->kind != PACKET_RTS)
            account->advice[0] = '\0';
    }
}

/* A Wait returns at once for such a request, so nothing else shows it. */
static void look_for_unstarted(struct statement *statement)
{
    struct finding *account = &statement->account;
    for (uint32_t index = 0; index < handle_count && !statement->has_unstarted; index++) {
        const struct request *request = (struct request *)handle_table[index].object;
        if (handle_table[index].kind != KIND_REQUEST || !handle_table[index].live_handle ||
            !request->persistent || request->started != request->object.created)
            continue;
        statement->has_unstarted = true;
        if (!account->explanation[0])
            APPEND(account->explanation,
                   "%s has never called MPI_Start on its request from %s (%s).", own_name().text,
                   site_info(request->object.created)->name,
                   place_phrase(self->index, request->object.created).text);
    }
}

void near_miss_of_rank(struct statement *statement)
{
    struct finding *account = &statement->account;
    compare_posted_receives(account);
    look_for_unstarted(statement);
    const struct match_entry *entry = NULL;
    for (int i = 0; i < MESSAGES_COMPARED && !account->explanation[0] &&
                    (entry = match_next(&unexpected_queue, entry));
         i++) {
        const struct packet *message = packet_of(entry);
        /* A sender that is stuck on its rendezvous says so itself. */
        bool sender_waits =
            message->kind == PACKET_RTS && !(site_info(message->site)->flags & CALL_NONBLOCKING);
        if (!is_programs_own(message->envelope.context) ||
            (sender_waits && statement->obstacle != OBSTACLE_COLLECTIVE))
            continue;
        APPEND(account->explanation, "%s sent to %s (%s, tag %d), which has not received it.",
               process_name(message->process).text, own_name().text,
               place_phrase(message->process, message->site).text, message->envelope.tag);
        statement->stray_sender = message->process;
    }
}
