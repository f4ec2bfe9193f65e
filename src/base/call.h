/* The MPI call that this thread is in: its name, its arguments and where the user made it.
 *
 * The generated entry of every call fills a `struct call` on its stack. Error messages, deadlock
 * reports, the checker and the tracer all read that one record, guided by the table of calls.
 */
#ifndef CHALK_BASE_CALL_H
#define CHALK_BASE_CALL_H

#include "call_ids.h"
#include "mpi.h"
#include "src/base/support.h"

/* A place in the user's program, small enough for every envelope, request and object to keep:
 * the call's id above a 48-bit return address. With SITE_IS_TEXT, the low bits instead name a
 * "file:line" string, for languages whose lines are not in the debug information; with
 * SITE_IS_PYTHON as well, a `struct python_place`. 0 is nowhere. */
typedef uint64_t call_site;

#define SITE_ADDRESS_BITS 48
#define SITE_IS_TEXT (UINT64_C(1) << 63)
#define SITE_IS_PYTHON (UINT64_C(1) << 61)

static inline uint64_t site_address(call_site site)
{
    return site & ((UINT64_C(1) << SITE_ADDRESS_BITS) - 1);
}

/* An index into call_table. */
static inline int site_call_id(call_site site)
{
    return (int)((site & ~(SITE_IS_TEXT | SITE_IS_PYTHON)) >> SITE_ADDRESS_BITS);
}

/* Fibonacci hashing, to so many bits. */
static inline size_t hash_site(call_site site, int bits)
{
    return site * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

/* What an argument means, as far as a report or another instrument cares. */
enum parameter_kind {
    PARAMETER_NUMBER,
    PARAMETER_COUNT, /* of items of a datatype */
    PARAMETER_RANK,
    PARAMETER_TAG,
    PARAMETER_BUFFER,
    PARAMETER_STRING,
    PARAMETER_STATUS,
    PARAMETER_POINTER, /* any other address, functions too */
    PARAMETER_COMM,
    PARAMETER_DATATYPE,
    PARAMETER_ERRHANDLER,
    PARAMETER_FILE,
    PARAMETER_GROUP,
    PARAMETER_INFO,
    PARAMETER_MESSAGE,
    PARAMETER_OP,
    PARAMETER_REQUEST,
    PARAMETER_SESSION,
    PARAMETER_WIN,
};

/* The tables hold no pointers, so that starting a rank relocates nothing. */
struct parameter {
    char name[26];
    uint16_t id; /* the same for all of this name: NAMED_ROOT */
    uint8_t kind;
    bool is_read;    /* the call reads what it points to (true for plain values) */
    bool is_written; /* the call writes what it points to */
    bool is_array;
    uint8_t
        item_bytes[2]; /* of what it points to, also in the _c form; 0 for a value or a buffer */
};

/* bindings/README.md says more of each. */
enum call_flags {
    CALL_WIDE = 1 << 0,    /* the _c form */
    CALL_ANYTIME = 1 << 1, /* allowed before MPI_Init and after MPI_Finalize */
    CALL_COLLECTIVE = 1 << 2,
    CALL_NONBLOCKING = 1 << 3,
    CALL_PERSISTENT = 1 << 4,
    CALL_BUFFERED = 1 << 5,
    CALL_READY = 1 << 6,
    CALL_SYNCHRONOUS = 1 << 7,
    CALL_PROBES = 1 << 8,
    CALL_POLLS = 1 << 9,
    CALL_FROM_ROOT = 1 << 10,     /* a broadcast or a scatter */
    CALL_WAITS_FOR_ALL = 1 << 11, /* even without --check */
    CALL_RENAMES = 1 << 12,
    CALL_FILE_ERRORS = 1 << 13, /* go to its file's handler, or to MPI_FILE_NULL's */
};

struct call_info {
    char name[40];            /* "MPI_Send", "MPI_Send_c" */
    uint16_t base_id;         /* the id of the form without _c */
    uint16_t first_parameter; /* in parameter_table */
    uint8_t parameter_count;
    uint16_t flags;
};

/* Generated from the table of calls, with the ids (CALL_ID_SEND, CALL_ID_SEND_C) in call_ids.h. */
extern const struct call_info call_table[];
extern const struct parameter parameter_table[];

/* Integers passed by value are numbers; handles and all addresses are pointers. */
union argument {
    int64_t number;
    const void *pointer;
};

struct call {
    call_site site;
    const union argument *arguments;
    struct call *outer;    /* the call whose callback made this one */
    struct object *blamed; /* whose error handler to use, when no argument says so */
};

struct thread {
    struct call *call;   /* null outside MPI */
    call_site next_site; /* a language binding's stand-in for the next call's return address */
};

extern _Thread_local struct thread this_thread __attribute__((tls_model("initial-exec")));

static inline call_site current_site(void)
{
    return this_thread.call ? this_thread.call->site : 0;
}

static inline const struct call_info *site_info(call_site site)
{
    return &call_table[site_call_id(site)];
}

/* The id of the form without _c. */
static inline enum call_id site_base_id(call_site site)
{
    return site_info(site)->base_id;
}

static inline bool call_is_wide(void)
{
    return site_info(current_site())->flags & CALL_WIDE;
}

static inline const struct parameter *call_parameter(const struct call *call, int position)
{
    return &parameter_table[site_info(call->site)->first_parameter + position];
}

/* The position of this parameter among those of the site's call, or -1. */
static inline int parameter_position(call_site site, enum parameter_id id)
{
    const struct call_info *info = site_info(site);
    for (int i = 0; i < info->parameter_count; i++)
        if (parameter_table[info->first_parameter + i].id == id)
            return i;
    return -1;
}

/* Whether the call has a parameter of this kind. */
static inline bool call_takes(const struct call_info *info, enum parameter_kind kind)
{
    for (int i = 0; i < info->parameter_count; i++)
        if (parameter_table[info->first_parameter + i].kind == kind)
            return true;
    return false;
}

/* An array of counts or displacements as the user passed it: of int, or of 64-bit integers. */
struct counts {
    const void *values;
    bool wide;
};

static inline MPI_Count count_at(struct counts counts, size_t index)
{
    return counts.wide ? ((const MPI_Count *)counts.values)[index]
                       : ((const int *)counts.values)[index];
}

#endif
