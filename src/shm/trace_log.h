/* What ranks record for mpiexec --trace and --profile. It lies in shared memory, so it outlives a
 * rank however that ends.
 *
 * Each thread that calls MPI writes a lane of its own. A lane has totals, which cover the whole
 * run, and for --trace a log of records, which stops when the job's budget is spent.
 */
#ifndef CHALK_SHM_TRACE_LOG_H
#define CHALK_SHM_TRACE_LOG_H

#include "src/base/call.h"
#include "src/shm/job.h"

/* The processor's own counter, which all cores share. It is read twice in every call, and
 * clock_gettime would double the cost of tracing. */
static inline uint64_t now_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

struct trace {
    bool keeps_logs;
    uint64_t ticks_per_us; /* roughly */
    atomic64 log_bytes;    /* taken so far */
    atomic64 cut_at;       /* when the first log found no more room, or 0 */
};

struct totals {
    uint64_t calls, sent, received; /* the last two in bytes */
    uint64_t time, waiting;         /* in ticks; waiting is a part of the time */
};

/* All calls of one lane from one site. */
struct tally {
    shared_offset earlier;
    call_site site;
    uint64_t number; /* from 0 in its lane */
    struct totals totals;
};

/* The matrix of bytes. Ranks share its rows and columns if there are too many. */
#define MATRIX_SIDE 512

enum flow {
    FLOW_MESSAGES,
    FLOW_COLLECTIVES,
    FLOW_PUTS,
    FLOW_GETS, /* towards the lane, unlike the others */
    FLOWS
};

static inline int matrix_ranks_per_cell(void)
{
    return (world_of(process_at(0))->size - 1) / MATRIX_SIDE + 1;
}

struct lane_log {
    shared_offset earlier; /* another lane of the process */
    shared_offset first_chunk, latest_tally;
    uint64_t began, ended;  /* its first call, and its latest one that returned */
    uint64_t inside_since;  /* the start of the call that it is in, or 0 */
    uint64_t inside_number; /* that call's tally */
    uint64_t flows[FLOWS][MATRIX_SIDE];
};

/* Records follow each other, up to a kind of 0. They belong to the latest call before them. */
struct chunk {
    shared_offset next;
    uint64_t records[];
};

enum record_kind {
    RECORD_CALL = 1,
    RECORD_ARGUMENT,
    RECORD_SEND, /* this and the rest are transfer records */
    RECORD_RECEIVE,
    RECORD_CANCEL,
    RECORD_PUT,
    RECORD_GET,
};

struct call_record {
    uint8_t kind;
    uint8_t depth : 6; /* above 0 in a callback */
    bool failed : 1;
    bool in_vain : 1; /* it polled, and found nothing */
    uint16_t repeats; /* further polls in vain that it stands for */
    uint32_t tally;
    uint64_t start, end, waiting; /* `end` is 0 until it returns */
};

#define MAX_ARGUMENTS 13

/* In place of a position: the value names the call's communicator, window or file, alike on all of
 * its members. */
#define TEAM_POSITION MAX_ARGUMENTS

/* Only for an argument that differs from that of the tally's previous call. An object has a text:
 * its name, or else its kind, and then the value is the site that made it. */
struct argument_record {
    uint8_t kind;
    uint8_t position;
    uint16_t text_bytes; /* with the padding */
    int64_t value;
    char text[];
};

struct transfer_record {
    uint8_t kind;
    bool internal; /* a step of a collective */
    uint16_t peer; /* its process */
    int tag;
    uint64_t context, bytes, time;
};

/* Addresses, arrays, requests and results would tell a reader little. */
static inline bool parameter_is_traced(const struct parameter *parameter)
{
    const unsigned values = 1 << PARAMETER_NUMBER | 1 << PARAMETER_COUNT | 1 << PARAMETER_RANK |
                            1 << PARAMETER_DISPLACEMENT | 1 << PARAMETER_TAG |
                            1 << PARAMETER_STRING;
    const unsigned objects = 1 << PARAMETER_COMM | 1 << PARAMETER_DATATYPE | 1 << PARAMETER_FILE |
                             1 << PARAMETER_GROUP | 1 << PARAMETER_OP | 1 << PARAMETER_WIN;
    return parameter->is_read && !parameter->is_array &&
           (objects | (parameter->is_written ? 0 : values)) >> parameter->kind & 1;
}

/* The position of the site's parameter with this name, or -1. */
static inline int parameter_position(call_site site, const char *name)
{
    const struct call_info *info = site_info(site);
    for (int i = 0; i < info->parameter_count; i++)
        if (__builtin_strcmp(parameter_table[info->first_parameter + i].name, name) == 0)
            return i;
    return -1;
}

#endif
