/* Sends and receives on a context, for the MPI calls and for the layers that build on messages.
 *
 * The caller owns the memory of a transfer, which must stay where it is until it is done, as must
 * its buffer's datatype and its context. Nothing here checks arguments. MPI_PROC_NULL is allowed.
 */
#ifndef CHALK_P2P_TRANSFER_H
#define CHALK_P2P_TRANSFER_H

#include "src/p2p/context.h"
#include "src/p2p/match.h"
#include "src/shm/cell.h"
#include "src/shm/copy.h"
#include "src/shm/wait.h"
#include "src/type/type.h"

enum send_mode {
    SEND_STANDARD,
    SEND_SYNCHRONOUS,
    SEND_BUFFERED, /* of a copy that send_buffer.c has made */
};

/* The part of a message that its receive has yet to read or to ask for. */
struct rendezvous_rest {
    struct transfer *sender; /* has meaning only in the sending process */
    uint64_t address;        /* of its buffer, if a single copy may be tried */
    size_t from, end;
};

struct transfer {
    /* A receive's pattern, in posted_queue; a send's envelope, in pending_sends. */
    struct match_entry entry;
    struct buffer buffer;
    const struct context *context;
    int peer, tag; /* of a receive that has matched: the message's */
    int process;   /* the peer's, once it is known */
    enum send_mode mode;
    bool is_send, matched, cancelled, done;
    size_t message_bytes; /* for a receive, may be more than its buffer holds */
    size_t footprint;     /* of a receive; see unpack_payload */
    size_t uncounted;     /* bytes of a rendezvous that are still under way */
    struct rendezvous_rest rest;
    call_site site, sender_site;
    struct outgoing *queued; /* while a send's message waits in the outbox */

    /* If a start leaves the transfer undone, its owner may set this. It must not wait, nor start
     * another transfer. */
    void (*when_done)(struct transfer *);

    struct note note; /* a send's goes with its message; see seam.h */
};

/* A packed copy of a user's data, which matches a receive of any datatype. */
static inline struct buffer packed_buffer(void *copy, size_t bytes)
{
    return (struct buffer){copy, (MPI_Count)bytes, predefined_type(MPI_PACKED)};
}

/* buffer_pack and buffer_unpack, for a payload in shared memory. */
static inline void pack_payload(const struct buffer *data, size_t from, size_t bytes, char *payload)
{
    if (LIKELY(data->type->dense && bytes))
        copy_for_other_core(payload, buffer_start(data) + from, bytes);
    else
        buffer_pack(data, from, bytes, payload);
}

/* `footprint` is all that the operation writes, of which `data` may be only one block. */
static inline void unpack_payload(const struct buffer *data, size_t from, size_t bytes,
                                  const char *payload, size_t footprint)
{
    if (UNLIKELY(!data->type->dense || !bytes))
        buffer_unpack(data, from, bytes, payload);
    else if (bytes >= LONG_COPY && footprint >= cache_share())
        copy_past_cache(buffer_start(data) + from, payload, bytes);
    else
        copy_through_cache(buffer_start(data) + from, payload, bytes);
}

/* The same from one of the program's buffers to another. */
static inline void copy_locally(const struct buffer *to, const struct buffer *from, size_t start,
                                size_t bytes, size_t footprint)
{
    if (from->type->dense)
        unpack_payload(to, start, bytes, buffer_start(from) + start, footprint);
    else
        buffer_copy_part(to, start, from, start, bytes);
}

/* Sets expected_process. A negative rank is any. */
static inline void expect_rank(const struct context *context, int rank)
{
    expected_process = rank >= 0 ? context->processes[rank] : -1;
}

/* CHALK_UNMATCHED_BUDGET, or less if memory is scarce. */
extern size_t unexpected_budget;

/* Sends that are not done, for reports. */
extern struct link pending_sends;

/* A whole standard send, if that needs no waiting. If it returns false, nothing was sent. */
bool send_now(const struct buffer *buffer, int dest, int tag, const struct context *context);

void send_start(struct transfer *send, const struct buffer *buffer, int dest, int tag,
                const struct context *context, enum send_mode mode);

/* Other threads may run during the start of a receive, if it copies much. The first is for a block
 * of an operation that receives `footprint` bytes in all; see unpack_payload. */
void receive_block_start(struct transfer *receive, const struct buffer *buffer, int source, int tag,
                         const struct context *context, size_t footprint);

static inline void receive_start(struct transfer *receive, const struct buffer *buffer, int source,
                                 int tag, const struct context *context)
{
    receive_block_start(receive, buffer, source, tag, context, 0);
}

static inline bool transfer_is_done(void *transfer)
{
    return ((const struct transfer *)transfer)->done;
}

static inline void transfer_wait(struct transfer *transfer)
{
    if (!transfer->done)
        wait_until(WAIT_TRANSFER, transfer_is_done, transfer);
}

/* For the protocols, when a transfer's last byte has moved. */
static inline void transfer_finish(struct transfer *transfer)
{
    if (transfer->is_send)
        list_remove(&transfer->entry.link);
    transfer->done = true;
    pending_work--;
    if (transfer->when_done)
        transfer->when_done(transfer);
}

/* Of a transfer that is done: fills the status (or ignores it), and gives MPI_ERR_TRUNCATE if the
 * message did not fit. */
int transfer_result(const struct transfer *transfer, MPI_Status *status);

/* The transfer still has to be waited for; its `cancelled` then tells whether this worked. */
void transfer_cancel(struct transfer *transfer);

/* Start, wait and result in one. */
void send_and_wait(const struct buffer *buffer, int dest, int tag, const struct context *context,
                   enum send_mode mode);
int receive_and_wait(const struct buffer *buffer, int source, int tag,
                     const struct context *context, MPI_Status *status);

/* The oldest unexpected message that a receive would get, or null. message_take keeps all other
 * receives from it, and message_receive_start then receives it and frees it. */
struct message *message_probe(int source, int tag, const struct context *context, bool wait);
void message_status(const struct message *message, MPI_Status *status);
void message_take(struct message *message);
void message_receive_start(struct transfer *receive, const struct buffer *buffer,
                           struct message *message, const struct context *context);

/* For MPI_T. */
struct p2p_counters {
    uint64_t unexpected_bytes, queued_packets; /* right now */
    uint64_t inline_bytes, cell_bytes;         /* sent so far */
};

extern struct p2p_counters p2p_counters;

#endif
