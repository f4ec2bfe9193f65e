/* Lets the library call Fortran subroutines: operators, error handlers, attribute callbacks,
 * generalized requests and data representations. Also the predefined ones, such as MPI_DUP_FN. */
#include "bindings/fortran/special.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The context that the library hands to the functions here. */
struct callbacks {
    procedure *first, *second, *third;
    enum chalk_kind kind;
    bool is_narrow; /* values or counts are INTEGER */
    MPI_Aint state;
    MPI_Aint *users_state;  /* of a generalized request */
    struct callbacks *next; /* among the data representations */
};

static struct callbacks *keep(struct callbacks callbacks)
{
    struct callbacks *kept = malloc(sizeof(*kept));
    if (!kept) {
        fputs("Chalk MPI: no memory for a Fortran callback\n", stderr);
        abort();
    }
    *kept = callbacks;
    return kept;
}

/* The library takes a context over only if the call succeeds. */
static int drop_on_error(struct callbacks *kept, int error)
{
    if (error)
        free(kept);
    return error;
}

static int handle_number(enum chalk_kind kind, void *handle)
{
    switch (kind) {
    case CHALK_COMM:
        return PMPI_Comm_toint(handle);
    case CHALK_DATATYPE:
        return PMPI_Type_toint(handle);
    case CHALK_WIN:
        return PMPI_Win_toint(handle);
    case CHALK_FILE:
        return PMPI_File_toint(handle);
    default:
        return PMPI_Session_toint(handle);
    }
}

/* An integer that Fortran reads or writes through its address, in either width. */
union integer {
    int narrow;
    int64_t wide;
};

static union integer integer(const struct callbacks *callbacks, int64_t value)
{
    return callbacks->is_narrow ? (union integer){.narrow = (int)value}
                                : (union integer){.wide = value};
}

/* ---- Operators ---- */

static void run_op(void *in, void *inout, MPI_Count count, MPI_Datatype datatype, void *context)
{
    const struct callbacks *op = context;
    union integer length = integer(op, count);
    int type = PMPI_Type_toint(datatype);
    ((void (*)(void *, void *, void *, int *))op->first)(in, inout, &length, &type);
}

int fortran_op_create(procedure *function, int commute, MPI_Op *op)
{
    struct callbacks *kept = keep((struct callbacks){function, .is_narrow = true});
    return drop_on_error(kept, chalk_create_op(run_op, commute, kept, free, op));
}

int fortran_op_create_c(procedure *function, int commute, MPI_Op *op)
{
    struct callbacks *kept = keep((struct callbacks){function, .is_narrow = false});
    return drop_on_error(kept, chalk_create_op(run_op, commute, kept, free, op));
}

/* ---- Error handlers ---- */

static void run_errhandler(void *handle, int *code, void *context)
{
    const struct callbacks *handler = context;
    int number = handle_number(handler->kind, handle);
    ((void (*)(int *, int *))handler->first)(&number, code);
}

static int create_errhandler(enum chalk_kind kind, procedure *function, MPI_Errhandler *errhandler)
{
    struct callbacks *kept = keep((struct callbacks){function, .kind = kind});
    return drop_on_error(kept,
                         chalk_create_errhandler(kind, run_errhandler, kept, free, errhandler));
}

int fortran_errhandler_create(procedure *function, MPI_Errhandler *errhandler)
{
    return create_errhandler(CHALK_COMM, function, errhandler);
}

int fortran_comm_create_errhandler(procedure *function, MPI_Errhandler *errhandler)
{
    return create_errhandler(CHALK_COMM, function, errhandler);
}

int fortran_file_create_errhandler(procedure *function, MPI_Errhandler *errhandler)
{
    return create_errhandler(CHALK_FILE, function, errhandler);
}

int fortran_session_create_errhandler(procedure *function, MPI_Errhandler *errhandler)
{
    return create_errhandler(CHALK_SESSION, function, errhandler);
}

