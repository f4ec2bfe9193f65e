/* Reports: what mpiexec has to say about a job, kept as data until it is printed or written. */
#ifndef CHALK_MPIEXEC_REPORT_REPORT_H
#define CHALK_MPIEXEC_REPORT_REPORT_H

#include "instruments/report/records.h"
#include "tools/mpiexec/report/python_methods.h"

#include <stdio.h>

/* "rank 1  swap.c:18  TEXT". */
struct row {
    struct process_set *ranks;
    const struct place *place;
    const char *call; /* its name, if the row is about one */
    char *text;
    const struct method *method; /* of mpi4py, that made the call; or null */
};

struct rows {
    struct row *at;
    int count;
    bool lack_lines; /* some call has no line, for want of debug information */
};

/* The one call, or rank, to look at first. */
struct subject {
    int process;
    call_site site;      /* 0 if it is outside MPI */
    uint64_t program_ns; /* when it was noticed, on the program's clock */
    bool was_cut_short;  /* in place of those two: whichever call it was in when it ended */
};

struct report {
    struct report *next;
    const char *kind;
    char *headline;
    bool is_warning, is_truncation;
    uint64_t times; /* that its ranks found it, together; 0 for a report of mpiexec's own */
    struct process_set ranks; /* that it is about */
    bool has_subject;
    struct subject subject;
    struct rows rows;
    char explanation[2048], advice[1024];
    uint64_t likeness; /* equal for findings of one kind on the same lines */
};

/* The first is the oldest. */
extern struct report *reports;

/* The report owns the headline. It is not among `reports` until report_keep. */
struct report *report_new(const char *kind, char *headline);
void report_keep(struct report *report);
void report_set_subject(struct report *report, int process, call_site site, uint64_t program_ns);

/* Adds a sentence or more, which may hold place phrases, to the explanation or the advice. */
#define ADD_SENTENCE(array, ...) add_sentence((array), sizeof(array), __VA_ARGS__)
void add_sentence(char *text, size_t capacity, const char *format, ...) PRINTF(3, 4);

/* The rows own the text. */
void rows_add(struct rows *rows, int process, call_site site, char *text);
struct row *rows_add_place(struct rows *rows, int process, const struct place *place, char *text);
void rows_move(struct rows *to, struct rows from);

/* A row for each of the finding's mentions, and for the callers of the first. */
void rows_add_finding(struct rows *rows, const struct finding *finding);
void rows_free(struct rows *rows);

/* The first frame that has a line of the user's, and the one that it has called. Both may be null.
 */
const struct place *innermost_line(int process, const struct stack *stack,
                                   const struct place **callee);
bool is_in_openmp(const struct place *place);

/* In a shared library, as against the program or a script. */
bool is_in_library(const struct mention *mention);

/* "rank 3", "ranks 0 and 1", "ranks 0-5, 9". */
struct phrase name_ranks(const struct process_set *set);
int count_ranks(const struct process_set *set);

/* A sentence to a line, so that a search for any phrase finds it whole. */
void print_paragraph(const char *text, FILE *file);

/* `speaker` starts the first line. */
void report_print(const struct report *report, const char *speaker, FILE *file);

/* For --report: all the reports, as a JSON object, to which `write_more` may add keys. */
void report_file_write(FILE *file, void (*write_more)(FILE *file));

#endif
