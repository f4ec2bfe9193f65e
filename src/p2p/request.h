/* Requests: the handle of any operation that goes on after its call has returned.
 *
 * A layer makes one with request_new, marks each run of the operation with request_begin and
 * request_complete, and says what else is special about it in a request_kind. The Wait and Test
 * calls do the rest. A running operation holds a reference, so a freed request still ends safely.
 */
#ifndef CHALK_P2P_REQUEST_H
#define CHALK_P2P_REQUEST_H

#include "src/p2p/transfer.h"

struct request;

/* Any of the functions may be null. */
struct request_kind {
    /* Of a persistent request, after request_begin. An error leaves it inactive. */
    int (*start)(struct request *);
    /* Once it is complete, perhaps more than once. The status may be MPI_STATUS_IGNORE, and
     * MPI_ERROR is not this function's to set. Null gives an empty status and success. */
    int (*result)(struct request *, MPI_Status *);
    /* Null refuses MPI_Cancel, and MPI_Request_free while it is active, as for a collective. */
    int (*cancel)(struct request *);
    /* The user gives up the handle, by freeing it or by completing it for good. */
    int (*freed)(struct request *);
    /* The last reference has gone. */
    void (*destroy)(struct request *);
    /* For reports: a rank of `context` that it cannot go on without, or MPI_UNDEFINED. */
    int (*awaited)(const struct request *, const struct context **context);
    /* The operation is the request's `transfer`. */
    bool has_transfer;
};

struct request {
    struct object object;
    const struct request_kind *kind;
    struct object *owner; /* retained: the communicator, window or file that handles its errors */
    void *detail;         /* the kind's own */
    call_site started;
    uint64_t note; /* the gate's; see seam.h */
    bool persistent;
    bool active; /* begun, and not yet collected by a Wait or a Test */
    bool complete;
    int peer, tag;            /* as the user gave them */
    struct transfer transfer; /* for point-to-point kinds; not cleared for others */
};

/* Inactive, with the user's handle in object.handle. object_withdraw undoes it. */
struct request *request_new(const struct request_kind *kind, struct object *owner, bool persistent);

static inline void request_begin(struct request *request)
{
    request->active = true;
    request->complete = false;
    request->started = current_site();
    request->note = 0;
    object_retain(&request->object);
}

extern uint64_t request_completions;

/* May destroy the request. */
static inline void request_complete(struct request *request)
{
    request_completions++;
    request->complete = true;
    NOTIFY(request_completed, request);
    object_release(&request->object);
}

/* For an operation that was over by the time its call returned, with an empty status. */
struct request *request_new_complete(struct object *owner);

/* Requests for one message. A send's is complete at once if the message could be buffered. */
struct request *request_send(const struct buffer *buffer, int dest, int tag,
                             const struct context *context, enum send_mode mode);
struct request *request_receive(const struct buffer *buffer, int source, int tag,
                                const struct context *context);
struct request *request_receive_message(const struct buffer *buffer, struct message *message,
                                        const struct context *context);

/* A persistent request that keeps these arguments in its `transfer`. With `kind` null, MPI_Start
 * sends or receives the message; another kind does that through request_run_transfer. */
struct request *request_prepare(const struct request_kind *kind, const struct buffer *buffer,
                                int peer, int tag, const struct context *context, bool is_send);
void request_run_transfer(struct request *request);

/* For a request_kind whose MPI_Cancel is allowed, and does nothing. */
int too_late_to_cancel(struct request *request);

/* Parts of a request_kind, for a request that has a `transfer`. */
int request_transfer_result(struct request *request, MPI_Status *status);
int request_transfer_cancel(struct request *request);
void request_transfer_destroy(struct request *request);
int request_transfer_awaited(const struct request *request, const struct context **context);

/* What a Wait or a Test looks at. The wait_conditions below take one of these. */
struct request_set {
    int count;
    const MPI_Request *handles;
    int next;             /* all before this one are complete */
    uint64_t completions; /* when the set was last searched */
};

/* Null for MPI_REQUEST_NULL and for an inactive request. */
static inline struct request *active_request(MPI_Request handle)
{
    struct request *request = object_find(handle, KIND_REQUEST);
    return request && request->active ? request : NULL;
}

bool all_requests_are_complete(void *set);
bool some_request_is_complete(void *set); /* or none is active */

#endif
