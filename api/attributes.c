/* Keyvals and attributes of communicators, windows and datatypes. */
#include "api/arguments.h"
#include "api_calls.h"
#include "attr/attr.h"

static int create_keyval(enum object_kind kind, attr_copy_function *copy,
                         attr_delete_function *discard, int *keyval, void *extra_state)
{
    *keyval = keyval_create(&(struct keyval_spec){.kind = kind,
                                                  .form = ATTR_POINTER,
                                                  .copy = copy,
                                                  .discard = discard,
                                                  .extra_state = extra_state});
    return MPI_SUCCESS;
}

static int free_keyval(enum object_kind kind, int *keyval)
{
    TRY(keyval_free(kind, *keyval));
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

static int set_attribute(void *handle, enum object_kind kind, int keyval, void *value)
{
    struct object *object;
    TRY(RESOLVE(handle, kind, &object));
    return attr_set(object, kind, keyval, (MPI_Aint)value, ATTR_POINTER);
}

static inline int get_attribute(void *handle, enum object_kind kind, int keyval, void **value,
                                int *flag)
{
    struct object *object;
    TRY(RESOLVE(handle, kind, &object));
    struct attribute *attribute = object->attributes; /* the newest is the likeliest */
    if (!attribute || attribute->key != keyval)
        TRY(attr_get(object, kind, keyval, &attribute));
    *flag = attribute != NULL;
    if (attribute)
        *value = attr_read(attribute, ATTR_POINTER);
    return MPI_SUCCESS;
}

static int delete_attribute(void *handle, enum object_kind kind, int keyval)
{
    struct object *object;
    TRY(RESOLVE(handle, kind, &object));
    return attr_delete(object, kind, keyval);
}

int api_comm_create_keyval(MPI_Comm_copy_attr_function *comm_copy_attr_fn,
                           MPI_Comm_delete_attr_function *comm_delete_attr_fn, int *comm_keyval,
                           void *extra_state)
{
    return create_keyval(KIND_COMM, (attr_copy_function *)comm_copy_attr_fn,
                         (attr_delete_function *)comm_delete_attr_fn, comm_keyval, extra_state);
}

int api_comm_free_keyval(int *comm_keyval)
{
    return free_keyval(KIND_COMM, comm_keyval);
}

int api_comm_set_attr(MPI_Comm comm, int comm_keyval, void *attribute_val)
{
    return set_attribute(comm, KIND_COMM, comm_keyval, attribute_val);
}

int api_comm_get_attr(MPI_Comm comm, int comm_keyval, void *attribute_val, int *flag)
{
    return get_attribute(comm, KIND_COMM, comm_keyval, attribute_val, flag);
}

int api_comm_delete_attr(MPI_Comm comm, int comm_keyval)
{
    return delete_attribute(comm, KIND_COMM, comm_keyval);
}

int api_win_create_keyval(MPI_Win_copy_attr_function *win_copy_attr_fn,
                          MPI_Win_delete_attr_function *win_delete_attr_fn, int *win_keyval,
                          void *extra_state)
{
    return create_keyval(KIND_WIN, (attr_copy_function *)win_copy_attr_fn,
                         (attr_delete_function *)win_delete_attr_fn, win_keyval, extra_state);
}

int api_win_free_keyval(int *win_keyval)
{
    return free_keyval(KIND_WIN, win_keyval);
}

int api_win_set_attr(MPI_Win win, int win_keyval, void *attribute_val)
{
    return set_attribute(win, KIND_WIN, win_keyval, attribute_val);
}

int api_win_get_attr(MPI_Win win, int win_keyval, void *attribute_val, int *flag)
{
    return get_attribute(win, KIND_WIN, win_keyval, attribute_val, flag);
}

int api_win_delete_attr(MPI_Win win, int win_keyval)
{
    return delete_attribute(win, KIND_WIN, win_keyval);
}

int api_type_create_keyval(MPI_Type_copy_attr_function *type_copy_attr_fn,
                           MPI_Type_delete_attr_function *type_delete_attr_fn, int *type_keyval,
                           void *extra_state)
{
    return create_keyval(KIND_DATATYPE, (attr_copy_function *)type_copy_attr_fn,
                         (attr_delete_function *)type_delete_attr_fn, type_keyval, extra_state);
}

int api_type_free_keyval(int *type_keyval)
{
    return free_keyval(KIND_DATATYPE, type_keyval);
}

int api_type_set_attr(MPI_Datatype datatype, int type_keyval, void *attribute_val)
{
    return set_attribute(datatype, KIND_DATATYPE, type_keyval, attribute_val);
}

int api_type_get_attr(MPI_Datatype datatype, int type_keyval, void *attribute_val, int *flag)
{
    return get_attribute(datatype, KIND_DATATYPE, type_keyval, attribute_val, flag);
}

int api_type_delete_attr(MPI_Datatype datatype, int type_keyval)
{
    return delete_attribute(datatype, KIND_DATATYPE, type_keyval);
}
