/* The seam: all that the engine knows of the instruments (reports, --check, --trace, --explore and
 * --simulate), which live in instruments/.
 *
 * To read the engine as a plain run goes through it, skip every NOTIFY, and take `gate` and `pace`
 * to be null and every policy to be false. Instruments set these up while MPI starts. Their
 * functions run under the library's lock, but for the events of ringing and waking.
 */
#ifndef CHALK_BASE_SEAM_H
#define CHALK_BASE_SEAM_H

#include "src/base/call.h"

struct access;
struct collective;
struct context;
struct envelope;
struct message;
struct packet;
struct process;
struct request;
struct request_set;
struct transfer;
struct waiter;
struct window;

/* ---- Notes: room for the instruments' own data, which the engine carries and never reads ---- */

/* Travels from a send to its receive. The job, processes, requests, teams and windows have a `note`
 * too. instruments/notes.h says what is in them. */
struct note {
    _Alignas(8) char bytes[56];
};

/* ---- Events: the engine says what happens. A listener only reads, and writes notes. ---- */

/* Any of the functions may be null. */
struct events {
    /* call_begins sees arguments that nothing has checked yet. call_ends runs before the error
     * handler, for the latest listener first. The call that starts MPI only ends. */
    void (*call_begins)(struct call *call);
    void (*call_ends)(struct call *call, int error);

    /* A persistent request has been started; a request's operation is over; the program has freed a
     * request, or seen it end. */
    void (*request_restarted)(const struct request *request);
    void (*request_completed)(struct request *request);
    void (*request_released)(const struct request *request);
    void (*partition_ready)(const struct request *request, int partition);

    /* A send either begins a transfer, as every receive does, or is over at once. */
    void (*transfer_begins)(struct transfer *transfer);
    void (*sent_at_once)(int process, const struct envelope *envelope, size_t bytes);
    void (*message_matched)(const struct transfer *receive, const struct packet *message);
    void (*message_probed)(const struct packet *message);
    void (*send_cancelled)(const struct transfer *send);

    /* A persistent collective tells the first once, when it is made, and the second at each start.
     */
    void (*collective_begins)(const struct collective *collective, bool persistent);
    void (*collective_restarted)(const struct collective *collective);

    /* A collective copies or combines so many bytes within this process. */
    void (*step_copies)(size_t bytes);

    /* Around a call of the program's own reduction operator. */
    void (*operator_begins)(void);
    void (*operator_ends)(void);

    /* Around a put, a get or an accumulate that its epoch admits. */
    void (*access_begins)(struct window *window, struct access *access);
    void (*access_ends)(struct window *window, struct access *access, int error);

    /* Around each moment that a wait spends with nothing to do. With `again`, nothing has happened
     * since the last. */
    void (*rest_begins)(bool again);
    void (*rest_ends)(void);

    /* This process is asleep for as long as its doorbell reads so. A listener may wake anyone. */
    void (*fell_asleep)(uint32_t doorbell);

    /* Around the change of a doorbell that is not awake. They must not ring one. */
    void (*ring_begins)(void);
    void (*ring_ends)(struct process *process);

    /* Around the system call that wakes another process. */
    void (*waking_begins)(void);
    void (*waking_ends)(void);

    /* From the exit handler of reports: MPI has been shut down, and the process is about to end. */
    void (*process_exits)(void);
};

#define MAX_LISTENERS 16

extern const struct events *listeners[MAX_LISTENERS];
extern int listener_count;

void listen_to_events(const struct events *listener);

#define NOTIFY(event, ...)                                                                         \
    do {                                                                                           \
        for (int heard = 0; UNLIKELY(heard < listener_count); heard++)                             \
            if (listeners[heard]->event)                                                           \
                listeners[heard]->event(__VA_ARGS__);                                              \
    } while (0)

/* False as a rule: MPI is running, below MPI_THREAD_MULTIPLE, and no instrument listens. */
extern bool calls_need_care;

/* The one event that reports hear in every run, and so without being a listener. May be null. */
extern void (*poll_failed)(const struct waiter *poll);

/* ---- Policies: where MPI allows several behaviours, these ask for another than the fastest ----
 */

/* They are alike on all ranks. */
struct policies {
    bool messages_carry_notes;    /* unless shared memory is short */
    bool never_buffer;            /* each of the program's sends waits for its receive */
    bool always_buffer;           /* no standard send waits, nor any rank but to get its result */
    bool receiver_writes_buffer;  /* so a receive buffer changes only while its rank is in MPI */
    bool collectives_synchronize; /* none ends on any rank before all ranks have begun it */
    bool collectives_as_messages; /* and never through a shared area */
    int ranks_per_node;           /* for MPI_Comm_split_type; 0 if the machine is one node */

    /* Null, or tells the calls that go as in a plain run all the same. */
    bool (*is_exempt)(call_site site);
};

extern struct policies policies;

static inline bool site_is_exempt(call_site site)
{
    return policies.is_exempt && policies.is_exempt(site);
}

/* ---- The gate: where whatever MPI leaves open is held, and then chosen ---- */

/* While there is a gate, the engine does no matching. Receives stay in the posted queue and
 * messages in the unexpected queue, until the gate gives a pair of them to receive_match. */
struct gate {
    void (*receive_posted)(struct transfer *receive);
    void (*message_queued)(struct message *message);

    /* Before transfer_cancel tries; and whenever a receive or a message has left its queue so. */
    void (*prepare_cancel)(struct transfer *transfer);
    void (*entry_cancelled)(void);

    /* In place of message_probe. */
    struct message *(*probe)(int source, int tag, const struct context *context, bool wait);

    /* Some request of the set is complete, or none is active. Gives the index of the one to return,
     * or the set's count. With `some`, that is the lowest of several; pick_another gives the rest.
     */
    int (*pick_request)(struct request_set *set, bool some);
    int (*pick_another)(struct request_set *set, int previous);

    /* In place of poll_now. `kind` is an enum wait_kind. */
    bool (*poll)(int kind, bool (*is_over)(void *), void *argument);

    /* In place of lock_acquire and lock_release. `mode` is an enum access_state. */
    void (*lock)(struct window *window, int target, int mode);
    void (*unlock)(struct window *window, int target, int mode);

    /* Nothing is held that another process may be waiting for. */
    bool (*is_empty)(void);
};

extern const struct gate *gate;

/* ---- The clock: the program's time, apart from the host's (now_ns) that spinning reads ---- */

/* Where the program's time is not the host's, this keeps the engine to it. */
struct pace {
    /* All data of a send, or of a rendezvous's receive, has moved. True if the pace will finish
     * the transfer, later. */
    bool (*holds_transfer)(struct transfer *transfer);

    /* A wait has nothing to do. True if the clock has gone on, so that it may have now; true if it
     * must not spin or yield. */
    bool (*wait_jumps)(void);
    bool (*must_sleep)(void);

    /* May wait, before the rank counts as having arrived. */
    void (*reach_barrier)(struct window *window);

    /* Of the ranks that wait for this one's lock, the one to get it; or MPI_PROC_NULL. */
    int (*first_in_line)(const struct window *window, int target);
};

extern const struct pace *pace;

/* In nanoseconds. While it is null, the program's time is the host's. */
extern uint64_t (*program_clock)(void);

static inline uint64_t program_time_ns(void)
{
    return UNLIKELY(program_clock) ? program_clock() : now_ns();
}

#endif
