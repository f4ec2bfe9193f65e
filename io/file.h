/* Open files. Each rank has its own descriptor of one POSIX file, and buffers nothing.
 *
 * The functions marked collective give every rank the same result. All let go of the library's lock
 * around system calls that may take long.
 */
#ifndef CHALK_IO_FILE_H
#define CHALK_IO_FILE_H

#include "comm/comm.h"
#include "io/view.h"
#include "src/shm/heap.h"

struct file_identity {
    uint64_t device, inode;
};

static inline bool is_same_file(struct file_identity a, struct file_identity b)
{
    return a.device == b.device && a.inode == b.inode;
}

/* What the ranks share of an open file. */
struct file_common {
    atomic64 pointer; /* the shared one, in etypes */
    atomic64 turn;    /* of a stream: the position of the access that may go next */
    atomic64 passed;  /* of a stream: the offset of its next byte */
};

struct file {
    struct object object;
    struct comm *comm; /* its own duplicate */
    char *path;
    char *doomed_path; /* rank 0's absolute path, for MPI_MODE_DELETE_ON_CLOSE */
    int descriptor;
    int appender; /* a second one, if preallocating has needed it; or -1 */
    struct file_identity identity;
    enum {
        FILE_REGULAR,
        FILE_DEVICE, /* has offsets but no size, like /dev/null */
        FILE_STREAM  /* has neither: a pipe, a FIFO or a terminal */
    } kind;
    bool mappable;
    int amode;
    bool atomic;
    bool changed; /* by this rank */
    bool closing;
    int accesses; /* of this rank, that are under way */
    struct info *hints;
    struct view view;
    MPI_Offset pointer; /* in etypes */
    shared_offset common;

    struct {
        call_site begun; /* 0 unless a split collective call is under way */
        int how;
        MPI_Count bytes;
    } split;

    struct workspace *workspaces; /* those not in use; see access.h */
    shared_offset windows;        /* for io/exchange.c; made on first use */
    size_t windows_size;
};

/* Collective. Gives the library one reference, and no handle. */
int file_open(struct comm *comm, const char *path, int amode, const struct info *hints,
              struct file **result);

/* Collective. The file is closed even if this fails. The caller still releases the object. */
int file_close(struct file *file);

/* Takes the hints that may change while a file is open. */
void file_take_hints(struct file *file, const struct info *hints);

int file_delete(const char *path);
int file_size(const struct file *file, MPI_Offset *size);

/* All collective. */
int file_resize(struct file *file, MPI_Offset size, bool preallocate);
int file_sync(struct file *file);
int file_set_atomic(struct file *file, bool atomic);
int file_set_view(struct file *file, struct view *view); /* takes it over, unless this fails */
int file_seek_shared(struct file *file, MPI_Offset offset, int whence);

int file_seek(struct file *file, MPI_Offset offset, int whence);

static inline struct file_common *file_common(const struct file *file)
{
    return shared_at(file->common);
}

static inline atomic64 *file_shared_pointer(const struct file *file)
{
    return &file_common(file)->pointer;
}

/* Collective: if any rank passes an error, all return one. */
int file_agree(struct file *file, int error);

/* The rest is private to this folder. */

static inline bool file_is_led_here(const struct file *file)
{
    return file->comm->context.rank == 0;
}

/* The error that errno stands for. `action` completes "could not ... PATH". */
COLD int system_failure(const char *action, const char *path);

/* Collective, and a barrier. */
int file_check_same(struct file *file, int64_t value, const char *what);

/* Waits until no access of this rank is under way. */
void file_settle(struct file *file);

/* Waits for the disk. One rank's call serves all. */
int file_flush(const struct file *file);

#endif
