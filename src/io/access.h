/* Reading and writing through a view.
 *
 * An access whose runs in the file are long takes a system call for each. Short runs are sieved: a
 * whole stretch of the file is read, and for a write changed and written back. So that this never
 * undoes another's write, every write holds a POSIX record lock on the part that it is at. When
 * ranks interleave short runs in a collective call, they assemble the file in shared memory
 * instead.
 */
#ifndef CHALK_IO_ACCESS_H
#define CHALK_IO_ACCESS_H

#include "src/io/file.h"

/* What sets the calls apart. With neither AT_OFFSET nor SHARED, one uses the rank's own pointer. */
enum access_flags {
    READING = 0,
    WRITING = 1,
    AT_OFFSET = 2,
    SHARED = 4,   /* uses the shared pointer; in rank order, if TOGETHER */
    TOGETHER = 8, /* collective, and free to wait for the other ranks */
};

/* Does any read or write, and moves the pointer that it uses. Sets `*bytes` to how much of `data`
 * was read or written. `offset` counts only with AT_OFFSET. */
int file_access(struct file *file, int how, MPI_Offset offset, const struct buffer *data,
                MPI_Count *bytes);

/* The rest is private to this folder. */

/* For one system call: large enough to pay, and fits a cache. */
#define STRETCH_BYTES (256 * 1024)

/* A system call costs about as much as moving this many more bytes in one. */
#define CALL_COST_BYTES 20480

/* Data in the form that the file stores, and its place in the view. */
struct access {
    struct file *file;
    bool writing;
    struct buffer memory;
    MPI_Count position, end;
    MPI_Count reached; /* the position up to which it is done: short of `end` at the file's end */
};

/* Whether each byte is further on in the file than the last. */
bool access_ascends(const struct access *access);

/* Copies positions `from` to `to` between memory and a copy of the file that starts at `offset`. */
void access_copy(const struct access *access, MPI_Count from, MPI_Count to, char *stretch,
                 MPI_Offset offset);

int access_alone(struct access *access);
int access_together(struct access *access);

/* Whole system calls. `*got` is less than `bytes` only at the file's end. */
int read_stretch(const struct file *file, MPI_Offset offset, char *data, size_t bytes, size_t *got);
int write_stretch(const struct file *file, MPI_Offset offset, const char *data, size_t bytes);

/* Reads into the file's scratch memory, with zeros past the file's end. */
int read_to_change(struct file *file, MPI_Offset offset, size_t bytes);

/* `kind` is F_RDLCK, F_WRLCK or F_UNLCK. Never wait for another rank while holding a lock.
 * False if the file system has no locks. */
bool lock_stretch(const struct file *file, short kind, MPI_Offset offset, MPI_Offset bytes);

/* Memory for a stretch that starts at `offset`, for use between two waits. */
char *file_scratch(struct file *file, MPI_Offset offset);

#endif
