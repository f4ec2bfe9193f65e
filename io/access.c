/* What every read and write does first and last: convert its data, and find its place. */
#include "io/access.h"

#include "io/stream.h"
#include "src/p2p/request.h"
#include "src/p2p/status.h"

#include <inttypes.h>
#include <stdlib.h>

/* A read or write from the user's data to its result. */
struct file_operation {
    struct file_access access;
    struct stream_access stream;
    struct buffer data;  /* its type is retained */
    struct type *stored; /* with `staged`, only if the data is converted */
    void *staged;
    int error;
    MPI_Count bytes;
    bool finished;
    struct request *request;
};

/* Each rank's share of the shared pointer's advance, in rank order. */
static int take_turn(struct file *file, MPI_Offset etypes, MPI_Offset *index)
{
    struct team *team = &file->comm->team;
    int last = team->context.size - 1;
    int64_t through_mine = etypes, start = 0;
    TRY(team_scan(team, &through_mine, 1, MPI_SUM));
    if (team->context.rank == last)
        start = (int64_t)fetch_add(file_shared_pointer(file), through_mine);
    TRY(team_bcast(team, &start, sizeof start, last));
    *index = (MPI_Offset)((uint64_t)start + through_mine - etypes);
    return MPI_SUCCESS;
}

/* Sets the access's positions, and moves the pointer past them. */
static int place(struct file_access *access, int how, MPI_Offset index, MPI_Count bytes)
{
    struct file *file = access->file;
    MPI_Offset etypes = bytes / access->view.etype_size;
    if (how & SHARED && how & TOGETHER)
        TRY(take_turn(file, etypes, &index));
    else if (how & SHARED)
        index = (MPI_Offset)fetch_add(file_shared_pointer(file), etypes);
    else if (!(how & AT_OFFSET))
        index = file->pointer;
    TRY(view_locate(&access->view, index, bytes, &access->position));
    access->reached = access->position;
    access->end = access->position + bytes;
    if (!(how & (SHARED | AT_OFFSET)))
        file->pointer += etypes;
    return MPI_SUCCESS;
}

/* Makes the access's memory a temporary buffer for the data in its stored form. */
static int stage(struct file_operation *operation)
{
    struct file_access *access = &operation->access;
    const struct buffer *data = &operation->data;
    const struct datarep *datarep = access->view.datarep;
    TRY(datarep_layout(datarep, data->type, &operation->stored));
    MPI_Count bytes;
    if (!__builtin_mul_overflow(data->count, operation->stored->size, &bytes))
        operation->staged = malloc(bytes);
    if (!operation->staged)
        return fail(MPI_ERR_NO_MEM, "there is no memory to convert %zu bytes to or from \"%s\"",
                    buffer_bytes(data), datarep->name);
    access->memory = byte_buffer(operation->staged, bytes);
    return access->writing ? datarep_encode(datarep, data, operation->staged, bytes) : MPI_SUCCESS;
}

static int check_amount(const struct file_access *access)
{
    const struct view *view = &access->view;
    MPI_Count bytes = buffer_bytes(&access->memory);
    if (bytes % view->etype_size != 0)
        return fail(MPI_ERR_TYPE,
                    "the data takes %" PRId64 " bytes, but must consist of the view's etypes, of "
                    "%" PRId64 " bytes each",
                    bytes, view->etype_size);
    if (bytes > 0 && view->tile->size == 0 && access->writing)
        return fail(MPI_ERR_TYPE, "the view's filetype is empty, so it has no room for any data");
    return MPI_SUCCESS;
}

static void note_error(struct file_operation *operation, int error)
{
    if (!operation->error)
        operation->error = error;
}

/* The caller counts the access out of `file->accesses` when its data has moved. */
static void prepare(struct file_operation *operation, struct file *file, int how, MPI_Offset offset,
                    const struct buffer *data)
{
    struct file_access *access = &operation->access;
    *operation = (struct file_operation){.access = {.file = file,
                                                    .view = view_copy(&file->view),
                                                    .writing = how & WRITING,
                                                    .memory = *data},
                                         .data = *data};
    object_retain(&file->object);
    object_retain(&data->type->object);
    file->accesses++;
    if (access->view.datarep->kind != DATAREP_NATIVE && buffer_bytes(data) > 0)
        operation->error = stage(operation);
    if (!operation->error)
        operation->error = check_amount(access);

    /* A rank that has failed still plays its part for the others, with no data. */
    bool empty = operation->error || access->view.tile->size == 0;
    note_error(operation, place(access, how, offset, empty ? 0 : buffer_bytes(&access->memory)));
    file->changed |= access->writing && access->end > access->position;
}

