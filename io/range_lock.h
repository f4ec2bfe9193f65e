/* Atomic mode's locks on ranges of files. They live in the job's shared memory, because the
 * kernel's record locks belong to the program.
 *
 * They hold among all handles of one file in the job. A holder must not wait for another rank.
 */
#ifndef CHALK_IO_RANGE_LOCK_H
#define CHALK_IO_RANGE_LOCK_H

#include "io/file.h"

/* Waits for the bytes from `first` up to `end`. Sets `*lock` to 0 unless the file is in atomic
 * mode, and range_unlock accepts that. */
int range_lock(const struct file *file, MPI_Offset first, MPI_Offset end, bool exclusive,
               shared_offset *lock);
void range_unlock(shared_offset lock);

#endif
