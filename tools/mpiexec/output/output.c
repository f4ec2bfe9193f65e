/* The pipes from the ranks, and the thread that reads them.
 *
 * Lines appear in the order in which they were printed, across ranks too. A pipe starts with room
 * for a single write, and epoll lists pipes in the order in which they filled, so no write can
 * overtake an earlier one. That costs a context switch a line, so once a job has printed a lot the
 * pipes grow, and only each rank's own order is kept.
 */
#include "tools/mpiexec/output/output.h"

#include "src/shm/job.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/output/files.h"
#include "tools/mpiexec/output/names.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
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
    int stream; /* as output_tap numbers them */
    bool grown;
    char *tag;
    struct stream shown, filed; /* to mpiexec's own output and to a file; either may have no sink */
};

void (*output_tap)(int stream, const char *bytes, size_t length);

/* In the order of their ranks. The main thread adds them, and the relay thread drops them. */
static struct link sources = EMPTY_LIST(sources);
static pthread_mutex_t sources_lock = PTHREAD_MUTEX_INITIALIZER;

static struct sink sinks[2];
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
        if (output_tap)
            output_tap(source->stream, bytes, (size_t)length);
        if (source->shown.sink)
            lines_add(&source->shown, bytes, (size_t)length);
        if (source->filed.sink)
            lines_add(&source->filed, bytes, (size_t)length);
    }
}

static void close_file(struct source *source)
{
    if (!source->filed.sink)
        return;
    lines_close(&source->filed);
    files_close(source->filed.sink);
    source->filed.sink = NULL;
}

/* A stream with an unfinished line stays to the job's end. */
static void close_source(struct source *source)
{
    /* A rank that is starting may hold a copy, which would keep the pipe in the epoll set. */
    if (epoll_ctl(events, EPOLL_CTL_DEL, source->file, NULL))
        return;
    close(source->file);
    if (!source->filed.kept_to_end)
        close_file(source);
    const struct stream *shown = &source->shown;
    if (source->filed.sink || shown->unfinished.length ||
        (shown->sink && shown->sink->last == shown))
        return;
    pthread_mutex_lock(&sources_lock);
    list_remove(&source->link);
    pthread_mutex_unlock(&sources_lock);
    free(source->tag);
    free(source);
}

static void write_sinks(void)
{
    lines_write();
    if (lines_have_overflowed())
        note_error(ENOBUFS);
    for (int i = 0; i < sink_count; i++)
        if (sinks[i].error)
            note_error(sinks[i].error);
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
            waiting = lines_show_overdue();
        write_sinks();
    }
    return unused;
}

char *output_prepare(void)
{
    names_prepare();
    return files_prepare();
}

static bool is_open_as(const struct stat *file, int descriptor)
{
    struct stat other;
    return !fstat(descriptor, &other) && file->st_dev == other.st_dev &&
           file->st_ino == other.st_ino;
}

bool output_is_merged(void)
{
    struct stat out;
    return !fstat(STDOUT_FILENO, &out) && is_open_as(&out, STDERR_FILENO);
}

