/* The end of a job whose error handler is MPI_ERRORS_ARE_FATAL or MPI_ERRORS_ABORT. */
#include "api/raise.h"
#include "instruments/report/finding.h"
#include "src/base/error_codes.h"
#include "src/shm/exit_status.h"

#include <string.h>

/* The usual cause, for errors whose sentence can only say what is wrong. */
static const struct {
    int error_class;
    const char *sentence_has;
    const char *advice;
} usual_fixes[] = {
    {MPI_ERR_RANK, "",
     "Ranks go from 0 to size - 1. Check what the first and the last rank compute as their "
     "neighbours (MPI_PROC_NULL stands for none), and that mpiexec -n starts enough ranks."},
    {MPI_ERR_ROOT, "", "Every rank must pass the same root, from 0 to size - 1."},
    {MPI_ERR_TRUNCATE, "the receive has room",
     "A receive's count is the most that it can take. Make it as large as the send's, with the "
     "same "
     "datatype, or learn the size first from MPI_Probe and MPI_Get_count."},
    {MPI_ERR_TRUNCATE, "in a collective",
     "Give every rank the same count and datatype. In MPI_Gather, MPI_Scatter and MPI_Alltoall, "
     "both counts are for one rank's share, not for the whole array."},
    {MPI_ERR_COMM, "MPI_COMM_NULL",
     "A rank gets MPI_COMM_NULL when it is left out of a new communicator, and after "
     "MPI_Comm_free. Test for it before using the communicator."},
    {MPI_ERR_REQUEST, "ever set",
     "Only a nonblocking call makes a request. Check the count and the indexes, or first fill the "
     "array with MPI_REQUEST_NULL."},
    {MPI_ERR_RMA_RANGE, "disp_unit",
     "A displacement counts in the target's disp_unit, while a window's size is in bytes."},
};

static const char *usual_fix(int error_class, const char *sentence)
{
    for (size_t i = 0; i < LENGTH(usual_fixes); i++)
        if ((usual_fixes[i].error_class == error_class ||
             (error_class == MPI_ERR_IN_STATUS && usual_fixes[i].sentence_has[0])) &&
            strstr(sentence, usual_fixes[i].sentence_has))
            return usual_fixes[i].advice;
    return "";
}

void end_with_error(struct call *call, int error)
{
    /* MPI_X_call_errhandler raises a code that no call has just explained. */
    const struct error_record *record = error_latest(error);
    if (record && strstr(site_info(call->site)->name, "_call_errhandler") &&
        record->site != call->site)
        record = NULL;
    const char *sentence = record ? record->sentence : error_text(error);

    struct finding *finding =
        finding_new("error", "%s failed on %s with ", site_info(call->site)->name, own_name().text);
    finding->status = EXIT_MPI_ERROR;
    if (error_name(error))
        APPEND(finding->headline, "%s", error_name(error));
    else
        APPEND(finding->headline, "error code %d", error);
    if (*sentence)
        APPEND(finding->headline, ": %s", sentence);

    finding_mention_this_call(finding, "");
    for (int i = 0; record && i < record->related_count; i++) {
        const struct related_site *related = &record->related[i];
        finding_mention(finding, related->process, related->site, "%s %s", related->label,
                        site_info(related->site)->name);
    }
    APPEND(finding->advice, "%s", record ? usual_fix(error, sentence) : "");
    finding_end_job(finding);
}
