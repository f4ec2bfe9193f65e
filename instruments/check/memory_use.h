/* Within the checks of memory: what one argument asks of the memory that it points to. */
#ifndef CHALK_CHECK_MEMORY_USE_H
#define CHALK_CHECK_MEMORY_USE_H

#include "instruments/memory/views.h"
#include "instruments/report/finding.h"
#include "src/p2p/transfer.h"

struct memory_use {
    const struct parameter *parameter;
    uintptr_t argument;
    struct buffer buffer; /* of a collective with displacements, the first share */
    uintptr_t low, high;  /* all of it lies between these; 0 to take them from the buffer */
    int shares;           /* one for each of so many ranks, or 0 */
    bool has_displacements;
    bool is_one_block; /* `low` and `high` are those of one run of a datatype */
    MPI_Count items;   /* of an argument that is no buffer of data, or 0 */

    /* The call may use less than the argument promises. */
    enum {
        USES_ALL,
        USES_LESS,
        USES_MESSAGE, /* as much as the message has */
    } fill;
};

/* The frames of the current call. */
struct call_frames *frames_of_call(void);

/* Reports what is wrong with it. True if nothing is. */
bool memory_check_use(struct memory_use use);
void memory_message_matched(const struct transfer *receive, const struct packet *message);

/* ---- Memos of what has been found in order, since unwinding takes microseconds ---- */

static inline uint64_t mix_key(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

/* The record's address tells one depth of the stack from another. */
static inline uint64_t key_of_call(void)
{
    return mix_key(current_site(), (uintptr_t)this_thread.call);
}

/* Under memory_lock: the place for a key, which others share. */
uint64_t *memo_of(uint64_t key);

/* False if this has been asked before, so that a loop makes one finding. */
bool is_first_finding(call_site site, const struct parameter *parameter, bool is_error);

/* ---- memory_types.c ---- */

/* A finding if the datatype fits none of the views, or null. */
struct finding *judge_datatype(const struct memory_use *use, const struct storage *storage,
                               const struct memory_views *views, bool *is_error);

/* For a pointer or a container that was passed in place of its elements; otherwise "". */
struct phrase advise_on_indirection(const struct memory_view *view, uintptr_t address);

/* ---- memory_arrays.c ---- */

void check_array_argument(const struct call *call, int position);
void forget_converted_arrays(void);
void check_strings_after(const struct call *call, int error);

/* ---- memory_windows.c ---- */

void publish_window_type(const struct call *call);
void check_target_type(struct window *window, struct access *access);

/* ---- memory_lifetimes.c ---- */

void lifetimes_start(void);
void lifetimes_before(const struct call *call);
void forget_freed_by(const struct call *call); /* also for a callback's calls */
void lifetimes_after(const struct call *call);

#endif
