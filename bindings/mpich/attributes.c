/* Keyvals and attributes, also as MPICH's libraries for Fortran and C++ use them. */
#include "bindings/mpich/callbacks.h"

enum {
    COPY,
    DELETE
};

/* How MPICH's other libraries say in which form they give or want a value. */
enum mpich_form {
    MPICH_POINTER = 0,
    MPICH_ADDRESS = 1,
    MPICH_INT = 3,
};

/* ---- Keyvals ---- */

typedef int copy_function(int handle, int keyval, void *state, void *value, void *copy, int *flag);
typedef int delete_function(int handle, int keyval, void *value, void *state);
typedef int copy_proxy(procedure *function, int handle, int keyval, void *state,
                       enum mpich_form form, void *value, void *copy, int *flag);
typedef int delete_proxy(procedure *function, int handle, int keyval, enum mpich_form form,
                         void *value, void *state);

/* MPI_DUP_FN and its kin are this function. */
EXPORT copy_function MPIR_Dup_fn;

int MPIR_Dup_fn(int handle, int keyval, void *state, void *value, void *copy, int *flag)
{
    (void)handle, (void)keyval, (void)state;
    *(void **)copy = value;
    *flag = true;
    return MPI_SUCCESS;
}

static enum mpich_form form_for(const struct callbacks *keyval)
{
    return keyval->is_fortran ? MPICH_ADDRESS : MPICH_POINTER;
}

static int run_copy(void *handle, int key, void *kept, void *value, void *copy, int *flag)
{
    const struct callbacks *keyval = kept;
    procedure *function = keyval->functions[COPY];
    if (keyval->proxies[COPY])
        return to_error(((copy_proxy *)keyval->proxies[COPY])(function, from_handle(handle),
                                                              from_keyval(key), keyval->extra_state,
                                                              form_for(keyval), value, copy, flag));
    return to_error(((copy_function *)function)(from_handle(handle), from_keyval(key),
                                                keyval->extra_state, value, copy, flag));
}

static int run_delete(void *handle, int key, void *value, void *kept)
{
    const struct callbacks *keyval = kept;
    procedure *function = keyval->functions[DELETE];
    if (keyval->proxies[DELETE])
        return to_error(((delete_proxy *)keyval->proxies[DELETE])(
            function, from_handle(handle), from_keyval(key), form_for(keyval), value,
            keyval->extra_state));
    return to_error(((delete_function *)function)(from_handle(handle), from_keyval(key), value,
                                                  keyval->extra_state));
}

static int create_keyval(const void *caller, enum chalk_kind kind, procedure *copy,
                         procedure *discard, int *keyval, void *state)
{
    set_site(caller);
    if (!keyval) /* for the library's own refusal */
        return finish(MPI_Comm_create_keyval(NULL, NULL, NULL, NULL));
    struct callbacks *kept = keep_callbacks((struct callbacks){
        {copy, discard}, state, .is_fortran = owner_of(caller) == MPICH_FORTRAN});
    int made, error = chalk_create_keyval(kind, kept->is_fortran ? CHALK_ADDRESS : CHALK_POINTER,
                                          copy ? run_copy : NULL, discard ? run_delete : NULL, kept,
                                          release_callbacks, &made);
    if (!error)
        *keyval = from_keyval(made);
    return finish_creation(kept, error);
}

ENTRY(MPI_Comm_create_keyval, procedure *copy, procedure *discard, int *keyval, void *state)
{
    return create_keyval(CALLER, CHALK_COMM, copy, discard, keyval, state);
}

ENTRY(MPI_Type_create_keyval, procedure *copy, procedure *discard, int *keyval, void *state)
{
    return create_keyval(CALLER, CHALK_DATATYPE, copy, discard, keyval, state);
}

ENTRY(MPI_Win_create_keyval, procedure *copy, procedure *discard, int *keyval, void *state)
{
    return create_keyval(CALLER, CHALK_WIN, copy, discard, keyval, state);
}

SYNONYM(MPI_Keyval_create, MPI_Comm_create_keyval);

EXPORT void MPII_Keyval_set_proxy(int keyval, procedure *copy, procedure *discard);

