/* The end of a job whose error handler is MPI_ERRORS_ARE_FATAL or MPI_ERRORS_ABORT, or whose
 * script has not caught an exception. */
#include "api/raise.h"
#include "instruments/report/finding.h"
#include "instruments/report/python.h"
#include "src/base/error_codes.h"
#include "src/shm/exit_status.h"

static const char *advice_for(int error_class, enum mistake mistake)
{
    if (python_is_running && mistake == MISTAKE_SHORT_RECEIVE)
        return "A receive's buffer is the most that it can take. Make the array as large as the "
               "sender's, with the same dtype, or learn the size first from MPI_Probe and "
               "MPI_Get_count. For a large object, give comm.irecv a buffer, or use comm.recv.";
    if (python_is_running && mistake == MISTAKE_UNEQUAL_AMOUNTS)
        return "Give every rank an array of the same size and dtype. In MPI_Gather, MPI_Scatter "
               "and MPI_Alltoall, one that holds all ranks' shares must be as large as those "
               "together.";
    switch (mistake) {
    case MISTAKE_SHORT_RECEIVE:
        return "A receive's count is the most that it can take. Make it as large as the send's, "
               "with the same datatype, or learn the size first from MPI_Probe and MPI_Get_count.";
    case MISTAKE_UNEQUAL_AMOUNTS:
        return "Give every rank the same count and datatype. In MPI_Gather, MPI_Scatter and "
               "MPI_Alltoall, both counts are for one rank's share, not for the whole array.";
    case MISTAKE_NULL_COMM:
        return "A rank gets MPI_COMM_NULL when it is left out of a new communicator, and after "
               "MPI_Comm_free. Test for it before using the communicator.";
    case MISTAKE_UNSET_REQUEST:
        return "Only a nonblocking call makes a request. Check the count and the indexes, or first "
               "fill the array with MPI_REQUEST_NULL.";
    case MISTAKE_DISPLACEMENT_UNIT:
        return "A displacement counts in the target's disp_unit, while a window's size is in "
               "bytes.";
    case MISTAKE_UNKNOWN:
        break;
    }
    if (error_class == MPI_ERR_RANK)
        return "Ranks go from 0 to size - 1. Check what the first and the last rank compute as "
               "their neighbours (MPI_PROC_NULL stands for none), and that mpiexec -n starts "
               "enough ranks.";
    if (error_class == MPI_ERR_ROOT)
        return "Every rank must pass the same root, from 0 to size - 1.";
    return "";
}

static void add_record(struct finding *finding, int error, const struct error_record *record)
{
    for (int i = 0; i < record->related_count; i++) {
        const struct related_site *related = &record->related[i];
        finding_mention(finding, related->process, related->site, "%s %s", related->label,
                        site_info(related->site)->name);
    }
    APPEND(finding->advice, "%s", advice_for(error, record->mistake));
}

void end_with_error(struct call *call, int error)
{
    const struct error_record *record = error_latest(error);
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
    if (record)
        add_record(finding, error, record);
    finding_end_job(finding);
}

void end_if_script_failed(void)
{
    int error;
    struct finding *finding = python_uncaught_exception(&error);
    if (!finding)
        return;
    const struct error_record *record = error_latest(error);
    if (record) {
        APPEND(finding->headline, ": %s failed with %s: %s", site_info(record->site)->name,
               error_name(error), record->sentence);
        finding->mentions[0].site |= (call_site)site_call_id(record->site) << SITE_ADDRESS_BITS;
        add_record(finding, error, record);
    }
    finding_end_job(finding);
}
