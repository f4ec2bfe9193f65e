/* What every read and write does first and last: convert its data, and find its place. */
#include "src/io/access.h"

#include <inttypes.h>
#include <stdlib.h>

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
static int place(struct access *access, int how, MPI_Offset index, MPI_Count bytes)
{
    struct file *file = access->file;
    MPI_Offset etypes = bytes / file->view.etype_size;
    if (how & SHARED && how & TOGETHER)
        TRY(take_turn(file, etypes, &index));
    else if (how & SHARED)
        index = (MPI_Offset)fetch_add(file_shared_pointer(file), etypes);
    else if (!(how & AT_OFFSET))
        index = file->pointer;
    TRY(view_locate(&file->view, index, bytes, &access->position));
    access->reached = access->position;
    access->end = access->position + bytes;
    if (!(how & (SHARED | AT_OFFSET)))
        file->pointer += etypes;
    return MPI_SUCCESS;
}

/* Makes the access's memory a temporary buffer for the data in its stored form. */
static int stage(struct access *access, const struct buffer *data, struct type **stored,
                 void **staged)
{
    const struct datarep *datarep = access->file->view.datarep;
    TRY(datarep_layout(datarep, data->type, stored));
    MPI_Count bytes;
    if (!__builtin_mul_overflow(data->count, (*stored)->size, &bytes))
        *staged = malloc(bytes);
    if (!*staged)
        return fail(MPI_ERR_NO_MEM, "there is no memory to convert %zu bytes to or from \"%s\"",
                    buffer_bytes(data), datarep->name);
    access->memory = byte_buffer(*staged, bytes);
    return access->writing ? datarep_encode(datarep, data, *staged, bytes) : MPI_SUCCESS;
}

static int check_amount(const struct access *access)
{
    const struct view *view = &access->file->view;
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

int file_access(struct file *file, int how, MPI_Offset offset, const struct buffer *data,
                MPI_Count *bytes)
{
    const struct view *view = &file->view;
    struct access access = {.file = file, .writing = how & WRITING, .memory = *data};
    struct type *stored = NULL;
    void *staged = NULL;
    int error = MPI_SUCCESS;
    if (view->datarep->kind != DATAREP_NATIVE && buffer_bytes(data) > 0)
        error = stage(&access, data, &stored, &staged);
    if (!error)
        error = check_amount(&access);

    /* A rank that has failed still plays its part for the others, with no data. */
    bool empty = error || view->tile->size == 0;
    int placed = place(&access, how, offset, empty ? 0 : buffer_bytes(&access.memory));
    int moved = how & TOGETHER ? access_together(&access) : access_alone(&access);
    error = error ? error : placed ? placed : moved;

    *bytes = access.reached - access.position;
    if (staged && access.writing)
        *bytes = error ? 0 : buffer_bytes(data);
    else if (staged && !error)
        error = datarep_decode(view->datarep, data, stored, staged, bytes);
    object_release((struct object *)stored);
    free(staged);
    return error;
}
