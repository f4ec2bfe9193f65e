/* Operators, error handlers, generalized requests and data representations. */
#include "bindings/mpich/callbacks.h"

_Thread_local struct callbacks *newest_callbacks;

struct callbacks *keep_callbacks(struct callbacks callbacks)
{
    return newest_callbacks = duplicate(&callbacks, 1, sizeof callbacks);
}

int finish_creation(struct callbacks *kept, int error)
{
    if (error)
        free(kept);
    return finish(error);
}

void release_callbacks(void *kept)
{
    const struct callbacks *callbacks = kept;
    if (callbacks->destructor)
        callbacks->destructor(callbacks->extra_state);
    free(kept);
}

/* ---- Operators ---- */

static void run_op(void *in, void *inout, MPI_Count count, MPI_Datatype datatype, void *kept)
{
    const struct callbacks *op = kept;
    int length = (int)count, type = from_handle(datatype);
    if (op->proxies[0])
        ((void (*)(void *, void *, int, int, procedure *))op->proxies[0])(in, inout, length, type,
                                                                          op->functions[0]);
    else
        ((void (*)(void *, void *, int *, int *))op->functions[0])(in, inout, &length, &type);
}

static void run_wide_op(void *in, void *inout, MPI_Count count, MPI_Datatype datatype, void *kept)
{
    const struct callbacks *op = kept;
    int type = from_handle(datatype);
    ((void (*)(void *, void *, MPI_Count *, int *))op->functions[0])(in, inout, &count, &type);
}

static void run_op_with_state(void *in, void *inout, MPI_Count count, MPI_Datatype datatype,
                              void *kept)
{
    const struct callbacks *op = kept;
    ((void (*)(void *, void *, MPI_Count, int, void *))op->functions[0])(
        in, inout, count, from_handle(datatype), op->extra_state);
}

static int create_op(chalk_op_function *run, struct callbacks callbacks, int commute, int *op)
{
    MPI_Op made;
    if (!callbacks.functions[0] || !op) /* for the library's own refusal */
        return finish(
            MPI_Op_create((MPI_User_function *)callbacks.functions[0], commute, op ? &made : NULL));
    struct callbacks *kept = keep_callbacks(callbacks);
    int error = chalk_create_op(run, commute, kept, release_callbacks, &made);
    if (!error)
        *op = from_handle(made);
    return finish_creation(kept, error);
}

ENTRY(MPI_Op_create, procedure *function, int commute, int *op)
{
    set_site(CALLER);
    return create_op(run_op, (struct callbacks){.functions = {function}}, commute, op);
}

ENTRY(MPI_Op_create_c, procedure *function, int commute, int *op)
{
    set_site(CALLER);
    return create_op(run_wide_op, (struct callbacks){.functions = {function}}, commute, op);
}

ENTRY(MPIX_Op_create_x, procedure *function, void (*destructor)(void *), int commute, void *state,
      int *op)
{
    set_site(CALLER);
    return create_op(run_op_with_state,
                     (struct callbacks){{function}, state, .destructor = destructor}, commute, op);
}

EXPORT void MPII_Op_set_cxx(int op, procedure *proxy);

void MPII_Op_set_cxx(int op, procedure *proxy)
{
    (void)op;
    newest_callbacks->proxies[0] = proxy;
}

/* ---- Error handlers ---- */

static void run_errhandler(void *handle, int *code, void *kept)
{
    const struct callbacks *handler = kept;
    bool is_file = handler->kind == CHALK_FILE;
    MPI_File file = from_file(handle);
    int number = is_file ? 0 : from_handle(handle), error = from_error(*code);
    if (handler->is_fortran && is_file)
        number = file ? MPI_File_toint(file) : 0;
    void *object = is_file && !handler->is_fortran ? (void *)&file : &number;
    int cxx_kind = is_file ? 1 : handler->kind == CHALK_WIN ? 2 : 0;
    if (handler->proxies[0])
        ((void (*)(int, void *, int *, procedure *))handler->proxies[0])(cxx_kind, object, &error,
                                                                         handler->functions[0]);
    else
        ((void (*)(void *, int *, ...))handler->functions[0])(object, &error);
    *code = to_error(error);
}

