/* Proves deadlock, and gathers the ranks' findings.
 *
 * A rank gives its statement as it falls asleep, and names that sleep in it. If all have answered,
 * and a pass over them then finds each in the sleep that it named, none has done anything since the
 * pass began, and no wake-up is pending. Only a thread outside MPI could end that, and the
 * statements say whether one can (instruments/report/stuck_threads.h). tests/models/deadlock.pml
 * checks this argument.
 */
#include "tools/mpiexec/report/diagnosis.h"

#include "src/shm/doorbell.h"
#include "tools/mpiexec/launch/debugger.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/report/deadlock.h"
#include "tools/mpiexec/report/failed_tests.h"
#include "tools/mpiexec/report/heart.h"
#include "tools/mpiexec/report/idle_polls.h"
#include "tools/mpiexec/report/libraries.h"
#include "tools/mpiexec/report/python_words.h"
#include "tools/mpiexec/report/source.h"
#include "tools/mpiexec/report/threads.h"
#include "tools/mpiexec/report/whereabouts.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ANSWER_MS 20
#define LOOKS_PER_RECOUNT 4
#define REPORTS_PRINTED 10

static const char *speaker = "mpiexec";
static uint64_t closed_ns = UINT64_MAX;
static FILE *report_file;

char *diagnosis_prepare(void)
{
    source_note_start();
    if (options.report && !(report_file = fopen(options.report, "we")))
        return format_string("--report: cannot write %s: %s", options.report, strerror(errno));
    return NULL;
}

/* Of those that are no warnings. */
static const struct finding *first_finding(void)
{
    const struct finding *first = NULL;
    for (int index = 0; index < rank_count; index++) {
        const struct finding *finding = first_error(index);
        if (finding && (!first || finding->found_ns < first->found_ns))
            first = finding;
    }
    return first;
}

/* ---- Deadlock ---- */

bool all_ranks_sleep(void)
{
    for (int index = 0; index < rank_count; index++)
        if (ranks[index].running &&
            doorbell_state(load_acquire32(&process_at(index)->doorbell)) != ASLEEP)
            return false;
    return true;
}

static bool sleeps_as_stated(int index)
{
    const struct statement *statement = statement_of(index);
    return statement && statement->doorbell == load_acquire32(&process_at(index)->doorbell);
}

static bool all_sleep_as_stated(void)
{
    for (int index = 0; index < rank_count; index++)
        if (ranks[index].running && !sleeps_as_stated(index))
            return false;
    return true;
}

static struct report *explain_with_threads(bool job_goes_on)
{
    struct report *report = deadlock_explain();
    add_other_threads(report, job_goes_on);
    advise_on_stuck_library(report);
    return report;
}

static struct report *warning;

static void warn_once(void)
{
    if (warning)
        return;
    for (struct report *test = failed_tests_before(NULL); test; test = test->next) {
        report_print(test, speaker, stderr);
        fputc('\n', stderr);
    }
    warning = explain_with_threads(true);
    reword_for_python(warning);
    report_print(warning, speaker, stderr);
    debugger_interrupt();
}

static void end_in_deadlock(struct report *report)
{
    fail_job(first_finding() ? first_finding()->status : EXIT_DEADLOCK, NULL);
    /* A fatal error has ended only the process that a rank had forked, and is the cause. */
    if (!first_finding() || !first_finding()->is_fatal)
        report_keep(report);
}

