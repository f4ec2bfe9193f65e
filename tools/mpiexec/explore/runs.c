/* What a run means for the search: a failure, further orders, or another output. */
#include "tools/mpiexec/explore/search.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/report/report.h"

#include <string.h>
#include <unistd.h>

#define MOST_REPEATS 16
#define LAST_STEPS_SUSPECTED 8

static bool was_interrupted(void)
{
    return ending.signal || (reports && strcmp(reports->kind, "timeout") == 0);
}

static void note_surprise(uint32_t step)
{
    if (search->surprise[0])
        return;
    if (step && step <= plan->exploration.step_count) {
        APPEND(search->surprise,
               "by %s, the ranks had made other calls than in an earlier run with the same choices",
               describe_call(step_at(step)->process, step_at(step)->site).text);
    } else {
        APPEND(search->surprise, "the ranks made other calls in two runs with the same choices");
    }
}

/* False if the run has not gone as planned. */
static bool check_repetition(void)
{
    const struct exploration *run = &plan->exploration;
    uint64_t traffic = load_acquire(&run->traffic);
    uint32_t step = order_first_surprise(search->order);
    if (search->order == PLAIN_ORDER && search->purpose == TO_SEARCH) {
        search->first_outcome = run->outcome;
        search->first_traffic = traffic;
    }
    bool is_like_first = run->outcome == search->first_outcome;
    bool is_surprise = step || (search->order == PLAIN_ORDER && !is_like_first) ||
                       (is_like_first && traffic != search->first_traffic);
    if (is_surprise && !ending.stopping)
        note_surprise(step);
    return !step;
}

/* A new site has other steps, so the orders found so far no longer fit. */
static bool starts_again(void)
{
    const struct exploration *run = &plan->exploration;
    if (run->has_new_site) {
        memcpy(search->noted_sites, run->noted_sites, sizeof run->noted_sites);
        orders_restart();
        search->orders[0] = search->orders[1] = 0;
    }
    return run->has_new_site;
}

static void keep_lessons(void)
{
    const struct exploration *run = &plan->exploration;
    search->longest_ns = MAX(search->longest_ns, now_ns() - search->began_ns);
    search->longest_loop = run->longest_loop;
    for (int spot = 0; spot < BLIND_SPOTS; spot++) {
        struct option_source call = run->blind_spots[spot];
        if (call.site && !search->blind_spots[spot][0])
            APPEND(search->blind_spots[spot], "%s",
                   (spot == BLIND_SLOW_RANK ? process_name(call.process)
                                            : describe_call(call.process, call.site))
                       .text);
    }
    if (run->waiting_loop.site && !search->waiting_loop[0])
        APPEND(search->waiting_loop, "%s was still trying after %d times",
               describe_call(run->waiting_loop.process, run->waiting_loop.site).text,
               run->waiting_loop.option);
}

static void compare_warnings(void)
{
    for (const struct report *report = reports; report; report = report->next) {
        uint64_t bit = UINT64_C(1) << report->likeness % 64;
        if (search->first == getpid()) {
            search->first_warnings |= bit;
        } else if (!(search->first_warnings & bit) && !search->other_warning[0]) {
            struct reasons reasons;
            find_reasons(&reasons, false);
            APPEND(search->other_warning, "\"%s: %s\"%s%s", report->kind, report->headline,
                   reasons.count ? ", when " : "", reasons.count ? reasons.at[0] : "");
        }
    }
}

static void note_variation(const struct difference *difference)
{
    if (!search->variation.at.line)
        search->variation = *difference;
    if (!outputs_note_varying(difference->at))
        search->output = OUTPUT_IS_UNCLEAR;
}

static void suspect(const struct difference *difference)
{
    search->output = search->extra_runs < MOST_REPEATS ? OUTPUT_IS_SUSPECT : OUTPUT_IS_UNCLEAR;
    search->differing_order = search->order;
    search->differs_by_waiting =
        search->purpose == TO_SEARCH && plan->exploration.waiting_loop.site;
    search->difference = *difference;
    find_reasons(&search->differing, false);
}

