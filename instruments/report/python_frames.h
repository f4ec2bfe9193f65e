/* Reads the frames of a Python thread without the interpreter's lock.
 *
 * mpi4py lets go of that lock around its calls, and taking it back could wait for ever. But a
 * thread's frames change only while that thread runs Python, so in an MPI call they stand still.
 * Nothing here allocates, so a signal handler may use it.
 */
#ifndef CHALK_REPORT_PYTHON_FRAMES_H
#define CHALK_REPORT_PYTHON_FRAMES_H

#include "src/base/support.h"

/* Needs the interpreter's lock. Unless it knows this Python, no thread will have any frames. */
void frames_learn_layout(void);

/* An instruction of a function. */
struct python_frame {
    const void *code;
    int offset; /* in bytes */
};

struct frame_walk {
    const void *next;
    bool is_traceback;
    bool is_wary; /* the thread may have been stopped anywhere, so a pointer may be stale */
};

/* From the innermost frame outward. `state` is a PyThreadState, or null. */
struct frame_walk frames_of_thread(const void *state, bool is_wary);
bool frames_next(struct frame_walk *walk, struct python_frame *frame);

/* If the thread is in an `except`, a `finally` or an `__exit__` for an exception: writes that
 * exception's type and message, and walks its traceback, from the outermost frame inward. */
struct frame_walk frames_of_exception(const void *state, char *words, size_t capacity);

/* Equal for frames at the same instruction of the same source. Addresses would not do: Python
 * frees a module's code once it has run, and uses the memory again. */
uint64_t frame_hash(struct python_frame frame);

int frame_line(struct python_frame frame);
void frame_file(struct python_frame frame, char *text, size_t capacity);
void frame_function(struct python_frame frame, char *text, size_t capacity);

#endif
