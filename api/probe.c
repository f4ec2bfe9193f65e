/* Probes, and receiving a message that a probe has matched. */
#include "api/message_arguments.h"
#include "api_calls.h"
#include "src/p2p/request.h"
#include "src/p2p/status.h"
#include "src/p2p/unexpected.h"

/* What an MPI_Message stands for. */
struct matched_message {
    struct object object;
    struct message *message;
    struct comm *comm;
};

static void destroy_matched_message(struct object *object)
{
    comm_release(((struct matched_message *)object)->comm);
}

static struct pool message_pool = {.kind = KIND_MESSAGE,
                                   .size = sizeof(struct matched_message),
                                   .destroy = destroy_matched_message};

/* With `handle` not null, takes the message out of matching. */
static int probe(int source, int tag, MPI_Comm comm_handle, bool wait, int *flag,
                 MPI_Message *handle, MPI_Status *status)
{
    struct comm *comm;
    TRY(RESOLVE(comm_handle, KIND_COMM, &comm));
    TRY(check_source(comm, source, tag));
    if (source == MPI_PROC_NULL) {
        *flag = true;
        status_fill(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        if (handle)
            *handle = MPI_MESSAGE_NO_PROC;
        return MPI_SUCCESS;
    }

    struct message *message = message_probe(source, tag, &comm->context, wait);
    *flag = message != NULL;
    if (message) {
        NOTIFY(message_probed, &message->packet);
        message_status(message, status);
    }
    if (handle)
        *handle = MPI_MESSAGE_NULL;
    if (message && handle) {
        message_take(message);
        struct matched_message *matched = object_new(&message_pool);
        matched->message = message;
        matched->comm = comm;
        object_retain(&comm->object);
        *handle = matched->object.handle;
    }
    return MPI_SUCCESS;
}

int api_probe(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    int found;
    return probe(source, tag, comm, true, &found, NULL, status);
}

int api_iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    return probe(source, tag, comm, false, flag, NULL, status);
}

int api_mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    int found;
    return probe(source, tag, comm, true, &found, message, status);
}

int api_improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    return probe(source, tag, comm, false, flag, message, status);
}

int api_imrecv(void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
               MPI_Request *request)
{
    static const struct context nowhere;
    struct buffer buffer;
    if (*message == MPI_MESSAGE_NO_PROC) {
        TRY(resolve_buffer(buf, MIN(count, 0), datatype, &buffer));
        *request = request_receive(&buffer, MPI_PROC_NULL, MPI_ANY_TAG, &nowhere)->object.handle;
    } else {
        struct matched_message *matched;
        TRY(RESOLVE(*message, KIND_MESSAGE, &matched));
        error_blame(&matched->comm->object);
        TRY(resolve_buffer(buf, count, datatype, &buffer));
        *request = request_receive_message(&buffer, matched->message, &matched->comm->context)
                       ->object.handle;
        object_withdraw(&matched->object);
    }
    *message = MPI_MESSAGE_NULL;
    return MPI_SUCCESS;
}

int api_mrecv(void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
              MPI_Status *status)
{
    MPI_Request request;
    TRY(api_imrecv(buf, count, datatype, message, &request));
    return api_wait(&request, status);
}
