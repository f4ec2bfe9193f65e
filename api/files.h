/* Checks that the calls on files share. */
#ifndef CHALK_API_FILES_H
#define CHALK_API_FILES_H

#include "api/arguments.h"
#include "io/file.h"

int check_offset(MPI_Offset offset, const char *argument);

/* What the file's amode allows. */
int check_writable(const struct file *file);
int check_random_access(const struct file *file);

/* For collective calls, which must not come between the two halves of a split one. */
int check_not_split(const struct file *file);

#endif
