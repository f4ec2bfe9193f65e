/* The value of --scaling, such as 1,2,4,8. */
#ifndef CHALK_MPIEXEC_SCHEDULE_COUNTS_OPTION_H
#define CHALK_MPIEXEC_SCHEDULE_COUNTS_OPTION_H

#define MOST_COUNTS 256
#define COUNT_MARK "{n}" /* stands for the count, in arguments and in the names of output files */

struct rank_counts {
    int count, at[MOST_COUNTS]; /* from the smallest up */
};

/* Returns null, or what is wrong with the text, to free. */
char *parse_counts(const char *text, struct rank_counts *counts);

#endif