static void run_errhandler_with_state(void *handle, int *code, void *kept)
{
    const struct callbacks *handler = kept;
    if (handler->kind == CHALK_FILE)
        ((void (*)(MPI_File, int, void *))handler->functions[0])(
            from_file(handle), from_error(*code), handler->extra_state);
    else
        ((void (*)(int, int, void *))handler->functions[0])(from_handle(handle), from_error(*code),
                                                            handler->extra_state);
}

static int create_errhandler(chalk_errhandler_function *run, struct callbacks callbacks,
                             int *errhandler)
{
    MPI_Errhandler made;
    if (!callbacks.functions[0] || !errhandler) /* for the library's own refusal */
        return finish(MPI_Comm_create_errhandler(
            (MPI_Comm_errhandler_function *)callbacks.functions[0], errhandler ? &made : NULL));
    struct callbacks *kept = keep_callbacks(callbacks);
    int error = chalk_create_errhandler(callbacks.kind, run, kept, release_callbacks, &made);
    if (!error)
        *errhandler = from_handle(made);
    return finish_creation(kept, error);
}

#define ERRHANDLER_ENTRIES(name, name_with_state, object_kind)                                     \
    DEFINE_ENTRY(int, mpich_##name, #name, procedure *function, int *errhandler)                   \
    {                                                                                              \
        struct callbacks handler = {.functions = {function},                                       \
                                    .kind = (object_kind),                                         \
                                    .is_fortran = owner_of(CALLER) == MPICH_FORTRAN};              \
        set_site(CALLER);                                                                          \
        return create_errhandler(run_errhandler, handler, errhandler);                             \
    }                                                                                              \
    ENTRY(name_with_state, procedure *function, void (*destructor)(void *), void *state,           \
          int *errhandler)                                                                         \
    {                                                                                              \
        struct callbacks handler = {                                                               \
            {function}, state, .destructor = destructor, .kind = (object_kind)};                   \
        set_site(CALLER);                                                                          \
        return create_errhandler(run_errhandler_with_state, handler, errhandler);                  \
    }

ERRHANDLER_ENTRIES(MPI_Comm_create_errhandler, MPIX_Comm_create_errhandler_x, CHALK_COMM)
ERRHANDLER_ENTRIES(MPI_File_create_errhandler, MPIX_File_create_errhandler_x, CHALK_FILE)
ERRHANDLER_ENTRIES(MPI_Session_create_errhandler, MPIX_Session_create_errhandler_x, CHALK_SESSION)
ERRHANDLER_ENTRIES(MPI_Win_create_errhandler, MPIX_Win_create_errhandler_x, CHALK_WIN)

SYNONYM(MPI_Errhandler_create, MPI_Comm_create_errhandler);

EXPORT void MPII_Errhandler_set_cxx(int errhandler, procedure *proxy);

void MPII_Errhandler_set_cxx(int errhandler, procedure *proxy)
{
    (void)errhandler;
    newest_callbacks->proxies[0] = proxy;
}

/* ---- Generalized requests. Fortran's callbacks are subroutines, with the error last. ---- */

enum {
    QUERY,
    FREE,
    CANCEL
};

static int run_query(void *kept, MPI_Status *ours)
{
    const struct callbacks *request = kept;
    procedure *query = request->functions[QUERY];
    struct mpich_status theirs = {0};
    int error = MPI_SUCCESS;
    ours->MPI_ERROR = MPI_SUCCESS;
    from_status(ours, &theirs);
    if (query && request->is_fortran)
        ((void (*)(void *, void *, int *))query)(request->extra_state, &theirs, &error);
    else if (query)
        error = ((int (*)(void *, void *))query)(request->extra_state, &theirs);
    to_status(&theirs, ours);
    return to_error(error);
}

static int run_free(void *kept)
{
    const struct callbacks *request = kept;
    procedure *discard = request->functions[FREE];
    int error = MPI_SUCCESS;
    if (discard && request->is_fortran)
        ((void (*)(void *, int *))discard)(request->extra_state, &error);
    else if (discard)
        error = ((int (*)(void *))discard)(request->extra_state);
    free(kept);
    return to_error(error);
}

static int run_cancel(void *kept, int complete)
{
    const struct callbacks *request = kept;
    procedure *cancel = request->functions[CANCEL];
    int error = MPI_SUCCESS;
    if (cancel && request->is_fortran)
        ((void (*)(void *, int *, int *))cancel)(request->extra_state, &complete, &error);
    else if (cancel)
        error = ((int (*)(void *, int))cancel)(request->extra_state, complete);
    return to_error(error);
}

ENTRY(MPI_Grequest_start, procedure *query, procedure *discard, procedure *cancel, void *state,
      int *request)
{
    struct callbacks *kept = keep_callbacks(
        (struct callbacks){.functions = {query, discard, cancel}, .extra_state = state});
    MPI_Request made = MPI_REQUEST_NULL;
    set_site(CALLER);
    int error = MPI_Grequest_start(run_query, run_free, run_cancel, kept, request ? &made : NULL);
    if (!error && request)
        *request = from_handle(made);
    return finish_creation(kept, error);
}

EXPORT void MPII_Grequest_set_lang_f77(int request);

void MPII_Grequest_set_lang_f77(int request)
{
    (void)request;
    newest_callbacks->is_fortran = true;
}

/* ---- Data representations ---- */

enum {
    READ,
    WRITE,
    EXTENT
};

#define CONVERSION(name, which, count_type)                                                        \
    static int name(void *user, MPI_Datatype datatype, count_type count, void *file,               \
                    MPI_Offset position, void *kept)                                               \
    {                                                                                              \
        const struct callbacks *datarep = kept;                                                    \
        typedef int conversion(void *, int, count_type, void *, MPI_Offset, void *);               \
        return to_error(((conversion *)datarep->functions[which])(                                 \
            user, from_handle(datatype), count, file, position, datarep->extra_state));            \
    }

CONVERSION(run_read, READ, int)
CONVERSION(run_write, WRITE, int)
CONVERSION(run_wide_read, READ, MPI_Count)
CONVERSION(run_wide_write, WRITE, MPI_Count)

static int run_extent(MPI_Datatype datatype, MPI_Aint *extent, void *kept)
{
    const struct callbacks *datarep = kept;
    return to_error(((int (*)(int, MPI_Aint *, void *))datarep->functions[EXTENT])(
        from_handle(datatype), extent, datarep->extra_state));
}

ENTRY(MPI_Register_datarep, const char *name, procedure *read, procedure *write, procedure *extent,
      void *state)
{
    struct callbacks *kept = keep_callbacks(
        (struct callbacks){.functions = {read, write, extent}, .extra_state = state});
    set_site(CALLER);
    return finish_creation(kept, MPI_Register_datarep(name, read ? run_read : NULL,
                                                      write ? run_write : NULL,
                                                      extent ? run_extent : NULL, kept));
}

ENTRY(MPI_Register_datarep_c, const char *name, procedure *read, procedure *write,
      procedure *extent, void *state)
{
    struct callbacks *kept = keep_callbacks(
        (struct callbacks){.functions = {read, write, extent}, .extra_state = state});
    set_site(CALLER);
    return finish_creation(kept, MPI_Register_datarep_c(name, read ? run_wide_read : NULL,
                                                        write ? run_wide_write : NULL,
                                                        extent ? run_extent : NULL, kept));
}
