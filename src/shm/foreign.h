/* Tells another MPI's library from Chalk's and from any other. The auditor uses this too, so it
 * calls nothing, not even the C library. */
#ifndef CHALK_SHM_FOREIGN_H
#define CHALK_SHM_FOREIGN_H

#include <link.h>
#include <stdbool.h>

/* Of names that only Chalk's libraries have. */
#define OWN_SYMBOL_PREFIX "chalk_"

bool starts_with(const char *text, const char *prefix);
const char *file_name(const char *path);

/* By the names of MPICH's, Open MPI's and the standard's library. Chalk's has one too. */
bool has_mpi_name(const char *path);
bool is_standard_library(const char *path);

/* Whether this is MPICH's library for C (""), Fortran ("fort") or C++ ("cxx"), by its name. */
bool is_mpich_library(const char *path, const char *language);

/* As much of an object as the functions below need. */
struct link_map object_of(const struct dl_phdr_info *info);

/* These read an object that the loader has mapped. The first returns 0 for a missing entry. */
uintptr_t dynamic_value(const struct link_map *object, int64_t tag);
const char *dynamic_strings(const struct link_map *object);
bool defines_symbol(const struct link_map *object, const char *name);
bool needs_library(const struct link_map *object, bool (*is_named_so)(const char *name));
bool is_foreign_mpi(const struct link_map *object);

#endif
