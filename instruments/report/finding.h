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
#include "instruments/report/modules.h"

/* A draft, which nobody sees until it is given to one of the five functions below that take nothing
 * else. Its `status` is EXIT_CHECK_FINDING. Works before MPI_Init and after MPI_Finalize. */
struct finding *finding_new(const char *kind, const char *headline, ...) PRINTF(2, 3);

void finding_mention(struct finding *finding, int process, call_site site, const char *text, ...)
    PRINTF(4, 5);

/* Mentions the call that this thread is in, after `label`. The first mention shows its callers. */
void finding_mention_this_call(struct finding *finding, const char *label);

/* The same if this thread is in a call. If not, mentions where it is, for a signal handler or an
 * exit handler. Returns the stack pointer at which a signal came, or 0. */
uintptr_t finding_mention_this_thread(struct finding *finding);

/* The return address in the function that called the one which made this MPI call; or 0. */
uint64_t caller_of_this_call(void);

/* Ends the process, and so the job. */
_Noreturn void finding_end_job(struct finding *finding);

/* For a process that is ending anyway. The finding may be filled in afterwards. */
void finding_keep(struct finding *finding);

/* For a draft that is not needed after all. */
void finding_discard(struct finding *finding);

/* The next three heed the user's options, and may free the finding. Its kind needs a row in
 * ignorable.c, and its first mention is the place to mend: --ignore-in goes by that. */

/* For a mistake that --check has found. Ends the job, unless the user has asked to go on. */
void finding_raise(struct finding *finding);

/* For a mistake that the job goes on after, and fails for. If this returns true, the finding is
 * still there, and the user would have the job stop at it: finding_raise may follow. */
bool finding_defer(struct finding *finding);

/* For what is legal but untidy. Returns, also under --strict. */
void finding_warn(struct finding *finding);

/* As MPI starts: reads what the user has asked to ignore. */
void findings_prepare(void);

/* This process's name, for headlines. */
struct phrase own_name(void);

/* Without mpiexec, has this process's findings printed now. With it, does nothing. */
void report_if_alone(void);

#endif
