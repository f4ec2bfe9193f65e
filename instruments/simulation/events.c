/* An event holds a reference to its flight. Until that has landed, only the agenda knows of it. */
#include "instruments/simulation/events.h"

#include "instruments/simulation/remarks.h"

size_t events_unknown, events_urgent;
uint64_t transit_ns;

static shared_offset events;

shared_offset flight_new(int process, size_t bytes)
{
    shared_offset cell = cell_take(sizeof(struct flight), self->index);
    if (!cell) {
        remark(REMARK_MEMORY, "is short of shared memory, so some messages take no simulated time");
        return 0;
    }
    shared_offset block = cell + offsetof(struct cell, payload);
    struct flight *flight = flight_at(block);
    *flight = (struct flight){.from = (uint16_t)node_of(self->index),
                              .to = (uint16_t)node_of(process),
                              .sent = clock_now(),
                              .references = {1}};
    flight->is_local = flight->from == flight->to;
    flight->cost_ns = !flight->is_local        ? network_cost_ns(bytes)
                      : process == self->index ? 0
                                               : MEMORY_LATENCY_NS;
    store_relaxed(&flight->arrival_ns,
                  flight->is_local ? flight->sent.ns + flight->cost_ns : NEVER);
    return block;
}

void flight_retain(shared_offset flight)
{
    fetch_add(&flight_at(flight)->references, 1);
}

void flight_release(shared_offset flight)
{
    if (fetch_add(&flight_at(flight)->references, (uint64_t)-1) == 1)
        cell_give_back(flight - offsetof(struct cell, payload), sizeof(struct flight));
}

static struct flight_end *end_at(shared_offset end)
{
    return shared_at(end);
}

static void enter(shared_offset end)
{
    uint64_t arrival_ns = load_acquire(&flight_at(end_at(end)->flight)->arrival_ns);
    time_queue_add(&events, end, MAX(arrival_ns, timed_at(end)->ns));
}

void event_add(shared_offset flight, enum flight_side side, event_handler *arrive, void *subject,
               uint64_t earliest_ns)
{
    flight_retain(flight);
    flight_at(flight)->ends[side] =
        (struct flight_end){{.ns = earliest_ns}, flight, arrive, subject};
    if (agenda_watch_flight(flight, side))
        events_unknown++;
    else
        enter(offset_of_end(flight, side));
}

bool events_take_landings(void)
{
    shared_offset landed = events_unknown ? agenda_take_landings() : 0;
    bool advanced = landed;
    for (shared_offset next; landed; landed = next) {
        next = timed_at(landed)->next;
        events_unknown--;
        enter(landed);
    }
    return advanced;
}

bool events_advance(void)
{
    bool advanced = events_take_landings();
    for (; events && events_next_ns() <= clock_ns(); advanced = true) {
        struct flight_end *end = end_at(events);
        shared_offset flight = end->flight;
        time_queue_remove(&events, events);
        end->flight = 0;
        end->arrive(flight, end->subject);
        flight_release(flight);
    }
    return advanced;
}

uint64_t events_next_ns(void)
{
    return time_queue_first_ns(events);
}

void events_jump(uint64_t ns)
{
    uint64_t from_ns = clock_ns();
    if (ns <= from_ns)
        return;
    if (ns >= END_OF_TIME_NS)
        die("--network is so slow that the job would take over 30 years, which is the limit");
    clock_jump((struct instant){.ns = ns});
    if (events) {
        const struct flight *flight = flight_at(end_at(events)->flight);
        uint64_t arrival_ns = load_acquire(&flight->arrival_ns);
        from_ns = MAX(from_ns, flight->sent.ns);
        transit_ns += MAX(MIN(ns, arrival_ns), from_ns) - from_ns;
    }
}
