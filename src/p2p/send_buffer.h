/* Buffered sends, and the buffers that a process, a communicator or a session attaches for them.
 *
 * An attached buffer is only a budget: the copies live on the heap, so its space never fragments,
 * whatever order the messages leave in. `owner` is null for the process's buffer.
 */
#ifndef CHALK_P2P_SEND_BUFFER_H
#define CHALK_P2P_SEND_BUFFER_H

#include "src/p2p/request.h"

int send_buffer_attach(struct object *owner, void *memory, MPI_Count size);

/* Waits for its messages to leave. With nothing attached, gives null and 0. */
void send_buffer_detach(struct object *owner, void **memory, MPI_Count *size);

/* Completes when the messages that are in the buffer now have left. */
struct request *send_buffer_flush(struct object *owner);

void send_buffers_detach_all(void);

/* Uses the communicator's buffer, or else the session's if there is a session, or else the
 * process's. */
int send_buffered(const struct buffer *buffer, int dest, int tag, const struct context *context,
                  struct object *session);

/* The same as a persistent request. */
struct request *send_buffered_prepare(const struct buffer *buffer, int dest, int tag,
                                      const struct context *context, struct object *session);

/* For policies.always_buffer: a standard send through a buffer of the library's own. False if there
 * is no memory for it. The second waits until all such messages have been received. */
bool send_copy(const struct buffer *buffer, int dest, int tag, const struct context *context);
void send_copies_drain(void);

#endif
