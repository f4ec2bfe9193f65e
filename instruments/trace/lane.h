/* One thread's part of a trace. No other thread touches it, so recording takes no lock, even in a
 * program whose threads call MPI without having asked for MPI_THREAD_MULTIPLE. */
#ifndef CHALK_TRACE_LANE_H
#define CHALK_TRACE_LANE_H

#include "instruments/trace/log.h"
#include "src/shm/procfs.h"

/* What must be done when a call has succeeded. */
enum epilogue {
    EPILOGUE_NONE,
    EPILOGUE_POLL,
    EPILOGUE_WINDOW_ACCESS,
    EPILOGUE_FILE_ACCESS,
    EPILOGUE_RENAME,
    EPILOGUE_LOCK,
};

/* All that can be worked out about a site once, in place of at each call. */
struct site {
    call_site site;
    struct tally *tally;
    enum epilogue epilogue;
    int flag_at, count_at, type_at, rank_at, window_at, op_at; /* positions of parameters, or -1 */
    int request_at;                                            /* only of a collective */
    bool gives, takes; /* data, to or from a window or a file */

    uint64_t naming;           /* what `namings` was when `previous` was logged */
    unsigned traced, indirect; /* a bit for each parameter; the latter hold a handle's address */
    union argument previous[MAX_ARGUMENTS];
};

/* A call that has not returned yet. */
struct open_call {
    const struct call *call;
    struct site *site;
    struct call_head *head; /* null if it is not in the log */
    const uint8_t *record_end;
    uint64_t start, idle_before;
    uint64_t inner_time, inner_waiting; /* of the calls that its callbacks made */
};

struct lane {
    struct lane_log *log;
    bool logging;
    uint8_t *room, *room_end; /* in the newest chunk */
    shared_offset *next_chunk;
    size_t chunk_bytes;
    uint64_t clock;        /* the latest time in the log */
    struct open_call poll; /* the latest that was in vain */
    bool is_polling;       /* its latest call was */

    /* See starvation.c. */
    uint64_t sampled_at;
    struct thread_times sample;
    bool mostly_sleeps;

    struct site **sites; /* a hash table */
    size_t site_count, site_mask;
    struct open_call *frames;
    int depth, frame_capacity;

    struct lane *next;
    bool has_thread;
};

extern struct trace *trace;
extern _Thread_local struct lane *own_lane __attribute__((tls_model("initial-exec")));

COLD struct lane *lane_claim(void);
COLD struct site *lane_add_site(struct lane *lane, call_site site);
COLD bool lane_add_chunk(struct lane *lane);

static inline struct lane *this_lane(void)
{
    return LIKELY(own_lane) ? own_lane : lane_claim();
}

static inline struct site **site_slot(const struct lane *lane, call_site site)
{
    size_t slot = hash_site(site, 24);
    while (lane->sites[slot &= lane->site_mask] && lane->sites[slot]->site != site)
        slot++;
    return &lane->sites[slot];
}

static inline struct site *lane_site(struct lane *lane, call_site site)
{
    struct site *known = *site_slot(lane, site);
    return LIKELY(known) ? known : lane_add_site(lane, site);
}

/* Whether this lane still logs. If so, any record fits at `room`. */
static inline bool lane_has_room(struct lane *lane)
{
    return lane->logging &&
           (LIKELY(lane->room_end - lane->room > LONGEST_RECORD) || lane_add_chunk(lane));
}

static inline uint8_t *lane_put_time(struct lane *lane, uint8_t *at, uint64_t time)
{
    at = put_number(at, time - lane->clock);
    lane->clock = time;
    return at;
}

/* The kind is written last, so a rank that is killed leaves no half of a record. */
static inline void lane_end_record(struct lane *lane, enum record_kind kind, uint8_t *end)
{
    __asm__ volatile("" ::: "memory");
    *lane->room = (uint8_t)kind;
    lane->room = end;
}

static inline void log_number(struct lane *lane, enum record_kind kind, uint64_t number)
{
    if (lane_has_room(lane))
        lane_end_record(lane, kind, put_number(lane->room + 1, number));
}

/* starvation.c: gives the nanoseconds that the thread had no core since its last sample. */
COLD uint64_t take_sample(struct lane *lane, uint64_t now);
COLD void log_gap(struct lane *lane, uint64_t now);

#define SAMPLE_EVERY_US 1000

static inline bool sample_is_due(const struct lane *lane, uint64_t now)
{
    return UNLIKELY(now - lane->sampled_at > SAMPLE_EVERY_US * trace->ticks_per_us);
}

/* arguments.c: logs those that differ from the site's previous call. */
extern atomic64 namings; /* objects that have been given a name, plus 1 */
void log_arguments(struct lane *lane, struct site *site, const struct call *call);

/* traffic.c */
void traffic_listen(void);
void count_access(struct lane *lane, const struct open_call *frame);
void log_lock(struct lane *lane, const struct open_call *frame);

#endif
