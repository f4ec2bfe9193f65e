/* Errors travel upward as MPI error classes; the sentence that explains one waits here.
 *
 * Any layer says `return fail(MPI_ERR_RANK, "dest is %d, but ...", dest)`. The call's entry adds
 * the call's name and runs the right error handler. A sentence starts in lower case, names the
 * argument and its value, says what is allowed, and has no final full stop.
 */
#ifndef CHALK_BASE_ERROR_H
#define CHALK_BASE_ERROR_H

#include "src/base/call.h"

/* Returns from the enclosing function if `step` fails. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        int step_error = (step);                                                                   \
        if (UNLIKELY(step_error != MPI_SUCCESS))                                                   \
            return step_error;                                                                     \
    } while (0)

/* Another call that a report should show beside the failing one. */
struct related_site {
    char label[48]; /* "the message was sent by", "it was freed by" */
    int process;    /* or THIS_PROCESS */
    call_site site;
};

#define THIS_PROCESS (-1)

/* For errors whose sentence can only say what is wrong. Reports have advice for each. */
enum mistake {
    MISTAKE_UNKNOWN,
    MISTAKE_SHORT_RECEIVE,
    MISTAKE_UNEQUAL_AMOUNTS,   /* of two ranks, in a collective */
    MISTAKE_UNEQUAL_SIDES,     /* the same, within one rank's arguments */
    MISTAKE_RANK_BEFORE_START, /* by one */
    MISTAKE_RANK_PAST_END,     /* by one */
    MISTAKE_RANK_OF_WORLD,
    MISTAKE_NULL_COMM,
    MISTAKE_UNSET_REQUEST,
    MISTAKE_DISPLACEMENT_UNIT,
    MISTAKE_SEEN_BY_BINDING, /* the current call only stands in for the one that the sentence names
                              */
};

struct error_record {
    char sentence[MPI_MAX_ERROR_STRING];
    call_site site; /* the call that failed */
    enum mistake mistake;
    int related_count;
    struct related_site related[4];
};

COLD void record_error(int error_class, const char *format, ...) PRINTF(2, 3);

/* A macro, so that compilers and analysers see that the result is never MPI_SUCCESS. */
#define fail(error_class, ...) (record_error((error_class), __VA_ARGS__), (error_class))

#define fail_by(mistake, error_class, ...)                                                         \
    (record_error((error_class), __VA_ARGS__), error_suspect(mistake), (error_class))

/* These add to the error recorded last. */
void error_suspect(enum mistake mistake);
void error_relate(const char *label, int process, call_site site);

/* The latest error of a predefined class, or null if there was none. */
const struct error_record *error_latest(int error_class);

/* A rank or a tag as the program passed it, for sentences. Negative ones differ in MPICH's ABI. */
extern int (*rank_as_passed)(int rank), (*tag_as_passed)(int tag);

/* The class of the error recorded last; MPI_SUCCESS if that is not a predefined one. */
int error_latest_class(void);

/* Sends the current call's error to this object's handler. The object must outlive the call. */
static inline void error_blame(struct object *object)
{
    this_thread.call->blamed = object;
}

#endif
