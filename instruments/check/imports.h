/* Which MPI calls a program or a library has in it, by the names that it asks the loader for. */
#ifndef CHALK_CHECK_IMPORTS_H
#define CHALK_CHECK_IMPORTS_H

#include "src/base/call.h"

/* Whether the file that holds this site has MPI_Win_sync or MPI_Iprobe in it. Also true if it names
 * no MPI call at all, as when it is static. */
bool may_import_poll(call_site site);

#endif
