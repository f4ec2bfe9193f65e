/* process_vm_readv and process_vm_writev, and a memory of where they were refused. */
#include "src/shm/remote.h"

#include "src/base/settings.h"
#include "src/shm/job.h"

#include <errno.h>

/* The kernel moves just under 2 GiB in a call. */
#define LARGEST_COPY ((size_t)1 << 30)

typedef ssize_t copy_call(pid_t, const struct iovec *, unsigned long, const struct iovec *,
                          unsigned long, unsigned long);

uint64_t remote_bytes_copied;

static bool refused[MAX_PROCESSES];

bool remote_may_work(int process)
{
    return settings.single_copy && !refused[process] && process_at(process)->direct_access;
}

static bool copy_pieces(copy_call *call, int process, const void *local, const struct iovec *remote,
                        int pieces)
{
    if (!remote_may_work(process))
        return false;
    struct iovec here = {.iov_base = (void *)local};
    for (int i = 0; i < pieces; i++)
        here.iov_len += remote[i].iov_len;
    pid_t pid = (pid_t)load_acquire32(&process_at(process)->pid);
    ssize_t copied = call(pid, &here, 1, remote, (unsigned long)pieces, 0);
    /* A bad address is the buffer's fault: its owner will crash on it, and be reported. */
    if (copied < 0 && errno != EFAULT)
        refused[process] = true;
    remote_bytes_copied += (uint64_t)MAX(copied, 0);
    return copied == (ssize_t)here.iov_len;
}

static bool copy_run(copy_call *call, int process, const char *local, uint64_t remote, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += LARGEST_COPY) {
        struct iovec there = {(void *)(remote + done), MIN(bytes - done, LARGEST_COPY)};
        if (!copy_pieces(call, process, local + done, &there, 1))
            return false;
    }
    return true;
}

bool remote_read(int process, void *local, uint64_t remote, size_t bytes)
{
    return copy_run(process_vm_readv, process, local, remote, bytes);
}

bool remote_write(int process, const void *local, uint64_t remote, size_t bytes)
{
    return copy_run(process_vm_writev, process, local, remote, bytes);
}

bool remote_gather(int process, void *local, const struct iovec *remote, int pieces)
{
    return copy_pieces(process_vm_readv, process, local, remote, pieces);
}

bool remote_scatter(int process, const void *local, const struct iovec *remote, int pieces)
{
    return copy_pieces(process_vm_writev, process, local, remote, pieces);
}
