/* --check of messages. Each carries a note of its type signature, which its receive must match. */
#include "call_ids.h"
#include "instruments/check/buffers.h"
#include "instruments/check/check.h"
#include "instruments/check/contents.h"
#include "instruments/report/finding.h"
#include "instruments/report/near_miss.h"
#include "instruments/report/python.h"
#include "src/coll/collective.h"
#include "src/p2p/status.h"
#include "src/p2p/unexpected.h"

#include <string.h>

/* The length of the message is not in the note, since its packet says that. */
#define SIGNATURE_BYTES offsetof(struct contents, bytes)

_Static_assert(SIGNATURE_BYTES == sizeof((struct message_note *)0)->signature, "it fits its note");

static void refuse_early_ready_send(const struct transfer *receive)
{
    progress_all();
    const struct message *waiting = unexpected_find(&receive->entry.envelope);
    /* If an earlier receive matches it, it is only held at the gate. */
    if (!waiting || !(site_info(waiting->packet.site)->flags & CALL_READY) ||
        match_find(&posted_queue, &waiting->entry.envelope))
        return;
    const struct packet *message = &waiting->packet;
    struct finding *finding = finding_new(
        "early ready send", "%s called %s before %s had started the receive",
        process_name(message->process).text, site_info(message->site)->name, own_name().text);
    finding_mention_this_call(finding, "");
    finding_mention(finding, message->process, message->site, "the message had been sent by %s",
                    site_info(message->site)->name);
    APPEND(finding->advice,
           "Use MPI_Send, or make sure that the receive comes first: start it with "
           "MPI_Irecv, then tell the sender.");
    finding_raise(finding);
}

/* The other collectives are compared as a whole, by their claims. */
static bool is_checked(const struct envelope *envelope)
{
    return is_users_context(envelope->context) ||
           (traffic_of(envelope->context) == TRAFFIC_COLLECTIVE &&
            is_neighborly(kind_in_tag(envelope->tag)));
}

static void note_signature(struct transfer *send)
{
    /* A buffered send, and the replace form of an exchange, send a packed copy. The call's
     * arguments tell the true type. */
    const struct type *type = is_users_context(send->context->id)
                                  ? argument_of_kind(this_thread.call, PARAMETER_DATATYPE)
                                  : NULL;
    if (!type)
        type = is_checked(&send->entry.envelope) ? send->buffer.type : predefined_type(MPI_PACKED);
    struct contents contents = contents_of(type, send->message_bytes);
    memcpy(note_of_message(&send->note)->signature, &contents, SIGNATURE_BYTES);
}

static void transfer_begins(struct transfer *transfer)
{
    if (transfer->is_send)
        note_signature(transfer);
    if (!is_users_context(transfer->context->id) || transfer->peer == MPI_PROC_NULL)
        return;
    if (!transfer->is_send)
        refuse_early_ready_send(transfer);
    /* The program may use the other partitions while one is on its way. */
    bool is_partitioned = transfer->context->id & CONTEXT_PARTITIONED;
    if ((transfer->is_send && transfer->mode == SEND_BUFFERED) || is_partitioned)
        return;
    buffers_use(&transfer->buffer, !transfer->is_send);
    buffers_check();
}

static bool is_misread(const struct contents *sent, const struct buffer *buffer)
{
    struct contents expected = contents_of(buffer->type, sent->bytes);
    /* A message that is just too long is an MPI error, which the program may handle. */
    if (sent->bytes > buffer_bytes(buffer) &&
        !(buffer_bytes(buffer) && sent->basic && expected.basic))
        return false;
    return !contents_match(sent, &expected);
}

static const char *advice_on_types(const struct contents *sent, const struct type *wanted)
{
    if (!python_is_running)
        return "Use the same datatype on both sides: the one that fits the variables.";
    /* That is how mpi4py sends what it has pickled. */
    if (sent->basic == (uintptr_t)MPI_BYTE || wanted == predefined_type(MPI_BYTE))
        return "What comm.send has pickled needs comm.recv, and what comm.Send sends needs "
               "comm.Recv, with the same dtype.";
    return "Give the arrays on both sides the same dtype: mpi4py takes the datatype from it.";
}

