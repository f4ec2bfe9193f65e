/* A recorded run, as the writers see it. Times are nanoseconds since the first rank started MPI.
 * Things refer to each other by their indexes in `run`, and -1 is none. */
#ifndef CHALK_MPIEXEC_RUN_H
#define CHALK_MPIEXEC_RUN_H

#include "instruments/report/records.h"
#include "instruments/trace/log.h"
#include "tools/mpiexec/report/places.h"
#include "tools/mpiexec/trace/table.h"

#include <stdio.h>

#define TRACE_VERSION 1

/* One function, called from one line. Many sites may be one spot, as when a loop is unrolled. */
struct spot {
    call_site site; /* any of them, with the id of the form without _c */
    const struct place *place;
};

struct lane_tally {
    int spot;             /* none for calls that are left out */
    struct totals totals; /* with the call that never returned */
};

struct traced_lane {
    int process, thread;
    const struct lane_log *log; /* null if the process never started MPI */
    uint64_t began_ns, ended_ns;
    int stuck_at;     /* the spot of a call that never returned */
    const char *fate; /* what ended the process; only in its first lane */
    ARRAY_OF(struct lane_tally) tallies;
    int first_event, event_count;
};

/* A call. Its arguments are an entry of run.argument_lists. */
struct event {
    int lane, spot, arguments;
    unsigned repeats : 24;
    bool nested : 1, failed : 1, in_vain : 1, unfinished : 1;
    uint64_t start_ns, end_ns, waiting_ns;

    /* Of the time since the lane's previous call; see RECORD_STARVED. */
    float starved_ns;
    bool has_napped;

    int16_t lock_target; /* the process, for an MPI_Win_lock; or none */
};

/* A list of arguments has the number of the call's team, then a value for each traced parameter. */
struct value {
    int64_t number; /* of an entry of run.texts, if `is_text` */
    int64_t is_text;
};

enum arrow_kind {
    ARROW_MESSAGE,
    ARROW_STEP, /* of a collective */
    ARROW_PUT,
    ARROW_GET, /* also starts at the caller, though its data goes the other way */
};

struct arrow {
    enum arrow_kind kind;
    int from_event, to_event; /* the latter only for a message that was received */
    int to_lane, tag;
    uint64_t start_ns, end_ns, bytes;
    int receive_spot; /* which took the message; `to_event` is only where that happened */
    bool is_rendezvous;
};

/* A probe has found the message of this send. */
struct sighting {
    int probe, send; /* events */
};

enum epoch_kind {
    EPOCH_EXCLUSIVE_LOCK,
    EPOCH_SHARED_LOCK,
    EPOCH_LOCK_ALL,
    EPOCH_FENCE,
    EPOCH_ACCESS,
    EPOCH_EXPOSURE,
};

struct epoch {
    enum epoch_kind kind;
    int opened_by, closed_by; /* events */
    int target, target_rank;  /* of a lock: a process, and its rank in the window */
    uint64_t start_ns, end_ns;
};

struct traced_run {
    uint64_t end_ns;
    bool is_cut;
    uint64_t cut_ns; /* where the logs end: the same as end_ns unless they were cut off */
    ARRAY_OF(struct traced_lane) lanes;
    ARRAY_OF(int) first_lanes; /* of each process */
    ARRAY_OF(struct spot) spots;

    /* After read_logs. Events are in the order of their lanes, then of their starts. */
    ARRAY_OF(struct event) events;
    ARRAY_OF(struct arrow) arrows;
    ARRAY_OF(struct sighting) sightings;
    ARRAY_OF(struct epoch) epochs;
    struct table argument_lists, texts;
};

extern struct traced_run run;

/* run.c */
void run_begin(bool is_brief);
void run_end(void);
uint64_t span_ns(uint64_t ticks);
uint64_t time_ns(uint64_t ticks);
uint64_t run_time_ns(uint64_t program_ns);
struct phrase name_duration(uint64_t ns);
struct phrase name_lane(const struct traced_lane *lane);

#define DURATION(ns) name_duration((uint64_t)(ns)).text

/* The Fortran bindings make datatypes for array sections, which the program knows nothing of. */
bool is_made_by_bindings(const struct place *place, call_site site);

/* logs.c */
void read_logs(void);

/* The value of a traced parameter. */
struct value event_argument(const struct event *event, enum parameter_id id);
bool event_argument_is(const struct event *event, enum parameter_id id, int64_t number);

static inline const struct value *event_arguments(const struct event *event)
{
    return run.argument_lists.entries.at[event->arguments]->bytes;
}

/* Equal for all calls on one communicator, window or file; or 0. */
static inline int event_team(const struct event *event)
{
    return (int)event_arguments(event)->number;
}

static inline const struct call_info *spot_info(int spot)
{
    return site_info(run.spots.at[spot].site);
}

static inline int event_process(int event)
{
    return run.lanes.at[run.events.at[event].lane].process;
}

static inline const char *value_text(struct value value)
{
    return run.texts.entries.at[value.number]->bytes;
}

/* pairs.c: arrows from sends and receives, and epochs from the calls that open and close them. */
void note_transfer(const struct transfer_record *record, int event);
void find_arrows(void);
void find_epochs(void);
struct phrase name_epoch(const struct epoch *epoch);

/* meetings.c takes the records of requests. */
void note_request(enum record_kind kind, uint64_t handle, int event);

/* The writers. */
void profile_print(FILE *file);
void profile_write_json(FILE *file);
void page_write(FILE *file);
void trace_events_write(FILE *file);

#endif
