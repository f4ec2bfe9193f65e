/* Gives every run the same input. A terminal is read afresh. */
#include "tools/mpiexec/scaling/series.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

static off_t start;   /* in a file; or -1 */
static int copy = -1; /* of what has come from a pipe so far */

bool input_prepare(void)
{
    start = isatty(STDIN_FILENO) ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR);
    return start >= 0 || isatty(STDIN_FILENO) || (copy = memfd_create("input", MFD_CLOEXEC)) >= 0;
}

bool input_open(int ends[2])
{
    ends[0] = ends[1] = -1;
    return copy >= 0 ? pipe2(ends, O_CLOEXEC) == 0
                     : start < 0 || lseek(STDIN_FILENO, start, SEEK_SET) >= 0;
}

/* The input may never end, so this reads only a little ahead of the run, and stops with it. */
void input_feed(int pipe)
{
    char block[PIPE_BUF];
    for (off_t fed = 0;;) {
        ssize_t bytes = pread(copy, block, sizeof block, fed);
        struct pollfd files[] = {{.fd = pipe}, {.fd = STDIN_FILENO, .events = POLLIN}};
        if (bytes == 0) {
            if (poll(files, LENGTH(files), -1) < 0 || files[0].revents ||
                (bytes = read(STDIN_FILENO, block, sizeof block)) <= 0)
                return;
            if (pwrite(copy, block, (size_t)bytes, fed) != bytes)
                die("--scaling: no memory is left to keep the input for the next run");
        }
        if (bytes < 0 || write(pipe, block, (size_t)bytes) != bytes)
            return;
        fed += bytes;
    }
}
