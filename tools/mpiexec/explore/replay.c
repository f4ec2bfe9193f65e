/* Turns a recording into scripts, and says where a run has departed from them. */
#include "tools/mpiexec/explore/replay.h"

#include "tools/mpiexec/explore/choices_file.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/options/text_file.h"
#include "tools/mpiexec/report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct plan *plan;

static struct recording recording;
static FILE *record_file;

/* A forgotten file name must not cost the program that follows the option. */
static bool holds_something_else(const char *path)
{
    char start[sizeof CHOICES_HEADING + 8] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool is_other = fread(start, 1, sizeof start - 1, file) && !strcasestr(start, CHOICES_HEADING);
    fclose(file);
    return is_other;
}

char *replay_prepare(void)
{
    char *problem = options.replay ? choices_read(options.replay, &recording) : NULL;
    if (problem) {
        char *sentence = format_string("--replay: %s", problem);
        free(problem);
        return sentence;
    }
    if (options.replay && options.program_count == 1 && !options.programs[0].count)
        options.programs[0].count = recording.ranks;
    if (options.record && holds_something_else(options.record))
        return format_string("--record: %s is no file of choices, and would be overwritten; give "
                             "another name, as in --record run.choices",
                             options.record);
    if (options.record && !(record_file = fopen(options.record, "ae")))
        return format_string("--record: cannot write %s: %s", options.record, strerror(errno));
    return NULL;
}

static void add_script(int rank)
{
    const struct recorded_rank *recorded = &recording.by_rank.at[rank];
    struct script *script = &plan->scripts[rank];
    script->count = recorded->choices.count;
    if (script->count)
        script->decisions = shared_allocate_or_die((size_t)script->count * sizeof(struct decision));
    for (int i = 0; i < script->count; i++)
        ((struct decision *)shared_at(script->decisions))[i] = recorded->choices.at[i].decision;
}

char *plan_create(void)
{
    if (!options.explore && !options.record && !options.replay)
        return NULL;
    int count = 0;
    for (int i = 0; i < options.program_count; i++)
        count += options.programs[i].count;
    if (options.replay && count != recording.ranks)
        return format_string("--replay: %s:%d: that run had %d ranks, but this job has %d",
                             options.replay, recording.ranks_line, recording.ranks, count);
    /* A rank that the recorded run never spawned has an empty script. */
    int scripts = options.replay ? MAX_PROCESSES : 0;
    job_note()->choices =
        shared_allocate_or_die(sizeof *plan + (size_t)scripts * sizeof(struct script));
    plan = shared_at(job_note()->choices);
    plan->records = options.record || options.explore;
    plan->explores = options.explore;
    plan->replays = options.replay;
    plan->script_is_whole = recording.status == 0;
    store_release(&plan->buffering, (uint64_t)recording.buffering);
    for (int rank = 0; rank < recording.by_rank.count; rank++)
        add_script(rank);
    return NULL;
}

/* ---- Departures ---- */

static const struct recorded_choice *recorded_at(int rank, int64_t index)
{
    return rank < recording.by_rank.count && index < recording.by_rank.at[rank].choices.count
               ? &recording.by_rank.at[rank].choices.at[index]
               : NULL;
}

static int last_line_of(int rank)
{
    return recording.by_rank.at[MIN(rank, recording.by_rank.count - 1)].last_line;
}

static struct phrase call_at(int rank, call_site site)
{
    struct phrase call = {""};
    const struct place *place = place_of(rank, site);
    APPEND(call.text, "%s%s%s", site_info(site)->name, *place->text ? " at " : "", place->text);
    return call;
}

/* The name of its file, without the folders. */
static struct phrase name_in(const char *command)
{
    const char *end = command + strcspn(command, " "), *start = end;
    while (start > command && start[-1] != '/')
        start--;
    struct phrase name = {""};
    APPEND(name.text, "%.*s", (int)(end - start), start);
    return name;
}

/* Takes `what`. */
static void tell_departure(int line, char *what)
{
    char *program = programs_as_text();
    char *sentence = format_string("--replay: the run departs from %s at line %d: %s",
                                   options.replay, line, what);
    if (!fail_job(EXIT_LAUNCHER, "%s", sentence))
        fprintf(closing_words(), "mpiexec: %s\n", sentence);
    bool is_renamed = strcmp(name_in(program).text, name_in(recording.program).text) != 0;
    if (strcmp(program, recording.program) != 0)
        fprintf(closing_words(),
                "\n  The file belongs to %s: it was recorded with %s, and this is %s.\n",
                is_renamed ? "another program" : "another command", recording.program, program);
    else if (recording.status)
        fputs("\n  The recorded run had failed. If you have mended the program since, that order "
              "may be gone:\n"
              "  run it with --explore again.\n",
              closing_words());
    else
        fputs("\n  The program or its input may have changed, or the file may have been edited.\n"
              "  A program also departs if it goes by the clock, or calls MPI from several "
              "threads.\n",
              closing_words());
    free(sentence);
    free(program);
    free(what);
}

