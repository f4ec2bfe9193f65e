/* Attaching, flushing and detaching the buffers of buffered sends. */
#include "api/arguments.h"
#include "api_calls.h"
#include "src/p2p/send_buffer.h"

#include <string.h>

static int attach(struct object *owner, void *buffer, MPI_Count size)
{
    if (buffer != MPI_BUFFER_AUTOMATIC && size < 0)
        return fail(MPI_ERR_ARG, "size is %" PRId64 ", but must be 0 or more", size);
    if (!buffer && size > 0)
        return fail(MPI_ERR_BUFFER, "buffer is a null pointer, but size is %" PRId64, size);
    return send_buffer_attach(owner, buffer, size);
}

static int detach(struct object *owner, void *buffer_addr, MPI_Count *size)
{
    TRY(check_array(buffer_addr, 1, "buffer_addr"));
    void *buffer;
    send_buffer_detach(owner, &buffer, size);
    memcpy(buffer_addr, &buffer, sizeof buffer);
    return MPI_SUCCESS;
}

static int start_flush(struct object *owner, MPI_Request *request)
{
    *request = send_buffer_flush(owner)->object.handle;
    return MPI_SUCCESS;
}

static int flush(struct object *owner)
{
    MPI_Request request = send_buffer_flush(owner)->object.handle;
    return api_wait(&request, MPI_STATUS_IGNORE);
}

int api_buffer_attach(void *buffer, MPI_Count size)
{
    return attach(NULL, buffer, size);
}

int api_buffer_detach(void *buffer_addr, MPI_Count *size)
{
    return detach(NULL, buffer_addr, size);
}

int api_buffer_flush(void)
{
    return flush(NULL);
}

int api_buffer_iflush(MPI_Request *request)
{
    return start_flush(NULL, request);
}

int api_comm_attach_buffer(MPI_Comm comm, void *buffer, MPI_Count size)
{
    struct object *owner;
    TRY(RESOLVE(comm, KIND_COMM, &owner));
    return attach(owner, buffer, size);
}

int api_comm_detach_buffer(MPI_Comm comm, void *buffer_addr, MPI_Count *size)
{
    struct object *owner;
    TRY(RESOLVE(comm, KIND_COMM, &owner));
    return detach(owner, buffer_addr, size);
}

int api_comm_flush_buffer(MPI_Comm comm)
{
    struct object *owner;
    TRY(RESOLVE(comm, KIND_COMM, &owner));
    return flush(owner);
}

int api_comm_iflush_buffer(MPI_Comm comm, MPI_Request *request)
{
    struct object *owner;
    TRY(RESOLVE(comm, KIND_COMM, &owner));
    return start_flush(owner, request);
}

int api_session_attach_buffer(MPI_Session session, void *buffer, MPI_Count size)
{
    struct object *owner;
    TRY(RESOLVE(session, KIND_SESSION, &owner));
    return attach(owner, buffer, size);
}

int api_session_detach_buffer(MPI_Session session, void *buffer_addr, MPI_Count *size)
{
    struct object *owner;
    TRY(RESOLVE(session, KIND_SESSION, &owner));
    return detach(owner, buffer_addr, size);
}

int api_session_flush_buffer(MPI_Session session)
{
    struct object *owner;
    TRY(RESOLVE(session, KIND_SESSION, &owner));
    return flush(owner);
}

int api_session_iflush_buffer(MPI_Session session, MPI_Request *request)
{
    struct object *owner;
    TRY(RESOLVE(session, KIND_SESSION, &owner));
    return start_flush(owner, request);
}
