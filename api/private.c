/* The bindings' private interface. Each function enters as the MPI call that it stands for. */
#pragma GCC visibility push(default)
#include "bindings/chalk_private.h"
#pragma GCC visibility pop

#include "api/arguments.h"
#include "api/entry.h"
#include "attr/attr.h"
#include "call_ids.h"
#include "comm/comm.h"
#include "comm/topology.h"
#include "instruments/check/memory.h"
#include "src/base/errhandler.h"
#include "src/base/settings.h"
#include "src/base/threads.h"
#include "src/p2p/request.h"
#include "src/p2p/status.h"
#include "src/shm/cleanup.h"
#include "src/type/op.h"

#include <stdlib.h>

_Static_assert((int)CHALK_ADDRESS == ATTR_ADDRESS && (int)CHALK_INT == ATTR_INT, "forms differ");

static const struct {
    enum object_kind kind;
    int call_errhandler, create_errhandler, create_keyval, set_attr, get_attr;
} calls_of[] = {
    [CHALK_COMM] = {KIND_COMM, CALL_ID_COMM_CALL_ERRHANDLER, CALL_ID_COMM_CREATE_ERRHANDLER,
                    CALL_ID_COMM_CREATE_KEYVAL, CALL_ID_COMM_SET_ATTR, CALL_ID_COMM_GET_ATTR},
    [CHALK_DATATYPE] = {KIND_DATATYPE, 0, 0, CALL_ID_TYPE_CREATE_KEYVAL, CALL_ID_TYPE_SET_ATTR,
                        CALL_ID_TYPE_GET_ATTR},
    [CHALK_WIN] = {KIND_WIN, CALL_ID_WIN_CALL_ERRHANDLER, CALL_ID_WIN_CREATE_ERRHANDLER,
                   CALL_ID_WIN_CREATE_KEYVAL, CALL_ID_WIN_SET_ATTR, CALL_ID_WIN_GET_ATTR},
    [CHALK_FILE] = {KIND_FILE, CALL_ID_FILE_CALL_ERRHANDLER, CALL_ID_FILE_CREATE_ERRHANDLER, 0, 0,
                    0},
    [CHALK_SESSION] = {KIND_SESSION, CALL_ID_SESSION_CALL_ERRHANDLER,
                       CALL_ID_SESSION_CREATE_ERRHANDLER, 0, 0, 0},
};

void chalk_note_section(void *copy, size_t bytes)
{
    memory_note_section(copy, bytes);
}

void chalk_note_array(void *copy, const void *original, size_t item_bytes)
{
    if (UNLIKELY(settings.check))
        memory_note_array(copy, original, item_bytes);
}

void chalk_set_site(const void *return_address)
{
    this_thread.next_site = (uintptr_t)return_address;
}

uint64_t chalk_intern_site(const char *text)
{
    if (!self)
        return 0;
    threads_lock();
    shared_offset copy = cleanup_add_text(self->world, text);
    threads_unlock();
    return copy;
}

void chalk_set_text_site(uint64_t interned)
{
    this_thread.next_site = interned ? SITE_IS_TEXT | interned : 0;
}

void chalk_show_numbers(int (*rank)(int), int (*tag)(int))
{
    rank_as_passed = rank;
    tag_as_passed = tag;
}

int chalk_create_keyval(enum chalk_kind kind, enum chalk_form form, chalk_copy_function *copy,
                        chalk_delete_function *discard, void *context, void (*release)(void *),
                        int *keyval)
{
    const union argument arguments[] = {{.number = (intptr_t)copy},
                                        {.number = (intptr_t)discard},
                                        {.pointer = keyval},
                                        {.pointer = context}};
    struct call call;
    int error =
        call_enter(&call, calls_of[kind].create_keyval, arguments, __builtin_return_address(0));
    if (!error)
        *keyval = keyval_create(&(struct keyval_spec){calls_of[kind].kind, (enum attr_form)form,
                                                      copy, discard, context, release});
    return call_leave(&call, error);
}

int chalk_set_attr(enum chalk_kind kind, void *handle, int keyval, MPI_Aint value,
                   enum chalk_form form)
{
    const union argument arguments[] = {{.pointer = handle}, {.number = keyval}, {.number = value}};
    struct call call;
    struct object *object;
    int error = call_enter(&call, calls_of[kind].set_attr, arguments, __builtin_return_address(0));
    if (!error)
        error = RESOLVE(handle, calls_of[kind].kind, &object);
    if (!error)
        error = attr_set(object, calls_of[kind].kind, keyval, value, (enum attr_form)form);
    return call_leave(&call, error);
}

static int read_attribute(void *handle, enum object_kind kind, int keyval, MPI_Aint *value,
                          int *flag)
{
    struct object *object;
    struct attribute *attribute;
    TRY(RESOLVE(handle, kind, &object));
    TRY(attr_get(object, kind, keyval, &attribute));
    *flag = attribute != NULL;
    if (attribute)
        *value = attribute->value;
    return MPI_SUCCESS;
}

int chalk_get_attr(enum chalk_kind kind, void *handle, int keyval, MPI_Aint *value, int *flag)
{
    const union argument arguments[] = {
        {.pointer = handle}, {.number = keyval}, {.pointer = value}, {.pointer = flag}};
    struct call call;
    int error = call_enter(&call, calls_of[kind].get_attr, arguments, __builtin_return_address(0));
    if (!error)
        error = read_attribute(handle, calls_of[kind].kind, keyval, value, flag);
    return call_leave(&call, error);
}

