/* The list of the files that this process has loaded. */
#ifndef CHALK_REPORT_MODULES_H
#define CHALK_REPORT_MODULES_H

#include "src/base/call.h"

/* Lets mpiexec turn this process's addresses into lines. Cheap if no library has been loaded. */
void publish_modules(void);

/* For --ignore-in. */
void ignore_libraries(const char *list);

/* Whether the site is in one of those. `process` may be THIS_PROCESS. */
bool is_in_ignored_library(int process, call_site site);

#endif
