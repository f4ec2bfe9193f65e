/* The table of mpiexec's options. For this folder alone. */
#ifndef CHALK_MPIEXEC_OPTIONS_TABLE_H
#define CHALK_MPIEXEC_OPTIONS_TABLE_H

#include "tools/mpiexec/options/options.h"

#include <string.h>

/* A row sets any of flag, text, setting and take. With none, it is accepted and ignored. */
struct option {
    const char *names;  /* with spaces between; one dash or two may go before any of them */
    const char *values; /* a word for each argument that follows; null if none does */
    const char *help;   /* null keeps it out of --help */
    bool *flag;
    const char **text;
    const char *setting;                /* the ranks' variable that gets the value, or 1 */
    char *(*take)(char *const *values); /* returns null, or what is wrong with them */
    bool is_for_search;                 /* and not for the command that replays a run of it */
};

extern const struct option option_table[]; /* ends with a row that has no names */

const struct option *find_option(const char *name, size_t length); /* or null */

/* The next name in a row's list, or its end. */
static inline const char *next_name(const char *name)
{
    name += strcspn(name, " ");
    return name + (*name == ' ');
}

/* The one whose options are being read. */
static inline struct program *this_program(void)
{
    return &options.programs[options.program_count - 1];
}

char *take_timeout(char *const *values);

/* A sentence to free, with the option that may have been meant. */
char *refuse_unknown(const char *argument, const char *name, size_t length);

#endif
