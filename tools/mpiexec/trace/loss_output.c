/* Writes the analysis: to the terminal, into --report's file, and into the page. */
#include "tools/mpiexec/report/json.h"
#include "tools/mpiexec/report/report.h"
#include "tools/mpiexec/trace/losses.h"
#include "tools/mpiexec/trace/numbers.h"
#include "tools/mpiexec/trace/paths.h"

#include <inttypes.h>

#define MOST_PRINTED 3
#define LEAST_PRINTED_SHARE 0.05
#define MOST_ON_PAGE 10

static bool is_printed(int index)
{
    return index < MIN(losses.all.count, MOST_PRINTED) &&
           losses.all.at[index].ns >= LEAST_PRINTED_SHARE * losses.whole_ns;
}

bool losses_are_worth_printing(void)
{
    return run.first_lanes.count > 1 && is_printed(0);
}

void losses_print(FILE *file)
{
    fputs("mpiexec: where time was lost", file);
    if (run.is_cut)
        fprintf(file, " in the first %s of %s", name_duration(run.cut_ns).text,
                name_duration(run.end_ns).text);
    fputc('\n', file);
    for (int i = 0; is_printed(i); i++) {
        const struct lost_time *loss = &losses.all.at[i];
        char *text =
            format_string("%s. %s %s", names_of_losses[loss->kind].title, loss->text, loss->advice);
        print_paragraph(text, file);
        free(text);
    }
}

/* The calls before and after a stretch of source, or a call alone. Returns how many. */
static int spots_of(const struct lost_time *loss, int spots[2])
{
    int count = 0;
    if (loss->activity->from >= 0)
        spots[count++] = loss->activity->from;
    if (loss->activity->to >= 0)
        spots[count++] = loss->activity->to;
    return count;
}

static void write_words(FILE *file, const struct lost_time *loss)
{
    fprintf(file,
            "{\"kind\": \"%s\", \"title\": \"%s\", \"text\": ", names_of_losses[loss->kind].key,
            names_of_losses[loss->kind].title);
    json_string(file, loss->text);
    fputs(", \"advice\": ", file);
    json_string(file, loss->advice);
}

/* docs/losses.md describes this; keys may be added, never changed. */
void losses_write_report(FILE *file)
{
    fprintf(file, ",\n  \"losses_cut_off\": %s,\n  \"losses\": [", run.is_cut ? "true" : "false");
    for (int i = 0; i < losses.all.count; i++) {
        const struct lost_time *loss = &losses.all.at[i];
        fputs(i ? ",\n    " : "\n    ", file);
        write_words(file, loss);
        fprintf(file, ",\n     \"seconds\": %.9f, \"caused_by\": [", loss->ns / 1e9);
        for (int j = 0; j < loss->culprits.count; j++)
            fprintf(file, "%s%d", j ? ", " : "", loss->culprits.at[j]);
        fputs("], \"places\": [", file);
        int spots[2], count = spots_of(loss, spots);
        for (int j = 0; j < count; j++) {
            fputs(j ? ", " : "", file);
            json_string(file, run.spots.at[spots[j]].place->text);
        }
        fputs("]}", file);
    }
    fputs(losses.all.count ? "\n  ]" : "]", file);
}

/* ---- For page/run.js ---- */

static void write_loss(FILE *file, const struct lost_time *loss)
{
    const struct lane_span *worst = &loss->cost->worst;
    write_words(file, loss);
    fprintf(file,
            ",\"call\":%d,\"cause\":{\"lane\":%d,\"from\":%" PRIu64 ",\"to\":%" PRIu64
            "},\"spots\":[",
            loss->longest_wait ? loss->longest_wait->last : -1, worst->lane, worst->from_ns,
            worst->to_ns);
    int spots[2], count = spots_of(loss, spots);
    for (int i = 0; i < count; i++)
        WRITE_NUMBERS(file, !i, spots[i]);
    fputs("]}", file);
}

static void write_waits(FILE *file)
{
    for (int i = 0, count = 0; i < waits.all.count; i++) {
        const struct wait_state *wait = &waits.all.at[i];
        if (wait->culprit >= 0)
            WRITE_NUMBERS(file, !count++, wait->first, wait->last,
                          wait->lateness == LATE_FINALIZE ? LATE_ARRIVAL : wait->lateness,
                          main_culprit(wait));
    }
}

static void write_meetings(FILE *file)
{
    for (int i = 0, count = 0; i < waits.memberships.count; i++) {
        const struct membership *member = &waits.memberships.at[i];
        if (!waits.meetings.at[member->meeting].is_loose)
            WRITE_NUMBERS(file, !count++, member->meeting, member->arrival);
    }
}

static void write_critical_path(FILE *file)
{
    struct path_end end = critical_path();
    int count = legs[end.leg].depth;
    struct lane_span *pieces = allocate((size_t)count + 1, sizeof *pieces);
    for (int i = count; i-- > 0; end = path_before(end.leg)) {
        const struct leg *leg = &legs[end.leg];
        uint64_t began_ns = MIN(run.lanes.at[leg->lane].began_ns, end.ns);
        pieces[i] = (struct lane_span){leg->lane, MAX(leg->start_ns, began_ns), end.ns};
    }
    for (int i = 0; i < count; i++)
        WRITE_NUMBERS(file, !i, pieces[i].lane, pieces[i].from_ns, pieces[i].to_ns);
    free(pieces);
}

void losses_write_page(FILE *file)
{
    fprintf(file, ",\n\"allStarted\":%" PRIu64 ",\"starvedPercent\":%.0f,\"losses\":[",
            waits.all_started_ns, 100 * losses.starved_ns / (losses.whole_ns + 1));
    for (int i = 0; i < MIN(losses.all.count, MOST_ON_PAGE); i++) {
        fputs(i ? ",\n" : "", file);
        write_loss(file, &losses.all.at[i]);
    }
    fputs("],\n\"waits\":[", file);
    write_waits(file);
    fputs("],\n\"meetings\":[", file);
    write_meetings(file);
    fputs("],\n\"criticalPath\":[", file);
    write_critical_path(file);
    fputc(']', file);
}
