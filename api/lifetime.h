/* The library is open from MPI_Init to MPI_Finalize, and while any session is. */
#ifndef CHALK_API_LIFETIME_H
#define CHALK_API_LIFETIME_H

#include "src/base/call.h"

struct lifetime {
    int users;        /* the world model counts as one, and so does each session */
    int thread_level; /* the highest that any of them asked for */
    call_site initialized, finalized;
};

extern struct lifetime lifetime;

void library_open(int thread_level);
void library_close(void);

#endif
