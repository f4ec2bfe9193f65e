/* What a program can ask about its job and its machine. */
#ifndef CHALK_API_ENVIRONMENT_H
#define CHALK_API_ENVIRONMENT_H

#include "src/base/info.h"

/* Sets the predefined attributes, once this process has joined its job. */
void environment_init(void);

/* Adds the keys of MPI_INFO_ENV that are known by now. With `argc` 0, the command and its arguments
 * are the process's own. */
void environment_describe(struct info *info, int argc, char *argv[]);

#endif
