/* Error handlers, classes, codes and strings. */
#include "api/arguments.h"
#include "api/entry.h"
#include "api/raise.h"
#include "api_calls.h"
#include "attr/attr.h"
#include "instruments/report/ignored_errors.h"
#include "src/base/error_codes.h"

#include <stdio.h>
#include <string.h>

static int create_handler(enum object_kind kind, errhandler_function *function,
                          MPI_Errhandler *errhandler)
{
    if (!function)
        return refuse_null("the handler's function");
    *errhandler = errhandler_create(&(struct errhandler_spec){.kind = kind, .function = function});
    return MPI_SUCCESS;
}

static int resolve_owner(void *handle, enum object_kind kind, struct object **object)
{
    *object = &no_file;
    return kind == KIND_FILE && handle == MPI_FILE_NULL ? MPI_SUCCESS
                                                        : RESOLVE(handle, kind, object);
}

static int set_handler(void *handle, enum object_kind kind, MPI_Errhandler errhandler)
{
    struct object *object;
    struct errhandler *handler;
    TRY(resolve_owner(handle, kind, &object));
    TRY(RESOLVE(errhandler, KIND_ERRHANDLER, &handler));
    TRY(errhandler_check(handler, kind));
    errhandler_set(object, &handler->object);
    return MPI_SUCCESS;
}

static int get_handler(void *handle, enum object_kind kind, MPI_Errhandler *errhandler)
{
    struct object *object;
    TRY(resolve_owner(handle, kind, &object));
    *errhandler = object_publish(&handler_of(object)->object);
    return MPI_SUCCESS;
}

static int call_handler(void *handle, enum object_kind kind, int errorcode)
{
    struct object *object;
    TRY(resolve_owner(handle, kind, &object));
    record_error(errorcode, "the program itself raised error code %d", errorcode);
    raise_on(this_thread.call, object, errorcode);
    return MPI_SUCCESS;
}

int api_comm_create_errhandler(MPI_Comm_errhandler_function *comm_errhandler_fn,
                               MPI_Errhandler *errhandler)
{
    return create_handler(KIND_COMM, (errhandler_function *)comm_errhandler_fn, errhandler);
}

int api_comm_set_errhandler(MPI_Comm comm, MPI_Errhandler errhandler)
{
    return set_handler(comm, KIND_COMM, errhandler);
}

int api_comm_get_errhandler(MPI_Comm comm, MPI_Errhandler *errhandler)
{
    return get_handler(comm, KIND_COMM, errhandler);
}

int api_comm_call_errhandler(MPI_Comm comm, int errorcode)
{
    return call_handler(comm, KIND_COMM, errorcode);
}

int api_win_create_errhandler(MPI_Win_errhandler_function *win_errhandler_fn,
                              MPI_Errhandler *errhandler)
{
    return create_handler(KIND_WIN, (errhandler_function *)win_errhandler_fn, errhandler);
}

int api_win_set_errhandler(MPI_Win win, MPI_Errhandler errhandler)
{
    return set_handler(win, KIND_WIN, errhandler);
}

int api_win_get_errhandler(MPI_Win win, MPI_Errhandler *errhandler)
{
    return get_handler(win, KIND_WIN, errhandler);
}

int api_win_call_errhandler(MPI_Win win, int errorcode)
{
    return call_handler(win, KIND_WIN, errorcode);
}

int api_file_create_errhandler(MPI_File_errhandler_function *file_errhandler_fn,
                               MPI_Errhandler *errhandler)
{
    return create_handler(KIND_FILE, (errhandler_function *)file_errhandler_fn, errhandler);
}

int api_file_set_errhandler(MPI_File file, MPI_Errhandler errhandler)
{
    return set_handler(file, KIND_FILE, errhandler);
}

int api_file_get_errhandler(MPI_File file, MPI_Errhandler *errhandler)
{
    return get_handler(file, KIND_FILE, errhandler);
}

int api_file_call_errhandler(MPI_File fh, int errorcode)
{
    return call_handler(fh, KIND_FILE, errorcode);
}

int api_session_create_errhandler(MPI_Session_errhandler_function *session_errhandler_fn,
                                  MPI_Errhandler *errhandler)
{
    return create_handler(KIND_SESSION, (errhandler_function *)session_errhandler_fn, errhandler);
}

int api_session_set_errhandler(MPI_Session session, MPI_Errhandler errhandler)
{
    return set_handler(session, KIND_SESSION, errhandler);
}

int api_session_get_errhandler(MPI_Session session, MPI_Errhandler *errhandler)
{
    return get_handler(session, KIND_SESSION, errhandler);
}

int api_session_call_errhandler(MPI_Session session, int errorcode)
{
    return call_handler(session, KIND_SESSION, errorcode);
}

int api_errhandler_free(MPI_Errhandler *errhandler)
{
    struct object *handler;
    TRY(RESOLVE(*errhandler, KIND_ERRHANDLER, &handler));
    object_withdraw(handler);
    *errhandler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

static int check_code(int errorcode)
{
    if (error_class_of(errorcode) == MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "errorcode is %d, which is not an error code", errorcode);
    return MPI_SUCCESS;
}

int api_error_class(int errorcode, int *errorclass)
{
    TRY(check_code(errorcode));
    note_error_inquiry();
    *errorclass = error_class_of(errorcode);
    return MPI_SUCCESS;
}

int api_error_string(int errorcode, char *string, int *resultlen)
{
    TRY(check_code(errorcode));
    note_error_inquiry();
    const struct error_record *record = error_latest(errorcode);
    int length = snprintf(string, MPI_MAX_ERROR_STRING, "%s", error_text(errorcode));
    if (record && record->site)
        length += snprintf(string + length, (size_t)(MPI_MAX_ERROR_STRING - length), ": in %s, %s",
                           site_info(record->site)->name, record->sentence);
    *resultlen = MIN(length, MPI_MAX_ERROR_STRING - 1);
    return MPI_SUCCESS;
}

int api_add_error_class(int *errorclass)
{
    *errorclass = error_add_class();
    attr_describe_job(MPI_LASTUSEDCODE, error_last_class());
    return MPI_SUCCESS;
}

int api_remove_error_class(int errorclass)
{
    TRY(error_remove_class(errorclass));
    attr_describe_job(MPI_LASTUSEDCODE, error_last_class());
    return MPI_SUCCESS;
}

int api_add_error_code(int errorclass, int *errorcode)
{
    return error_add_code(errorclass, errorcode);
}

int api_remove_error_code(int errorcode)
{
    return error_remove_code(errorcode);
}

int api_add_error_string(int errorcode, const char *string)
{
    return error_add_string(errorcode, string);
}

int api_remove_error_string(int errorcode)
{
    return error_remove_string(errorcode);
}
