/* The order of locks and of atomic accesses. Each draws a *ticket* at its target, which is all that
 * --record notes and --replay follows. conflicts.h has the part of --explore. */
#include "instruments/schedule/conflicts.h"
#include "instruments/schedule/journal.h"
#include "instruments/schedule/parts.h"
#include "instruments/schedule/spin_loops.h"
#include "instruments/schedule/steps.h"
#include "rma/access.h"
#include "rma/lock.h"
#include "rma/queue.h"
#include "rma/waits.h"

#include <sched.h>
#include <stdlib.h>

/* Up to this size, the memory of a lock's epoch is compared before and after. */
#define BYTES_COMPARED 65536

/* In a window's part. */
struct target_note {
    atomic64 tickets;
    atomic64
        is_busy; /* with an atomic access, which must take effect in the order of the tickets */
    atomic64 latest_lock, latest_atomic;
    past_id released[2]; /* by shared and by exclusive holders */
} __attribute__((may_alias));

_Static_assert(sizeof(struct target_note) <= sizeof((struct window_part *)0)->gate_note, "it fits");

struct access_choice {
    struct window_wait wait; /* first, as WAIT_WINDOW says */
    struct choice choice;
    enum access_state mode; /* of a lock; else ACCESS_NONE */
    struct contender contender;
};

/* A lock that this process holds, under --explore. */
struct held_lock {
    struct link link;
    const struct window *window;
    int target;
    uint32_t step;
    uint64_t key, contents, changes;
};

static struct link held_locks = EMPTY_LIST(held_locks);
static uint64_t changes; /* that this process has made to any window */

static struct target_note *note_at(const struct window *window, int target)
{
    return (struct target_note *)part_of(window, target)->gate_note;
}

static uint64_t hash_bytes(const void *bytes, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = (hash + ((const unsigned char *)bytes)[i]) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return hash;
}

static bool offers(struct choice *choice, int option, struct candidate *candidate)
{
    (void)option;
    const struct access_choice *access = CONTAINER_OF(choice, struct access_choice, choice);
    const struct window *window = access->wait.window;
    int target = access->wait.target;
    if (choice->scripted)
        return (int64_t)load_acquire(&note_at(window, target)->tickets) + 1 ==
               choice->scripted->value;
    if (is_explored())
        conflicts_look(&access->contender, choice, candidate);
    return !access->mode ||
           lock_is_open(load_acquire(&part_of(window, target)->lock.word), access->mode);
}

static bool may_go(void *wait)
{
    return choice_is_made(&CONTAINER_OF(wait, struct access_choice, wait)->choice);
}

static void prepare(struct access_choice *access, struct window *window, int target, uint64_t key)
{
    static const struct choice_type type = {.offers = offers};
    access->wait = (struct window_wait){window, FOR_LOCK, .target = target};
    access->choice = (struct choice){&type, CHOICE_ACCESS, .end_option = 1};
    access->contender.key =
        mix(mix(site_key(current_site()), key), mix((uintptr_t)window, (uint64_t)target));
    access->contender.fences =
        (uint32_t)load_relaxed(&part_of(window, window->rank)->barriers[BARRIER_FENCE]);
}

static void await_order(struct access_choice *access)
{
    if (!is_steered())
        return;
    choice_open(&access->choice, true);
    wait_until(access->mode ? WAIT_WINDOW : WAIT_OTHER, may_go, &access->wait);
    choice_close(&access->choice);
}

static void wake_members(const struct window *window)
{
    for (int rank = 0; rank < window->size; rank++)
        wake(window_process(window, rank));
}

static void draw_ticket(const struct window *window, int target)
{
    journal_add(CHOICE_ACCESS, (int64_t)fetch_add(&note_at(window, target)->tickets, 1) + 1);
    if (is_replayed())
        wake_members(window);
}

/* ---- Locks ---- */

/* Changes whenever the program may have stored into the target's memory by itself. */
static uint64_t contents_of_target(const struct window *window, int target)
{
    static uint64_t unknown;
    const struct region *region = &part_of(window, target)->memory;
    if (target != window->rank && window->flavor != MPI_WIN_FLAVOR_SHARED)
        return 0;
    return region->bytes > BYTES_COMPARED || window->flavor == MPI_WIN_FLAVOR_DYNAMIC
               ? ++unknown
               : hash_bytes(region_here(window, target, region), region->bytes);
}

void gate_lock(struct window *window, int target, int mode)
{
    if (!plan) {
        lock_acquire(window, target, mode);
        return;
    }
    struct target_note *note = note_at(window, target);
    bool is_exclusive = mode == ACCESS_EXCLUSIVE;
    struct access_choice lock = {
        .mode = mode,
        .contender = {&note->latest_lock, 0, 1,
                      .effect = is_exclusive ? EFFECT_WRITE : EFFECT_READ}};
    prepare(&lock, window, target, (uint64_t)mode);
    store_release8(&window->pairs[target].access, ACCESS_AWAITS_LOCK);
    await_order(&lock);
    lock_acquire(window, target, mode);
    draw_ticket(window, target);
    if (!is_explored())
        return;
    conflicts_settle(&lock.contender, &lock.choice,
                     past_join(note->released[1], is_exclusive ? note->released[0] : 0));
    learn(current_past());
    struct held_lock held = {.window = window,
                             target,
                             lock.choice.step,
                             lock.contender.key,
                             contents_of_target(window, target),
                             changes};
    list_append(&held_locks, &((struct held_lock *)duplicate(&held, 1, sizeof held))->link);
}

