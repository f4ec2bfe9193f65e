/* The little that a process remembers of what it has received. Only reports read it. */
#ifndef CHALK_P2P_HISTORY_H
#define CHALK_P2P_HISTORY_H

#include "src/base/call.h"
#include "src/shm/job.h"

#define FILLED_BUFFER_BITS 6

struct history {
    /* The latest buffer that a call has received into, by a hash of its site. */
    struct filled_buffer {
        call_site site;
        const char *base;
        size_t bytes;
    } filled[1 << FILLED_BUFFER_BITS];

    /* The program's own messages, by the process that sent them. */
    struct receipts {
        uint64_t count;
        call_site latest;
    } from[MAX_PROCESSES];
};

extern struct history history;

static inline void history_note_buffer(call_site site, const char *base, size_t bytes)
{
    history.filled[hash_site(site, FILLED_BUFFER_BITS)] = (struct filled_buffer){site, base, bytes};
}

#endif
