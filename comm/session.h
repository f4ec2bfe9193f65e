/* Sessions, their process sets, and the kinds of memory that they and the world model report. */
#ifndef CHALK_COMM_SESSION_H
#define CHALK_COMM_SESSION_H

#include "src/base/object.h"

struct session {
    struct object object;
    int thread_level;
    char *memory_kinds; /* the value of "mpi_memory_alloc_kinds" */
};

/* With the user's handle. `requested_kinds` is a list with commas, or null. */
struct session *session_new(int thread_level, const char *requested_kinds);

/* The process sets are the same in every session. */
#define PROCESS_SETS 2
extern const char *const process_set_names[PROCESS_SETS];

/* Each set is a run of processes. False if there is no set of this name, in any letter case. */
bool process_set_find(const char *name, int *first, int *size);

/* Null stands for the world model. */
const char *session_memory_kinds(const struct object *session);

/* Whether MPI can use every kind of memory in a list with commas. */
bool memory_kinds_are_known(const char *kinds);

#endif
