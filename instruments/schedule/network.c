/* Holds messages back until they are due. network.h has the model. */
#include "instruments/schedule/network.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* A packet that has not arrived yet, or a send that is not over yet. */
struct delayed {
    struct link link;
    struct timing timing;
    struct transfer *send;
    struct packet packet;
};

/* The packets from one process, in order. */
struct origin {
    struct link link; /* in busy_origins, unless it holds nothing */
    struct link held;
    struct timing announced; /* for its next message */
};

bool network_is_slow;

static struct origin *origins[MAX_PROCESSES];
static struct link busy_origins = EMPTY_LIST(busy_origins), sends = EMPTY_LIST(sends);
static uint64_t sending_until_ns, receiving_until_ns;

static struct delayed *first_of(const struct link *list)
{
    return list_is_empty(list) ? NULL : CONTAINER_OF(list->next, struct delayed, link);
}

/* Messages come in in the order that they would have, had each been the only one. */
static struct origin *next_origin(void)
{
    struct origin *next = NULL;
    LIST_EACH (link, &busy_origins) {
        struct origin *origin = CONTAINER_OF(link, struct origin, link);
        if (!next || first_of(&origin->held)->timing.due_ns < first_of(&next->held)->timing.due_ns)
            next = origin;
    }
    return next;
}

static uint64_t arrival_ns(const struct delayed *delayed)
{
    return MAX(delayed->timing.due_ns, receiving_until_ns + delayed->timing.cost_ns);
}

static void ring_by(uint64_t time_ns)
{
    if (!wait_alarm_ns || time_ns < wait_alarm_ns)
        wait_alarm_ns = time_ns;
}

static void release_first(struct origin *origin)
{
    struct delayed *delayed = first_of(&origin->held);
    receiving_until_ns = arrival_ns(delayed);
    list_remove(&delayed->link);
    if (list_is_empty(&origin->held))
        list_remove(&origin->link);
    budget_refund(&delayed->packet);
    handle_packet(&delayed->packet);
    free(delayed);
}

static bool release_what_is_due(void)
{
    uint64_t now = wait_alarm_ns ? now_ns() : 0;
    if (!now || now < wait_alarm_ns)
        return false;
    LIST_EACH (link, &sends) {
        struct delayed *sent = CONTAINER_OF(link, struct delayed, link);
        if (sent->timing.due_ns > now)
            break;
        list_remove(&sent->link);
        transfer_finish(sent->send);
        free(sent);
    }
    struct origin *origin;
    while ((origin = next_origin()) && arrival_ns(first_of(&origin->held)) <= now)
        release_first(origin);

    wait_alarm_ns = origin ? arrival_ns(first_of(&origin->held)) : 0;
    if (!list_is_empty(&sends))
        ring_by(first_of(&sends)->timing.due_ns);
    if (sending_until_ns > now)
        ring_by(sending_until_ns);
    return true;
}

void network_init(void)
{
    static struct progress_hook hook = {.advance = release_what_is_due};
    network_is_slow = job->network.bytes_per_second > 0;
    if (!network_is_slow)
        return;
    progress_add(&hook);
    (void)prctl(PR_SET_TIMERSLACK, 1); /* where it is refused, naps are 50 microseconds too long */
}

static bool attempt_timing(struct outgoing *outgoing)
{
    return post_packet(outgoing->process, &outgoing->packet);
}

uint64_t network_book(const struct transfer *send)
{
    double seconds =
        job->network.latency_seconds + (double)send->message_bytes / job->network.bytes_per_second;
    uint64_t cost_ns = (uint64_t)(seconds * 1e9), now = now_ns();
    sending_until_ns = MAX(sending_until_ns, now) + cost_ns;
    ring_by(sending_until_ns); /* so that a trace does not count this time as waiting */
    outbox_run(&(struct outgoing){
        .attempt = attempt_timing,
        .process = send->process,
        .packet = {.kind = PACKET_TIMING, .timing = {sending_until_ns, cost_ns}}});
    return sending_until_ns;
}

void network_finish_at(struct transfer *send, uint64_t due_ns)
{
    struct delayed *delayed = allocate(1, sizeof *delayed);
    delayed->send = send;
    delayed->timing.due_ns = due_ns;
    list_append(&sends, &delayed->link);
    ring_by(due_ns);
}

bool network_holds(const struct packet *packet)
{
    struct origin *origin = origins[packet->process];
    if (packet->kind == PACKET_TIMING) {
        if (!origin) {
            origin = origins[packet->process] = allocate(1, sizeof *origin);
            list_init(&origin->held);
        }
        origin->announced = packet->timing;
        return true;
    }
    /* A cancellation must not overtake its message. What else follows an offer takes no time. */
    if (!origin || (packet->kind > PACKET_RTS && packet->kind != PACKET_CANCEL))
        return false;
    struct delayed held = {.timing = origin->announced};
    memcpy(&held.packet, packet, SLOT_BYTES);
    origin->announced.cost_ns = 0;
    if (list_is_empty(&origin->held))
        list_append(&busy_origins, &origin->link);
    list_append(&origin->held, &((struct delayed *)duplicate(&held, 1, sizeof held))->link);
    budget_charge(packet);
    ring_by(arrival_ns(&held));
    return true;
}

bool network_is_quiet(void)
{
    return list_is_empty(&busy_origins) && list_is_empty(&sends);
}
