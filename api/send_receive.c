/* Sends and receives: blocking, nonblocking and persistent. */
#include "api/message_arguments.h"
#include "api_calls.h"
#include "src/p2p/send_buffer.h"

int refuse_peer(const struct comm *comm, int peer, const char *argument)
{
    const char *whose = comm_is_inter(comm) ? "the remote group of " : "";
    const char *name = object_label(&comm->object);
    int shown = rank_as_passed(peer);
    if (peer == MPI_ANY_SOURCE)
        return fail_by(
            shown == -1 ? MISTAKE_RANK_BEFORE_START : MISTAKE_UNKNOWN, MPI_ERR_RANK,
            "%s is %d (MPI_ANY_SOURCE, which only a receive may use), but %s%s has ranks 0 to %d",
            argument, shown, whose, name, comm->context.size - 1);
    if (comm->context.size == 1)
        return fail(MPI_ERR_RANK, "%s is %d, but %s%s has only rank 0%s", argument, shown, whose,
                    name, comm == &comm_world ? "; start more ranks with mpiexec -n" : "");
    bool is_in_world = peer >= 0 && peer < world_of(self)->size && !comm_is_inter(comm);
    return fail_by(is_in_world                  ? MISTAKE_RANK_OF_WORLD
                   : shown == -1                ? MISTAKE_RANK_BEFORE_START
                   : peer == comm->context.size ? MISTAKE_RANK_PAST_END
                                                : MISTAKE_UNKNOWN,
                   MPI_ERR_RANK, "%s is %d, but %s%s has ranks 0 to %d", argument, shown, whose,
                   name, comm->context.size - 1);
}

int refuse_tag(int tag, bool is_send)
{
    if (tag == MPI_ANY_TAG)
        return fail(MPI_ERR_TAG,
                    "the tag is %d (MPI_ANY_TAG), but a message needs a tag of 0 or "
                    "more; only a receive may use the wildcard",
                    tag_as_passed(tag));
    return fail(MPI_ERR_TAG, "the tag is %d, but must be 0 or more%s", tag_as_passed(tag),
                is_send ? "" : ", or MPI_ANY_TAG");
}

/* ---- Blocking. A ready send is a standard send here, as the standard allows. ---- */

int api_send(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
             MPI_Comm comm)
{
    struct message_arguments send;
    TRY(resolve_send(buf, count, datatype, dest, tag, comm, &send));
    send_and_wait(&send.buffer, dest, tag, &send.comm->context, SEND_STANDARD);
    return MPI_SUCCESS;
}

int api_rsend(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
              MPI_Comm comm)
{
    return api_send(buf, count, datatype, dest, tag, comm);
}

int api_ssend(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
              MPI_Comm comm)
{
    struct message_arguments send;
    TRY(resolve_send(buf, count, datatype, dest, tag, comm, &send));
    send_and_wait(&send.buffer, dest, tag, &send.comm->context, SEND_SYNCHRONOUS);
    return MPI_SUCCESS;
}

int api_bsend(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
              MPI_Comm comm)
{
    struct message_arguments send;
    TRY(resolve_send(buf, count, datatype, dest, tag, comm, &send));
    return send_buffered(&send.buffer, dest, tag, &send.comm->context, send.comm->session);
}

int api_recv(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    struct message_arguments receive;
    TRY(resolve_receive(buf, count, datatype, source, tag, comm, &receive));
    return receive_and_wait(&receive.buffer, source, tag, &receive.comm->context, status);
}

/* ---- Nonblocking ---- */

static inline int start_send(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
                             int tag, MPI_Comm comm, enum send_mode mode, MPI_Request *request)
{
    struct message_arguments send;
    TRY(resolve_send(buf, count, datatype, dest, tag, comm, &send));
    *request = request_send(&send.buffer, dest, tag, &send.comm->context, mode)->object.handle;
    return MPI_SUCCESS;
}

int api_isend(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
              MPI_Comm comm, MPI_Request *request)
{
    return start_send(buf, count, datatype, dest, tag, comm, SEND_STANDARD, request);
}

int api_irsend(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
               MPI_Comm comm, MPI_Request *request)
{
    return start_send(buf, count, datatype, dest, tag, comm, SEND_STANDARD, request);
}

int api_issend(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
               MPI_Comm comm, MPI_Request *request)
{
    return start_send(buf, count, datatype, dest, tag, comm, SEND_SYNCHRONOUS, request);
}

int api_ibsend(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
               MPI_Comm comm, MPI_Request *request)
{
    TRY(api_bsend(buf, count, datatype, dest, tag, comm));
    *request = request_new_complete(NULL)->object.handle;
    return MPI_SUCCESS;
}

int api_irecv(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    struct message_arguments receive;
    TRY(resolve_receive(buf, count, datatype, source, tag, comm, &receive));
    *request = request_receive(&receive.buffer, source, tag, &receive.comm->context)->object.handle;
    return MPI_SUCCESS;
}

/* ---- Persistent ---- */

static int prepare_send(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                        MPI_Comm comm, enum send_mode mode, MPI_Request *request)
{
    struct message_arguments send;
    TRY(resolve_send(buf, count, datatype, dest, tag, comm, &send));
    struct request *prepared =
        mode == SEND_BUFFERED
            ? send_buffered_prepare(&send.buffer, dest, tag, &send.comm->context,
                                    send.comm->session)
            : request_prepare(NULL, &send.buffer, dest, tag, &send.comm->context, true);
    prepared->transfer.mode = mode;
    *request = prepared->object.handle;
    return MPI_SUCCESS;
}

int api_send_init(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request)
{
    return prepare_send(buf, count, datatype, dest, tag, comm, SEND_STANDARD, request);
}

int api_rsend_init(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request)
{
    return prepare_send(buf, count, datatype, dest, tag, comm, SEND_STANDARD, request);
}

int api_ssend_init(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request)
{
    return prepare_send(buf, count, datatype, dest, tag, comm, SEND_SYNCHRONOUS, request);
}

int api_bsend_init(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request)
{
    return prepare_send(buf, count, datatype, dest, tag, comm, SEND_BUFFERED, request);
}

int api_recv_init(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                  MPI_Comm comm, MPI_Request *request)
{
    struct message_arguments receive;
    TRY(resolve_receive(buf, count, datatype, source, tag, comm, &receive));
    *request = request_prepare(NULL, &receive.buffer, source, tag, &receive.comm->context, false)
                   ->object.handle;
    return MPI_SUCCESS;
}