/* The order is to blame only if each of the two outputs repeats itself. */
static void compare_output(void)
{
    struct difference found = {0}, *earlier = &search->difference;
    if (search->purpose == TO_REPEAT_FIRST) {
        while (search->output == OUTPUT_IS_SUSPECT && outputs_differ(&found))
            note_variation(&found);
    } else if (search->purpose == TO_SEARCH) {
        if (search->output == OUTPUT_IS_ALIKE && outputs_differ(&found))
            suspect(&found);
    } else if (!outputs_differ(&found)) {
        search->output = OUTPUT_IS_ALIKE;
    } else if (search->differs_by_waiting ||
               memcmp(&found.at, &earlier->at, sizeof found.at) != 0) {
        suspect(&found);
    } else if (strcmp(found.word, earlier->word) == 0) {
        search->output = OUTPUT_DEPENDS;
    } else {
        search->output = OUTPUT_IS_ALIKE;
        strcpy(found.first, earlier->other);
        note_variation(&found);
    }
}

/* How often the last departure has made a poll fail. */
static uint32_t last_misses(void)
{
    const struct exploration *run = &plan->exploration;
    const struct departure *departures = shared_at(run->departures);
    return run->departure_count ? step_at(departures[run->departure_count - 1].step)->misses : 0;
}

static void judge_fewer_misses(void)
{
    bool fails_alike = ending.status == search->failed_status && !was_interrupted() &&
                       !order_first_surprise(search->order);
    if (search->most_misses && fails_alike) {
        search->failed = getpid();
        find_reasons(&search->failure, false);
    }
    search->loop_is_timed = !search->most_misses && !was_interrupted() &&
                            !plan->exploration.waiting_loop.site && last_misses() != search->misses;
    if (fails_alike || !search->most_misses)
        search->misses = 0;
}

/* A rank that never gets its lock has shown no conflict, so any of the last accesses may matter. */
static void suspect_last_accesses(void)
{
    uint32_t count = plan->exploration.step_count;
    for (uint32_t number = count - MIN(count, LAST_STEPS_SUSPECTED) + 1; number <= count; number++)
        if (step_at(number)->kind == CHOICE_ACCESS && !step_at(number)->deferrals)
            step_at(number)->deferrals = 1 << -DEFER;
}

static void note_failure(void)
{
    search->failed = getpid();
    if (search->purpose != TO_SEARCH && !search->surprise[0])
        APPEND(search->surprise, "an order that had passed has failed in another run");
    uint32_t surprise = order_first_surprise(search->order);
    if (surprise)
        note_surprise(surprise);
    find_reasons(&search->failure, false);
    search->longest_ns = now_ns() - search->began_ns;
    search->failed_status = ending.status;
    if (was_interrupted() || search->longest_ns >= 3 * SECOND_NS)
        return;
    search->misses = search->surprise[0] ? 0 : last_misses();
    search->wants_a_pass = search->runs == 1;
    if (ending.status == EXIT_DEADLOCK)
        suspect_last_accesses();
    if (search->wants_a_pass && !starts_again())
        order_expand(search->order);
}

static void judge_possible_pass(void)
{
    bool is_as_planned = !order_first_surprise(search->order);
    search->wants_a_pass = ending.status || !is_as_planned;
    search->names_a_pass = !search->wants_a_pass && plan->exploration.departure_count > 1;
    if (!search->wants_a_pass)
        find_reasons(&search->failure, !search->names_a_pass);
    else if (!was_interrupted() && is_as_planned && !starts_again())
        order_expand(search->order);
}

static void judge_order(void)
{
    /* A run is to blame for the job's end only if it has taken far longer than the others. */
    bool is_delayed = load_acquire(&plan->exploration.delays) ||
                      (plan->exploration.tests_a_loop && !plan->exploration.is_duplicate);
    if (was_interrupted() && search->first &&
        (is_delayed || now_ns() - search->began_ns < 3 * search->longest_ns + SECOND_NS)) {
        search->is_cut_off = true;
        return;
    }
    search->runs += search->purpose == TO_SEARCH;
    if (ending.status) {
        note_failure();
        return;
    }
    if (!search->first) {
        search->first = getpid();
        outputs_keep_as_first();
    }
    compare_warnings();
    keep_lessons();
    if (starts_again())
        return;
    bool is_as_planned = check_repetition();
    if (is_as_planned && search->purpose == TO_SEARCH)
        search->orders[is_unbuffered(search->order)] += order_expand(search->order);
    if (search->surprise[0] && search->output != OUTPUT_DEPENDS)
        search->output = OUTPUT_IS_UNCLEAR;
    else if (search->first != getpid())
        compare_output();
}

void judge_run(void)
{
    if (search->purpose == TO_SHORTEN)
        judge_fewer_misses();
    else if (search->purpose == TO_FIND_A_PASS)
        judge_possible_pass();
    else
        judge_order();
}
