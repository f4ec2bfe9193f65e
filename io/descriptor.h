/* Opening and closing descriptors without harm to the program's own record locks.
 *
 * Closing any descriptor of a file releases all the POSIX record locks that the process has on it.
 * So the descriptor of a file that the process may have locked is parked instead. The next open of
 * that file takes it, or a later call closes it once the locks have gone.
 */
#ifndef CHALK_IO_DESCRIPTOR_H
#define CHALK_IO_DESCRIPTOR_H

#include <sys/types.h>

/* As open(2) and close(2). Call them without the library's lock. */
int descriptor_open(const char *path, int flags, mode_t permissions);
int descriptor_close(int descriptor);

/* Closes the parked descriptors whose files are no longer locked. */
void descriptors_sweep(void);

#endif
