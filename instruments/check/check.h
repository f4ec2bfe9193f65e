/* mpiexec --check. Once it has been opened, it follows the events of the seam. */
#ifndef CHALK_CHECK_CHECK_H
#define CHALK_CHECK_CHECK_H

#include "src/base/call.h"

/* Each time that the library is opened, with the highest level of threads so far. */
void check_open(int thread_level);

/* When its last user closes it. */
void check_close(void);

/* In MPI_Finalize, once the ranks have met. Contexts from this id on belong to later sessions. */
void leaks_of_messages(uint64_t first_kept_id);
void leaks_of_objects(bool at_exit);

/* Within this folder. */
void messages_start(void);
void collectives_start(void);
void leaks_after(const struct call *call);
void thread_rules_open(int thread_level);
void thread_rules_before(const struct call *call);
void thread_rules_after(void);
void thread_rules_close(void);

#endif