int chalk_create_errhandler(enum chalk_kind kind, chalk_errhandler_function *function,
                            void *context, void (*release)(void *), MPI_Errhandler *errhandler)
{
    const union argument arguments[] = {{.number = (intptr_t)function}, {.pointer = errhandler}};
    struct call call;
    int error =
        call_enter(&call, calls_of[kind].create_errhandler, arguments, __builtin_return_address(0));
    if (!error)
        *errhandler = errhandler_create(&(struct errhandler_spec){.kind = calls_of[kind].kind,
                                                                  .with_context = function,
                                                                  .context = context,
                                                                  .release = release});
    return call_leave(&call, error);
}

int chalk_create_op(chalk_op_function *function, int commute, void *context,
                    void (*release)(void *), MPI_Op *op)
{
    const union argument arguments[] = {
        {.number = (intptr_t)function}, {.number = commute}, {.pointer = op}};
    struct call call;
    int error = call_enter(&call, CALL_ID_OP_CREATE, arguments, __builtin_return_address(0));
    if (!error) {
        struct op *made = op_new(commute);
        made->context_function = function;
        made->context = context;
        made->destroy_context = release;
        *op = made->object.handle;
    }
    return call_leave(&call, error);
}

struct comm_shape {
    int rank, peers, sources, destinations;
};

static struct comm_shape shape_of(MPI_Comm handle)
{
    struct comm_shape shape = {.rank = MPI_UNDEFINED};
    threads_lock();
    const struct comm *comm = object_find(handle, KIND_COMM);
    const struct topology *topology = comm ? comm->topology : NULL;
    if (comm)
        shape = (struct comm_shape){comm->group->rank, comm->context.size,
                                    topology ? topology->sources.count : 0,
                                    topology ? topology->destinations.count : 0};
    threads_unlock();
    return shape;
}

int chalk_count_peers(MPI_Comm comm)
{
    return shape_of(comm).peers;
}

int chalk_count_sources(MPI_Comm comm)
{
    return shape_of(comm).sources;
}

int chalk_count_destinations(MPI_Comm comm)
{
    return shape_of(comm).destinations;
}

int chalk_is_root(MPI_Comm comm, int root)
{
    return root >= 0 && shape_of(comm).rank == root;
}

void chalk_raise(enum chalk_kind kind, void *handle, int error_class, const char *sentence)
{
    const union argument arguments[] = {{.pointer = handle}, {.number = error_class}};
    struct call call;
    int error =
        call_enter(&call, calls_of[kind].call_errhandler, arguments, __builtin_return_address(0));
    call_leave(&call,
               error ? error : fail_by(MISTAKE_SEEN_BY_BINDING, error_class, "%s", sentence));
}

/* A followed request gets a kind of its own, which wraps the one that it had. */
struct followed {
    struct request_kind kind;
    const struct request_kind *inner;
    chalk_follower *follower;
    void *context;
    bool is_running; /* and the follower has not heard of its completion */
};

static struct followed *followed_of(const struct request *request)
{
    return CONTAINER_OF(request->kind, struct followed, kind);
}

static void tell_completion(struct followed *followed)
{
    if (followed->is_running)
        followed->follower(followed->context, CHALK_COMPLETED);
    followed->is_running = false;
}

static int start_followed(struct request *request)
{
    struct followed *followed = followed_of(request);
    followed->follower(followed->context, CHALK_STARTING);
    followed->is_running = true;
    return followed->inner->start(request);
}

static int followed_result(struct request *request, MPI_Status *status)
{
    struct followed *followed = followed_of(request);
    int error = MPI_SUCCESS;
    if (followed->inner->result)
        error = followed->inner->result(request, status);
    else
        status_fill_empty(status);
    tell_completion(followed);
    return error;
}

static void destroy_followed(struct request *request)
{
    struct followed *followed = followed_of(request);
    request->kind = followed->inner;
    if (request->kind->destroy)
        request->kind->destroy(request);
    tell_completion(followed); /* if it was freed while active */
    followed->follower(followed->context, CHALK_ENDED);
    free(followed);
}

void chalk_follow_request(MPI_Request handle, chalk_follower *follower, void *context)
{
    threads_lock();
    struct request *request = object_find(handle, KIND_REQUEST);
    struct followed *followed = allocate(1, sizeof(*followed));
    *followed =
        (struct followed){*request->kind, request->kind, follower, context, request->active};
    followed->kind.start = start_followed;
    followed->kind.result = followed_result;
    followed->kind.destroy = destroy_followed;
    request->kind = &followed->kind;
    threads_unlock();
}

void chalk_copy(void *to, const void *from, MPI_Count count, MPI_Datatype datatype, size_t bytes)
{
    threads_lock();
    struct type *type = object_find(datatype, KIND_DATATYPE);
    if (type && type->committed) {
        struct buffer target = {to, count, type}, source = {(char *)from, count, type};
        buffer_copy(&target, &source, MIN(bytes, buffer_bytes(&source)));
    }
    threads_unlock();
}

struct parcel {
    atomic64 readers;
    size_t size;
    char contents[];
};

uint64_t chalk_parcel_new(size_t bytes, int readers)
{
    size_t size = sizeof(struct parcel) + bytes;
    threads_lock();
    shared_offset number = shared_allocate(size);
    if (number) {
        struct parcel *parcel = shared_at(number);
        parcel->size = size;
        store_release(&parcel->readers, (uint64_t)readers);
    }
    threads_unlock();
    return number;
}

void *chalk_parcel_contents(uint64_t parcel)
{
    threads_lock();
    struct parcel *record = shared_at(parcel);
    threads_unlock();
    return record->contents;
}

void chalk_parcel_close(uint64_t parcel)
{
    threads_lock();
    struct parcel *record = shared_at(parcel);
    if (fetch_add(&record->readers, (uint64_t)-1) == 1)
        shared_free(parcel, record->size);
    threads_unlock();
}
