/* The JSON form of the reports. docs/checking.md describes it; keys may be added, never changed. */
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/report/json.h"
#include "tools/mpiexec/report/report.h"

#include <inttypes.h>

#define REPORT_VERSION 1

static void write_text(FILE *file, const char *before, const char *key, const char *text)
{
    fprintf(file, "%s\"%s\": ", before, key);
    json_string(file, text);
}

static void write_ranks(FILE *file, const struct process_set *set)
{
    const char *separator = "";
    fputs("\"ranks\": [", file);
    for (int process = 0; process < (int)load_acquire32(&job->process_count); process++) {
        if (process_set_has(set, process)) {
            fprintf(file, "%s%d", separator, number_of(process_at(process)));
            separator = ", ";
        }
    }
    fputc(']', file);
}

static void write_row(FILE *file, const struct row *row)
{
    fputs("\n        {", file);
    write_ranks(file, row->ranks);
    write_text(file, ", ", "call", row->call);
    write_text(file, ", ", "file", row->place->file);
    if (row->place->line)
        fprintf(file, ", \"line\": %d", row->place->line);
    else
        fputs(", \"line\": null", file);
    write_text(file, ", ", "function", row->place->function);
    if (row->method)
        write_text(file, ", ", "method", row->method->text);
    write_text(file, ", ", "text", row->text);
    fputc('}', file);
}

static void write_report(FILE *file, const struct report *report)
{
    write_text(file, "\n    {\n      ", "kind", report->kind);
    write_text(file, ",\n      ", "message", report->headline);
    fputs(",\n      ", file);
    write_ranks(file, &report->ranks);
    fputs(",\n      \"places\": [", file);
    for (int i = 0; i < report->rows.count; i++) {
        fputs(i ? "," : "", file);
        write_row(file, &report->rows.at[i]);
    }
    write_text(file, "\n      ],\n      ", "explanation", report->explanation);
    write_text(file, ",\n      ", "advice", report->advice);
    if (report->times)
        fprintf(file, ",\n      \"times\": %" PRIu64, report->times);
    fputs("\n    }", file);
}

static void write_reports(FILE *file, bool warnings, bool is_first)
{
    for (const struct report *report = reports; report; report = report->next) {
        if (report->is_warning != warnings)
            continue;
        fputs(is_first ? "" : ",", file);
        write_report(file, report);
        is_first = false;
    }
}

void report_file_write(FILE *file, void (*write_more)(FILE *file))
{
    fprintf(file, "{\n  \"version\": %d,\n  \"status\": %d,\n  \"ranks\": %d,\n  \"findings\": [",
            REPORT_VERSION, ending.status, job->processes_started);
    if (ending.cause)
        write_report(file, &(struct report){.kind = "failure", .headline = ending.cause});
    write_reports(file, false, !ending.cause);
    fputs("\n  ],\n  \"warnings\": [", file);
    write_reports(file, true, true);
    fputs("\n  ]", file);
    write_more(file);
    fputs("\n}\n", file);
}
