/* Only the first failure is kept: the later ones follow from it. */
#include "instruments/report/ignored_errors.h"

#include "instruments/report/fatal.h"
#include "instruments/report/finding.h"
#include "src/base/error.h"
#include "src/base/settings.h"
#include "src/shm/exit_status.h"

static struct {
    struct finding *finding; /* a draft; null if there is no failure */
    call_site site;
    const void *handle; /* of the file, if it was open */
    bool is_ignored;
} failure;

static bool has_reported;

static void forget_failure(void)
{
    if (failure.finding)
        finding_discard(failure.finding);
    failure.finding = NULL;
}

static bool has_failed_in(enum call_id id)
{
    return failure.finding && !failure.is_ignored && site_base_id(failure.site) == id;
}

static void note_going_on(const char *how)
{
    failure.is_ignored = true;
    finding_mention_this_call(failure.finding, "went on with");
    APPEND(failure.finding->explanation, "The program went on %s.", how);
}

void note_file_error(const struct file *file, int error)
{
    call_site site = current_site();
    /* Other languages raise an exception. */
    if (has_reported || site & SITE_IS_TEXT)
        return;
    const union argument *handle = argument_named(this_thread.call, NAMED_FH);
    if (failure.finding && failure.is_ignored)
        return;
    if (!file && handle && site_base_id(site) != CALL_ID_FILE_OPEN) {
        /* Closing is also the clean-up of a program that has seen the error. */
        if (has_failed_in(CALL_ID_FILE_OPEN) && handle->pointer == MPI_FILE_NULL)
            note_going_on("with MPI_FILE_NULL, so the calls on that file did nothing");
        return;
    }
    bool shows_later =
        site_base_id(site) == CALL_ID_FILE_OPEN || site_base_id(site) == CALL_ID_FILE_SET_VIEW;
    bool is_worth_warning =
        settings.check && !failure.finding && call_takes(site_info(site), PARAMETER_BUFFER);
    if (!shows_later && !is_worth_warning)
        return;
    forget_failure();
    failure.finding = describe_error("ignored error", error);
    failure.site = site;
    failure.handle = file ? file->object.handle : NULL;
    failure.is_ignored = false;
    APPEND(failure.finding->advice,
           "%sCalls on files return their errors, and do not end the job. Check each result, or "
           "call MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL) before opening.",
           failure.finding->advice[0] ? " " : "");
}

void note_file_view(const struct file *file)
{
    if (has_failed_in(CALL_ID_FILE_SET_VIEW) && file->object.handle == failure.handle)
        forget_failure();
}

void note_file_access(const struct file *file)
{
    if (has_failed_in(CALL_ID_FILE_SET_VIEW) && file->object.handle == failure.handle)
        note_going_on("under the view that the file had before");
}

void note_error_inquiry(void)
{
    forget_failure();
}

void report_ignored_error(void)
{
    struct finding *finding = failure.finding;
    if (!finding)
        return;
    if (failure.is_ignored) {
        finding->status = EXIT_MPI_ERROR;
        finding_defer(finding);
    } else if (call_takes(site_info(failure.site), PARAMETER_BUFFER)) {
        APPEND(finding->explanation, "The program never asked for this error's class or string.");
        finding_warn(finding);
    } else {
        return;
    }
    failure.finding = NULL;
    has_reported = true;
}
