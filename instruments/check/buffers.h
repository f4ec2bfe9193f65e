/* --check: buffers that overlap, and buffers that change while MPI owns them. */
#ifndef CHALK_CHECK_BUFFERS_H
#define CHALK_CHECK_BUFFERS_H

#include "instruments/report/describe.h"
#include "src/p2p/request.h"

/* Around each call that the program makes itself, rather than from a callback. */
void buffers_before(void);
void buffers_after(const struct call *call, int error);

/* The current call is about to read or write this. buffers_check follows the last of them. */
void buffers_use(const struct buffer *buffer, bool writes);
void buffers_check(void);

/* A persistent request has been started. */
void buffers_restart(const struct request *request);

/* The program has learnt that the request is complete, or has freed it. */
void buffers_release(const struct request *request);

/* The call that made the request, or null. */
const struct saved_call *buffers_call_of(const struct request *request);

#endif
