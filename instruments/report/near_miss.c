/* Compares the messages that nobody has received with the receives that have got none. */
#include "instruments/report/near_miss.h"

#include "comm/comm.h"
#include "instruments/report/finding.h"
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

struct phrase describe_context(uint64_t id)
{
    struct phrase words = {"another communicator"};
    for (uint32_t index = 0; index < handle_count; index++) {
        const struct comm *comm = (struct comm *)handle_table[index].object;
        if (handle_table[index].kind != KIND_COMM || !comm->object.references ||
            comm->context.id != id)
            continue;
        words.text[0] = '\0';
        APPEND(words.text, "%s%s", comm->object.name ? "" : "the ",
               describe_object(&comm->object).text);
    }
    return words;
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
    if (!is_users_context(sent->context) || envelopes_match(pattern, sent))
        return MISS_FAR;
    if (sent->context != pattern->context)
        return right_sender ? MISS_COMMUNICATOR : MISS_FAR;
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
    if (pattern->source < 0 || !theft->receive || !envelopes_match(pattern, &theft->envelope) ||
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

void near_miss_of_receive(struct finding *account, const struct context *context,
                          const struct envelope *pattern)
{
    if (account->explanation[0] || !is_users_context(pattern->context) ||
        explain_theft(account, context, pattern))
        return;
    const struct packet *nearest = NULL;
    enum miss miss = MISS_FAR;
    const struct match_entry *entry = NULL;
    for (int i = 0; i < MESSAGES_COMPARED && (entry = match_next(&unexpected_queue, entry)); i++) {
        enum miss this_miss = miss_of(packet_of(entry), context, pattern);
        if (this_miss < miss) {
            miss = this_miss;
            nearest = packet_of(entry);
        }
    }
    if (!nearest)
        return;

    struct phrase me = own_name();
    APPEND(account->explanation, "%s did send to %s (%s), but ",
           process_name(nearest->process).text, me.text,
           place_phrase(nearest->process, nearest->site).text);
    if (miss == MISS_TAG) {
        APPEND(account->explanation, "with tag %d; %s waits for tag %d.", nearest->envelope.tag,
               me.text, pattern->tag);
        APPEND(account->advice, "A receive matches only a send with the same tag. Make the tags "
                                "equal, or receive the messages in the order they are sent.");
    } else if (miss == MISS_COMMUNICATOR) {
        APPEND(account->explanation, "on %s; %s waits on %s.",
               describe_context(nearest->envelope.context).text, me.text,
               describe_context(pattern->context).text);
        APPEND(account->advice, "A receive matches only a send on the same communicator.");
    } else {
        APPEND(account->explanation, "%s waits for a message from %s.", me.text,
               process_name(context->processes[pattern->source]).text);
        APPEND(account->advice, "Check the receive's source and the send's dest. To take a message "
                                "from whoever sends first, use MPI_ANY_SOURCE.");
    }
}

void near_miss_of_rank(struct finding *account, enum obstacle obstacle)
{
    const struct match_entry *entry = NULL;
    for (int i = 0; i < RECEIVES_COMPARED && (entry = match_next(&posted_queue, entry)); i++)
        near_miss_of_receive(account, CONTAINER_OF(entry, struct transfer, entry)->context,
                             &entry->envelope);

    entry = NULL;
    for (int i = 0; i < MESSAGES_COMPARED && !account->explanation[0] &&
                    (entry = match_next(&unexpected_queue, entry));
         i++) {
        const struct packet *message = packet_of(entry);
        /* A sender that is stuck on its rendezvous says so itself. */
        bool sender_waits =
            message->kind == PACKET_RTS && !(site_info(message->site)->flags & CALL_NONBLOCKING);
        if (!is_users_context(message->envelope.context) ||
            (sender_waits && obstacle != OBSTACLE_COLLECTIVE))
            continue;
        APPEND(account->explanation, "%s sent to %s (%s, tag %d), which has not received it.",
               process_name(message->process).text, own_name().text,
               place_phrase(message->process, message->site).text, message->envelope.tag);
        if (obstacle == OBSTACLE_COLLECTIVE)
            APPEND(account->explanation, " Only a receive can: a collective never matches a send.");
    }
}
