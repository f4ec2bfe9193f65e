/* Pipes, FIFOs and terminals: files whose bytes can only come and go in order.
 *
 * The position that an access took from the shared pointer is its ticket, and it runs when all
 * before it are done. The other end may keep it waiting for ever, and may be a rank of this job. So
 * descriptors never block, and a progress hook moves what it can while the rank waits for anything.
 */
#ifndef CHALK_IO_STREAM_H
#define CHALK_IO_STREAM_H

#include "io/access.h"

struct stream_access {
    struct link link;
    struct file_access *access;
    void (*done)(struct stream_access *);
    bool over, cancelled;
    int error_number;
};

/* `done` may be null. It may run before this returns, and may free both records. */
void stream_start(struct stream_access *stream, struct file_access *access,
                  void (*done)(struct stream_access *));
void stream_wait(struct stream_access *stream);

/* If no data has moved yet, the access will end as soon as it has its turn. */
void stream_cancel(struct stream_access *stream);

/* Of an access that is over, or of a zeroed record. */
int stream_result(const struct stream_access *stream);

/* As open(2), but the rank makes progress while it waits for the other end. Call it without the
 * library's lock. */
int stream_open_fifo(const char *path, int flags);

#endif
