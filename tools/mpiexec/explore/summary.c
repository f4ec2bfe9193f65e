/* What mpiexec says at the end of a search. */
#include "instruments/report/ignorable.h"
#include "tools/mpiexec/explore/choices_file.h"
#include "tools/mpiexec/explore/search.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/report/json.h"
#include "tools/mpiexec/report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".choices"

static const char *saved_as; /* the failing run's file, or null */

static bool is_complete(void)
{
    for (int spot = 0; spot < BLIND_SPOTS; spot++)
        if (search->blind_spots[spot][0])
            return false;
    return !search->failed && !orders_peek() && !orders_were_dropped() && !search->is_cut_off &&
           !search->signal && !search->surprise[0];
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static char *join_reasons(const struct reasons *reasons, const char *between)
{
    char *text = format_string("%s", "");
    for (int i = 0; i <= reasons->count - !reasons->left_out; i++) {
        char *longer = i < reasons->count
                           ? format_string("%s%s%s", text, i ? between : "", reasons->at[i])
                           : format_string("%s%s%d more choice%s go%s otherwise", text, between,
                                           reasons->left_out, plural(reasons->left_out),
                                           reasons->left_out == 1 ? "es" : "");
        free(text);
        text = longer;
    }
    return text;
}

/* ---- A failure ---- */

/* Not in the current folder, where a name may be taken, and which may be a student's to hand in. */
static void save_choices(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = format_string("%s/chalk-XXXXXX" SUFFIX, folder && *folder ? folder : "/tmp");
    int descriptor = mkostemps(path, (int)strlen(SUFFIX), O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (file)
        choices_write(file);
    if (!file || (ferror(file) | fclose(file)))
        fprintf(closing_words(),
                "  Its choices cannot be saved in %s: %s. --record FILE names a place.\n", path,
                strerror(errno));
    else
        saved_as = path;
}

static void tell_replay(void)
{
    saved_as = options.record;
    if (!saved_as)
        save_choices();
    if (!saved_as)
        return;
    struct words command = {0};
    words_add(&command, "%s", program_invocation_name);
    words_add(&command, "--replay");
    words_add(&command, "%s", saved_as);
    words_add_all(&command, &options.for_replay);
    char *text = words_for_shell(&command);
    fprintf(closing_words(),
            "  To repeat that run, also with --gdb, --trace or --check:\n\n    %s\n", text);
    free(text);
    words_free(&command);
}

static void tell_failure(void)
{
    FILE *file = closing_words();
    char *reasons = join_reasons(&search->failure, ",\n  and when ");
    if (search->surprise[0])
        fprintf(file, "mpiexec: run %d of --explore has failed, but perhaps not for its order\n",
                search->runs);
    else if (search->names_a_pass)
        fprintf(file, "mpiexec: this happens in the plain order, but not when %s\n", reasons);
    else if (*reasons)
        fprintf(file, "mpiexec: this happens when %s\n", reasons);
    else if (search->extra_runs)
        fprintf(file,
                "mpiexec: this happens in the plain order, and in %d other%s that --explore has "
                "tried\n",
                search->extra_runs, plural(search->extra_runs));
    else
        fprintf(file, "mpiexec: this happens in the plain order, with every send buffered\n");
    fputc('\n', file);
    if (*reasons && !search->surprise[0] && !search->names_a_pass)
        fprintf(file, "  MPI allows that order. --explore came to it in run %d.\n", search->runs);
    if (search->loop_is_timed)
        fputs("  That loop goes by the clock: in another run, it has given up after another number "
              "of polls.\n  A replay counts polls, so it may go otherwise.\n",
              file);
    free(reasons);
    tell_replay();
}

/* ---- No failure ---- */

static struct phrase name_line(const struct difference *difference)
{
    struct phrase text = {""};
    APPEND(text.text, "line %d of rank %d's %s", difference->at.line, difference->at.stream / 2,
           difference->at.stream % 2 ? "stderr" : "output");
    return text;
}

static void warn_of_output(void)
{
    const struct difference *difference = &search->difference;
    const char *strict = setting_of_ranks("CHALK_STRICT");
    if (lists_kind(setting_of_ranks(IGNORED_KINDS), kind_named("varying output")))
        return;
    struct report *report = report_new(
        "varying output", format_string("%s depends on the order", name_line(difference).text));
    report->is_warning = !strict || atoi(strict) == 0;
    process_set_add(&report->ranks, MIN(difference->at.stream / 2, job->processes_started - 1));
    char *reasons = join_reasons(&search->differing, ", and ");
    ADD_SENTENCE(report->explanation, "In the plain order, it is %s.", difference->first);
    ADD_SENTENCE(report->explanation, "It is %s when %s.", difference->other, reasons);
    ADD_SENTENCE(report->advice, "MPI allows both. If the output should not vary, make the result "
                                 "independent of that choice, or leave MPI no choice there.");
    free(reasons);
    report_keep(report);
    report_print(report, "mpiexec", closing_words());
    fputc('\n', closing_words());
    if (!report->is_warning)
        spoil_job(EXIT_CHECK_FINDING, NULL);
}

static void tell_blind_spots(FILE *file)
{
    static const char *const spots[BLIND_SPOTS][2] = {
        [BLIND_THREADS] = {"The order of a rank's threads is not varied, and a second one makes",
                           ""},
        [BLIND_CANCEL] = {"Whether a send can be cancelled is not varied, as at", ""},
        [BLIND_MANY_SITES] =
            {"There are too many lines with cancelled receives or short loops to vary", ""},
        [BLIND_SHARED_POINTER] = {"The order at a shared file pointer is not varied, as for", ""},
        [BLIND_PORT] = {"The order of the clients at a port is not varied, as for", ""},
        [BLIND_LONG_RUN] = {"A run has more choices than the search can follow, by", ""},
        [BLIND_STUBBORN_POLL] = {"The loop of",
                                 " communicates, so each poll that fails makes another order. The "
                                 "search has stopped at 32 in a row"},
        [BLIND_SLOW_RANK] = {
            "A choice has waited 10 s for",
            ", which was outside MPI. From then on, the search has not waited for slow ranks"}};
    for (int spot = 0; spot < BLIND_SPOTS; spot++)
        if (search->blind_spots[spot][0])
            fprintf(file, "  %s %s%s.\n", spots[spot][0], search->blind_spots[spot],
                    spots[spot][1]);
}

static void tell_count(FILE *file)
{
    int count = search->orders[0] + search->orders[1];
    if (is_complete())
        fprintf(file,
                "mpiexec: --explore: tried all %d orders, and none fails (%d with every send "
                "buffered, %d with none",
                count, search->orders[0], search->orders[1]);
    else
        fprintf(file, "mpiexec: --explore: tried %d order%s, and none fails, but there may be more",
                count, plural(count));
    fputs(is_complete() ? ")\n" : "\n", file);
    if (search->runs != count && !search->surprise[0])
        fprintf(file, "  That took %d run%s, since some came to the same as others.\n",
                search->runs, plural(search->runs));
    if (search->waiting_loop[0])
        fprintf(file, "  A loop that does not give up counts as a wait: %s.\n",
                search->waiting_loop);
    if (search->signal)
        fprintf(file, "  The search was ended by signal %d (%s).\n", search->signal,
                strsignal(search->signal));
    else if (search->is_cut_off)
        fprintf(file, "  The search has stopped at its time limit of %g s (--timeout).\n",
                options.timeout);
    else if (orders_peek() || orders_were_dropped())
        fprintf(file,
                "  The search has stopped at its limit of %d run%s (--max-runs). Fewer ranks or a "
                "smaller input leave fewer orders.\n",
                search->runs, plural(search->runs));
    tell_blind_spots(file);
    if (search->other_warning[0])
        fprintf(file,
                "  Another order gets the warning %s. With --strict, the search stops there.\n",
                search->other_warning);
}

static void tell_repetition(FILE *file)
{
    const struct difference *variation = &search->variation;
    if (search->surprise[0])
        fprintf(file,
                "  The program does not repeat itself: %s.\n"
                "  If it reads the clock, seeds random numbers by the time, or keeps something in "
                "a file, fix those for the search.\n",
                search->surprise);
    else if (variation->at.line && !search->failed)
        fprintf(file,
                "  The program's output does not repeat itself: with the same choices, %s was %s "
                "and then %s.\n"
                "  It may read the clock, or seed random numbers by the time. %s\n",
                name_line(variation).text, variation->first, variation->other,
                search->output == OUTPUT_IS_UNCLEAR
                    ? "The outputs of the orders cannot be compared."
                    : "Such words are not compared.");
}

void summary_conclude(void)
{
    /* A program that cannot be started has no order. */
    if (search->failed && (!job->processes_started || !world_of(process_at(0))->initialized) &&
        !plan->exploration.step_count)
        return;
    FILE *file = closing_words();
    fputs(have_closing_words() ? "\n" : "", file);
    if (search->failed) {
        tell_failure();
        fputs(search->surprise[0] ? "\n" : "", file);
    } else {
        if (search->output == OUTPUT_DEPENDS)
            warn_of_output();
        tell_count(file);
    }
    tell_repetition(file);
}

void summary_write_json(FILE *file)
{
    fprintf(file,
            ",\n  \"exploration\": {\n    \"runs\": %d,\n    \"complete\": %s,\n    \"repeats\": "
            "%s,\n    \"choices\": [",
            search->runs, is_complete() ? "true" : "false",
            search->surprise[0] || search->loop_is_timed ? "false" : "true");
    for (int i = 0; search->failed && !search->names_a_pass && i < search->failure.count; i++) {
        fputs(i ? ", " : "", file);
        json_string(file, search->failure.at[i]);
    }
    fputs("],\n    \"file\": ", file);
    json_string(file, saved_as);
    fputs("\n  }", file);
}
