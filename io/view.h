/* A view is the part of a file that a rank sees: copies of its filetype, tiled from a displacement.
 *
 * So a view is a buffer whose memory is the file. A position is a byte of that buffer's packed
 * form; an offset is a byte of the file.
 */
#ifndef CHALK_IO_VIEW_H
#define CHALK_IO_VIEW_H

#include "io/datarep.h"

struct view {
    MPI_Offset displacement;
    struct type *etype, *filetype; /* retained, as the user gave them */
    const struct datarep *datarep;
    struct type *tile;    /* retained: the filetype as the file stores it */
    MPI_Count etype_size; /* as the file stores it */
};

/* Checks the types against each other. Whatever the result, view_clear undoes it. */
int view_init(struct view *view, MPI_Offset displacement, struct type *etype, struct type *filetype,
              const struct datarep *datarep, bool writable);
void view_clear(struct view *view);

/* The caller clears the copy too. */
struct view view_copy(const struct view *view);

/* The position of etype number `index`. Fails if `bytes` more bytes would pass the largest offset.
 */
int view_locate(const struct view *view, MPI_Offset index, MPI_Count bytes, MPI_Count *position);

/* The view up to position `end`, with file offset 0 at address `origin`. */
struct buffer view_buffer(const struct view *view, MPI_Count end, uintptr_t origin);

MPI_Offset view_offset(const struct view *view, MPI_Count position);

/* The first position from `low` to `high` whose offset is at least `offset`; `high` if none is. */
MPI_Count view_search(const struct view *view, MPI_Offset offset, MPI_Count low, MPI_Count high);

/* The number of the first etype that starts at or after the end of a file of `size` bytes. */
MPI_Offset view_end(const struct view *view, MPI_Offset size);

#endif
