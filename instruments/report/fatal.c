/* The end of a job whose error handler is MPI_ERRORS_ARE_FATAL or MPI_ERRORS_ABORT, or whose
 * script has not caught an exception. */
#include "instruments/report/fatal.h"

#include "instruments/report/finding.h"
#include "instruments/report/ignored_errors.h"
#include "instruments/report/python.h"
#include "src/base/error_codes.h"
#include "src/shm/exit_status.h"

#include <string.h>

static bool takes_list_of_counts(call_site site)
{
    return parameter_position(site, NAMED_SENDCOUNTS) >= 0 ||
           parameter_position(site, NAMED_RECVCOUNTS) >= 0;
}

static const char *form_for_unequal_shares(call_site site)
{
    if (site_info(site)->flags & CALL_FROM_ROOT)
        return "MPI_Scatterv";
    return parameter_position(site, NAMED_ROOT) >= 0 ? "MPI_Gatherv"
                                                     : "the form whose name ends in v";
}

struct phrase advice_on_amounts(call_site site)
{
    struct phrase advice = {""};
    if (!(site_info(site)->flags & CALL_COLLECTIVE))
        APPEND(advice.text, "The counts and datatypes of both sides must describe the same data.");
    else if (parameter_position(site, NAMED_SENDCOUNTS) >= 0 &&
             parameter_position(site, NAMED_RECVCOUNTS) >= 0)
        APPEND(
            advice.text,
            "The receiver's entry in recvcounts must describe the same data as the sender's entry "
            "in sendcounts. If the receivers do not know their counts, exchange them first.");
    else if (takes_list_of_counts(site))
        APPEND(advice.text, "The entry for a rank in a list of counts must describe the same data "
                            "as that rank's own count and datatype.");
    else if (parameter_position(site, NAMED_SENDCOUNT) < 0)
        APPEND(advice.text, "Every rank must pass %s.",
               python_is_running ? "an array of the same size and dtype"
                                 : "the same count and datatype");
    else
        APPEND(advice.text, "%s If the shares are meant to differ in size, use %s.",
               python_is_running
                   ? "The arrays must have the same dtype, and one that holds all ranks' shares "
                     "must be as large as those together."
                   : "The sender's count and datatype must describe the same data as the "
                     "receiver's. If one is for the whole array, make it that of one rank's share.",
               form_for_unequal_shares(site));
    return advice;
}

static const char *advice_for(const struct error_record *record)
{
    switch (record->mistake) {
    case MISTAKE_SHORT_RECEIVE:
        /* Under Python, mpiexec knows more: see python_words.c. */
        return "A receive's count is the most that it can take. If this is the message that it is "
               "meant for, either the send's count and datatype describe too much, or the "
               "receive's too little.";
    case MISTAKE_RANK_BEFORE_START:
        return "If this is meant as the rank before 0 in a ring, that is size - 1. If rank 0 has "
               "no such neighbour, MPI_PROC_NULL stands for none.";
    case MISTAKE_RANK_PAST_END:
        return "Ranks go from 0 to size - 1. If this one is fixed, check that mpiexec -n starts "
               "enough ranks. If it is computed, check the end of the loop, or the last rank's "
               "neighbour: that is 0 in a ring, and MPI_PROC_NULL stands for none.";
    case MISTAKE_RANK_OF_WORLD:
        return "Each communicator numbers its ranks from 0. Ask this one for its own rank and "
               "size, with MPI_Comm_rank and MPI_Comm_size.";
    case MISTAKE_NULL_COMM:
        return "A rank gets MPI_COMM_NULL when it is left out of a new communicator, and after "
               "MPI_Comm_free. Test for it before using the communicator.";
    case MISTAKE_UNSET_REQUEST:
        return "Only a nonblocking call makes a request. Check that this rank has made one for "
               "each that it waits for, or first set them to MPI_REQUEST_NULL.";
    case MISTAKE_DISPLACEMENT_UNIT:
        return "Check the displacement, which starts at 0 and counts in the target's disp_unit, "
               "and the window's size, which is in bytes.";
    case MISTAKE_UNEQUAL_AMOUNTS:
    case MISTAKE_UNEQUAL_SIDES:
    case MISTAKE_UNKNOWN:
    case MISTAKE_SEEN_BY_BINDING:
        break;
    }
    return "";
}

static void add_record(struct finding *finding, const struct error_record *record)
{
    for (int i = 0; i < record->related_count; i++) {
        const struct related_site *related = &record->related[i];
        finding_mention(finding, related->process, related->site, "%s %s", related->label,
                        site_info(related->site)->name);
    }
    bool is_unequal =
        record->mistake == MISTAKE_UNEQUAL_AMOUNTS || record->mistake == MISTAKE_UNEQUAL_SIDES;
    APPEND(finding->advice, "%s",
           is_unequal ? advice_on_amounts(record->site).text : advice_for(record));
    finding->is_truncation = record->mistake == MISTAKE_SHORT_RECEIVE;
    finding->has_paired_calls = record->mistake == MISTAKE_UNEQUAL_AMOUNTS;
}

struct finding *describe_error(const char *kind, int error)
{
    const struct error_record *record = error_latest(error);
    const char *sentence = record ? record->sentence : error_text(error);
    bool stands_in =
        record && record->mistake == MISTAKE_SEEN_BY_BINDING && record->site == current_site();

    struct phrase name = {""};
    if (stands_in)
        APPEND(name.text, "%.*s", (int)strcspn(sentence, " "), sentence);
    else
        APPEND(name.text, "%s", site_info(current_site())->name);

    struct finding *finding =
        finding_new(kind, "%s failed on %s with ", name.text, own_name().text);
    if (error_name(error))
        APPEND(finding->headline, "%s", error_name(error));
    else
        APPEND(finding->headline, "error code %d", error);
    if (*sentence)
        APPEND(finding->headline, ": %s", sentence);

    if (stands_in)
        finding_mention(finding, THIS_PROCESS, site_address(current_site()), "%s", name.text);
    else
        finding_mention_this_call(finding, "");
    if (record)
        add_record(finding, record);
    return finding;
}

void end_with_error(int error)
{
    report_ignored_error();
    struct finding *finding = describe_error("error", error);
    finding->status = EXIT_MPI_ERROR;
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
        add_record(finding, record);
    }
    finding_end_job(finding);
}
