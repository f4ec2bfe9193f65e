/* The end of a process whose error handler is MPI_ERRORS_ARE_FATAL or MPI_ERRORS_ABORT. */
#include "src/api/raise.h"
#include "src/base/error_codes.h"

void end_with_error(struct call *call, int error)
{
    const struct error_record *record = error_latest(error);
    const char *name = error_name(error);
    die("%s failed with %s: %s", site_info(call->site)->name,
        name ? name : "the program's own code", record ? record->sentence : error_text(error));
}