void workspaces_free(struct workspace *first)
{
    for (struct workspace *next; first; first = next) {
        next = first->next;
        mapping_drop(&first->mapping);
        free(first->scratch);
        free(first);
    }
}

static int move_at_offsets(struct file_access *access, bool together)
{
    struct file *file = access->file;
    access->workspace = file->workspaces ? file->workspaces : allocate(1, sizeof(struct workspace));
    file->workspaces = access->workspace->next;
    int error = together ? access_together(access) : access_alone(access);
    access->workspace->next = file->workspaces;
    file->workspaces = access->workspace;
    return error;
}

/* Sets the operation's result, and frees all that it holds. */
static void finish(struct file_operation *operation)
{
    struct file_access *access = &operation->access;
    if (operation->finished)
        return;
    operation->finished = true;
    if (access->file->kind == FILE_STREAM)
        note_error(operation, stream_result(&operation->stream));
    operation->bytes = access->reached - access->position;
    if (operation->staged && access->writing)
        operation->bytes = operation->error ? 0 : (MPI_Count)buffer_bytes(&operation->data);
    else if (operation->staged && !operation->error)
        operation->error = datarep_decode(access->view.datarep, &operation->data, operation->stored,
                                          operation->staged, &operation->bytes);
    free(operation->staged);
    object_release((struct object *)operation->stored);
    object_release(&operation->data.type->object);
    view_clear(&access->view);
    object_release(&access->file->object);
}

int file_access(struct file *file, int how, MPI_Offset offset, const struct buffer *data,
                MPI_Count *bytes)
{
    struct file_operation operation;
    prepare(&operation, file, how, offset, data);
    if (file->kind == FILE_STREAM) {
        stream_start(&operation.stream, &operation.access, NULL);
        stream_wait(&operation.stream);
    } else {
        note_error(&operation, move_at_offsets(&operation.access, how & TOGETHER));
    }
    file->accesses--;
    finish(&operation);
    *bytes = operation.bytes;
    return operation.error;
}

/* ---- Requests ---- */

static int give_result(struct request *request, MPI_Status *status)
{
    struct file_operation *operation = request->detail;
    finish(operation);
    status_fill(status, MPI_ANY_SOURCE, MPI_ANY_TAG, operation->bytes);
    if (status != MPI_STATUS_IGNORE)
        status->MPI_internal[STATUS_CANCELLED] = operation->stream.cancelled;
    return operation->error;
}

/* Only an access to a stream can still be pending. */
static int cancel_operation(struct request *request)
{
    struct file_operation *operation = request->detail;
    stream_cancel(&operation->stream);
    return MPI_SUCCESS;
}

static void destroy_operation(struct request *request)
{
    finish(request->detail);
    free(request->detail);
}

static void complete_request(struct stream_access *stream)
{
    struct file_operation *operation = CONTAINER_OF(stream, struct file_operation, stream);
    operation->access.file->accesses--;
    request_complete(operation->request);
}

int file_access_start(struct file *file, int how, MPI_Offset offset, const struct buffer *data,
                      MPI_Request *handle)
{
    static const struct request_kind kind = {
        .result = give_result, .cancel = cancel_operation, .destroy = destroy_operation};
    struct file_operation *operation = allocate(1, sizeof *operation);
    prepare(operation, file, how, offset, data);
    bool is_pending = file->kind == FILE_STREAM && !operation->error;
    if (!is_pending) {
        if (!operation->error)
            operation->error = move_at_offsets(&operation->access, false);
        file->accesses--;
        finish(operation);
    }
    int error = operation->error;
    if (error) {
        free(operation);
        return error;
    }
    struct request *request = operation->request = request_new(&kind, &file->object, false);
    request->detail = operation;
    request_begin(request);
    *handle = request->object.handle;
    if (is_pending)
        stream_start(&operation->stream, &operation->access, complete_request);
    else
        request_complete(request);
    return MPI_SUCCESS;
}