int fortran_win_create_errhandler(procedure *function, MPI_Errhandler *errhandler)
{
    return create_errhandler(CHALK_WIN, function, errhandler);
}

/* ---- Attributes ---- */

typedef void copy_subroutine(int *handle, int *keyval, void *state, void *value, void *new_value,
                             int *flag, int *ierror);
typedef void delete_subroutine(int *handle, int *keyval, void *value, void *state, int *ierror);

static int run_copy(void *handle, int keyval, void *context, void *value, void *new_value,
                    int *flag)
{
    const struct callbacks *keys = context;
    int number = handle_number(keys->kind, handle), error = MPI_SUCCESS;
    union integer state = integer(keys, keys->state), in = integer(keys, (MPI_Aint)value),
                  out = {.wide = 0};
    *flag = false;
    ((copy_subroutine *)keys->first)(&number, &keyval, &state, &in, &out, flag, &error);
    *(MPI_Aint *)new_value = keys->is_narrow ? out.narrow : out.wide;
    return error;
}

static int run_delete(void *handle, int keyval, void *value, void *context)
{
    const struct callbacks *keys = context;
    int number = handle_number(keys->kind, handle), error = MPI_SUCCESS;
    union integer state = integer(keys, keys->state), in = integer(keys, (MPI_Aint)value);
    ((delete_subroutine *)keys->second)(&number, &keyval, &in, &state, &error);
    return error;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void copy_nothing(int *handle, int *keyval, void *state, void *value, void *new_value,
                         int *flag, int *ierror)
{
    *flag = false;
    *ierror = MPI_SUCCESS;
}

static void copy_address(int *handle, int *keyval, void *state, void *value, void *new_value,
                         int *flag, int *ierror)
{
    *(MPI_Aint *)new_value = *(MPI_Aint *)value;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

static void copy_integer(int *handle, int *keyval, void *state, void *value, void *new_value,
                         int *flag, int *ierror)
{
    *(int *)new_value = *(int *)value;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

static void delete_nothing(int *handle, int *keyval, void *value, void *state, int *ierror)
{
    *ierror = MPI_SUCCESS;
}

#pragma GCC diagnostic pop

static void convert_nothing(void)
{
}

/* Exports the five functions above under the standard's names. */
#include "fortran_predefined.h"

static int create_keyval(enum chalk_kind kind, enum chalk_form form, procedure *copy,
                         procedure *discard, int *keyval, MPI_Aint state)
{
    struct callbacks *kept = keep((struct callbacks){
        copy, discard, .kind = kind, .is_narrow = form == CHALK_INT, .state = state});
    return drop_on_error(kept,
                         chalk_create_keyval(kind, form, run_copy, run_delete, kept, free, keyval));
}

int fortran_keyval_create(procedure *copy, procedure *discard, int *keyval, const int *state)
{
    return create_keyval(CHALK_COMM, CHALK_INT, copy, discard, keyval, *state);
}

int fortran_comm_create_keyval(procedure *copy, procedure *discard, int *keyval,
                               const MPI_Aint *state)
{
    return create_keyval(CHALK_COMM, CHALK_ADDRESS, copy, discard, keyval, *state);
}

int fortran_type_create_keyval(procedure *copy, procedure *discard, int *keyval,
                               const MPI_Aint *state)
{
    return create_keyval(CHALK_DATATYPE, CHALK_ADDRESS, copy, discard, keyval, *state);
}

int fortran_win_create_keyval(procedure *copy, procedure *discard, int *keyval,
                              const MPI_Aint *state)
{
    return create_keyval(CHALK_WIN, CHALK_ADDRESS, copy, discard, keyval, *state);
}

/* ---- Generalized requests ---- */

/* A callback gets a copy of extra_state, since the caller's variable may be gone. One that assigns
 * to it means to change that variable, as it would under MPICH and Open MPI. */
static void pass_state_on(struct callbacks *request, MPI_Aint state)
{
    if (state != request->state)
        *request->users_state = request->state = state;
}

static int run_query(void *context, MPI_Status *status)
{
    struct callbacks *request = context;
    MPI_Aint state = request->state;
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, MPI_Status *, int *))request->first)(&state, status, &error);
    pass_state_on(request, state);
    return error;
}

