/* Which MPI calls a program or a library has in it, by the names that it asks the loader for. */
#ifndef CHALK_CHECK_IMPORTS_H
#define CHALK_CHECK_IMPORTS_H

#include "src/base/call.h"

/* Of the file that holds this site. True if it names no MPI call at all, as when it is static. */
bool may_import(call_site site, enum call_id id);

#endif
