/* What a message costs. flight.h has the network's part.
 *
 * Within a node, a message is there after a short latency, and its bytes are a copy: by its
 * receiver, and for an eager one by its sender too. A rendezvous is over when its message has
 * arrived and its receive has been posted, whether or not the receiver is in MPI by then.
 */
#include "instruments/simulation/messages.h"

#include "instruments/simulation/events.h"
#include "instruments/simulation/polls.h"
#include "instruments/simulation/remarks.h"
#include "src/base/settings.h"

#include <stdlib.h>

/* Polls see a message this late at times. */
#define TOLERATED_DISORDER_NS 10000

size_t messages_on_their_way, receives_under_way;

/* A transfer's note: when its message arrived. Before that, a receive has there when it was
 * posted, and a send its flight. */
static struct instant *time_of(struct transfer *transfer)
{
    return (struct instant *)&transfer->note;
}

static shared_offset flight_of_note(const struct note *note)
{
    return note ? note_of_message(note)->flight : 0;
}

static shared_offset flight_of_message(const struct packet *message)
{
    return agenda ? flight_of_note(message_note(message)) : 0;
}

static uint64_t copy_ns(const struct flight *flight, int process, size_t bytes)
{
    bool is_free = !flight->is_local || (process == self->index && has_network());
    return is_free ? 0 : bytes / MEMORY_BYTES_PER_NS;
}

/* ---- Sends ---- */

static void end_send(struct transfer *send)
{
    shared_offset flight = flight_of_note(&send->note);
    time_of(send)->ns = clock_ns();
    if (flight)
        flight_release(flight);
}

static void send_has_arrived(shared_offset block, void *send)
{
    struct flight *flight = flight_at(block);
    if (flight->source_waits && !message_holds(send))
        transfer_finish(send);
}

static void begin_send(struct transfer *send)
{
    shared_offset flight = flight_new(send->process, send->message_bytes);
    note_of_message(&send->note)->flight = flight;
    if (!flight)
        return;
    flight_retain(flight); /* for the message */
    if (!flight_at(flight)->is_local) {
        agenda_add_flight(flight);
        event_add(flight, AT_SOURCE, send_has_arrived, send, 0);
    }
}

bool message_holds(struct transfer *transfer)
{
    if (!transfer->is_send) {
        receives_under_way--;
        return false;
    }
    shared_offset block = flight_of_note(&transfer->note);
    struct flight *flight = block ? flight_at(block) : NULL;
    bool is_eager = !flight || !flight->is_rendezvous;
    if (flight && is_eager)
        clock_delay(copy_ns(flight, transfer->process, transfer->message_bytes));
    if (flight && (!is_eager || transfer->mode != SEND_BUFFERED)) {
        bool is_on_its_way = flight->ends[AT_SOURCE].flight;
        if (!is_on_its_way && !is_eager && flight->over.ns > clock_ns())
            event_add(block, AT_SOURCE, send_has_arrived, transfer, flight->over.ns);
        if ((flight->source_waits = flight->ends[AT_SOURCE].flight))
            return true;
        if (!is_eager)
            clock_jump(flight->over);
    }
    end_send(transfer);
    return false;
}

static void send_cancelled(const struct transfer *send)
{
    shared_offset flight = flight_of_note(&send->note);
    if (flight)
        flight_release(flight); /* the message's reference */
    end_send((struct transfer *)send);
}

/* ---- Receives ---- */

struct expectation {
    struct envelope envelope;
    bool is_urgent;
    void (*has_arrived)(const struct envelope *);
};

uint64_t message_arrival_ns(const struct message *message)
{
    shared_offset flight = flight_of_message(&message->packet);
    return flight ? load_acquire(&flight_at(flight)->arrival_ns) : 0;
}

static void message_has_arrived(shared_offset flight, void *subject)
{
    (void)flight;
    struct expectation *expected = subject;
    messages_on_their_way--;
    events_urgent -= expected->is_urgent;
    if (is_users_context(expected->envelope.context))
        polls_hear_news();
    expected->has_arrived(&expected->envelope);
    free(expected);
}

