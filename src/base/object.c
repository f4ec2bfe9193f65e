/* The handle table and the pools. object.h has the rules. */
#include "src/base/object.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREDEFINED_HANDLES 768 /* the ABI's highest is below this */
#define RESERVED_HANDLES 4096
#define NEXT_GENERATION ((uintptr_t)1 << HANDLE_INDEX_BITS)
#define INT_FORM_MASK 0x7fffffff

struct handle_entry *handle_table;
uint32_t handle_count;
static uint32_t handle_capacity;

static const struct {
    const char *label;
    int error_class;
    const void *null_handle;
    const char *null_name;
    enum parameter_kind parameter;
} kinds[] = {
    [KIND_NONE] = {"the object", MPI_ERR_ARG, NULL, "null", PARAMETER_NUMBER},
    [KIND_COMM] = {"the communicator", MPI_ERR_COMM, MPI_COMM_NULL, "MPI_COMM_NULL",
                   PARAMETER_COMM},
    [KIND_DATATYPE] = {"the datatype", MPI_ERR_TYPE, MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL",
                       PARAMETER_DATATYPE},
    [KIND_ERRHANDLER] = {"the error handler", MPI_ERR_ERRHANDLER, MPI_ERRHANDLER_NULL,
                         "MPI_ERRHANDLER_NULL", PARAMETER_ERRHANDLER},
    [KIND_FILE] = {"the file", MPI_ERR_FILE, MPI_FILE_NULL, "MPI_FILE_NULL", PARAMETER_FILE},
    [KIND_GROUP] = {"the group", MPI_ERR_GROUP, MPI_GROUP_NULL, "MPI_GROUP_NULL", PARAMETER_GROUP},
    [KIND_INFO] = {"the info object", MPI_ERR_INFO, MPI_INFO_NULL, "MPI_INFO_NULL", PARAMETER_INFO},
    [KIND_KEYVAL] = {"the keyval", MPI_ERR_KEYVAL, NULL, "MPI_KEYVAL_INVALID", PARAMETER_NUMBER},
    [KIND_MESSAGE] = {"the message", MPI_ERR_REQUEST, MPI_MESSAGE_NULL, "MPI_MESSAGE_NULL",
                      PARAMETER_MESSAGE},
    [KIND_OP] = {"the operator", MPI_ERR_OP, MPI_OP_NULL, "MPI_OP_NULL", PARAMETER_OP},
    [KIND_REQUEST] = {"the request", MPI_ERR_REQUEST, MPI_REQUEST_NULL, "MPI_REQUEST_NULL",
                      PARAMETER_REQUEST},
    [KIND_SESSION] = {"the session", MPI_ERR_SESSION, MPI_SESSION_NULL, "MPI_SESSION_NULL",
                      PARAMETER_SESSION},
    [KIND_WIN] = {"the window", MPI_ERR_WIN, MPI_WIN_NULL, "MPI_WIN_NULL", PARAMETER_WIN},
    [KIND_TOOL] = {"the tool handle", MPI_ERR_ARG, NULL, "null", PARAMETER_NUMBER},
};

const char *kind_noun(enum object_kind kind)
{
    return kinds[kind].label + strlen("the ");
}

static uint32_t index_of(const void *handle)
{
    return (uintptr_t)handle & HANDLE_INDEX_MASK;
}

const char *object_label(const struct object *object)
{
    bool named = object->name && object->name[0];
    return named ? object->name : kinds[handle_table[index_of(object->handle)].kind].label;
}

void object_set_name(struct object *object, const char *name)
{
    free(object->name);
    object->name = name ? format_string("%.*s", MPI_MAX_OBJECT_NAME - 1, name) : NULL;
}

static void extend_table(uint32_t count)
{
    if (count > HANDLE_INDEX_MASK)
        die("more than %u MPI objects and requests are alive at once", HANDLE_INDEX_MASK);
    if (count > handle_capacity) {
        handle_capacity = count + count / 4;
        handle_table = reallocate(handle_table, handle_capacity, sizeof *handle_table);
    }
    if (count > handle_count) {
        memset(&handle_table[handle_count], 0, (count - handle_count) * sizeof *handle_table);
        handle_count = count;
    }
}

