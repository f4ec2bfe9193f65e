/* Writing short runs through a shared mapping of the file.
 *
 * A system call for each run is slow, and writing back a whole stretch would undo what others write
 * between the runs. A store into the kernel's cache is fast, and changes only its own bytes.
 *
 * A store cannot return an error: a full disk, or a file that somebody cuts short, raises SIGBUS.
 * No reservation rules that out, so it is caught. The caller then writes the same bytes with
 * pwrite, which succeeds or tells the cause.
 */
#ifndef CHALK_IO_MAPPING_H
#define CHALK_IO_MAPPING_H

#include "mpi.h"
#include "src/base/support.h"

/* A mapping shows one part of the file, of this size and alignment. */
#define MAPPING_BYTES ((MPI_Offset)64 << 20)

/* Kept between calls, since a page's first store costs far more than later ones. Starts zeroed. */
struct mapping {
    char *start; /* or null */
    MPI_Offset offset;
    bool patchy;
};

/* Bytes that the file already has, within one part. */
struct patch {
    MPI_Offset offset;
    size_t bytes;
    bool patchy; /* pages in it or next to it that get no store must stay holes */
    void (*store)(char *first_byte, const void *argument);
    const void *argument;
};

/* Whether the file is open for reading and writing, and stores into it are as good as writes.
 * `is_unique` promises that nobody outside this machine has it open. */
bool mapping_suits(int descriptor, bool is_unique);

/* Finds space on the disk for a range at once, which is faster than page by page. */
void mapping_reserve(int descriptor, MPI_Offset first, MPI_Offset end);

/* False if the patch was not stored, or only in part. */
bool mapping_store(struct mapping *mapping, int descriptor, const struct patch *patch);

void mapping_drop(struct mapping *mapping);

#endif
