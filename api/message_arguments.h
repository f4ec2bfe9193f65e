/* Checking the arguments that say what a message holds and where it goes. */
#ifndef CHALK_API_MESSAGE_ARGUMENTS_H
#define CHALK_API_MESSAGE_ARGUMENTS_H

#include "api/arguments.h"
#include "comm/comm.h"

COLD int refuse_peer(const struct comm *comm, int peer, const char *argument);
COLD int refuse_tag(int tag, bool is_send);

static inline int check_destination(const struct comm *comm, int dest, int tag)
{
    if (UNLIKELY((unsigned)dest >= (unsigned)comm->context.size) && dest != MPI_PROC_NULL)
        return failure(refuse_peer(comm, dest, "dest"));
    return LIKELY(tag >= 0) ? MPI_SUCCESS : failure(refuse_tag(tag, true));
}

static inline int check_source(const struct comm *comm, int source, int tag)
{
    if (UNLIKELY((unsigned)source >= (unsigned)comm->context.size) && source != MPI_PROC_NULL &&
        source != MPI_ANY_SOURCE)
        return failure(refuse_peer(comm, source, "source"));
    return LIKELY(tag >= 0 || tag == MPI_ANY_TAG) ? MPI_SUCCESS : failure(refuse_tag(tag, false));
}

/* A checked buffer and its communicator. */
struct message_arguments {
    struct buffer buffer;
    struct comm *comm;
};

/* Nothing is copied to or from MPI_PROC_NULL, and stencil codes pass it null buffers. */
static inline int resolve_message(const void *buf, MPI_Count count, MPI_Datatype datatype, int peer,
                                  MPI_Comm comm, struct message_arguments *checked)
{
    TRY(RESOLVE(comm, KIND_COMM, &checked->comm));
    return resolve_buffer(buf, peer == MPI_PROC_NULL && count > 0 ? 0 : count, datatype,
                          &checked->buffer);
}

static inline int resolve_send(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
                               int tag, MPI_Comm comm, struct message_arguments *checked)
{
    TRY(resolve_message(buf, count, datatype, dest, comm, checked));
    return check_destination(checked->comm, dest, tag);
}

static inline int resolve_receive(void *buf, MPI_Count count, MPI_Datatype datatype, int source,
                                  int tag, MPI_Comm comm, struct message_arguments *checked)
{
    TRY(resolve_message(buf, count, datatype, source, comm, checked));
    return check_source(checked->comm, source, tag);
}

#endif