bool output_start(void)
{
    sink_count = output_is_merged() ? 1 : 2;
    sink_init(&sinks[0], STDOUT_FILENO, NULL);
    sink_init(&sinks[1], STDERR_FILENO, NULL);
    if ((events = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (finish_event = eventfd(0, EFD_CLOEXEC)) < 0 ||
        epoll_ctl(events, EPOLL_CTL_ADD, finish_event, &(struct epoll_event){.events = EPOLLIN}))
        return false;
    errno = pthread_create(&relay_thread, NULL, relay, NULL);
    return !errno;
}

int output_fit(size_t files_per_rank)
{
    const struct stream_options *streams = &options.streams;
    int files =
        streams->folder ? 2 : !!streams->file + !!streams->patterns[0] + !!streams->patterns[1];
    if (streams->merge || files)
        return streams->merge ? 1 + MIN(files, 1) : 2 + files;
    if (!has_sources)
        errors_go_direct =
            sink_count == 2 && files_per_rank < 2 && !streams->tag && !streams->ordered;
    return sink_count - errors_go_direct;
}

/* A name such as /dev/stdout must neither be emptied nor get a second writer. */
static struct sink *own_sink_at(const char *path)
{
    struct stat file;
    for (int i = 0; i < sink_count && !stat(path, &file); i++)
        if (is_open_as(&file, sinks[i].file))
            return &sinks[i];
    return NULL;
}

/* Chooses the sinks of a rank's stdout (0) or stderr (1). False with errno set. */
static bool connect_source(struct source *source, int index, int stream, const char *path)
{
    const struct stream_options *streams = &options.streams;
    struct sink *own = &sinks[MIN(stream, sink_count - 1)], *named = path ? own_sink_at(path) : own;
    bool copies = !streams->patterns[stream] && !streams->no_copy, is_first = true;
    struct sink *file = named ? NULL : files_open(path, index, copies ? NULL : own, &is_first);
    if (!named && !file)
        return false;
    source->tag = tag_of(index);
    const char *tag = source->tag ? source->tag : "";
    source->shown = (struct stream){.sink = named    ? named
                                            : copies ? own
                                                     : NULL,
                                    .tag = tag,
                                    .kept_to_end = streams->ordered && index > 0};
    source->filed =
        (struct stream){.sink = file, .tag = tag, .kept_to_end = streams->ordered && !is_first};
    return true;
}

/* Returns the end to write to, or -1. */
static int open_pipe(struct source *source)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    /* Packet mode keeps a write from joining the one before it. Without it, only order suffers. */
    if (fcntl(ends[1], F_SETFL, O_DIRECT) == 0)
        (void)fcntl(ends[1], F_SETPIPE_SZ, PIPE_BUF);
    source->file = ends[0];
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.ptr = source};
    if (epoll_ctl(events, EPOLL_CTL_ADD, ends[0], &event) == 0)
        return ends[1];
    close(ends[0]);
    close(ends[1]);
    return -1;
}

static int open_source(int index, int stream, const char *path, char **problem)
{
    struct source *source = allocate(1, sizeof *source);
    source->stream = 2 * index + stream;
    if (!connect_source(source, index, stream, path)) {
        *problem = format_string("cannot write \"%s\": %s", path, strerror(errno));
        free(source);
        return -1;
    }
    pthread_mutex_lock(&sources_lock);
    list_append(&sources, &source->link);
    pthread_mutex_unlock(&sources_lock);
    return open_pipe(source);
}

/* One pipe for both streams keeps their order. */
static bool go_the_same_way(char *const paths[2])
{
    if (options.streams.merge || !(paths[0] && paths[1]))
        return options.streams.merge || (!paths[0] && !paths[1] && sink_count == 1);
    return strcmp(paths[0], paths[1]) == 0 &&
           (sink_count == 1 || options.streams.patterns[0] || options.streams.no_copy);
}

bool output_open(int index, int files[2], char **problem)
{
    has_sources = true;
    char *paths[] = {output_file_of(index, 0), output_file_of(index, 1)};
    files[0] = files[1] = open_source(index, 0, paths[0], problem);
    if (files[0] >= 0 && !go_the_same_way(paths))
        files[1] = errors_go_direct ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open_source(index, 1, paths[1], problem);
    int error = errno;
    if (files[0] >= 0 && files[1] < 0)
        close(files[0]);
    free(paths[0]);
    free(paths[1]);
    errno = error;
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
    LIST_EACH (link, &sources) {
        struct source *source = CONTAINER_OF(link, struct source, link);
        close_file(source);
        if (source->shown.sink)
            lines_end(&source->shown);
    }
    write_sinks();
    if ((message_follows || files_have_failed()) && sinks[sink_count - 1].last)
        fputc('\n', stderr);
}
