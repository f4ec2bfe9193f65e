/* --check: which buffers a call uses, and how long a request keeps them as a loan. */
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

/* Listens to what becomes of requests. */
void buffers_start(void);

/* The request that a call has just made, or null. */
const struct request *request_made_by(const struct call *call);

#endif
