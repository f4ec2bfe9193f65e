/* mpiexec's command line. Parsing starts nothing, prints nothing and never exits. */
#ifndef CHALK_MPIEXEC_OPTIONS_OPTIONS_H
#define CHALK_MPIEXEC_OPTIONS_OPTIONS_H

#include "instruments/notes.h"
#include "tools/mpiexec/options/debug.h"
#include "tools/mpiexec/options/streams.h"
#include "tools/mpiexec/options/words.h"
#include "tools/mpiexec/schedule/counts_option.h"
#include "tools/mpiexec/schedule/network_option.h"

#include <stdio.h>

/* One part of the command line, between colons. */
struct program {
    int count;
    struct words arguments;   /* its name first */
    struct words environment; /* NAME=VALUE; a later one wins */
    struct words exports;     /* the same from -x and -genv: also for programs that set no value */
    const char *directory;    /* or null */
    char *origin;             /* FILE:LINE in a configuration file; or null */
};

struct options {
    struct program *programs;
    int program_count;
    struct words environment; /* the settings, for every program */
    const char *config_file;  /* until it is read */
    const char *directory;
    int slots;          /* that the host lists give; 0 if they give none */
    int ranks_per_node; /* 0 if not given */
    int cores_per_rank;
    int universe_size; /* 0 if not given */
    int job_file;      /* from --spawn-for, or 0 */
    double timeout;    /* in seconds; 0 for none */
    struct debug_options debug;
    const char *bind_to, *report, *trace, *plot;
    const char *record, *replay;
    int max_runs;
    struct words for_replay; /* the arguments, but for those that only concern a search */
    uint64_t began_ns;       /* of a search, whose runs share the time limit; or 0 */
    int tick_ms; /* between two looks at the job, if it is to be less than usual; or 0 */
    struct network_model network;
    int node_size; /* from --ranks-per-node; or 0 */
    struct rank_counts scaling;
    struct stream_options streams;
    bool explore, simulate, profile, report_bindings, help, version;
};

extern struct options options;

/* Fills `options`, which keeps pointers into `arguments`. Returns null, or a sentence to free. A
 * program without a count gets 0. */
char *options_parse(char *const *arguments);
void options_free(void);
void programs_free(struct program *programs, int count);

/* What the options, or else the environment, give a CHALK_ variable; or null. */
const char *setting_of_ranks(const char *name);

void options_print_help(FILE *file);

#endif
