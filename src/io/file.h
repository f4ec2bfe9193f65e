/* Open files. Each rank has its own descriptor of one POSIX file, and buffers nothing.
 *
 * The functions marked collective give every rank the same result.
 */
#ifndef CHALK_IO_FILE_H
#define CHALK_IO_FILE_H

#include "comm/comm.h"
#include "src/io/view.h"
#include "src/shm/heap.h"

struct file {
    struct object object;
    struct comm *comm; /* its own duplicate */
    char *path;
    char *doomed_path; /* rank 0's absolute path, for MPI_MODE_DELETE_ON_CLOSE */
    int descriptor;
    int amode;
    bool readable; /* the descriptor is, even if `amode` is not: sieving needs that */
    bool atomic;
    struct info *hints;
    struct view view;
    MPI_Offset pointer;           /* in etypes */
    shared_offset shared_pointer; /* an atomic64, in etypes */

    struct {
        call_site begun; /* 0 unless a split collective call is under way */
        int how;
        MPI_Count bytes;
    } split;

    char *scratch;         /* for src/io/access.c; made on first use */
    shared_offset windows; /* for src/io/exchange.c; likewise */
    size_t windows_size;
};

/* Collective. Gives the library one reference, and no handle. */
int file_open(struct comm *comm, const char *path, int amode, const struct info *hints,
              struct file **result);

/* Collective. The file is closed even if this fails. The caller still releases the object. */
int file_close(struct file *file);

int file_delete(const char *path);
int file_size(const struct file *file, MPI_Offset *size);

/* All collective. */
int file_resize(struct file *file, MPI_Offset size, bool preallocate);
int file_sync(struct file *file);
int file_set_atomic(struct file *file, bool atomic);
int file_set_view(struct file *file, struct view *view); /* takes it over, unless this fails */
int file_seek_shared(struct file *file, MPI_Offset offset, int whence);

int file_seek(struct file *file, MPI_Offset offset, int whence);

static inline atomic64 *file_shared_pointer(const struct file *file)
{
    return shared_at(file->shared_pointer);
}

/* The error that errno stands for. `action` completes "could not ... PATH". */
COLD int system_failure(const char *action, const char *path);

/* Collective: if any rank passes an error, all return one. */
int file_agree(struct file *file, int error);

#endif
