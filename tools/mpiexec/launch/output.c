/* The pipes from the ranks, and the thread that reads them.
 *
 * Lines appear in the order in which they were printed, across ranks too. A pipe starts with room
 * for a single write, and epoll lists pipes in the order in which they filled, so no write can
 * overtake an earlier one. That costs a context switch a line, so once a job has printed a lot the
 * pipes grow, and only each rank's own order is kept.
 */
#include "tools/mpiexec/launch/output.h"

#include "src/shm/job.h"
#include "tools/mpiexec/launch/lines.h"
#include "tools/mpiexec/launch/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define WRITES_IN_ORDER 10000
#define GROWN_PIPE_BYTES (1 << 20)
#define OVERDUE_CHECK_MS 25

struct source {
    struct link link;
    int file;
    bool grown;
    struct stream stream;
};

/* In the order of their ranks. The main thread adds them, and the relay thread drops them. */
static struct link sources = EMPTY_LIST(sources);
static pthread_mutex_t sources_lock = PTHREAD_MUTEX_INITIALIZER;

static struct sink sinks[2] = {{.file = STDOUT_FILENO}, {.file = STDERR_FILENO}};
static int sink_count; /* 1 if stdout and stderr are one file: one pipe then keeps their order */
static bool errors_go_direct; /* for want of open files */
static bool has_sources;
static int events, finish_event;
static pthread_t relay_thread;
static atomic32 first_error;

static void note_error(int error)
{
    compare_swap32(&first_error, 0, (uint32_t)error);
}

static void read_source(struct source *source)
{
    static char bytes[GROWN_PIPE_BYTES];
    static uint64_t writes;
    if (++writes > WRITES_IN_ORDER && !source->grown) {
        source->grown = true;
        /* A user's pipes have a quota. Any size works, only more slowly. */
        for (int size = GROWN_PIPE_BYTES; size > PIPE_BUF; size /= 4)
            if (fcntl(source->file, F_SETPIPE_SZ, size) >= 0)
                break;
    }
    /* A read stops at the end of each write. Whatever comes after this count is a new event. */
    int waiting = 0;
    if (ioctl(source->file, FIONREAD, &waiting))
        note_error(errno);
    for (ssize_t length; waiting > 0; waiting -= (int)length) {
        if ((length = read(source->file, bytes, sizeof bytes)) < 0)
            note_error(errno);
        if (length <= 0)
            break;
        lines_add(&source->stream, bytes, (size_t)length);
    }
}

/* A stream with an unfinished line stays to the job's end. */
static void close_source(struct source *source)
{
    /* A rank that is starting may hold a copy, which would keep the pipe in the epoll set. */
    if (epoll_ctl(events, EPOLL_CTL_DEL, source->file, NULL))
        return;
    close(source->file);
    if (source->stream.unfinished.length || source->stream.sink->last == &source->stream)
        return;
    pthread_mutex_lock(&sources_lock);
    list_remove(&source->link);
    pthread_mutex_unlock(&sources_lock);
    free(source);
}

static void write_sinks(void)
{
    for (int i = 0; i < sink_count; i++) {
        lines_write(&sinks[i]);
        if (sinks[i].error)
            note_error(sinks[i].error);
    }
}

static void *relay(void *unused)
{
    bool finishing = false, waiting = false;
    while (!finishing) {
        struct epoll_event ready[64];
        int count = epoll_wait(events, ready, LENGTH(ready), waiting ? OVERDUE_CHECK_MS : -1);
        if (count < 0 && errno != EINTR) {
            note_error(errno);
            break;
        }
        for (int i = 0; i < count; i++) {
            struct source *source = ready[i].data.ptr;
            if (!source) {
                finishing = true;
                continue;
            }
            read_source(source);
            if (ready[i].events & EPOLLHUP)
                close_source(source);
        }
        /* A line whose end is still in its pipe is not overdue. */
        if (count < (int)LENGTH(ready))
            waiting = lines_show_overdue(&sinks[0]) | lines_show_overdue(&sinks[1]);
        write_sinks();
    }
    return unused;
}

bool output_start(void)
{
    struct stat out, error;
    bool same = !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &error) &&
                out.st_dev == error.st_dev && out.st_ino == error.st_ino;
    sink_count = same ? 1 : 2;
    if ((events = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (finish_event = eventfd(0, EFD_CLOEXEC)) < 0 ||
        epoll_ctl(events, EPOLL_CTL_ADD, finish_event, &(struct epoll_event){.events = EPOLLIN}))
        return false;
    errno = pthread_create(&relay_thread, NULL, relay, NULL);
    return !errno;
}

int output_fit(size_t files_per_rank)
{
    if (!has_sources)
        errors_go_direct =
            sink_count == 2 && files_per_rank < 2 && !options.tag_output && !options.ordered_output;
    return sink_count - errors_go_direct;
}

/* Returns the end to write to, or -1. */
static int open_source(int index, int sink)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    /* Packet mode keeps a write from joining the one before it. Without it, only order suffers. */
    if (fcntl(ends[1], F_SETFL, O_DIRECT) == 0)
        (void)fcntl(ends[1], F_SETPIPE_SZ, PIPE_BUF);

    struct source *source = allocate(1, sizeof *source);
    pthread_mutex_lock(&sources_lock);
    list_append(&sources, &source->link);
    pthread_mutex_unlock(&sources_lock);
    source->file = ends[0];
    source->stream.sink = &sinks[sink];
    source->stream.kept_to_end = options.ordered_output && index > 0;
    if (options.tag_output)
        snprintf(source->stream.tag, sizeof source->stream.tag, "[%d] ",
                 number_of(process_at(index)));
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.ptr = source};
    if (epoll_ctl(events, EPOLL_CTL_ADD, ends[0], &event) == 0)
        return ends[1];
    close(ends[0]);
    close(ends[1]);
    return -1;
}

bool output_open(int index, int files[2])
{
    has_sources = true;
    files[0] = files[1] = open_source(index, 0);
    if (files[0] < 0 || sink_count == 1)
        return files[0] >= 0;
    files[1] = errors_go_direct ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0) : open_source(index, 1);
    if (files[1] < 0)
        close(files[0]);
    return files[1] >= 0;
}

int output_error(void)
{
    return (int)load_acquire32(&first_error);
}

void output_finish(bool message_follows)
{
    /* epoll lists this event after every write that came before it. */
    if (eventfd_write(finish_event, 1) || (errno = pthread_join(relay_thread, NULL))) {
        note_error(errno);
        return;
    }
    LIST_EACH (link, &sources)
        lines_end(&CONTAINER_OF(link, struct source, link)->stream);
    write_sinks();
    if (message_follows && sinks[sink_count - 1].last)
        fputc('\n', stderr);
}
