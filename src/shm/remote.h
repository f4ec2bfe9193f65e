/* Copies straight between two processes' private memory, where the kernel allows it.
 * Whoever calls these must have another way to move the data, for when they return false. */
#ifndef CHALK_SHM_REMOTE_H
#define CHALK_SHM_REMOTE_H

#include "src/base/support.h"

#include <sys/uio.h>

/* By this process so far, for MPI_T. */
extern uint64_t remote_bytes_copied;

/* False once it is known that a copy would be refused. */
bool remote_may_work(int process);

bool remote_read(int process, void *local, uint64_t remote, size_t bytes);
bool remote_write(int process, const void *local, uint64_t remote, size_t bytes);

/* The same for at most IOV_MAX pieces on the other side, under 2 GiB in all. */
bool remote_gather(int process, void *local, const struct iovec *remote, int pieces);
bool remote_scatter(int process, const void *local, const struct iovec *remote, int pieces);

#endif