void diagnosis_look_for_deadlock(void)
{
    static uint64_t looks, stuck_since_ns, last_moves;
    if (vain_polls_end_job() && polls_are_in_vain(VAIN_POLLS_END_NS)) {
        end_in_deadlock(explain_with_threads(false));
        return;
    }
    if (!vain_polls_end_job() && !warning && polls_are_in_vain(POLLING_DOUBT_NS))
        warn_once();
    if (!all_ranks_sleep()) {
        struct report *report = explain_frozen_ranks();
        if (report)
            end_in_deadlock(report);
        return;
    }
    bool recount = ++looks % LOOKS_PER_RECOUNT == 0;
    for (int index = 0; index < rank_count; index++)
        if (ranks[index].running &&
            (!sleeps_as_stated(index) || (recount && statement_of(index)->doubt_ns)))
            question(index);
    if (!await_answers(ANSWER_MS))
        return;
    /* The last to answer needs a moment to fall asleep. */
    if (!all_ranks_sleep())
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    if (!all_sleep_as_stated())
        return;

    uint64_t moves = 0, doubt_ns = 0;
    for (int index = 0; index < rank_count; index++) {
        if (!ranks[index].running)
            continue;
        moves += statement_of(index)->wake_ups;
        doubt_ns = MAX(doubt_ns, statement_of(index)->doubt_ns);
    }
    if (moves != last_moves || !stuck_since_ns)
        stuck_since_ns = now_ns();
    last_moves = moves;

    if (doubt_ns ? now_ns() - stuck_since_ns > doubt_ns : debugger_is_attached())
        warn_once();
    else if (!doubt_ns)
        end_in_deadlock(explain_with_threads(false));
}

bool diagnosis_interrupt(int status, const char *kind, char *headline)
{
    if (!fail_job(status, NULL)) {
        free(headline);
        return false;
    }
    struct report *report = report_new(kind, headline);
    report_keep(report);
    closed_ns = MIN(closed_ns, now_ns());
    question_everyone();
    add_whereabouts(report);
    point_at(report, find_holdup());
    add_other_threads(report, false);
    for (int index = 0; index < rank_count; index++)
        if (ranks[index].running)
            process_set_add(&report->ranks, index);
    return true;
}

/* ---- Findings ---- */

static const struct finding *last_words_of(int process)
{
    const struct finding *finding = latest_finding(process);
    while (finding && !finding->is_fatal)
        finding = finding_before(finding);
    return finding;
}

bool diagnosis_has_last_words(int process)
{
    return last_words_of(process);
}

const struct finding *diagnosis_own_failure(int process)
{
    const struct finding *finding = last_words_of(process);
    return finding && finding->found_ns <= closed_ns ? finding : NULL;
}

int diagnosis_status(void)
{
    return ending.decided ? ending.status : first_finding()->status;
}

void diagnosis_close(void)
{
    if (closed_ns != UINT64_MAX)
        return;
    closed_ns = now_ns();
    /* A finding may name another rank's call, in a library which that rank has not listed yet. */
    if (first_finding())
        question_waiters();
}

struct found {
    const struct finding *finding;
    int process;
};

static int compare_times(const void *left, const void *right)
{
    uint64_t first = ((const struct found *)left)->finding->found_ns;
    uint64_t second = ((const struct found *)right)->finding->found_ns;
    return (first > second) - (first < second);
}

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    while (*text)
        hash = (hash + (unsigned char)*text++) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Whichever side noticed, the lines are the same. */
static uint64_t likeness_of(const struct finding *finding)
{
    uint64_t likeness = hash_text(finding->kind) + is_warning(finding);
    struct rows rows = {0};
    rows_add_finding(&rows, finding);
    for (int i = 0; i < rows.count; i++)
        likeness += hash_text(rows.at[i].place->text);
    rows_free(&rows);
    return likeness;
}

static void keep_finding(const struct finding *finding, int process)
{
    uint64_t likeness = likeness_of(finding);
    struct report *report = reports;
    while (report && report->likeness != likeness)
        report = report->next;
    if (!report) {
        report = report_new(finding->kind, NULL);
        report->likeness = likeness;
        report->is_warning = is_warning(finding);
        report->is_truncation = finding->is_truncation;
        report_keep(report);
    }
    /* The lowest rank speaks for all, so that every run reads alike. */
    int lowest = 0;
    while (lowest <= process && !process_set_has(&report->ranks, lowest))
        lowest++;
    if (lowest > process) {
        free(report->headline);
        rows_free(&report->rows);
        report->headline = spell_out_places(finding->headline);
        report->rows = (struct rows){0};
        report->explanation[0] = report->advice[0] = '\0';
        rows_add_finding(&report->rows, finding);
        report_set_subject(report, finding->mention_count ? finding->mentions[0].process : process,
                           finding->mentions[0].site, finding->program_ns);
        ADD_SENTENCE(report->explanation, "%s", finding->explanation);
        ADD_SENTENCE(report->advice, "%s", finding->advice);
        if (finding->has_paired_calls)
            advise_on_pairing(report, finding);
        advise_on_library(report, finding);
    }
    report->times += load_acquire(&finding->times);
    process_set_add(&report->ranks, process);
}

