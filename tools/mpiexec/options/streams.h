/* The options that say where the ranks' input comes from, and where their output goes. */
#ifndef CHALK_MPIEXEC_OPTIONS_STREAMS_H
#define CHALK_MPIEXEC_OPTIONS_STREAMS_H

#include <stdbool.h>

enum {
    NO_RANK = -1,
    EVERY_RANK = -2
};

struct stream_options {
    int reader;              /* the rank that has stdin, or one of the above */
    const char *tag;         /* the pattern of what goes before each line; or null */
    const char *patterns[2]; /* of the files for stdout and stderr; or null */
    char *file, *folder;     /* of --output-filename and --output-directory; or null */
    bool no_copy, no_job_id; /* their qualifiers */
    bool merge, ordered;
};

/* What may follow a % in a pattern. */
#define PATTERN_LETTERS "rngpht%"

/* For the table of options. All return null, or a sentence to free. */
char *take_reader(char *const *values);
char *take_rank_tag(char *const *values);
char *take_pattern(char *const *values);
char *take_output_file(char *const *values);
char *take_output_folder(char *const *values);
char *take_output_styles(char *const *values);

/* Once all options are read. */
char *check_stream_options(void);

#endif
