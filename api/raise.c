/* Choosing and running error handlers. */
#include "api/raise.h"

#include "instruments/report/fatal.h"
#include "instruments/report/ignored_errors.h"
#include "src/base/threads.h"

static enum object_kind kind_of(const struct object *object)
{
    if (object == &no_file)
        return KIND_FILE;
    return handle_table[(uintptr_t)object->handle & HANDLE_INDEX_MASK].kind;
}

struct errhandler *handler_of(const struct object *object)
{
    if (object->errhandler)
        return (struct errhandler *)object->errhandler;
    bool returns = kind_of(object) == KIND_FILE;
    return object_find(returns ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL, KIND_ERRHANDLER);
}

/* In place of MPI_ERR_IN_STATUS, a user's handler gets the code of the request that failed. */
static int code_in_status(const struct call *call)
{
    const MPI_Status *status = NULL;
    for (int i = 0; i < site_info(call->site)->parameter_count; i++)
        if (call_parameter(call, i)->kind == PARAMETER_STATUS && call_parameter(call, i)->is_array)
            status = call->arguments[i].pointer;
    if (!status)
        return MPI_ERR_IN_STATUS;
    while (status->MPI_ERROR == MPI_SUCCESS || status->MPI_ERROR == MPI_ERR_PENDING)
        status++;
    return status->MPI_ERROR;
}

/* Returns the code for the call to return, which a handler of the user's may change. */
static int run_handler(struct call *call, const struct errhandler *handler, void *handle, int error)
{
    if (handler->object.handle == MPI_ERRORS_RETURN || handler->object.handle == ERRORS_THROW)
        return error;
    if (object_is_predefined(&handler->object))
        end_with_error(error);

    struct errhandler_spec spec = handler->spec;
    int given = error == MPI_ERR_IN_STATUS ? code_in_status(call) : error, code = given;
    if (spec.with_context)
        RUN_CALLBACK(spec.with_context(handle, &code, spec.context));
    else
        RUN_CALLBACK(spec.function(&handle, &code));
    return code == given ? error : code;
}

int raise_on(struct call *call, struct object *object, int error)
{
    /* The user may have freed the object already, and the handler may replace itself. */
    struct errhandler *handler = handler_of(object);
    object_retain(&handler->object);
    bool lent = object->handles == 0;
    if (lent)
        object_publish(object);
    error = run_handler(call, handler, object->handle, error);
    if (lent)
        object_withdraw(object);
    object_release(&handler->object);
    return error;
}

/* The handle in an argument that the call reads, given by value or by address. */
static const void *handle_in(const struct call *call, int position)
{
    const void *value = call->arguments[position].pointer;
    return call_parameter(call, position)->is_written && value ? *(void *const *)value : value;
}

/* The first argument of this kind that the call reads, or -1. */
static int position_of(const struct call *call, enum parameter_kind kind)
{
    for (int i = 0; i < site_info(call->site)->parameter_count; i++)
        if (call_parameter(call, i)->kind == kind && call_parameter(call, i)->is_read)
            return i;
    return -1;
}

/* The valid object in the call's first argument of this kind, or null. */
static void *argument_object(const struct call *call, enum parameter_kind parameter,
                             enum object_kind kind)
{
    int position = position_of(call, parameter);
    return position < 0 ? NULL : object_find(handle_in(call, position), kind);
}

static bool follows_world(const struct object *comm)
{
    return !comm->errhandler && !object_is_predefined(comm);
}

/* The object that a call's errors are tied to, or null. A bad keyval or pointer is hardly the fault
 * of a window or communicator, so one that never got a handler leaves it to MPI_COMM_WORLD's. */
static struct object *subject_of(const struct call *call, int error)
{
    if (call->blamed)
        return call->blamed;
    if (site_info(call->site)->flags & CALL_FILE_ERRORS) {
        struct object *file = argument_object(call, PARAMETER_FILE, KIND_FILE);
        return file ? file : &no_file;
    }
    struct object *window = argument_object(call, PARAMETER_WIN, KIND_WIN);
    if (window)
        return error == MPI_ERR_KEYVAL && !window->errhandler ? NULL : window;
    struct object *comm = argument_object(call, PARAMETER_COMM, KIND_COMM);
    if (comm)
        return error == MPI_ERR_ARG && follows_world(comm) ? NULL : comm;
    return argument_object(call, PARAMETER_SESSION, KIND_SESSION);
}

/* MPI-4 moved errors tied to no object from MPI_COMM_WORLD to MPI_COMM_SELF. Programs of either
 * age get what they expect. Null outside MPI_Init and MPI_Finalize. */
static struct object *default_subject(void)
{
    struct object *self = object_find(MPI_COMM_SELF, KIND_COMM);
    return self && self->errhandler ? self : object_find(MPI_COMM_WORLD, KIND_COMM);
}

/* MPI_Session_init and the constructors from groups are given a handler for their own errors. */
static bool raise_on_given_handler(struct call *call, int *error)
{
    bool is_session = site_call_id(call->site) == CALL_ID_SESSION_INIT;
    if (!is_session && position_of(call, PARAMETER_GROUP) < 0)
        return false;
    const struct errhandler *handler = argument_object(call, PARAMETER_ERRHANDLER, KIND_ERRHANDLER);
    enum object_kind kind = is_session ? KIND_SESSION : KIND_COMM;
    if (!handler || (handler->spec.kind != KIND_NONE && handler->spec.kind != kind))
        return false;
    *error =
        run_handler(call, handler, is_session ? (void *)MPI_SESSION_NULL : MPI_COMM_NULL, *error);
    return true;
}

int raise_error(struct call *call, int error)
{
    struct object *subject = subject_of(call, error);
    if (!subject && raise_on_given_handler(call, &error))
        return error;
    if (!subject)
        subject = default_subject();
    if (!subject)
        end_with_error(error);
    if (kind_of(subject) == KIND_FILE && !subject->errhandler)
        note_file_error(subject == &no_file ? NULL : (struct file *)subject, error);
    return raise_on(call, subject, error);
}
