/* Between positions in a view and offsets in its file. */
#include "io/view.h"

#include <inttypes.h>

static bool goes_backwards(struct type *tile)
{
    struct walk walk;
    MPI_Count last = INT64_MIN;
    walk_start(&walk, &(struct buffer){NULL, 1, tile}, 0, tile->size);
    for (struct run run; walk_next(&walk, &run); last = run.offset)
        if (run.offset < last)
            return true;
    return false;
}

static int check_tile(struct type *tile, MPI_Count etype_size, bool writable)
{
    if (etype_size == 0)
        return fail(MPI_ERR_TYPE, "etype has no data, but must have at least one byte");
    if (tile->size % etype_size != 0)
        return fail(MPI_ERR_TYPE,
                    "filetype has %" PRId64
                    " bytes of data, but must consist of etypes, of %" PRId64 " bytes each",
                    tile->size, etype_size);
    if (tile->size > 0 && (tile->true_lb < 0 || tile->extent <= 0))
        return fail(MPI_ERR_IO,
                    "filetype starts at displacement %" PRId64 " and has extent %" PRId64
                    ", but must start at 0 or later and have a positive extent",
                    tile->true_lb, tile->extent);
    if (!tile->ascending && goes_backwards(tile))
        return fail(MPI_ERR_IO, "filetype has displacements that go backwards, but a view must "
                                "list them in order; reorder the data with the datatype in memory");
    if (!tile->ascending && writable)
        return fail(MPI_ERR_IO, "filetype has displacements that overlap, which is allowed only "
                                "in a file that is opened with MPI_MODE_RDONLY");
    return MPI_SUCCESS;
}

int view_init(struct view *view, MPI_Offset displacement, struct type *etype, struct type *filetype,
              const struct datarep *datarep, bool writable)
{
    *view = (struct view){displacement, etype, filetype, datarep, NULL, 0};
    object_retain(&etype->object);
    object_retain(&filetype->object);
    struct type *stored;
    TRY(datarep_layout(datarep, etype, &stored));
    view->etype_size = stored->size;
    object_release(&stored->object);
    TRY(datarep_layout(datarep, filetype, &view->tile));
    return check_tile(view->tile, view->etype_size, writable);
}

void view_clear(struct view *view)
{
    object_release((struct object *)view->etype);
    object_release((struct object *)view->filetype);
    object_release((struct object *)view->tile);
    *view = (struct view){0};
}

struct view view_copy(const struct view *view)
{
    object_retain(&view->etype->object);
    object_retain(&view->filetype->object);
    object_retain(&view->tile->object);
    return *view;
}

int view_locate(const struct view *view, MPI_Offset index, MPI_Count bytes, MPI_Count *position)
{
    const struct type *tile = view->tile;
    __int128 end = (__int128)index * view->etype_size + bytes + tile->size;
    __int128 tiles = end > INT64_MAX || tile->size == 0 ? 0 : (MPI_Count)end / tile->size;
    if (index < 0 || end > INT64_MAX ||
        tiles * tile->extent + view->displacement + tile->true_lb + tile->true_extent > INT64_MAX)
        return fail(MPI_ERR_ARG,
                    "offset %" PRId64 " of the view, with %" PRId64
                    " bytes after it, is beyond the largest possible file",
                    index, bytes);
    *position = index * view->etype_size;
    return MPI_SUCCESS;
}

struct buffer view_buffer(const struct view *view, MPI_Count end, uintptr_t origin)
{
    MPI_Count tiles = end > 0 && view->tile->size > 0 ? (end - 1) / view->tile->size + 1 : 0;
    return (struct buffer){(char *)(origin + view->displacement), tiles, view->tile};
}

MPI_Offset view_offset(const struct view *view, MPI_Count position)
{
    if (view->tile->dense)
        return view->displacement + view->tile->true_lb + (view->tile->size ? position : 0);
    struct buffer tiles = view_buffer(view, position + 1, 0);
    struct walk walk;
    walk_start(&walk, &tiles, position, 1);
    walk_refill(&walk);
    return view->displacement + walk.runs[0].offset;
}

MPI_Count view_search(const struct view *view, MPI_Offset offset, MPI_Count low, MPI_Count high)
{
    while (low < high) {
        MPI_Count middle = low + (high - low) / 2;
        if (view_offset(view, middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

MPI_Offset view_end(const struct view *view, MPI_Offset size)
{
    if (view->tile->size == 0 || size <= view->displacement)
        return 0;
    __int128 tiles = (size - view->displacement) / view->tile->extent + 1;
    MPI_Count beyond = (MPI_Count)MIN(tiles * view->tile->size, INT64_MAX / 2);
    return (view_search(view, size, 0, beyond) + view->etype_size - 1) / view->etype_size;
}
