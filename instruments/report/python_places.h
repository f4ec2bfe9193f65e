/* Turns Python's frames into sites. Of a thread's frames, those count that are most the user's own:
 * the script's; or else those of installed packages; or else mpi4py's and the standard library's.
 *
 * Any thread and any signal handler may use these. Outside Python they find nothing.
 */
#ifndef CHALK_REPORT_PYTHON_PLACES_H
#define CHALK_REPORT_PYTHON_PLACES_H

#include "instruments/report/records.h"

/* Needs the interpreter's lock. */
void python_places_start(void);

/* Gives a call that begins the script's line, unless Python does not know the calling thread. */
void python_locate(struct call *call);

/* Adds the frames of this thread. False if it has none. */
bool python_add_own_frames(struct stack *stack);

/* For a thread of a native library: where the main thread is; or 0. */
call_site python_main_place(void);

/* Where the exception was raised that this thread is handling, and its words; or 0. */
call_site python_handled_exception(struct phrase *words);

/* For frames that Python has described. They come from the innermost outward. */
void python_add_frame(struct stack *stack, uint64_t hash, const char *file, int line,
                      const char *function);

/* Whether mpi4py or another package made this communicator for itself, and keeps it in an attribute
 * of the program's. */
bool python_keeps_for_itself(call_site made);

#endif
