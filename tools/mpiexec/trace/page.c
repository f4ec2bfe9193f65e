/* --trace FILE.html: the page of page/, followed by the run as JSON. page/run.js reads that, and
 * must agree with this file on the order of the numbers in the long lists. */
#include "call_ids.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/report/json.h"
#include "tools/mpiexec/report/report.h"
#include "tools/mpiexec/report/source.h"
#include "tools/mpiexec/trace/focus.h"
#include "tools/mpiexec/trace/losses.h"
#include "tools/mpiexec/trace/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LINES_AROUND 2
#define LONGEST_LINE 200

static const unsigned char page[] = {
#include "page_bytes.inc"
};

static void write_text(FILE *file, const char *key, const char *text)
{
    fprintf(file, ",\"%s\":", key);
    json_string(file, text);
}

static void write_job(FILE *file)
{
    fprintf(file,
            "{\"version\":%d,\"status\":%d,\"cores\":%d,\"end\":%" PRIu64 ",\"logEnd\":%" PRIu64
            ",\"isCut\":%d,\"ranksPerCell\":%d,\"latency\":%g,\"bandwidth\":%g,\"isSimulated\":%d,"
            "\"programs\":[",
            TRACE_VERSION, ending.status, options.simulate ? job->processes_started : job->cores,
            run.end_ns, run.cut_ns, run.is_cut, run.lanes.count ? matrix_ranks_per_cell() : 1,
            options.network.latency_seconds, options.network.bytes_per_second, options.simulate);
    for (int i = 0; i < options.program_count; i++) {
        const struct words *words = &options.programs[i].arguments;
        for (int j = 0; j < (int)words->count; j++) {
            fputs(j ? "," : i ? ",\":\"," : "", file);
            json_string(file, words->at[j]);
        }
    }
    fputc(']', file);

    char *text;
    size_t length;
    FILE *words = open_memstream(&text, &length);
    if (!words)
        die("out of memory");
    if (ending.cause)
        fprintf(words, "mpiexec: %s\n", ending.cause);
    for (const struct report *report = reports; report; report = report->next)
        report_print(report, report == reports ? "mpiexec" : "\nmpiexec", words);
    if (fclose(words))
        die("out of memory");
    write_text(file, "report", text);
    free(text);
}

static void write_focus(FILE *file)
{
    struct focus focus = find_focus();
    if (focus.lane < 0)
        fputs(",\"focus\":null", file);
    else
        fprintf(file, ",\"focus\":{\"lane\":%d,\"call\":%d}", focus.lane, focus.event);
}

/* The lines around a place, or why there are none. */
static void write_source(FILE *file, const struct place *place)
{
    char *problem = source_problem(place);
    write_text(file, "sourceNote", problem);
    free(problem);
    FILE *source = source_open(place);
    int first = MAX(place->line - LINES_AROUND, 1);
    fprintf(file, ",\"line\":%d,\"firstLine\":%d,\"source\":[", place->line, first);
    char *line = NULL;
    size_t capacity;
    for (int number = 1;
         source && number <= place->line + LINES_AROUND && getline(&line, &capacity, source) > 0;
         number++) {
        if (number < first)
            continue;
        line[MIN(strcspn(line, "\r\n"), LONGEST_LINE)] = '\0';
        fputs(number > first ? "," : "", file);
        json_string(file, line);
    }
    fputc(']', file);
    free(line);
    if (source)
        fclose(source);
}

static void write_fact(FILE *file, const char *key, bool holds)
{
    fprintf(file, ",\"%s\":%d", key, holds);
}

/* What the page needs to know of a call, so that it never has to read a name. */
static void write_facts(FILE *file, call_site site)
{
    int flags = site_info(site)->flags, id = site_call_id(site);
    write_fact(file, "isCollective", flags & CALL_COLLECTIVE);
    write_fact(file, "startsMpi",
               id == CALL_ID_INIT || id == CALL_ID_INIT_THREAD || id == CALL_ID_SESSION_INIT);
    write_fact(file, "endsMpi", id == CALL_ID_FINALIZE || id == CALL_ID_SESSION_FINALIZE);
}

static void write_spot(FILE *file, const struct spot *spot)
{
    const struct call_info *info = site_info(spot->site);
    fprintf(file, "{\"name\":\"%s\"", info->name);
    write_facts(file, spot->site);
    fputs(",\"parameters\":[", file);
    for (int i = 0, count = 0; i < info->parameter_count; i++) {
        const struct parameter *parameter = &parameter_table[info->first_parameter + i];
        if (parameter_is_traced(parameter))
            fprintf(file, "%s\"%s\"", count++ ? "," : "", parameter->name);
    }
    fputc(']', file);
    write_text(file, "place", spot->place->text);
    const struct method *method = method_at(spot->place, spot->site);
    if (method)
        write_text(file, "method", method->text);
    write_source(file, spot->place);
    fputc('}', file);
}

