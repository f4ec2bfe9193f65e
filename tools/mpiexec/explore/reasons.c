/* Puts a run's departures into words. */
#include "tools/mpiexec/explore/search.h"
#include "tools/mpiexec/report/report.h"

#include <string.h>

/* "receive at sum.c:21", or "MPI_Waitany at sum.c:30". */
static struct phrase name_call(int process, call_site site, const char *noun)
{
    const struct place *place = place_of(process, site);
    struct phrase call = {""};
    APPEND(call.text, "%s%s%s", noun ? noun : name_as_written(place, site),
           !*place->text ? ""
           : place->file ? " at "
                         : " in ",
           place->text);
    return call;
}

/* " (sum.c:15)", or nothing. */
static struct phrase aside(int process, call_site site)
{
    struct phrase text = {""};
    if (*place_of(process, site)->text)
        APPEND(text.text, " (%s)", place_of(process, site)->text);
    return text;
}

/* Counts the steps like it that have decided something. A poll's count is that of its tries. */
static int occurrence_of(uint32_t number)
{
    const struct search_step *step = step_at(number);
    int count = 1;
    for (const struct search_step *other = step_at(1); other < step; other++)
        count += other->process == step->process && other->site == step->site &&
                 other->kind == step->kind && other->past;
    return count;
}

static struct phrase whose(uint32_t number)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    struct phrase text = {""};
    int count = occurrence_of(number), digit = count / 10 % 10 == 1 ? 0 : count % 10;
    APPEND(text.text, "%s", process_name(step_at(number)->process).text);
    if (count > 1)
        APPEND(text.text, "'s %d%s time there", count, endings[digit < 4 ? digit : 0]);
    return text;
}

void describe_step(uint32_t number, char *text, size_t capacity)
{
    const struct search_step *step = step_at(number);
    append_text(text, capacity, "%s's %s", process_name(step->process).text,
                name_call(step->process, step->site, NULL).text);
}

static struct phrase tell_sender(const struct search_step *step, struct option_source taken,
                                 struct option_source passed)
{
    const struct call_info *info = site_info(step->site);
    bool only_looks = info->flags & CALL_PROBES && !call_takes(info, PARAMETER_MESSAGE);
    struct phrase text = {""};
    APPEND(text.text, "the %s ",
           name_call(step->process, step->site, only_looks ? "probe" : "receive").text);
    if (taken.option == UNDECIDED)
        APPEND(text.text, "has not got %s's message%s yet", process_name(passed.process).text,
               aside(passed.process, passed.site).text);
    else
        APPEND(text.text, "%s %s's message%s", only_looks ? "finds" : "takes",
               process_name(taken.process).text, aside(taken.process, taken.site).text);
    if (taken.option != UNDECIDED && passed.option != UNDECIDED)
        APPEND(text.text, " before %s's", process_name(passed.process).text);
    return text;
}

/* By its partner, since C and Fortran count an array's items differently. */
static struct phrase name_request(int process, struct option_source request)
{
    struct phrase text = {""};
    APPEND(text.text, "the %s", name_call(process, request.site, NULL).text);
    if (request.process >= 0)
        APPEND(text.text, " with %s", process_name(request.process).text);
    return text;
}

static struct phrase tell_request(const struct search_step *step, struct option_source taken,
                                  struct option_source passed)
{
    struct phrase text = name_call(step->process, step->site, NULL);
    if (taken.option >= 0)
        APPEND(text.text, " %sreturns %s", passed.option == MISS ? "also " : "",
               name_request(step->process, taken).text);
    if (passed.option >= 0)
        APPEND(text.text, " %s %s", taken.option >= 0 ? "before" : "does not yet return",
               name_request(step->process, passed).text);
    return text;
}

static struct phrase tell_poll(const struct search_step *step, struct option_source taken,
                               struct option_source passed)
{
    struct phrase text = name_call(step->process, step->site, NULL);
    bool succeeds = taken.option == UNDECIDED ? passed.option == MISS : taken.option != MISS;
    if (step->kind == CHOICE_CANCEL)
        APPEND(text.text, succeeds ? " comes after the message" : " comes before the message");
    else
        APPEND(text.text, succeeds ? " succeeds already" : " does not succeed yet");
    return text;
}

static struct phrase tell_access(const struct search_step *step, bool is_reversed)
{
    struct option_source own = {0, step->process, step->site};
    struct option_source first = is_reversed ? own : step->taken,
                         second = is_reversed ? step->taken : own;
    struct phrase text = {""};
    if (step->taken.option == UNDECIDED || step->taken.process < 0)
        APPEND(text.text, "%s's %s comes %s", process_name(own.process).text,
               name_call(own.process, own.site, NULL).text, is_reversed ? "early" : "late");
    else
        APPEND(text.text, "%s's %s comes before %s's %s", process_name(first.process).text,
               name_call(first.process, first.site, NULL).text, process_name(second.process).text,
               name_call(second.process, second.site, NULL).text);
    return text;
}

static void add_reason(struct reasons *reasons, const char *text, const char *who)
{
    if (reasons->count == LENGTH(reasons->at)) {
        reasons->left_out++;
        return;
    }
    char *reason = reasons->at[reasons->count++];
    append_text(reason, sizeof reasons->at[0], "%s", text);
    if (who)
        append_text(reason, sizeof reasons->at[0], " (%s%s)", strchr(who, '\'') ? "" : "on ", who);
}

void find_reasons(struct reasons *reasons, bool is_reversed)
{
    const struct exploration *run = &plan->exploration;
    const struct departure *departures = shared_at(run->departures);
    *reasons = (struct reasons){0};
    for (int i = 0; i < run->departure_count && departures[i].step <= run->step_count; i++) {
        const struct search_step *step = step_at(departures[i].step);
        struct option_source taken = is_reversed ? step->first : step->taken;
        struct option_source passed = is_reversed ? step->taken : step->first;
        struct phrase text = step->kind == CHOICE_SENDER    ? tell_sender(step, taken, passed)
                             : step->kind <= CHOICE_ANOTHER ? tell_request(step, taken, passed)
                             : step->kind <= CHOICE_CANCEL  ? tell_poll(step, taken, passed)
                                                            : tell_access(step, is_reversed);
        bool names_rank = step->kind == CHOICE_ACCESS && occurrence_of(departures[i].step) == 1;
        add_reason(reasons, text.text, names_rank ? NULL : whose(departures[i].step).text);
    }
    if (is_unbuffered(search->order))
        add_reason(reasons, "no send is buffered, and every collective waits for all its ranks",
                   NULL);
}
