/* Keeps the input in a file in memory, so that each rank reads at its own pace, or not at all. The
 * input may never end, so this reads only a little ahead of the fastest rank. */
#include "tools/mpiexec/launch/broadcast.h"

#include "src/shm/job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The ranks' pipes that are still open, and then stdin. */
static struct pollfd *files;
static off_t *fed;
static int reader_count;

static int copy;
static off_t length;
static bool has_ended;
static char block[64 * 1024];

int broadcast_add_reader(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) || fcntl(ends[1], F_SETFL, O_NONBLOCK))
        return -1;
    files = reallocate(files, (size_t)reader_count + 2, sizeof *files);
    files[reader_count++] = (struct pollfd){.fd = ends[1]};
    return ends[0];
}

static void read_more(void)
{
    ssize_t bytes = read(STDIN_FILENO, block, sizeof block);
    has_ended = bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR);
    if (bytes > 0 && pwrite(copy, block, (size_t)bytes, length) != bytes)
        die("--stdin all: no memory is left to keep the input");
    length += MAX(bytes, 0);
}

/* False once the reader has had everything, or has gone. */
static bool feed(int reader)
{
    if (files[reader].revents & POLLERR)
        return false;
    if (files[reader].revents & POLLOUT) {
        ssize_t bytes = pread(copy, block, sizeof block, fed[reader]);
        if (bytes < 0 || (bytes = write(files[reader].fd, block, (size_t)bytes)) < 0)
            return errno == EAGAIN;
        fed[reader] += bytes;
    }
    return !has_ended || fed[reader] < length;
}

static void *copy_input(void *unused)
{
    while (reader_count) {
        bool is_wanted = false;
        off_t slowest = length;
        for (int i = 0; i < reader_count; i++) {
            files[i].events = fed[i] < length ? POLLOUT : 0;
            is_wanted |= fed[i] == length;
            slowest = MIN(slowest, fed[i]);
        }
        /* What all have had can go. If the kernel refuses, that only costs memory. */
        (void)fallocate(copy, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, slowest);
        files[reader_count] = (struct pollfd){is_wanted ? STDIN_FILENO : -1, POLLIN, 0};
        if (poll(files, (nfds_t)reader_count + 1, -1) < 0 && errno != EINTR)
            die("--stdin all: cannot wait for input: %s", strerror(errno));
        if (files[reader_count].revents)
            read_more();
        for (int i = reader_count - 1; i >= 0; i--) {
            if (feed(i))
                continue;
            close(files[i].fd);
            files[i] = files[--reader_count];
            fed[i] = fed[reader_count];
        }
    }
    return unused;
}

bool broadcast_start(void)
{
    if (!reader_count)
        return true;
    fed = allocate((size_t)reader_count, sizeof *fed);
    pthread_t thread;
    return (copy = memfd_create("input", MFD_CLOEXEC)) >= 0 &&
           !(errno = pthread_create(&thread, NULL, copy_input, NULL)) &&
           !(errno = pthread_detach(thread));
}
