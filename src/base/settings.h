/* Every setting that the environment can change. settings.c has the names, defaults and help. */
#ifndef CHALK_BASE_SETTINGS_H
#define CHALK_BASE_SETTINGS_H

#include "src/base/support.h"

struct settings {
    int64_t single_copy;
    int64_t single_copy_from;
    int64_t eager_limit;
    int64_t unmatched_budget;
    int64_t spin_us;
    int64_t yield_us;
    int64_t trace_memory;
    int64_t check, strict, keep_going;
    int64_t seed; /* negative if there is none */
    int64_t connect_timeout;
};

struct setting {
    const char *name; /* of its environment variable */
    int64_t *value;
    int64_t initial, minimum, maximum;
    const char *help;
};

extern struct settings settings;
extern const struct setting setting_table[];
extern const int setting_count;

/* Reads the environment, once. A bad value ends the process with a message that names it. */
void settings_load(void);

#endif