void object_predefine(struct object *object, enum object_kind kind, void *handle, const char *name)
{
    extend_table(PREDEFINED_HANDLES);
    object->handle = handle;
    object->references = object->handles = 1;
    object_set_name(object, name);
    handle_table[index_of(handle)] =
        (struct handle_entry){.live_handle = (uintptr_t)handle, .object = object, .kind = kind};
}

static COLD void grow_pool(struct pool *pool)
{
    uint32_t index = MAX(handle_count, PREDEFINED_HANDLES);
    extend_table(index + 1);
    struct object *object = allocate(1, pool->size);
    object->handle = (void *)(uintptr_t)index;
    object->pool = pool;
    handle_table[index] = (struct handle_entry){.object = object, .kind = pool->kind};
    pool->first_free = index;
}

static uintptr_t successor(uintptr_t handle)
{
    handle += NEXT_GENERATION;
    /* The int form, too, must stay clear of the numbers that the ABI reserves. */
    return (handle & INT_FORM_MASK) < NEXT_GENERATION ? handle + NEXT_GENERATION : handle;
}

void *object_new_uncleared(struct pool *pool)
{
    if (UNLIKELY(!pool->first_free))
        grow_pool(pool);
    struct handle_entry *entry = &handle_table[pool->first_free];
    pool->first_free = entry->next_free;

    struct object *object = entry->object;
    entry->live_handle = successor((uintptr_t)object->handle);
    object->handle = (void *)entry->live_handle;
    object->references = object->handles = 1;
    object->created = current_site();
    return object;
}

void *object_new(struct pool *pool)
{
    struct object *object = object_new_uncleared(pool);
    memset(object + 1, 0, pool->size - sizeof *object);
    return object;
}

void *object_new_internal(struct pool *pool)
{
    struct object *object = object_new(pool);
    object->handles = 0;
    handle_table[index_of(object->handle)].live_handle = 0;
    return object;
}

void object_destroy(struct object *object)
{
    struct pool *pool = object->pool;
    if (!pool)
        return;
    if (pool->destroy)
        pool->destroy(object);
    if (UNLIKELY(object->name || object->errhandler)) {
        object_set_name(object, NULL);
        object_release(object->errhandler);
        object->errhandler = NULL;
    }
    uint32_t index = index_of(object->handle);
    handle_table[index].next_free = pool->first_free;
    pool->first_free = index;
}

void *object_publish(struct object *object)
{
    if (!object_is_predefined(object)) {
        ASSERT(object->references > 0 && object->references >= object->handles);
        object->references++;
        object->handles++;
        handle_table[index_of(object->handle)].live_handle = (uintptr_t)object->handle;
    }
    return object->handle;
}

void object_withdraw(struct object *object)
{
    if (object_is_predefined(object))
        return;
    if (--object->handles == 0) {
        struct handle_entry *entry = &handle_table[index_of(object->handle)];
        entry->live_handle = 0;
        entry->freed = current_site();
    }
    object_release(object);
}

/* The entry that a handle points to, if an object ever lived there. */
static const struct handle_entry *entry_of(const void *handle)
{
    uint32_t index = index_of(handle);
    return index < handle_count && handle_table[index].object ? &handle_table[index] : NULL;
}

int handle_to_int(const void *handle)
{
    return (int)((uintptr_t)handle & INT_FORM_MASK);
}

void *handle_from_int(int number)
{
    void *handle = (void *)(uintptr_t)(unsigned)number;
    if (number < RESERVED_HANDLES)
        return handle;
    const struct handle_entry *entry = entry_of(handle);
    return entry && handle_to_int(entry->object->handle) == number ? entry->object->handle : handle;
}

