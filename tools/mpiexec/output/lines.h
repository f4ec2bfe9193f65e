/* Puts the pieces that ranks write together into whole lines. For output.c's thread alone. */
#ifndef CHALK_MPIEXEC_OUTPUT_LINES_H
#define CHALK_MPIEXEC_OUTPUT_LINES_H

#include "src/base/support.h"

struct text {
    char *bytes;
    size_t length, capacity;
};

/* mpiexec's own stdout or stderr, or a file. */
struct sink {
    int file;
    int error;           /* from the first write that failed; the rest is then dropped */
    struct sink *spare;  /* unless there is this to take it */
    struct text ready;   /* to be written before the thread next waits */
    struct stream *last; /* whose unfinished line has been shown, if anyone's */
    bool reserved;       /* for the rest of that line */
    struct text held;    /* the others' lines, meanwhile */
    uint64_t held_since_ns;
    struct link unfinished_streams; /* oldest first */
    struct link link;               /* among those with something to write, now or later */
};

/* One rank's stdout or stderr. */
struct stream {
    struct sink *sink;
    const char *tag;  /* what goes before each line */
    bool kept_to_end; /* for --ordered-output */
    struct text unfinished;
    uint64_t unfinished_since_ns;
    struct link link; /* in its sink, while it has an unfinished line that is not shown yet */
};

void sink_init(struct sink *sink, int file, struct sink *spare);

/* Once its streams are closed. It can then be given another file. */
void sink_close(struct sink *sink);

void lines_add(struct stream *stream, const char *bytes, size_t length);

/* Whether more was to be kept to the end than can be. */
bool lines_have_overflowed(void);

/* Passes on all that the stream has, since no more will come. */
void lines_end(struct stream *stream);

/* The same, and the sink forgets the stream. */
void lines_close(struct stream *stream);

/* Shows what has waited long enough. True if something is still waiting. */
bool lines_show_overdue(void);

/* Writes what is ready, in every sink. */
void lines_write(void);

#endif
