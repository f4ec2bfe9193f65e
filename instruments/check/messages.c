/* --check of messages. Each carries a note of its type signature, which its receive must match. */
#include "instruments/check/buffers.h"
#include "instruments/check/check.h"
#include "instruments/check/contents.h"
#include "instruments/report/finding.h"
#include "instruments/report/near_miss.h"
#include "src/p2p/packet.h"
#include "src/shm/wait.h"

#include <string.h>

_Static_assert(sizeof(struct contents) <= CELL_NOTE_BYTES, "a note fits its place");

/* A buffered send, and the replace form of an exchange, send a packed copy. While the call that
 * made it lasts, its arguments tell the true type. */
static struct {
    const struct transfer *send;
    const struct type *type;
} latest;

static bool is_named(call_site site, const char *part)
{
    return strcasestr(site_info(site)->name, part);
}

static void refuse_early_ready_send(const struct transfer *receive)
{
    progress_all();
    const struct match_entry *entry = match_find(&unexpected_queue, &receive->entry.envelope);
    const struct packet *message =
        entry ? &CONTAINER_OF(entry, struct message, entry)->packet : NULL;
    if (!message || !is_named(message->site, "rsend"))
        return;
    struct finding *finding = finding_new(
        "early ready send", "%s called %s before %s had started the receive",
        process_name(message->process).text, site_info(message->site)->name, own_name().text);
    finding_mention_this_call(finding, "");
    finding_mention(finding, message->process, message->site, "the message had been sent by %s",
                    site_info(message->site)->name);
    APPEND(finding->advice,
           "Use MPI_Send, or make sure that the receive comes first: start it with "
           "MPI_Irecv, then tell the sender.");
    finding_end_job(finding);
}

static void starting(const struct transfer *transfer, enum send_mode mode)
{
    if (!is_users_context(transfer->context->id) || transfer->peer == MPI_PROC_NULL)
        return;
    if (transfer->is_send) {
        latest.send = transfer;
        latest.type = argument_of_kind(this_thread.call, PARAMETER_DATATYPE);
    } else {
        refuse_early_ready_send(transfer);
    }
    /* The program may use the other partitions while one is on its way. */
    bool is_partitioned = transfer->context->id & PARTITIONED_CONTEXT;
    if (mode == SEND_BUFFERED || is_partitioned)
        return;
    buffers_use(&transfer->buffer, !transfer->is_send);
    buffers_check();
}

void messages_after(void)
{
    latest.send = NULL;
}

static void sending(const struct transfer *send, void *room)
{
    struct contents *note = room;
    if (!note)
        return;
    const struct type *type = send == latest.send && latest.type ? latest.type : send->buffer.type;
    if (!is_users_context(send->context->id) && !is_between_neighbors(&send->entry.envelope))
        type = predefined_type(MPI_PACKED);
    *note = contents_of(type, send->message_bytes);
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

static void matched(struct transfer *receive, const struct packet *message, const void *room)
{
    const struct contents *note = room;
    if (receive->entry.envelope.source == MPI_ANY_SOURCE)
        near_miss_note_wildcard(receive, &message->envelope);
    if (!note || note->basic == (uintptr_t)MPI_PACKED || !is_misread(note, &receive->buffer))
        return;

    char wanted[128];
    type_describe(receive->buffer.type, receive->buffer.count, wanted, sizeof wanted);
    struct phrase sent = describe_contents(note);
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
           "MPI does not convert between types, so the receiver would misread the bytes.");
    APPEND(finding->advice, "Use the same datatype on both sides: the one that fits the variables. "
                            "If this is not the message that the receive was meant for, give the "
                            "two different tags.");
    finding_end_job(finding);
}

void messages_start(void)
{
    static const struct p2p_observer observer = {starting, sending, matched};
    p2p_observer = &observer;
}
