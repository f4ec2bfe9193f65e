/* The text of a statement in the program's source.
 *
 * Debug information does not say which variable an argument came from. A pointer that is stale or
 * unset may hold the same address, and a variable that is not in use yet may share its place with a
 * temporary. So such a variable counts only if the statement names it.
 */
#ifndef CHALK_MEMORY_SOURCE_H
#define CHALK_MEMORY_SOURCE_H

#include "instruments/memory/libdw.h"

/* All lines of the statement that has this one, to free; or null if the file cannot be read. */
char *source_statement(const char *path, int line, enum source_language language);

/* Whether the statement has this word. It may be null. */
bool statement_names(const char *statement, const char *name);

/* Whether this word comes right before the statement's only "=". */
bool statement_assigns_to(const char *statement, const char *name);

#endif
