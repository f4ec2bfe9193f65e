/* Whole lines, and yet prompts that show.
 *
 * An unfinished line waits a moment for its end. Then it is shown, and the sink is reserved for the
 * rest of it: other ranks' lines are held back, but only for so long and so many bytes. No byte is
 * ever added or dropped, except for the tags that --tag-output asks for.
 */
#include "tools/mpiexec/output/lines.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define SHOW_AFTER_NS 100000000
#define HOLD_FOR_NS 2000000000
#define WRITE_FROM_BYTES ((size_t)64 * 1024)
#define MOST_HELD_BYTES (8 * MIB)
#define MOST_UNFINISHED_BYTES (16 * MIB)
#define MOST_KEPT_BYTES (1024 * MIB)

static struct link busy_sinks = EMPTY_LIST(busy_sinks);
static size_t unfinished_bytes, kept_bytes;

static void append(struct text *text, const char *bytes, size_t length)
{
    if (!length)
        return;
    if (text->length + length > text->capacity) {
        text->capacity = MAX(text->length + length, text->capacity * 2);
        text->bytes = reallocate(text->bytes, text->capacity, 1);
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

void sink_init(struct sink *sink, int file, struct sink *spare)
{
    *sink = (struct sink){.file = file, .spare = spare};
    list_init(&sink->unfinished_streams);
    list_init(&sink->link);
}

static void mark_busy(struct sink *sink)
{
    if (list_is_empty(&sink->link))
        list_append(&busy_sinks, &sink->link);
}

static void mark_idle(struct sink *sink)
{
    list_remove(&sink->link);
    list_init(&sink->link);
}

static void write_ready(struct sink *sink)
{
    size_t done = 0;
    while (done < sink->ready.length && !sink->error) {
        ssize_t written = write(sink->file, sink->ready.bytes + done, sink->ready.length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN &&
                 poll(&(struct pollfd){.fd = sink->file, .events = POLLOUT}, 1, -1) > 0)
            continue;
        else if (errno != EINTR)
            sink->error = errno;
    }
    if (done < sink->ready.length && sink->spare) {
        /* The line that was cut goes there whole. */
        const char *newline = memrchr(sink->ready.bytes, '\n', done);
        done = newline ? (size_t)(newline + 1 - sink->ready.bytes) : 0;
        append(&sink->spare->ready, sink->ready.bytes + done, sink->ready.length - done);
        write_ready(sink->spare);
    }
    sink->ready.length = 0;
}

void lines_write(void)
{
    LIST_EACH (link, &busy_sinks) {
        struct sink *sink = CONTAINER_OF(link, struct sink, link);
        write_ready(sink);
        if (list_is_empty(&sink->unfinished_streams) && !sink->held.length)
            mark_idle(sink);
    }
}

void sink_close(struct sink *sink)
{
    write_ready(sink);
    mark_idle(sink);
    if (close(sink->file) && !sink->error)
        sink->error = errno;
    free(sink->ready.bytes);
    free(sink->held.bytes);
    sink->ready = sink->held = (struct text){0};
}

static void append_tagged(struct text *text, const char *tag, bool at_line_start, const char *bytes,
                          size_t length)
{
    for (const char *end = bytes + length; bytes < end; at_line_start = true) {
        const char *newline = *tag ? memchr(bytes, '\n', (size_t)(end - bytes)) : NULL;
        const char *next = newline ? newline + 1 : end;
        append(text, tag, at_line_start ? strlen(tag) : 0);
        append(text, bytes, (size_t)(next - bytes));
        bytes = next;
    }
}

/* Another rank's text is about to follow. A tag must start a line. */
static void abandon_line(struct sink *sink)
{
    if (sink->last && *sink->last->tag)
        append(&sink->ready, "\n", 1);
    sink->last = NULL;
}

static void release(struct sink *sink)
{
    sink->reserved = false;
    if (sink->held.length)
        abandon_line(sink);
    append(&sink->ready, sink->held.bytes, sink->held.length);
    sink->held.length = 0;
}

static void pass_on(struct stream *stream, const char *bytes, size_t length)
{
    struct sink *sink = stream->sink;
    bool whole = bytes[length - 1] == '\n';
    if (sink->reserved && sink->last != stream) {
        if (whole && sink->held.length + length <= MOST_HELD_BYTES) {
            if (!sink->held.length)
                sink->held_since_ns = now_ns();
            append_tagged(&sink->held, stream->tag, true, bytes, length);
            return;
        }
        release(sink);
    }
    if (sink->last != stream)
        abandon_line(sink);
    append_tagged(&sink->ready, stream->tag, !sink->last, bytes, length);
    sink->last = whole ? NULL : stream;
    sink->reserved = !whole;
    if (whole)
        release(sink);
    if (sink->ready.length >= WRITE_FROM_BYTES)
        write_ready(sink);
}

static void pass_on_unfinished(struct stream *stream)
{
    struct text text = stream->unfinished;
    if (!text.length)
        return;
    if (!stream->kept_to_end) {
        list_remove(&stream->link);
        unfinished_bytes -= text.length;
    }
    stream->unfinished = (struct text){0};
    pass_on(stream, text.bytes, text.length);
    free(text.bytes);
}

static void keep_unfinished(struct stream *stream, const char *bytes, size_t length)
{
    if (!stream->unfinished.length) {
        stream->unfinished_since_ns = now_ns();
        list_append(&stream->sink->unfinished_streams, &stream->link);
    }
    append(&stream->unfinished, bytes, length);
    unfinished_bytes += length;
}

static bool holds_the_sink(const struct stream *stream)
{
    return stream->sink->reserved && stream->sink->last == stream;
}

void lines_add(struct stream *stream, const char *bytes, size_t length)
{
    mark_busy(stream->sink);
    if (stream->kept_to_end) {
        if ((kept_bytes += length) <= MOST_KEPT_BYTES)
            append(&stream->unfinished, bytes, length);
        return;
    }
    const char *last_newline = memrchr(bytes, '\n', length);
    size_t whole = last_newline ? (size_t)(last_newline + 1 - bytes) : 0;
    if (whole && stream->unfinished.length) {
        keep_unfinished(stream, bytes, whole);
        pass_on_unfinished(stream);
    } else if (whole) {
        pass_on(stream, bytes, whole);
    }
    if (whole == length)
        return;
    keep_unfinished(stream, bytes + whole, length - whole);
    if (holds_the_sink(stream) || unfinished_bytes > MOST_UNFINISHED_BYTES)
        pass_on_unfinished(stream);
}

bool lines_have_overflowed(void)
{
    return kept_bytes > MOST_KEPT_BYTES;
}

void lines_end(struct stream *stream)
{
    mark_busy(stream->sink);
    pass_on_unfinished(stream);
    if (holds_the_sink(stream))
        release(stream->sink);
}

void lines_close(struct stream *stream)
{
    lines_end(stream);
    if (stream->sink->last == stream)
        abandon_line(stream->sink);
}

static bool show_overdue(struct sink *sink)
{
    if (list_is_empty(&sink->unfinished_streams) && !sink->held.length)
        return false;
    uint64_t now = now_ns();
    if (sink->held.length && now - sink->held_since_ns >= HOLD_FOR_NS)
        release(sink);
    LIST_EACH (link, &sink->unfinished_streams) {
        struct stream *stream = CONTAINER_OF(link, struct stream, link);
        if (now - stream->unfinished_since_ns < (sink->reserved ? HOLD_FOR_NS : SHOW_AFTER_NS))
            break;
        pass_on_unfinished(stream);
    }
    return true;
}

bool lines_show_overdue(void)
{
    bool waiting = false;
    LIST_EACH (link, &busy_sinks)
        waiting |= show_overdue(CONTAINER_OF(link, struct sink, link));
    return waiting;
}
