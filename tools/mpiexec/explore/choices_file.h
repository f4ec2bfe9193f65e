/* The file of --record and --replay. docs/exploring.md describes it. */
#ifndef CHALK_MPIEXEC_EXPLORE_CHOICES_FILE_H
#define CHALK_MPIEXEC_EXPLORE_CHOICES_FILE_H

#include "instruments/schedule/records.h"
#include "tools/mpiexec/options/words.h"
#include "tools/mpiexec/trace/table.h"

#include <stdio.h>

#define CHOICES_HEADING "Chalk MPI choices, version "

struct recorded_choice {
    struct decision decision; /* its site has only the call */
    int line;
    const char *text;  /* of the whole line */
    const char *place; /* or "" */
};

struct recorded_rank {
    ARRAY_OF(struct recorded_choice) choices;
    int last_line;
};

struct recording {
    const char *program; /* with its arguments, as a shell takes them */
    int ranks, ranks_line, program_line, status;
    int64_t buffering;
    ARRAY_OF(struct recorded_rank) by_rank;
};

/* Returns null, or a sentence to free. */
char *choices_read(const char *path, struct recording *recording);

/* Of the job that has just ended. */
void choices_write(FILE *file);

/* This job's programs, in the form of `program`. To free. */
char *programs_as_text(void);

#endif
