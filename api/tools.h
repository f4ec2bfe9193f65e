/* What the two files of the tool interface, MPI_T, share.
 *
 * Its calls have no call record and no error handlers, and work whether or not MPI is running.
 * Results that describe something are optional: a tool passes null for those that it does not need.
 */
#ifndef CHALK_API_TOOLS_H
#define CHALK_API_TOOLS_H

#include "src/base/error.h"

struct performance_variable {
    const char *name;
    int variable_class; /* a level is always on; an aggregate is started, stopped and reset */
    const uint64_t *value;
    const char *help;
};

extern const struct performance_variable performance_variables[];
extern const int performance_variable_count;

/* Fails unless MPI_T_init_thread is in force. */
int tools_check_ready(void);

/* The same, and that 0 <= index < count. */
int tools_check_index(int index, int count);

#endif
