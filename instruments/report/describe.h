/* Calls and objects in the words of a report. Nothing here allocates, or trusts a handle. */
#ifndef CHALK_REPORT_DESCRIBE_H
#define CHALK_REPORT_DESCRIBE_H

#include "comm/comm.h"
#include "instruments/report/records.h"
#include "src/p2p/request.h"

/* "MPI_Recv(count=1, MPI_INT, source=0, tag=7, MPI_COMM_WORLD)". Addresses are left out, unless
 * they are special. The call must still be running. */
struct phrase describe_call(const struct call *call);

/* A call that is kept, to be described after it has returned. */
struct saved_call {
    call_site site;
    union argument arguments[13];
};

void save_call(struct saved_call *saved, const struct call *call);
struct phrase describe_saved_call(const struct saved_call *saved);

/* The call that made the request, with its arguments if an instrument has remembered them. If it
 * shows none, it shows `otherwise`, unless that is null. */
struct phrase describe_request(const struct request *request, const struct object *otherwise);
extern const struct saved_call *(*remembered_call_of)(const struct request *request);

/* The same form, for the call that began a send or a receive. */
struct phrase describe_transfer(const struct transfer *transfer, call_site site);

/* "MPI_INT", or "datatype from halo.c:12". */
struct phrase describe_object(const struct object *object);

/* "root=1", "root=MPI_ROOT". */
struct phrase describe_root(int rank);

/* The argument of this name, or null. */
const union argument *argument_named(const struct call *call, enum parameter_id id);

/* The valid object in the call's first argument of this kind, or null. */
void *argument_of_kind(const struct call *call, enum parameter_kind kind);

/* The window's rank that the call names; EVERY_TARGET if it takes none; else MPI_PROC_NULL. */
int target_named_by(const struct call *call, const struct window *window);

static inline enum object_kind kind_of_object(const struct object *object)
{
    return handle_table[(uintptr_t)object->handle & HANDLE_INDEX_MASK].kind;
}

/* Null unless the object is a communicator. */
static inline struct comm *comm_of(const struct object *object)
{
    return object && kind_of_object(object) == KIND_COMM ? (struct comm *)object : NULL;
}

/* The same on all members. With the context's id, it tells a communicator from all others. */
static inline int first_process_of(const struct comm *comm)
{
    return MIN(comm->group->processes[0], comm->context.processes[0]);
}

#endif
