/* Reading and writing through a view.
 *
 * An access whose runs in the file are long takes a system call for each. Short runs are sieved out
 * of a whole stretch for a read, and stored through a mapping for a write, which so changes only
 * its own bytes. When ranks interleave short runs in a collective call, they assemble the file in
 * shared memory instead. A pipe or terminal has a way of its own, in stream.h.
 *
 * Data moves without the library's lock. So an access has its own copy of the view and its own
 * workspace, and meanwhile reads only those parts of the file's record that never change.
 */
#ifndef CHALK_IO_ACCESS_H
#define CHALK_IO_ACCESS_H

#include "io/file.h"
#include "io/mapping.h"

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

/* The same for a nonblocking call, which is never TOGETHER. Only a stream leaves work for later:
 * any other file's is a copy to or from the kernel's cache. */
int file_access_start(struct file *file, int how, MPI_Offset offset, const struct buffer *data,
                      MPI_Request *handle);

/* The rest is private to this folder. */

/* For one system call: large enough to pay, and fits a cache. */
#define STRETCH_BYTES (256 * 1024)

/* A system call costs about as much as moving this many more bytes in one. */
#define CALL_COST_BYTES 20480

#define PAGE_BYTES 4096

/* What one access at a time works with. A file keeps them until it is closed. */
struct workspace {
    struct workspace *next;
    char *scratch;
    struct mapping mapping;
};

void workspaces_free(struct workspace *first);

/* Data in the form that the file stores, and its place in the view. */
struct file_access {
    struct file *file;
    struct view view;
    struct workspace *workspace;
    bool writing;
    struct buffer memory;
    MPI_Count position, end;
    MPI_Count reached; /* the position up to which it is done: short of `end` at the file's end */
    enum {
        MAPPING_UNTRIED,
        MAPPING_EVEN,
        MAPPING_PATCHY,
        MAPPING_FAILED
    } mapping;
};

/* Whether each byte is further on in the file than the last. */
bool access_ascends(const struct file_access *access);

/* Copies positions `from` to `to` between memory and a copy of the file that starts at `offset`. */
void access_copy(const struct file_access *access, MPI_Count from, MPI_Count to, char *stretch,
                 MPI_Offset offset);

int access_alone(struct file_access *access);
int access_together(struct file_access *access);

/* Whole system calls. `*got` is less than `bytes` only at the file's end. */
int read_stretch(const struct file *file, MPI_Offset offset, char *data, size_t bytes, size_t *got);
int write_stretch(const struct file *file, MPI_Offset offset, const char *data, size_t bytes);

#endif
