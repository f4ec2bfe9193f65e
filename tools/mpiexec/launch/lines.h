/* Puts the pieces that ranks write together into whole lines. For output.c's thread alone. */
#ifndef CHALK_MPIEXEC_LAUNCH_LINES_H
#define CHALK_MPIEXEC_LAUNCH_LINES_H

#include "src/base/support.h"

struct text {
    char *bytes;
    size_t length, capacity;
};

/* mpiexec's own stdout or stderr. */
struct sink {
    int file;
    int error;           /* from the first write that failed; the rest is then dropped */
    struct text ready;   /* to be written before the thread next waits */
    struct stream *last; /* whose unfinished line has been shown, if anyone's */
    bool reserved;       /* for the rest of that line */
    struct text held;    /* the others' lines, meanwhile */
    uint64_t held_since_ns;
};

/* One rank's stdout or stderr. */
struct stream {
    struct sink *sink;
    char tag[24];     /* what goes before each line */
    bool kept_to_end; /* for --ordered-output */
    struct text unfinished;
    uint64_t unfinished_since_ns;
    struct link link; /* among those with an unfinished line that is not shown yet */
};

void lines_add(struct stream *stream, const char *bytes, size_t length);

/* Passes on all that the stream has, since no more will come. */
void lines_end(struct stream *stream);

/* Shows what has waited long enough. True if something is still waiting. */
bool lines_show_overdue(struct sink *sink);

void lines_write(struct sink *sink);

#endif
