/* MPI_T: what a tool can list. The settings are the control variables, and the counters of
 * src/p2p are the performance variables. Chalk has no enumerations, events or event sources. */
#ifndef CHALK_MPIT_VARIABLES_H
#define CHALK_MPIT_VARIABLES_H

#include "mpi.h"
#include "src/base/settings.h"

struct performance_variable {
    const char *name;
    int variable_class; /* a level is always on; an aggregate is started, stopped and reset */
    const uint64_t *value;
    const char *help;
};

extern const struct performance_variable performance_variables[];
extern const int performance_variable_count;

static inline bool pvar_is_level(int index)
{
    return performance_variables[index].variable_class == MPI_T_PVAR_CLASS_LEVEL;
}

struct category {
    const char *name, *help;
};

extern const struct category categories[];
extern const int category_count;

/* A category has all the variables of a kind, or none. */
int category_cvar_count(int category);
int category_pvar_count(int category);

/* Each gives an index, or -1 if nothing has that name. */
int cvar_named(const char *name);
int pvar_named(const char *name, int variable_class);
int category_named(const char *name);

/* `value` is within the setting's range. Fails once this process has joined a job. */
int cvar_write(const struct setting *setting, MPI_Count value);

#endif
