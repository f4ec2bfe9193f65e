/* Lists of strings, in the form that execve takes, and small helpers for text. */
#ifndef CHALK_MPIEXEC_OPTIONS_WORDS_H
#define CHALK_MPIEXEC_OPTIONS_WORDS_H

#include "src/base/support.h"

/* All zeros is an empty list. Any other ends with a null pointer. It owns its strings. */
struct words {
    char **at;
    int count;
};

void words_add(struct words *words, const char *format, ...) PRINTF(2, 3);
void words_add_all(struct words *words, const struct words *more);
void words_free(struct words *words);

/* One line that a shell splits into these words again. To free. */
char *words_for_shell(const struct words *words);

/* For a list of NAME=VALUE: adds one, in place of any of the same name. */
void words_assign(struct words *words, const char *format, ...) PRINTF(2, 3);
const char *words_value(const struct words *words, const char *name); /* or null */

/* True if all of `text` is a decimal number from `least` to `most`. */
bool parse_integer(const char *text, int least, int most, int *value);

#endif