static struct contents contents_of_message(const struct packet *message)
{
    struct contents contents = {.bytes = packet_bytes(message)};
    if (message_note(message))
        memcpy(&contents, note_of_message(message_note(message))->signature, SIGNATURE_BYTES);
    return contents;
}

static void message_matched(const struct transfer *receive, const struct packet *message)
{
    if (receive->entry.envelope.source == MPI_ANY_SOURCE)
        near_miss_note_wildcard(receive, &message->envelope);
    if (!message_note(message))
        return;
    struct contents contents = contents_of_message(message);
    if (contents.basic == (uintptr_t)MPI_PACKED || !is_misread(&contents, &receive->buffer))
        return;

    char wanted[128];
    type_describe(receive->buffer.type, receive->buffer.count, wanted, sizeof wanted);
    struct phrase sent = describe_contents(&contents);
    struct finding *finding =
        finding_new("type mismatch", "%s sends %s, but %s receives it as %s",
                    process_name(message->process).text, sent.text, own_name().text, wanted);
    if (receive->site == current_site())
        finding_mention_this_call(finding, "");
    else
        finding_mention(finding, THIS_PROCESS, receive->site, "%s",
                        describe_transfer(receive, receive->site).text);
    finding_mention(finding, message->process, message->site, "the message was sent by %s, as %s",
                    site_info(message->site)->name, sent.text);
    APPEND(finding->explanation,
           "MPI does not convert between types: the receiver gets the sender's bytes as they are.");
    APPEND(finding->advice,
           "%s If this is not the message that the receive was meant for, give the two different "
           "tags.",
           advice_on_types(&contents, receive->buffer.type));
    finding_raise(finding);
}

/* ---- MPI_Get_count after a probe. A status does not hold its message's datatype. ---- */

static _Thread_local struct {
    call_site sent_by; /* 0 unless the thread's latest call has found a message */
    int process, source, tag;
    struct contents contents;
} probed;

static void message_probed(const struct packet *message)
{
    probed.sent_by = message->site;
    probed.process = message->process;
    probed.source = message->envelope.source;
    probed.tag = message->envelope.tag;
    probed.contents = contents_of_message(message);
}

static void forget_probed(struct call *call)
{
    if (site_call_id(call->site) != CALL_ID_GET_COUNT)
        probed.sent_by = 0;
}

static void check_count(struct call *call, int error)
{
    if (error || !probed.sent_by || site_call_id(call->site) != CALL_ID_GET_COUNT)
        return;
    const MPI_Status *status = call->arguments[0].pointer;
    const struct type *counted = argument_of_kind(call, PARAMETER_DATATYPE);
    const struct type *sent = object_find((void *)(uintptr_t)probed.contents.basic, KIND_DATATYPE);
    if ((size_t)status_bytes(status) != probed.contents.bytes ||
        status->MPI_SOURCE != probed.source || status->MPI_TAG != probed.tag)
        return;
    /* Anything may be sent or measured as bytes. */
    if (!sent || !counted->predefined || sent->size == 1 || counted->size <= 1 ||
        sent->size == counted->size)
        return;
    struct contents expected = contents_of(counted, probed.contents.bytes);
    if (contents_match(&probed.contents, &expected))
        return;
    struct finding *finding =
        finding_new("miscounted message", "%s counts a message of %s as %s", own_name().text,
                    object_label(&sent->object), object_label(&counted->object));
    finding_mention_this_call(finding, "");
    finding_mention(finding, probed.process, probed.sent_by, "the message was sent by %s",
                    site_info(probed.sent_by)->name);
    APPEND(
        finding->advice,
        "To get the number of items that were sent, pass the message's datatype to MPI_Get_count.");
    finding_warn(finding);
}

void messages_start(void)
{
    static const struct events events = {.call_begins = forget_probed,
                                         .call_ends = check_count,
                                         .message_probed = message_probed,
                                         .transfer_begins = transfer_begins,
                                         .message_matched = message_matched};
    listen_to_events(&events);
    policies.messages_carry_notes = policies.never_buffer = policies.receiver_writes_buffer = true;
}