static int run_free(void *context)
{
    struct callbacks *request = context;
    MPI_Aint state = request->state;
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, int *))request->second)(&state, &error);
    pass_state_on(request, state);
    free(request);
    return error;
}

static int run_cancel(void *context, int complete)
{
    struct callbacks *request = context;
    MPI_Aint state = request->state;
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, int *, int *))request->third)(&state, &complete, &error);
    pass_state_on(request, state);
    return error;
}

int fortran_grequest_start(procedure *query, procedure *release, procedure *cancel, MPI_Aint *state,
                           MPI_Request *request)
{
    struct callbacks *kept =
        keep((struct callbacks){query, release, cancel, .state = *state, .users_state = state});
    return drop_on_error(kept, PMPI_Grequest_start(run_query, run_free, run_cancel, kept, request));
}

/* ---- Data representations, which last as long as the process ---- */

static struct callbacks *datareps;
static pthread_mutex_t datareps_lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((destructor)) static void free_datareps(void)
{
    while (datareps) {
        struct callbacks *next = datareps->next;
        free(datareps);
        datareps = next;
    }
}

static int run_conversion(procedure *convert, struct callbacks *datarep, void *userbuf,
                          MPI_Datatype datatype, MPI_Count count, void *filebuf,
                          MPI_Offset position)
{
    int type = PMPI_Type_toint(datatype), error = MPI_SUCCESS;
    union integer items = integer(datarep, count);
    ((void (*)(void *, int *, void *, void *, MPI_Offset *, MPI_Aint *, int *))convert)(
        userbuf, &type, &items, filebuf, &position, &datarep->state, &error);
    return error;
}

static int run_read(void *userbuf, MPI_Datatype datatype, MPI_Count count, void *filebuf,
                    MPI_Offset position, void *context)
{
    struct callbacks *datarep = context;
    return run_conversion(datarep->first, datarep, userbuf, datatype, count, filebuf, position);
}

static int run_write(void *userbuf, MPI_Datatype datatype, MPI_Count count, void *filebuf,
                     MPI_Offset position, void *context)
{
    struct callbacks *datarep = context;
    return run_conversion(datarep->second, datarep, userbuf, datatype, count, filebuf, position);
}

static int run_extent(MPI_Datatype datatype, MPI_Aint *extent, void *context)
{
    struct callbacks *datarep = context;
    int type = PMPI_Type_toint(datatype), error = MPI_SUCCESS;
    ((void (*)(int *, MPI_Aint *, MPI_Aint *, int *))datarep->third)(&type, extent, &datarep->state,
                                                                     &error);
    return error;
}

static int register_datarep(const char *name, struct callbacks callbacks)
{
    struct callbacks *kept = keep(callbacks);
    pthread_mutex_lock(&datareps_lock);
    kept->next = datareps;
    datareps = kept;
    pthread_mutex_unlock(&datareps_lock);
    return PMPI_Register_datarep_c(name, is_conversion_fn_null(kept->first) ? NULL : run_read,
                                   is_conversion_fn_null(kept->second) ? NULL : run_write,
                                   run_extent, kept);
}

int fortran_register_datarep(const char *name, procedure *read, procedure *write, procedure *extent,
                             const MPI_Aint *state)
{
    return register_datarep(
        name, (struct callbacks){read, write, extent, .is_narrow = true, .state = *state});
}

int fortran_register_datarep_c(const char *name, procedure *read, procedure *write,
                               procedure *extent, const MPI_Aint *state)
{
    return register_datarep(name, (struct callbacks){read, write, extent, .state = *state});
}
