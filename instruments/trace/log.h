/* What ranks record for mpiexec --trace, --profile and --scaling. It lies in shared memory, so it
 * outlives a rank however that ends.
 *
 * Each thread that calls MPI writes a lane of its own. A lane has totals, which cover the whole
 * run, and a log of records, which stops when the job's budget is spent.
 */
#ifndef CHALK_TRACE_LOG_H
#define CHALK_TRACE_LOG_H

#include "instruments/notes.h"
#include "src/base/call.h"

#include <string.h>

/* The program's time, in a unit that mpiexec measures. While that is the host's time, it comes from
 * the processor's own counter: clock_gettime, twice in every call, would double the cost of
 * tracing. */
static inline uint64_t now_ticks(void)
{
    if (UNLIKELY(program_clock))
        return program_clock();
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

struct trace {
    bool is_brief;         /* for a profile alone, which should stay cheap */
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
    uint64_t starved_ns;    /* it was ready to run, and had no core */
    uint64_t flows[FLOWS][MATRIX_SIDE];
};

/* Fresh memory is most of the cost of tracing, so records are small. Each is a head, whose first
 * byte has its kind, and then the numbers below, 7 bits to a byte. A kind of 0 ends the chunk. A
 * time counts from the lane's previous one. Other records belong to the latest call before them. */
struct chunk {
    shared_offset next;
    uint8_t records[];
};

enum record_kind {
    RECORD_CALL = 1, /* after a struct call_head: tally, start */

    /* Only for an argument that differs from that of the tally's previous call. The text of an
     * object is its name, or else its kind, and then the value is the site that made it. */
    RECORD_NUMBER, /* position, value */
    RECORD_TEXT,   /* position, value, and a string */

    /* The numbers of a struct transfer_record. */
    RECORD_SEND,
    RECORD_RECEIVE,
    RECORD_CANCEL,
    RECORD_PUT,
    RECORD_GET,
    RECORD_PROBE, /* the message that it found */
    RECORD_LOCK,  /* only its peer */

    /* One number each. The handle of a collective's request: */
    RECORD_REQUEST_MADE,
    RECORD_REQUEST_RESTARTED,
    RECORD_REQUEST_COLLECTED,
    /* and nanoseconds of the time between the previous call and this one: */
    RECORD_STARVED, /* without a core */
    RECORD_NAPPED,  /* asleep, after a poll that found nothing */
};

#define RECORD_KIND_BITS 4
#define LONGEST_TEXT 127
#define LONGEST_RECORD (LONGEST_TEXT + 32)

/* What is filled in when the call returns has a fixed size. */
struct __attribute__((packed)) call_head {
    uint64_t kind : RECORD_KIND_BITS;
    uint64_t nested : 1; /* in a callback */
    uint64_t returned : 1, failed : 1;
    uint64_t in_vain : 1; /* it polled, and found nothing */
    uint64_t time : 56;
    union {
        float waiting;
        uint32_t repeats; /* if in vain: further polls that it stands for */
    };
};

#define MAX_ARGUMENTS 13

/* In place of a position: the value names the call's communicator, window or file, alike on all of
 * its members. */
#define TEAM_POSITION MAX_ARGUMENTS

enum transfer_marks {
    TRANSFER_INTERNAL = 1,   /* a step of a collective */
    TRANSFER_RENDEZVOUS = 2, /* a send that waits for its receive */
};

struct transfer_record {
    enum record_kind kind;
    uint64_t marks;
    uint64_t peer; /* its process */
    uint64_t tag, context, bytes, time;
    uint64_t tally; /* only for a receive: of the call that started it */
};

static inline uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; UNLIKELY(number > 127); number >>= 7)
        *at++ = (uint8_t)(number | 128);
    *at = (uint8_t)number;
    return at + 1;
}

static inline uint64_t take_number(const uint8_t **at)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        number |= (uint64_t)(**at & 127) << shift;
        if (*(*at)++ < 128)
            break;
    }
    return number;
}

/* Addresses, arrays, requests and results would tell a reader little. */
static inline bool parameter_is_traced(const struct parameter *parameter)
{
    const unsigned values = 1 << PARAMETER_NUMBER | 1 << PARAMETER_COUNT | 1 << PARAMETER_RANK |
                            1 << PARAMETER_TAG | 1 << PARAMETER_STRING;
    const unsigned objects = 1 << PARAMETER_COMM | 1 << PARAMETER_DATATYPE | 1 << PARAMETER_FILE |
                             1 << PARAMETER_GROUP | 1 << PARAMETER_OP | 1 << PARAMETER_WIN;
    return parameter->is_read && !parameter->is_array &&
           (objects | (parameter->is_written ? 0 : values)) >> parameter->kind & 1;
}

#endif
