/* MPI_T: starting and ending it, and the sessions and handles that read and write variables.
 *
 * A tool's threads may be running while MPI itself takes no locks. So MPI_T keeps its handles in a
 * list of its own, and whoever calls these functions is MPIT_LOCKED at every thread level.
 */
#ifndef CHALK_MPIT_HANDLES_H
#define CHALK_MPIT_HANDLES_H

#include "src/base/support.h"
#include "src/base/threads.h"

static inline void mpit_unlock(const int *held)
{
    (void)held;
    library_lock_release();
}

/* Holds the lock until the enclosing function returns. */
#define MPIT_LOCKED const int held __attribute__((cleanup(mpit_unlock))) = (library_lock_take(), 0)

/* These nest. The last mpit_finalize frees every handle. */
void mpit_init(void);
void mpit_finalize(void);
bool mpit_is_ready(void);

enum tool_role {
    ROLE_CVAR,
    ROLE_SESSION,
    ROLE_PVAR
};

struct tool_handle {
    struct link link;
    void *number; /* what the tool holds; never used twice */
    enum tool_role role;
    int index;           /* of its variable */
    const void *session; /* the number of a ROLE_PVAR's session; else null */
    bool running;
    uint64_t total; /* while it runs, less the counter's value at its start */
};

/* Returns its number. */
void *tool_handle_new(enum tool_role role, int index, const void *session);

/* Null if there is none. */
struct tool_handle *tool_handle_find(const void *number, enum tool_role role, const void *session);

/* A session takes its handles with it. */
void tool_handle_free(struct tool_handle *handle);

uint64_t pvar_read(const struct tool_handle *pvar);

enum pvar_change {
    PVAR_START,
    PVAR_STOP,
    PVAR_SET /* the only one that uses `value` */
};

/* Only an aggregate can be changed, so the second passes over a session's levels. */
void pvar_change(struct tool_handle *pvar, enum pvar_change change, uint64_t value);
void pvar_change_all(const void *session, enum pvar_change change, uint64_t value);

#endif
