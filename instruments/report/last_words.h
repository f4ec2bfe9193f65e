/* What a process says when it crashes, or leaves without MPI_Finalize. */
#ifndef CHALK_REPORT_LAST_WORDS_H
#define CHALK_REPORT_LAST_WORDS_H

/* Once, in the call that starts MPI. */
void last_words_prepare(void);

#endif
