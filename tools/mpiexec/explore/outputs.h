/* Compares what each rank prints in a run of --explore with what it printed in the first.
 *
 * It goes by words, so that one which differs within one order, such as a time, can be left out.
 */
#ifndef CHALK_MPIEXEC_EXPLORE_OUTPUTS_H
#define CHALK_MPIEXEC_EXPLORE_OUTPUTS_H

#include <stdbool.h>

struct word_position {
    int stream; /* twice the rank, plus 1 for stderr */
    int line, word;
};

struct difference {
    struct word_position at;
    char first[160], other[160]; /* the line, in quotes; or that there is none */
    char word[160];              /* the other's, in the same form */
};

/* False with errno set. */
bool outputs_prepare(void);

/* The rest is for a run. */
void outputs_collect(void);
void outputs_keep_as_first(void);

/* The first word that differs, and is not known to vary. */
bool outputs_differ(struct difference *difference);

/* False once too many vary to go on comparing. */
bool outputs_note_varying(struct word_position position);

#endif
