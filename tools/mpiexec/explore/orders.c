/* A breadth-first search, with one queue for each number of departures. */
#include "tools/mpiexec/explore/orders.h"

#include <string.h>
#include <sys/mman.h>

#define MOST_ORDERS (1 << 23)
#define QUEUES 256
#define MOST_WAITS 4096

struct order_node {
    order_id parent;
    struct departure departure;
    uint32_t fingerprint; /* of its step, in the run that has shown it */
    uint32_t poll;        /* if it only changes how long that poll fails; else 0 */
    uint32_t rank;        /* twice its departures, plus 1 without buffering */
    order_id next_in_queue;
    order_id first_deferral, next_deferral; /* among its children; among its parent's */
};

static struct order_tree {
    uint32_t count, capacity;
    bool has_dropped;
    struct {
        order_id first, last;
    } queues[QUEUES];
    int wait_count;
    uint32_t waits[MOST_WAITS]; /* the polls whose loops only wait */
    struct order_node at[];
} * tree;

static void add(struct order_node order)
{
    /* A deferral may be found late, and is then still due before those with more departures. */
    if (tree->count >= (order.departure.pick < 0 ? 2 * tree->capacity : tree->capacity)) {
        tree->has_dropped = true;
        return;
    }
    order_id id = ++tree->count;
    if (order.departure.pick < 0) {
        order.next_deferral = tree->at[order.parent].first_deferral;
        tree->at[order.parent].first_deferral = id;
    }
    tree->at[id] = order;
    int queue = (int)MIN(order.rank, QUEUES - 1);
    *(tree->queues[queue].first ? &tree->at[tree->queues[queue].last].next_in_queue
                                : &tree->queues[queue].first) = id;
    tree->queues[queue].last = id;
}

void orders_restart(void)
{
    *tree = (struct order_tree){.capacity = tree->capacity};
    add((struct order_node){.rank = 0});
    add((struct order_node){.rank = 1});
}

bool orders_prepare(int most_runs)
{
    /* Some that are queued turn out not to need a run. */
    uint32_t capacity = (uint32_t)MIN(2 * (int64_t)most_runs + MOST_WAITS, MOST_ORDERS);
    tree = mmap(NULL, sizeof *tree + (2 * (size_t)capacity + 1) * sizeof(struct order_node),
                PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (tree == MAP_FAILED)
        return false;
    tree->capacity = capacity;
    orders_restart();
    return true;
}

static bool only_waits(uint32_t poll)
{
    for (int i = 0; poll && i < tree->wait_count; i++)
        if (tree->waits[i] == poll)
            return true;
    return false;
}

/* Where the next order is named; or null. */
static order_id *head(void)
{
    for (int queue = 0; queue < QUEUES; queue++) {
        order_id *first = &tree->queues[queue].first;
        while (*first && only_waits(tree->at[*first].poll))
            *first = tree->at[*first].next_in_queue;
        if (*first)
            return first;
    }
    return NULL;
}

order_id orders_peek(void)
{
    return head() ? *head() : 0;
}

order_id orders_take(void)
{
    order_id id = orders_peek();
    if (id)
        *head() = tree->at[id].next_in_queue;
    return id;
}

bool orders_were_dropped(void)
{
    return tree->has_dropped;
}

static order_id parent_order(order_id order)
{
    return tree->at[order].parent;
}

bool is_unbuffered(order_id order)
{
    return tree->at[order].rank % 2;
}

/* ---- In a run ---- */

void order_plan(order_id order)
{
    int count = (int)tree->at[order].rank / 2;
    size_t bytes = (size_t)tree->wait_count * sizeof *tree->waits;
    plan->exploration.waits = shared_allocate_or_die(bytes + 1);
    plan->exploration.wait_count = tree->wait_count;
    memcpy(shared_at(plan->exploration.waits), tree->waits, bytes);
    plan->exploration.departure_count = count;
    plan->exploration.departures =
        shared_allocate_or_die(((size_t)count + 1) * sizeof(struct departure));
    store_release(&plan->buffering,
                  (uint64_t)(is_unbuffered(order) ? BUFFER_NOTHING : BUFFER_EVERYTHING));
    for (struct departure *list = shared_at(plan->exploration.departures); count--;
         order = parent_order(order))
        list[count] = tree->at[order].departure;
}

uint32_t order_first_surprise(order_id order)
{
    uint32_t first = 0;
    for (; parent_order(order); order = parent_order(order)) {
        uint32_t step = tree->at[order].departure.step;
        if (step > plan->exploration.step_count ||
            step_at(step)->fingerprint != tree->at[order].fingerprint)
            first = step;
    }
    return first;
}

static void add_child(order_id parent, uint32_t number, int pick)
{
    const struct search_step *step = step_at(number);
    bool delays = pick == DEFER_TO_LAST || (pick == step->miss && step->kind == CHOICE_POLL);
    add((struct order_node){parent,
                            {number, pick},
                            step->fingerprint,
                            delays     ? step->poll
                            : pick < 0 ? step->loop
                                       : 0,
                            .rank = tree->at[parent].rank + 2});
}

/* The steps from after the order's own departure up to `last` have it for their parent. */
static void add_deferrals(order_id order, uint32_t last)
{
    for (order_id known = tree->at[order].first_deferral; known;
         known = tree->at[known].next_deferral)
        if (tree->at[known].departure.step <= last)
            step_at(tree->at[known].departure.step)->deferrals &=
                ~(1 << -tree->at[known].departure.pick);
    for (uint32_t number = tree->at[order].departure.step + 1; number <= last; number++)
        for (int pick = DEFER; pick >= DEFER_TO_LAST; pick--)
            if (step_at(number)->deferrals & 1 << -pick)
                add_child(order, number, pick);
}

static void note_wait(uint32_t name)
{
    if (name && !only_waits(name) && tree->wait_count < MOST_WAITS)
        tree->waits[tree->wait_count++] = name;
}

bool order_expand(order_id order)
{
    const struct exploration *run = &plan->exploration;
    bool has_waited = run->waiting_loop.site;
    note_wait(run->new_waits[0]);
    note_wait(run->new_waits[1]);
    if (run->tests_a_loop && has_waited)
        note_wait(tree->at[order].poll);
    if (run->tests_a_loop || (has_waited && only_waits(tree->at[order].poll)))
        return false;

    uint32_t last = run->last_new ? run->last_new : run->step_count;
    for (uint32_t number = tree->at[order].departure.step + 1; number <= last; number++)
        for (int pick = 1; pick < step_at(number)->options; pick++)
            add_child(order, number, pick);
    for (; order; last = MIN(last, tree->at[order].departure.step), order = parent_order(order))
        add_deferrals(order, last);
    return !run->is_duplicate && !has_waited;
}