bool message_expect(const struct message *message, void (*has_arrived)(const struct envelope *))
{
    shared_offset flight = flight_of_message(&message->packet);
    if (!flight)
        return false;
    struct expectation expected = {message->entry.envelope, message->packet.kind == PACKET_RTS,
                                   has_arrived};
    messages_on_their_way++;
    events_urgent += expected.is_urgent;
    event_add(flight, AT_DESTINATION, message_has_arrived, duplicate(&expected, 1, sizeof expected),
              0);
    return true;
}

/* A rank that was held up in real time may send what should have come earlier. */
static void check_order(const struct transfer *receive, uint64_t arrival_ns)
{
    static struct envelope pattern;
    static uint64_t latest_ns;
    const struct envelope *own = &receive->entry.envelope;
    if (own->source != MPI_ANY_SOURCE || settings.seed >= 0)
        return;
    if (own->context == pattern.context && own->tag == pattern.tag &&
        arrival_ns + TOLERATED_DISORDER_NS + arrival_ns / 100 < latest_ns)
        remark(REMARK_ORDER, "has received a message after one that was due later, because its "
                             "sender was held up outside the simulation. Times may be too long");
    pattern = *own;
    latest_ns = arrival_ns;
}

static void message_matched(const struct transfer *matched, const struct packet *message)
{
    struct transfer *receive = (struct transfer *)matched;
    shared_offset block = flight_of_message(message);
    receives_under_way += message->kind == PACKET_RTS;
    if (!block)
        return;
    struct flight *flight = flight_at(block);
    struct instant arrival = {load_acquire(&flight->arrival_ns), flight->sent.ideal_ns};
    uint64_t copying_ns = copy_ns(flight, message->process, receive->message_bytes);
    check_order(receive, arrival.ns);
    if (message->kind == PACKET_RTS) {
        flight->over = later_of(arrival, *time_of(receive));
        flight->over.ns += copying_ns;
        flight->is_rendezvous = true;
    }
    *time_of(receive) = arrival;
    clock_jump(arrival);
    clock_delay(copying_ns);
    flight_release(block);
}

/* ---- Both ---- */

static void transfer_begins(struct transfer *transfer)
{
    if (transfer->is_send) {
        /* A collective in the background sends during a poll too. */
        if (!(site_info(transfer->site)->flags & CALL_POLLS))
            polls_give_up();
        begin_send(transfer);
    } else {
        *time_of(transfer) = clock_now();
    }
}

uint64_t message_due_ns(const struct transfer *transfer)
{
    if (transfer->is_send) {
        shared_offset block = flight_of_note(&transfer->note);
        const struct flight *flight = block ? flight_at(block) : NULL;
        bool is_known =
            flight && flight->source_waits && load_acquire(&flight->arrival_ns) != NEVER;
        return is_known ? flight->ends[AT_SOURCE].event.ns : NEVER;
    }
    const struct message *oldest =
        transfer->matched ? NULL : unexpected_find(&transfer->entry.envelope);
    return oldest ? message_arrival_ns(oldest) : NEVER;
}

uint64_t request_completed_ns(const struct request *request)
{
    bool is_timed = request->kind->has_transfer && request->transfer.peer != MPI_PROC_NULL;
    return is_timed ? time_of((struct transfer *)&request->transfer)->ns : 0;
}

/* With a network, a collective consists of its messages and nothing else. */
static void step_copies(size_t bytes)
{
    if (!has_network())
        clock_delay(bytes / MEMORY_BYTES_PER_NS);
}

void messages_listen(void)
{
    static const struct events listener = {.transfer_begins = transfer_begins,
                                           .message_matched = message_matched,
                                           .send_cancelled = send_cancelled,
                                           .step_copies = step_copies};
    listen_to_events(&listener);
    policies.messages_carry_notes = policies.collectives_as_messages = true;
}