void replay_tick(void)
{
    for (int rank = 0; options.replay && !ending.stopping && rank < job->processes_started;
         rank++) {
        const struct script *script = &plan->scripts[rank];
        if (!load_acquire32(&script->has_departed))
            continue;
        const struct recorded_choice *wanted = recorded_at(rank, script->begun);
        struct phrase name = process_name(rank), call = call_at(rank, script->stray_call);
        if (wanted)
            tell_departure(wanted->line, format_string("%s calls %s, but the file has \"%s\"",
                                                       name.text, call.text, wanted->text));
        else
            tell_departure(last_line_of(rank),
                           format_string("%s calls %s, but the file has no more choices for it",
                                         name.text, call.text));
    }
}

static const struct decision *decision_of(int rank, int64_t index)
{
    return (const struct decision *)shared_at(plan->scripts[rank].decisions) + index;
}

/* One that a rank waits for is the cause of those that others never reach. */
static bool tell_unmet(bool only_begun)
{
    for (int rank = 0; rank < recording.by_rank.count; rank++) {
        const struct script *script = &plan->scripts[rank];
        for (int64_t i = 0; i < (only_begun ? script->begun : script->count); i++) {
            const struct decision *decision = decision_of(rank, i);
            if (decision->is_met || (i < script->begun && decision->value == UNDECIDED))
                continue;
            /* Such a deadlock is not the program's. */
            reports = NULL;
            ending.decided = false;
            const struct recorded_choice *wanted = recorded_at(rank, i);
            const char *cause = decision->kind == CHOICE_SENDER   ? "no such message comes"
                                : decision->kind == CHOICE_ACCESS ? "that ticket's turn never comes"
                                                                  : "that does not come about";
            tell_departure(wanted->line,
                           i < script->begun
                               ? format_string("rank %d cannot do as \"%s\" says, since %s", rank,
                                               wanted->text, cause)
                               : format_string("rank %d never gets to \"%s\"", rank, wanted->text));
            return true;
        }
    }
    return false;
}

static bool is_same_file(const char *place, const char *other)
{
    const char *colon = strrchr(place, ':');
    return colon && strncmp(place, other, (size_t)(colon + 1 - place)) == 0;
}

/* Another program may make the same calls. This one may have been edited or renamed. */
static void compare_places(void)
{
    bool has_same_source = false, has_moved = false;
    for (int rank = 0; rank < recording.by_rank.count; rank++) {
        for (int64_t i = 0; i < plan->scripts[rank].begun; i++) {
            const struct recorded_choice *wanted = recorded_at(rank, i);
            const struct place *place = place_of(rank, decision_of(rank, i)->site);
            if (!place->file || !*wanted->place)
                continue;
            if (!is_same_file(place->text, wanted->place)) {
                tell_departure(
                    wanted->line,
                    format_string("rank %d makes its choice at %s, but the file has \"%s\"", rank,
                                  place->text, wanted->text));
                return;
            }
            has_same_source = true;
            if (!has_moved && (has_moved = strcmp(place->text, wanted->place) != 0))
                fprintf(closing_words(),
                        "mpiexec: --replay: the program has changed: the call that %s:%d has at %s "
                        "is now at %s\n",
                        options.replay, wanted->line, wanted->place, place->text);
        }
    }
    char *program = programs_as_text();
    if (!has_same_source && strcmp(name_in(program).text, name_in(recording.program).text) != 0)
        tell_departure(recording.program_line, format_string("the program has another name"));
    free(program);
}

void replay_conclude(void)
{
    if (!options.replay || (ending.status >= EXIT_LAUNCHER && ending.status < EXIT_SIGNAL))
        return;
    bool has_run_out = !ending.status || (ending.status == EXIT_DEADLOCK && reports);
    if (has_run_out && (tell_unmet(true) || tell_unmet(false)))
        return;
    compare_places();
    for (int rank = 0; !ending.status && rank < job->processes_started; rank++) {
        if (!plan->scripts[rank].stray_call)
            continue;
        fprintf(closing_words(),
                "mpiexec: --replay: the recorded run had failed before %s called %s; from there "
                "on, this run has taken the plain order\n",
                process_name(rank).text, call_at(rank, plan->scripts[rank].stray_call).text);
        break;
    }
}

void record_write(void)
{
    /* It was opened for appending, so that a program's mistyped name costs no earlier record. */
    if (!record_file || ending.status == EXIT_NOT_FOUND || ending.status == EXIT_CANNOT_RUN)
        return;
    if (ftruncate(fileno(record_file), 0) && errno != EINVAL)
        die("--record: cannot empty %s: %s", options.record, strerror(errno));
    choices_write(record_file);
    if (ferror(record_file) | fclose(record_file)) {
        fprintf(stderr, "mpiexec: --record: cannot write %s: %s\n", options.record,
                strerror(errno));
        spoil_job(EXIT_LAUNCHER, NULL);
    }
}
