/* The timetable of this process's link. network.h has the model. */
#include "instruments/schedule/network.h"

#include <stdlib.h>
#include <sys/prctl.h>

/* A message on its way here. */
struct flight {
    struct link link;
    uint64_t due_ns, cost_ns;
    struct envelope envelope;
};

/* The flights from one process, in order. */
struct origin {
    struct link link; /* in busy_origins, unless it has no flights */
    struct link flights;
    uint64_t latest_due_ns, delivered_until_ns;
};

/* An eager send that is not over yet. */
struct departure {
    struct link link;
    struct transfer *send;
};

static struct origin *origins[MAX_PROCESSES];
static struct link busy_origins = EMPTY_LIST(busy_origins), departures = EMPTY_LIST(departures);
static uint64_t sending_until_ns, receiving_until_ns, alarm_ns;

static uint64_t cost_of(size_t bytes)
{
    const struct network_model *model = &job_note()->network;
    return (uint64_t)((model->latency_seconds + (double)bytes / model->bytes_per_second) * 1e9);
}

/* ---- Sending ---- */

static uint64_t *due_of(struct transfer *send)
{
    return &note_of_message(&send->note)->due_ns;
}

static void book_link(struct transfer *send)
{
    if (!send->is_send || send->process == self->index)
        return;
    uint64_t now = now_ns();
    *due_of(send) = sending_until_ns = MAX(sending_until_ns, now) + cost_of(send->message_bytes);
    alarm_ns = earlier_alarm(alarm_ns, sending_until_ns);
}

bool network_holds_send(struct transfer *send)
{
    if (!network_is_slow() || send->process == self->index)
        return false;
    struct departure departure = {.send = send};
    list_append(&departures, duplicate(&departure, 1, sizeof departure));
    alarm_ns = earlier_alarm(alarm_ns, *due_of(send));
    return true;
}

/* Gives the time of the next departure, or 0. */
static uint64_t finish_sends(uint64_t now)
{
    LIST_EACH (link, &departures) {
        struct departure *departure = CONTAINER_OF(link, struct departure, link);
        if (*due_of(departure->send) > now)
            return *due_of(departure->send);
        list_remove(link);
        transfer_finish(departure->send);
        free(departure);
    }
    return 0;
}

/* ---- Receiving ---- */

static struct flight *first_flight(const struct origin *origin)
{
    return CONTAINER_OF(origin->flights.next, struct flight, link);
}

static uint64_t arrival_of(const struct flight *flight)
{
    return MAX(flight->due_ns, receiving_until_ns + flight->cost_ns);
}

uint64_t network_expect(const struct packet *message)
{
    if (!network_is_slow() || message->process == self->index)
        return 0;
    struct origin *origin = origins[message->process];
    if (!origin) {
        origin = origins[message->process] = allocate(1, sizeof *origin);
        list_init(&origin->flights);
    }
    /* A sender's times rise strictly, even where a note is lost, so a time names one message. */
    const struct note *note = message_note(message);
    origin->latest_due_ns =
        MAX(origin->latest_due_ns + 1, note ? note_of_message(note)->due_ns : 0);
    struct flight flight = {.due_ns = origin->latest_due_ns,
                            .cost_ns = cost_of(packet_bytes(message)),
                            .envelope = message->envelope};
    if (list_is_empty(&origin->flights))
        list_append(&busy_origins, &origin->link);
    list_append(&origin->flights, duplicate(&flight, 1, sizeof flight));
    alarm_ns = earlier_alarm(alarm_ns, arrival_of(&flight));
    return flight.due_ns;
}

bool network_has_delivered(int sender, uint64_t due_ns)
{
    return !due_ns || due_ns <= origins[sender]->delivered_until_ns;
}

/* Messages come in in the order that they would have, had each been the only one. */
static struct origin *next_origin(void)
{
    struct origin *next = NULL;
    LIST_EACH (link, &busy_origins) {
        struct origin *origin = CONTAINER_OF(link, struct origin, link);
        if (!next || first_flight(origin)->due_ns < first_flight(next)->due_ns)
            next = origin;
    }
    return next;
}

/* Gives the time of the next arrival, or 0. */
static uint64_t deliver_flights(uint64_t now, void (*has_arrived)(const struct envelope *))
{
    for (struct origin *origin; (origin = next_origin());) {
        struct flight *flight = first_flight(origin);
        if (arrival_of(flight) > now)
            return arrival_of(flight);
        receiving_until_ns = arrival_of(flight);
        origin->delivered_until_ns = flight->due_ns;
        list_remove(&flight->link);
        if (list_is_empty(&origin->flights))
            list_remove(&origin->link);
        has_arrived(&flight->envelope);
        free(flight);
    }
    return 0;
}

/* ---- Both ---- */

bool network_advance(void (*has_arrived)(const struct envelope *envelope))
{
    uint64_t now = alarm_ns ? now_ns() : 0;
    if (!alarm_ns || now < alarm_ns)
        return false;
    uint64_t departure_ns = finish_sends(now);
    alarm_ns = earlier_alarm(departure_ns, deliver_flights(now, has_arrived));
    /* A rendezvous is on its way too, and a trace should not count that time as waiting. */
    if (sending_until_ns > now)
        alarm_ns = earlier_alarm(alarm_ns, sending_until_ns);
    return true;
}

uint64_t network_alarm_ns(void)
{
    return alarm_ns;
}

bool network_is_quiet(void)
{
    return list_is_empty(&busy_origins) && list_is_empty(&departures);
}

void network_start(void)
{
    static const struct events events = {.transfer_begins = book_link};
    if (!network_is_slow())
        return;
    listen_to_events(&events);
    policies.messages_carry_notes = policies.collectives_as_messages = true;
    (void)prctl(PR_SET_TIMERSLACK, 1); /* where it is refused, naps are 50 microseconds too long */
}
