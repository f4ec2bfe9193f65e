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
};

struct request {
    struct object object;
    const struct request_kind *kind;
    struct object *owner; /* retained: the communicator, window or file that handles its errors */
    void *detail;         /* the kind's own */
    call_site started;
    bool persistent;
    bool active; /* begun, and not yet collected by a Wait or a Test */
    bool complete;
    enum send_mode mode;
    struct transfer transfer; /* for point-to-point kinds; not cleared for others */
};

/* Inactive, with the user's handle in object.handle. object_withdraw undoes it. */
struct request *request_new(const struct request_kind *kind, struct object *owner, bool persistent);

static inline void request_begin(struct request *request)
{
    request->active = true;
    request->complete = false;
    request->started = current_site();
    object_retain(&request->object);
}

/* May destroy the request. */
static inline void request_complete(struct request *request)
{
    request->complete = true;
    object_release(&request->object);
}

/* For an operation that was over by the time its call returned, with an empty status. */
struct request *request_new_complete(struct object *owner);

#endif
