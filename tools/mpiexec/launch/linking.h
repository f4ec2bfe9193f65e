/* A rank that loads another MPI's library cannot join our job: each would be rank 0 of 1.
 *
 * A program that is linked with Chalk's library looks for that itself (src/shm/join.c). In any
 * other, and in whatever that starts, the auditor does (auditor/auditor.c).
 */
#ifndef CHALK_MPIEXEC_LAUNCH_LINKING_H
#define CHALK_MPIEXEC_LAUNCH_LINKING_H

#include "tools/mpiexec/launch/command.h"

/* Names the auditor in the command's environment, if it needs one. */
struct refusal linking_prepare(struct command *command, bool has_peers);

/* For ranks that have shed the auditor, by env -i, valgrind or a sanitizer, or whose loader has no
 * auditors: looks at what those that have not joined have mapped. May set job->refusal. */
void linking_look_at_ranks(void);

#endif
