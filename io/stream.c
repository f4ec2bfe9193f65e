/* The accesses to streams that are under way, and the hook that moves their data. */
#include "io/stream.h"

#include "io/descriptor.h"
#include "src/base/threads.h"
#include "src/shm/wait.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A descriptor cannot ring the doorbell, so a rank that waits for one only naps: the longer nothing
 * has moved, the longer. */
#define SHORTEST_NAP_NS 50000
#define LONGEST_NAP_NS 50000000

static struct link under_way = EMPTY_LIST(under_way);
static int openers; /* threads that wait for a FIFO's other end */
static uint64_t last_move_ns;
static char chunk[64 * 1024]; /* as much as a pipe holds */

/* A reader that has left is an error for the program to handle, so SIGPIPE must not end it. */
static ssize_t write_without_signal(int descriptor, size_t bytes)
{
    sigset_t broken_pipe, before, pending;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    if (sigpending(&pending) != 0 || (errno = pthread_sigmask(SIG_BLOCK, &broken_pipe, &before)))
        return -1;
    ssize_t written = write(descriptor, chunk, bytes);
    int number = errno;
    if (written < (ssize_t)bytes && !sigismember(&pending, SIGPIPE))
        (void)sigtimedwait(&broken_pipe, NULL, &(struct timespec){0}); /* there may be none */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = number;
    return written;
}

/* As read(2) or write(2), of the access's next bytes or of a hole in its view. A hole is skipped,
 * or written as zeros. */
static ssize_t transfer(const struct file_access *access, size_t bytes, bool is_hole)
{
    int descriptor = access->file->descriptor;
    size_t done = access->reached - access->position;
    if (!access->writing) {
        ssize_t got = read(descriptor, chunk, bytes);
        if (got > 0 && !is_hole)
            buffer_unpack(&access->memory, done, got, chunk);
        return got;
    }

    /* Asking first saves packing in vain. */
    int ready = poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, 0);
    if (ready == 0)
        errno = EAGAIN;
    if (ready <= 0)
        return -1;
    if (is_hole)
        memset(chunk, 0, bytes);
    else
        buffer_pack(&access->memory, done, bytes, chunk);
    return write_without_signal(descriptor, bytes);
}

static bool has_turn(const struct stream_access *stream)
{
    const struct file_access *access = stream->access;
    return load_acquire(&file_common(access->file)->turn) == (uint64_t)access->position;
}

static void end(struct stream_access *stream)
{
    stream->over = true;
    if (stream->done)
        stream->done(stream);
}

/* What an access did not get is not owed to it: the next one starts with the stream's next byte. */
static void pass_turn(struct stream_access *stream)
{
    const struct file_access *access = stream->access;
    const struct context *context = &access->file->comm->context;
    struct file_common *common = file_common(access->file);
    uint64_t end_offset = view_offset(&access->view, access->end - 1) + 1;
    store_release(&common->passed, MAX(load_acquire(&common->passed), end_offset));
    store_release(&common->turn, access->end);
    full_fence(); /* between the turn and the doorbells; pairs with doorbell_grow_drowsy */
    for (int rank = 0; rank < context->size; rank++)
        wake_after_fence(process_at(context->processes[rank]));
    list_remove(&stream->link);
    pending_work--;
    end(stream);
}

/* One system call for an access whose turn it is. False if the other end is not ready. */
static bool step(struct stream_access *stream)
{
    if (stream->cancelled) {
        pass_turn(stream);
        return true;
    }
    struct file_access *access = stream->access;
    atomic64 *passed = &file_common(access->file)->passed;
    struct buffer tiles = view_buffer(&access->view, access->end, 0);
    struct walk walk;
    size_t left = access->end - access->reached;
    walk_start(&walk, &tiles, access->reached, MIN(left, sizeof chunk));
    walk_refill(&walk);
    MPI_Count hole =
        access->view.displacement + walk.runs[0].offset - (MPI_Offset)load_acquire(passed);

    ssize_t moved = -1;
    if (hole < 0)
        errno = ESPIPE;
    else
        moved =
            transfer(access, hole ? MIN((size_t)hole, sizeof chunk) : walk.runs[0].length, hole);
    if (moved < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    if (moved < 0 || (moved == 0 && access->writing))
        stream->error_number = moved < 0 ? errno : ENOSPC;
    if (moved > 0) {
        fetch_add(passed, moved);
        access->reached += hole ? 0 : moved;
    }
    last_move_ns = now_ns();
    if (moved <= 0 || access->reached == access->end)
        pass_turn(stream);
    return true;
}

/* One step at most, since an access that ends may run a callback, and the list may then change. */
static bool advance(void)
{
    LIST_EACH (link, &under_way) {
        struct stream_access *stream = CONTAINER_OF(link, struct stream_access, link);
        if (has_turn(stream) && step(stream))
            return true;
    }
    return false;
}

static uint64_t next_look_ns(void)
{
    bool awaits_descriptor = openers > 0;
    LIST_EACH (link, &under_way)
        awaits_descriptor |= has_turn(CONTAINER_OF(link, struct stream_access, link));
    uint64_t now = now_ns();
    uint64_t nap = MIN(MAX((now - last_move_ns) / 4, SHORTEST_NAP_NS), LONGEST_NAP_NS);
    return awaits_descriptor ? now + nap : 0;
}

static void begin_polling(void)
{
    static struct progress_hook hook = {.advance = advance, .alarm_ns = next_look_ns};
    progress_add(&hook);
    last_move_ns = now_ns();
}

void stream_start(struct stream_access *stream, struct file_access *access,
                  void (*done)(struct stream_access *))
{
    *stream = (struct stream_access){.access = access, .done = done};
    if (access->position == access->end) {
        end(stream);
        return;
    }
    begin_polling();
    list_append(&under_way, &stream->link);
    pending_work++;
    if (has_turn(stream))
        step(stream);
}

static bool is_over(void *stream)
{
    return ((const struct stream_access *)stream)->over;
}

void stream_wait(struct stream_access *stream)
{
    if (!stream->over)
        wait_until(WAIT_OTHER, is_over, stream);
}

void stream_cancel(struct stream_access *stream)
{
    if (stream->access && !stream->over && stream->access->reached == stream->access->position) {
        stream->cancelled = true;
        wake(self);
    }
}

int stream_result(const struct stream_access *stream)
{
    if (!stream->error_number)
        return MPI_SUCCESS;
    errno = stream->error_number;
    return system_failure(stream->access->writing ? "write to" : "read",
                          stream->access->file->path);
}

struct opening {
    const char *path;
    int flags, descriptor, error_number;
    atomic32 is_over;
};

static void *open_and_wake(void *argument)
{
    struct opening *opening = argument;
    opening->descriptor = descriptor_open(opening->path, opening->flags, 0);
    opening->error_number = errno;
    store_release32(&opening->is_over, true);
    wake(self);
    return NULL;
}

static bool is_open(void *opening)
{
    return load_acquire32(&((struct opening *)opening)->is_over);
}

/* Only an open that blocks can tell a writer that has yet to come from one that has left. So it
 * gets a thread. */
int stream_open_fifo(const char *path, int flags)
{
    struct opening opening = {.path = path, .flags = flags};
    pthread_t thread;
    if ((errno = start_own_thread(&thread, open_and_wake, &opening)))
        return -1;

    threads_lock();
    begin_polling();
    openers++;
    wait_until(WAIT_OTHER, is_open, &opening);
    openers--;
    threads_unlock();
    pthread_join(thread, NULL);
    errno = opening.error_number;
    return opening.descriptor;
}
