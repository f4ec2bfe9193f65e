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

struct phrase describe_call(int process, call_site site)
{
    struct phrase text = {""};
    APPEND(text.text, "%s's %s", process_name(process).text, name_call(process, site, NULL).text);
    return text;
}

static struct phrase tell_sender(const struct search_step *step, struct option_source taken,
                                 struct option_source passed)
{
    const struct call_info *info = site_info(step->site);
    /* mpi4py receives an object by a probe that takes the message. */
    bool is_probe = info->flags & CALL_PROBES && !place_of(step->process, step->site)->is_python;
    bool only_looks = info->flags & CALL_PROBES && !call_takes(info, PARAMETER_MESSAGE);
    struct phrase text = {""};
    APPEND(text.text, "the %s ",
           name_call(step->process, step->site, only_looks || is_probe ? "probe" : "receive").text);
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
        APPEND(text.text, " %s %s",
               parameter_position(request.site, NAMED_DEST) < 0 ? "from" : "to",
               process_name(request.process).text);
    return text;
}

static struct phrase tell_request(const struct search_step *step, struct option_source taken,
                                  struct option_source passed)
{
    struct phrase text = name_call(step->process, step->site, NULL);
    /* With its lowest index, MPI_Waitsome may return the other request as well. */
    if (taken.option >= 0 && taken.option < passed.option &&
        parameter_position(step->site, NAMED_OUTCOUNT) >= 0) {
        APPEND(text.text, " already returns %s", name_request(step->process, taken).text);
        return text;
    }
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
    else if (!succeeds && step->misses > 1)
        APPEND(text.text, " fails %u times in a row", step->misses);
    else
        APPEND(text.text, succeeds ? " succeeds already" : " does not succeed yet");
    return text;
}

static struct phrase tell_access(const struct search_step *step, bool is_reversed)
{
    struct phrase own = describe_call(step->process, step->site), text = {""};
    if (step->taken.option == UNDECIDED || step->taken.process < 0) {
        APPEND(text.text, "%s comes %s", own.text,
               is_reversed ? "at once" : "only after all that the other ranks can do without it");
        return text;
    }
    struct phrase rival = describe_call(step->taken.process, step->taken.site);
    APPEND(text.text, "%s comes before %s", (is_reversed ? own : rival).text,
           (is_reversed ? rival : own).text);
    return text;
}

static void add_reason(struct reasons *reasons, const char *text, const char *who)
{
    if (reasons->count == LENGTH(reasons->at)) {
        reasons->left_out++;
        return;
    }
    struct phrase suffix = {""};
    if (who)
        APPEND(suffix.text, " (%s%s)", strchr(who, '\'') ? "" : "on ", who);
    char *reason = reasons->at[reasons->count];
    snprintf(reason, sizeof reasons->at[0], "%s%s", text, suffix.text);
    /* An access that is put off again and again may let the same line pass each time. */
    if (reasons->count && strncmp(reasons->at[reasons->count - 1], reason, strlen(reason)) == 0)
        APPEND(reasons->at[reasons->count - 1], ", and again");
    else
        reasons->count++;
}

void find_reasons(struct reasons *reasons, bool is_reversed)
{
    const struct exploration *run = &plan->exploration;
    const struct departure *departures = shared_at(run->departures);
    *reasons = (struct reasons){0};
    for (int i = 0; i < run->departure_count && departures[i].step <= run->step_count; i++) {
        const struct search_step *step = step_at(departures[i].step);
        /* It only ends the failures that an earlier departure has begun, and counts. */
        if (step->kind == CHOICE_POLL && departures[i].pick > 0 && step->first.option == MISS)
            continue;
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