static const char *item_holding(const void *handle, const MPI_Request *requests, int64_t count)
{
    static char name[48];
    int index = 0;
    while (index < count - 1 && requests[index] != handle)
        index++;
    snprintf(name, sizeof name, "array_of_requests[%d]", index);
    return name;
}

/* The name of the current call's argument that holds this handle, or points to it. */
static const char *argument_holding(const void *handle, enum object_kind kind)
{
    const struct call *call = this_thread.call;
    for (int i = 0; call && i < site_info(call->site)->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        const void *value = call->arguments[i].pointer;
        if (parameter->kind == PARAMETER_REQUEST && parameter->is_array && kind == KIND_REQUEST)
            return item_holding(handle, value, call->arguments[0].number);
        if (parameter->kind < PARAMETER_COMM || parameter->kind != kinds[kind].parameter ||
            !parameter->is_read || parameter->is_array)
            continue;
        if (parameter->is_written && value)
            value = *(void *const *)value;
        if (value == handle)
            return parameter->name;
    }
    return kinds[kind].label;
}

/* The current call's rank or tag that is such a handle, or null. Fortran's handles are integers. */
static const char *number_that_is_handle(enum object_kind kind)
{
    const struct call *call = this_thread.call;
    for (int i = 0; call && call->arguments && i < site_info(call->site)->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        if ((parameter->kind == PARAMETER_RANK || parameter->kind == PARAMETER_TAG) &&
            !parameter->is_written && object_find(call->arguments[i].pointer, kind))
            return parameter->name;
    }
    return NULL;
}

int object_refuse(const void *handle, enum object_kind kind)
{
    const char *argument = argument_holding(handle, kind);
    const char *noun = kind_noun(kind);
    int error_class = kinds[kind].error_class;
    if (handle == kinds[kind].null_handle)
        return fail_by(kind == KIND_COMM ? MISTAKE_NULL_COMM : MISTAKE_UNKNOWN, error_class,
                       "%s is %s, but this call needs a valid %s", argument, kinds[kind].null_name,
                       noun);

    const struct handle_entry *entry = entry_of(handle);
    uintptr_t number = (uintptr_t)handle;
    uintptr_t newest = entry ? (uintptr_t)entry->object->handle : 0;
    if (entry && entry->live_handle == number)
        return fail(error_class, "%s must be a valid %s, but is the handle of %s", argument, noun,
                    object_label(entry->object));
    if (!entry || entry->kind != kind || number < NEXT_GENERATION || number > newest) {
        const char *other = number_that_is_handle(kind);
        return fail_by(kind == KIND_REQUEST ? MISTAKE_UNSET_REQUEST : MISTAKE_UNKNOWN, error_class,
                       "%s is 0x%" PRIxPTR ", which is not the handle of any %s%s%s%s", argument,
                       number, noun, other ? ", but " : "", other ? other : "",
                       other ? " is one; are the two swapped?"
                             : "; was it ever set, and is it in the right place?");
    }

    record_error(error_class, "%s is no longer a valid %s: it has been %s", argument, noun,
                 kind == KIND_REQUEST ? "completed or freed" : "freed");
    if (number == newest)
        error_relate("it was created by", THIS_PROCESS, entry->object->created);
    if (number == newest || (entry->live_handle && successor(number) == newest))
        error_relate("it was freed by", THIS_PROCESS, entry->freed);
    return error_class;
}

/* So that a leak checker shows the program's own leaks, and none of ours. */
__attribute__((destructor(200))) static void free_pools(void)
{
    if (this_thread.call)
        return;
    for (uint32_t index = 0; index < handle_count; index++) {
        struct object *object = handle_table[index].object;
        /* A keyval that is kept to the end is no mistake. */
        if (object && object->references && handle_table[index].kind == KIND_KEYVAL) {
            object_destroy(object);
            free(object);
        } else if (object && object_is_predefined(object)) {
            object_set_name(object, NULL);
        } else if (object && object->references == 0) {
            free(object);
        }
    }
    free(handle_table);
    handle_table = NULL;
    handle_count = handle_capacity = 0;
}
