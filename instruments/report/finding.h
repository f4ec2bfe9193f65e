/* Telling mpiexec what is wrong. It prints each finding once per job, like this:
 *
 *     mpiexec: KIND: HEADLINE
 *
 *       rank 1  halo.c:18  MENTION
 *       rank 0  halo.c:14  MENTION
 *
 *       EXPLANATION
 *
 *       ADVICE
 *
 * A headline starts in lower case and has no full stop. The explanation and the advice are whole
 * sentences, added with APPEND; mpiexec capitalises their first letter. Any of the text may hold a
 * place_phrase. Findings of one kind, on the same lines, count as one.
 */
#ifndef CHALK_REPORT_FINDING_H
#define CHALK_REPORT_FINDING_H

#include "instruments/report/describe.h"

/* From now on the job will end with this finding, and with EXIT_CHECK_FINDING unless the caller
 * changes `status`. Works before MPI_Init and after MPI_Finalize. */
struct finding *finding_new(const char *kind, const char *headline, ...) PRINTF(2, 3);

void finding_mention(struct finding *finding, int process, call_site site, const char *text, ...)
    PRINTF(4, 5);

/* Mentions the call that this thread is in, after `label`. The first mention shows its callers. */
void finding_mention_this_call(struct finding *finding, const char *label);

/* The same if this thread is in a call. If not, mentions where it is, for a signal handler or an
 * exit handler. Returns the stack pointer at which a signal came, or 0. */
uintptr_t finding_mention_this_thread(struct finding *finding);

/* Ends the process, and so the job. */
_Noreturn void finding_end_job(struct finding *finding);

/* For a mistake that --check has found. Ends the job, unless the user has asked to go on. */
void finding_raise(struct finding *finding);

/* For what is legal but untidy. */
void finding_warn(struct finding *finding);

/* This process's name, for headlines. */
struct phrase own_name(void);

/* Lets mpiexec turn this process's addresses into lines. Cheap if no library has been loaded. */
void publish_modules(void);

/* Without mpiexec, has this process's findings printed now. With it, does nothing. */
void report_if_alone(void);

#endif