static void conclude_epoch(const struct window *window, int target, bool is_exclusive)
{
    past_id *released = &note_at(window, target)->released[is_exclusive];
    *released = past_join(*released, own_past());
    LIST_EACH (link, &held_locks) {
        struct held_lock *held = CONTAINER_OF(link, struct held_lock, link);
        if (held->window != window || held->target != target)
            continue;
        bool has_changed =
            held->changes != changes || held->contents != contents_of_target(window, target);
        /* It has found what it found the last time, and has done something else all the same. */
        if (has_changed && step_at(held->step)->spins && plan->exploration.tests_a_loop)
            note_site(step_at(held->step)->site);
        conflicts_conclude(held->key, held->step, has_changed);
        list_remove(link);
        free(held);
        return;
    }
}

void gate_unlock(struct window *window, int target, int mode)
{
    if (is_explored())
        conclude_epoch(window, target, mode == ACCESS_EXCLUSIVE);
    lock_release(window, target, mode);
    if (is_steered())
        wake_members(window);
}

/* ---- Atomic accesses ---- */

/* The one that this thread is making. Thread-local storage is scarce (tools/mpiexec/auditor/). */
static _Thread_local struct atomic_access {
    struct access_choice access;
    uint64_t operand, expected; /* hashes, since the result may overwrite either */
} * atomic;

static bool is_atomic(const struct access *access)
{
    return access->action != ACTION_PUT && access->action != ACTION_GET;
}

/* An exclusive lock has decided its order already. */
static bool needs_order(const struct window *window, const struct access *access)
{
    return is_atomic(access) && access_state(window, access->rank) != ACCESS_EXCLUSIVE;
}

static int effect_of(const struct access *access)
{
    if (access->action != ACTION_ACCUMULATE)
        return access->source.type ? EFFECT_WRITE : EFFECT_READ;
    enum op_kind op = access->op->operation;
    int family = access->target.type->basic->family;
    bool rounds = (op == OP_SUM || op == OP_PROD) && family != FAMILY_INTEGER;
    return op == OP_REPLACE || rounds ? EFFECT_WRITE : EFFECT_OF_OP + (int)op;
}

static uint64_t hash_element(const struct buffer *buffer)
{
    return buffer->type && buffer->type->dense && buffer_bytes(buffer) <= 16
               ? hash_bytes(buffer_start(buffer), buffer_bytes(buffer))
               : 0;
}

/* Those that spin locks are made of may have left the target as it was. */
static bool has_changed(const struct access *access)
{
    if (!access->source.type || !action_answers(access->action) || !atomic->operand)
        return access->source.type;
    uint64_t found = hash_element(&access->result);
    if (access->action == ACTION_COMPARE_AND_SWAP)
        return found == atomic->expected && found != atomic->operand;
    return access->op->operation == OP_REPLACE ? found != atomic->operand
           : access->op->operation == OP_SUM
               ? atomic->operand != hash_bytes((char[16]){0}, buffer_bytes(&access->source))
               : true;
}

static void describe(struct window *window, const struct access *access)
{
    MPI_Count lowest, span = buffer_span(&access->target, &lowest);
    uint64_t from =
        (uint64_t)access->displacement * (uint64_t)part_of(window, access->rank)->disp_unit +
        (uint64_t)lowest;
    atomic->operand = hash_element(&access->source);
    atomic->expected =
        access->action == ACTION_COMPARE_AND_SWAP ? hash_bytes(access->expected, access->bytes) : 0;
    atomic->access = (struct access_choice){
        .contender = {&note_at(window, access->rank)->latest_atomic, from, from + (uint64_t)span,
                      .effect = is_atomic(access) ? effect_of(access) : EFFECT_READ}};
    prepare(&atomic->access, window, access->rank,
            mix(mix(from, atomic->operand), atomic->expected));
}

static void access_begins(struct window *window, struct access *access)
{
    atomic = allocate(1, sizeof *atomic);
    describe(window, access);
    if (is_explored() && access->action == ACTION_GET)
        spin_note_get(atomic->access.contender.key);
    if (!needs_order(window, access))
        return;
    await_order(&atomic->access);
    /* The holder may be another thread of this process, which has let go of the library. */
    while (!compare_swap(&note_at(window, access->rank)->is_busy, false, true)) {
        take_turns();
        sched_yield();
    }
}

static void conclude_access(struct window *window, const struct access *access, bool changed)
{
    changes += changed;
    if (!needs_order(window, access)) {
        if (is_explored() && changed)
            streak_end();
        return;
    }
    if (part_of(window, access->rank)->queue)
        queue_flush(window->group->processes[access->rank]);
    draw_ticket(window, access->rank);
    store_release(&note_at(window, access->rank)->is_busy, false);
    if (!is_explored())
        return;
    struct contender *contender = &atomic->access.contender;
    contender->effect = changed ? contender->effect : EFFECT_READ;
    conflicts_settle(contender, &atomic->access.choice, 0);
    conflicts_conclude(contender->key, atomic->access.choice.step, changed);
}

static void access_ends(struct window *window, struct access *access, int error)
{
    conclude_access(window, access, !error && has_changed(access));
    free(atomic);
}

void accesses_start(void)
{
    static const struct events events = {.access_begins = access_begins,
                                         .access_ends = access_ends};
    listen_to_events(&events);
}