static void gather_findings(void)
{
    struct found *all = NULL;
    size_t count = 0;
    for (int index = 0; index < rank_count; index++) {
        for (const struct finding *finding = latest_finding(index); finding;
             finding = finding_before(finding)) {
            if (finding->found_ns > closed_ns)
                continue;
            all = reallocate(all, count + 1, sizeof *all);
            all[count++] = (struct found){finding, index};
        }
    }
    if (count)
        qsort(all, count, sizeof *all, compare_times);
    for (size_t i = 0; i < count; i++) {
        if (!is_warning(all[i].finding))
            spoil_job(all[i].finding->status, NULL);
        keep_finding(all[i].finding, all[i].process);
    }
    free(all);
}

static void print_reports(bool warnings)
{
    int count = 0;
    for (const struct report *report = reports; report; report = report->next) {
        if (report->is_warning != warnings || ++count > REPORTS_PRINTED)
            continue;
        fputs(have_closing_words() ? "\n" : "", closing_words());
        report_print(report, speaker, closing_words());
    }
    if (count > REPORTS_PRINTED)
        fprintf(closing_words(), "\n%s: and %d more%s; mpiexec --report FILE writes them all\n",
                speaker, count - REPORTS_PRINTED,
                !warnings                      ? ""
                : count == REPORTS_PRINTED + 1 ? " warning"
                                               : " warnings");
}

void diagnosis_conclude(void)
{
    gather_findings();
    /* A job that runs to its end prints them itself. */
    if (ending.stopping)
        reports = failed_tests_before(reports);
    for (struct report *report = reports; report; report = report->next) {
        if (report->times > (uint64_t)count_ranks(&report->ranks))
            ADD_SENTENCE(report->explanation, "This happened %" PRIu64 " times, on %s.",
                         report->times, name_ranks(&report->ranks).text);
        else if (report->likeness && count_ranks(&report->ranks) > 1)
            ADD_SENTENCE(report->explanation, "This happened on %s.",
                         name_ranks(&report->ranks).text);
        reword_for_python(report);
    }
    /* What is printed last is read first. */
    print_reports(true);
    print_reports(false);
    if (reports)
        tell_of_absent_libraries(speaker, closing_words());
}

void diagnosis_write_file(void (*write_more)(FILE *file))
{
    if (!report_file)
        return;
    report_file_write(report_file, write_more);
    if (ferror(report_file) | fclose(report_file)) {
        fprintf(stderr, "mpiexec: --report: cannot write %s: %s\n", options.report,
                strerror(errno));
        spoil_job(EXIT_LAUNCHER, NULL);
    }
}

int diagnosis_explain_alone(const char *file)
{
    int number;
    const char *problem = parse_integer(file, 0, INT32_MAX, &number) ? heap_attach(number) : file;
    if (problem) {
        fprintf(stderr, "mpiexec: --explain is for Chalk MPI's own use: %s\n", problem);
        return EXIT_LAUNCHER;
    }
    job = shared_at(*heap_root());
    speaker = "Chalk MPI";
    source_note_start();
    ranks[0].running = true;
    rank_count = 1;
    /* A statement may be left over from a possible deadlock that has ended. */
    if (statement_of(0) && !diagnosis_has_last_words(0) &&
        (statement_of(0)->polls ||
         doorbell_state(load_acquire32(&process_at(0)->doorbell)) != AWAKE))
        report_keep(explain_with_threads(statement_of(0)->doubt_ns));
    diagnosis_conclude();
    print_closing_words();
    return 0;
}