void MPII_Keyval_set_proxy(int keyval, procedure *copy, procedure *discard)
{
    (void)keyval;
    newest_callbacks->proxies[COPY] = copy;
    newest_callbacks->proxies[DELETE] = discard;
}

/* ---- Attributes ---- */

/* The converter for a predefined attribute whose value is a constant, or null. */
static int (*converter_of(int key))(int)
{
    return key == MPI_IO || key == MPI_HOST ? from_rank
           : key == MPI_LASTUSEDCODE        ? from_error
           : key == MPI_WIN_CREATE_FLAVOR   ? from_flavor
           : key == MPI_WIN_MODEL           ? from_model
                                            : NULL;
}

/* C gets a pointer to the value, which must stay valid. */
static int finish_get(int error, int key, void *value, const int *flag)
{
    static const int small[] = {-2, -1, 0, 1, 2, 3, 4};
    static _Atomic int last_used_code;
    if (error || !*flag || !converter_of(key))
        return finish(error);
    int converted = converter_of(key)(**(int **)value);
    if (key == MPI_LASTUSEDCODE)
        last_used_code = converted;
    *(const void **)value =
        key == MPI_LASTUSEDCODE ? (const void *)&last_used_code : &small[converted - small[0]];
    return MPI_SUCCESS;
}

ENTRY(MPI_Comm_get_attr, int comm, int keyval, void *value, int *flag)
{
    int key = to_keyval(keyval);
    set_site(CALLER);
    return finish_get(MPI_Comm_get_attr(to_handle(comm), key, value, flag), key, value, flag);
}

ENTRY(MPI_Win_get_attr, int win, int keyval, void *value, int *flag)
{
    int key = to_keyval(keyval);
    set_site(CALLER);
    return finish_get(MPI_Win_get_attr(to_handle(win), key, value, flag), key, value, flag);
}

SYNONYM(MPI_Attr_get, MPI_Comm_get_attr);

/* In MPICH's Fortran, a predefined keyval is one more than in C. */
static int to_fortran_keyval(int keyval)
{
    return to_keyval(keyval > 0 && keyval != from_keyval(MPI_KEYVAL_INVALID) ? (keyval - 1) | 1
                                                                             : keyval);
}

static int get_integer(enum chalk_kind kind, int handle, int keyval, MPI_Aint *value, int *flag)
{
    int key = to_fortran_keyval(keyval);
    int error = chalk_get_attr(kind, to_handle(handle), key, value, flag);
    if (!error && *flag && converter_of(key))
        *value = converter_of(key)((int)*value);
    return finish(error);
}

static int set_integer(enum chalk_kind kind, int handle, int keyval, MPI_Aint value,
                       enum mpich_form form)
{
    return finish(chalk_set_attr(kind, to_handle(handle), to_fortran_keyval(keyval), value,
                                 form == MPICH_INT       ? CHALK_INT
                                 : form == MPICH_ADDRESS ? CHALK_ADDRESS
                                                         : CHALK_POINTER));
}

#define FORTRAN_ACCESS(get, set, kind)                                                             \
    EXPORT int get(int handle, int keyval, MPI_Aint *value, int *flag);                            \
    EXPORT int set(int handle, int keyval, MPI_Aint value, enum mpich_form form);                  \
    int get(int handle, int keyval, MPI_Aint *value, int *flag)                                    \
    {                                                                                              \
        set_site(CALLER);                                                                          \
        return get_integer(kind, handle, keyval, value, flag);                                     \
    }                                                                                              \
    int set(int handle, int keyval, MPI_Aint value, enum mpich_form form)                          \
    {                                                                                              \
        set_site(CALLER);                                                                          \
        return set_integer(kind, handle, keyval, value, form);                                     \
    }

FORTRAN_ACCESS(MPII_Comm_get_attr, MPII_Comm_set_attr, CHALK_COMM)
FORTRAN_ACCESS(MPII_Type_get_attr, MPII_Type_set_attr, CHALK_DATATYPE)
FORTRAN_ACCESS(MPII_Win_get_attr, MPII_Win_set_attr, CHALK_WIN)

/* Its name in MPICH 3. */
EXPORT __typeof__(MPII_Comm_get_attr) MPII_Comm_get_attr_fort
    __attribute__((alias("MPII_Comm_get_attr")));