static void write_events(FILE *file, const struct traced_lane *lane)
{
    uint64_t previous_ns = 0;
    for (int i = 0; i < lane->event_count; i++) {
        const struct event *event = &run.events.at[lane->first_event + i];
        unsigned marks = event->failed | event->unfinished << 1 | event->in_vain << 2 |
                         event->nested << 3 | (unsigned)event->repeats << 4;
        WRITE_NUMBERS(file, !i, event->spot, event->arguments, marks, event->start_ns - previous_ns,
                      event->end_ns - event->start_ns, event->waiting_ns);
        previous_ns = event->start_ns;
    }
}

static void write_lane(FILE *file, const struct traced_lane *lane)
{
    fprintf(file,
            "{\"process\":%d,\"thread\":%d,\"began\":%" PRIu64 ",\"ended\":%" PRIu64
            ",\"stuckAt\":%d",
            lane->process, lane->thread, lane->began_ns, lane->ended_ns, lane->stuck_at);
    write_text(file, "name", name_lane(lane).text);
    write_text(file, "fate", lane->fate);
    fputs(",\"tallies\":[", file);
    for (int i = 0, count = 0; i < lane->tallies.count; i++) {
        const struct totals *totals = &lane->tallies.at[i].totals;
        if (lane->tallies.at[i].spot >= 0)
            WRITE_NUMBERS(file, !count++, lane->tallies.at[i].spot, totals->calls, totals->sent,
                          totals->received, totals->time, totals->waiting);
    }
    fputs("],\"flows\":[", file);
    for (int flow = 0, count = 0; lane->log && flow < FLOWS; flow++)
        for (int cell = 0; cell < MATRIX_SIDE; cell++)
            if (lane->log->flows[flow][cell])
                WRITE_NUMBERS(file, !count++, flow, cell, lane->log->flows[flow][cell]);
    fputs("],\"events\":[", file);
    write_events(file, lane);
    fputs("]}", file);
}

/* A text is its number in quotes. */
static void write_argument_list(FILE *file, const struct table_slot *entry)
{
    const struct value *values = entry->bytes;
    for (size_t i = 0; i < entry->size / sizeof *values; i++)
        fprintf(file, values[i].is_text ? "%c\"%" PRId64 "\"" : "%c%" PRId64, i ? ',' : '[',
                values[i].number);
    fputc(']', file);
}

static void write_arrow(FILE *file, const struct arrow *arrow, bool is_first)
{
    uint64_t delay_ns = arrow->start_ns - run.events.at[arrow->from_event].start_ns;
    WRITE_NUMBERS(file, is_first, arrow->kind, arrow->from_event, arrow->to_event + 1,
                  arrow->to_lane, delay_ns, arrow->end_ns - arrow->start_ns, arrow->bytes,
                  (uint32_t)arrow->tag, arrow->receive_spot);
}

static void write_epoch(FILE *file, const struct epoch *epoch, bool is_first)
{
    struct phrase name = name_epoch(epoch);
    WRITE_NUMBERS(file, is_first, epoch->kind, epoch->opened_by, epoch->end_ns - epoch->start_ns,
                  table_number(&run.texts, name.text, strlen(name.text) + 1));
}

void page_write(FILE *file)
{
    fwrite(page, 1, sizeof page, file);
    fputs("<script id=\"run\" type=\"application/json\">\n", file);
    write_job(file);
    write_focus(file);
    fputs(",\n\"spots\":[", file);
    for (int i = 0; i < run.spots.count; i++) {
        fputs(i ? ",\n" : "", file);
        write_spot(file, &run.spots.at[i]);
    }
    fputs("],\n\"lanes\":[", file);
    for (int i = 0; i < run.lanes.count; i++) {
        fputs(i ? ",\n" : "", file);
        write_lane(file, &run.lanes.at[i]);
    }
    fputs("],\n\"arrows\":[", file);
    for (int i = 0; i < run.arrows.count; i++)
        write_arrow(file, &run.arrows.at[i], !i);
    fputs("],\n\"epochs\":[", file);
    for (int i = 0; i < run.epochs.count; i++)
        write_epoch(file, &run.epochs.at[i], !i);
    fputs("],\n\"argumentLists\":[", file);
    for (int i = 0; i < run.argument_lists.entries.count; i++) {
        fputs(i ? "," : "", file);
        write_argument_list(file, run.argument_lists.entries.at[i]);
    }
    fputs("],\n\"texts\":[", file);
    for (int i = 0; i < run.texts.entries.count; i++) {
        fputs(i ? "," : "", file);
        json_string(file, run.texts.entries.at[i]->bytes);
    }
    fputc(']', file);
    losses_write_page(file);
    fputs("}\n</script>\n", file);
}
