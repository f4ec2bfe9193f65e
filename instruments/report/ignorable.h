/* What --ignore and --ignore-in can name. Each takes a list with commas. mpiexec shares this. */
#ifndef CHALK_REPORT_IGNORABLE_H
#define CHALK_REPORT_IGNORABLE_H

#include "src/base/support.h"

#define IGNORED_KINDS "CHALK_IGNORE"
#define IGNORED_LIBRARIES "CHALK_IGNORE_IN"

/* For lists_library. */
#define OPENMP_LIBRARIES "gomp,omp,iomp5"

/* A kind of finding that a job can go on after. */
struct finding_kind {
    const char *name;
    bool blames_all_calls; /* that it mentions; otherwise the first is the one to mend */
};

/* Null if there is none. Letter case does not matter, and - or _ may stand for a space. */
const struct finding_kind *kind_named(const char *name);

/* Null if every word of the list is a kind; or else a sentence to free. */
char *refuse_unknown_kinds(const char *list);

/* These accept a null list, and call no malloc. */
bool lists_kind(const char *list, const struct finding_kind *kind);
bool lists_library(const char *list, const char *path);

/* The path of a static library. */
bool is_archive_name(const char *name);

/* Copies the list's next word, without the spaces around it, and moves on. False at its end. */
bool next_in_list(const char **list, char *word, size_t capacity);

#endif
