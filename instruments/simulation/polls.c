/* Follows a streak of polls. polls.h has the rules. */
#include "instruments/simulation/polls.h"

#include "instruments/report/describe.h"
#include "instruments/report/python.h"
#include "instruments/simulation/clock.h"
#include "instruments/simulation/remarks.h"
#include "instruments/simulation/samples.h"
#include "instruments/simulation/timers.h"
#include "instruments/simulation/waits.h"
#include "src/p2p/request.h"

#include <string.h>

#define POLL_NS 20

/* A poll may fail without a turn for this part of its streak. Turns cost more in a larger job, so
 * there it may for a moment in any case. */
#define SLACK_DIVISOR 128
#define SLACK_NS_PER_PROCESS 50
#define LONGEST_BASIC_SLACK_NS 5000

/* A loop is tight if it takes less between two polls. After each sleep, the caches are cold. */
#define COMPILED_GAP_NS 250
#define INTERPRETED_GAP_NS 3000
#define COLD_FACTOR 12
#define MOST_COLD_GAPS 3

/* More than an interrupt takes: the program has done something else. */
#define WORK_GAP_NS 50000

#define FEWEST_TIGHT_POLLS 32
#define FEWEST_SINCE_STIRRED 8

/* The ranks share so many tight polls at each place before any of them dozes there. */
#define POLLS_BEFORE_DOZING 200000
#define FEWEST_BEFORE_DOZING 1200
#define SITE_HASH_BITS 4

uint64_t polls_waited_ns;

static struct {
    uint64_t polls, tight_polls, polls_since_news;
    uint64_t news_ns, free_until_ns;           /* the first is the start, if there has been none */
    uint64_t polled_ns, computed_ns, slept_ns; /* the clock and its parts at the latest poll */
    uint64_t tight_since_ns, tight_ns;         /* the second is the program's time in tight gaps */
    uint64_t sleeps, completions, readings, skipped_ns;
    int64_t *tolerated; /* its place's count of tight polls */
    int watched;
    bool has_dozed, was_roused, has_news;
} streak;

static bool has_news(void)
{
    return streak.has_news || streak.completions != request_completions ||
           load_acquire32(&own_participant()->is_stirred);
}

/* ---- The end of a streak ---- */

void polls_succeed(void)
{
    if (!streak.polls)
        return;
    if (streak.has_dozed)
        agenda_stop_polling();
    memset(&streak, 0, sizeof streak);
}

void polls_give_up(void)
{
    if (!streak.polls)
        return;
    /* Chalk does not see the program's own load that finds a flag. */
    if (streak.watched != WATCHES_NOTHING &&
        (has_news() || streak.polls_since_news < FEWEST_TIGHT_POLLS)) {
        polls_succeed();
        return;
    }
    if (streak.skipped_ns > WORK_GAP_NS && streak.skipped_ns > clock_ns() / 100)
        remark(REMARK_POLLS, "has left a tight loop of polls that had found nothing. The loop was "
                             "taken for a wait, so it may have lasted too long");
    *streak.tolerated -= 4 * (int64_t)streak.tight_polls;
    polls_succeed();
}

void polls_hear_news(void)
{
    streak.has_news = true;
}

bool polls_are_idle(void)
{
    return streak.tight_polls > 1;
}

/* ---- Windows ---- */

void polls_stir(int process)
{
    if (!load_acquire(&agenda->window_watchers))
        return;
    agenda_note_action(clock_now());
    for (int index = 0; index < (int)load_acquire32(&job->process_count); index++) {
        int watched = (int)load_acquire32(&participant_of(index)->watches) + WATCHES_NOTHING;
        if (watched != WATCHES_NOTHING &&
            (watched == process || watched == WATCHES_ALL || process == WATCHES_ALL)) {
            store_release32(&participant_of(index)->is_stirred, true);
            wake(process_at(index));
        }
    }
}

static void watch(int watched, int change)
{
    store_release32(&own_participant()->watches,
                    change > 0 ? (uint32_t)(watched - WATCHES_NOTHING) : 0);
    if (watched != WATCHES_NOTHING)
        fetch_add(&agenda->window_watchers, (uint64_t)change);
}

/* ---- Dozing ---- */

struct doze {
    wait_condition *is_over;
    void *argument;
    bool is_found;
};

static bool doze_is_over(void *argument)
{
    struct doze *doze = argument;
    return (doze->is_found = doze->is_over(doze->argument)) || has_news();
}

/* For --scaling: the program's time since then was no work. */
static void count_as_waiting(uint64_t from_ns, uint64_t ns)
{
    samples_mark_waiting(from_ns);
    polls_waited_ns += ns;
}

static bool doze(wait_condition *is_over, void *argument, uint64_t slack_ns)
{
    uint64_t from_ns = clock_ns();
    /* A loop that looks at a timer may have a time-out, so it goes on in small steps. */
    bool is_timed = streak.readings != timer_readings();
    uint64_t alarm_ns = is_timed && agenda_others_work() ? from_ns + slack_ns : NEVER;
    int watched = streak.watched;
    streak.readings = timer_readings();
    streak.has_dozed = true;
    struct doze doze = {is_over, argument, false};
    watch(watched, 1);
    await_time_dozing(alarm_ns, from_ns - MIN(from_ns, slack_ns), doze_is_over, &doze);
    watch(watched, -1);
    streak.was_roused = !has_news();
    streak.skipped_ns += is_timed ? 0 : clock_ns() - from_ns;
    if (streak.tight_ns && clock_ns() - from_ns > streak.tight_ns / 2) {
        count_as_waiting(streak.tight_since_ns, streak.tight_ns);
        streak.tight_ns = 0;
    }
    return doze.is_found;
}

static bool may_doze(uint64_t processes)
{
    if (streak.tight_polls < FEWEST_TIGHT_POLLS ||
        *streak.tolerated < (int64_t)MAX(POLLS_BEFORE_DOZING / processes, FEWEST_BEFORE_DOZING))
        return false;
    /* The loop must have come round since the news, or it might sleep on what it is waiting for. */
    const union argument *source = argument_named(this_thread.call, NAMED_SOURCE);
    uint64_t round = pending_work + (source && source->number != MPI_ANY_SOURCE ? processes : 0);
    return MIN(streak.tight_polls, streak.polls_since_news) >=
           2 * round +
               (streak.watched == WATCHES_NOTHING ? FEWEST_TIGHT_POLLS : FEWEST_SINCE_STIRRED);
}

/* ---- A poll ---- */

static void judge_gap(uint64_t gap_ns, uint64_t slept_ns)
{
    bool is_interpreted = current_site() & SITE_IS_TEXT || python_is_running;
    uint64_t limit_ns = is_interpreted ? INTERPRETED_GAP_NS : COMPILED_GAP_NS;
    if (gap_ns <
        limit_ns * (1 + MIN(sleeps_in_mpi - streak.sleeps, MOST_COLD_GAPS) * COLD_FACTOR)) {
        streak.tight_polls++;
        ++*streak.tolerated;
        streak.tight_since_ns = streak.tight_ns ? streak.tight_since_ns : streak.polled_ns;
        streak.tight_ns += gap_ns;
    } else if (gap_ns < WORK_GAP_NS) {
        streak.tight_polls /= 2;
        *streak.tolerated -= *streak.tolerated > 0;
    } else {
        *streak.tolerated -= (int64_t)streak.tight_polls;
        streak.tight_polls = streak.tight_ns = 0;
    }
    if (slept_ns && gap_ns < slept_ns + WORK_GAP_NS)
        count_as_waiting(streak.polled_ns, gap_ns);
}

static void count_poll(int watched)
{
    static int64_t tolerated[1 << SITE_HASH_BITS];
    if (streak.polls++ == 0) {
        streak.has_news = true;
        streak.watched = watched;
        streak.readings = timer_readings();
        streak.tolerated = &tolerated[hash_site(current_site(), SITE_HASH_BITS)];
    } else {
        judge_gap(clock_computed_ns() - streak.computed_ns, clock_slept_ns() - streak.slept_ns);
    }
    if (watched != WATCHES_NOTHING && watched != streak.watched)
        streak.watched = streak.watched == WATCHES_NOTHING ? watched : WATCHES_ALL;
    streak.polled_ns = clock_ns();
    streak.computed_ns = clock_computed_ns();
    streak.slept_ns = clock_slept_ns();
    streak.sleeps = sleeps_in_mpi;
    streak.polls_since_news++;
    if (!has_news())
        return;
    streak.polls_since_news = streak.free_until_ns = 0;
    streak.news_ns = clock_ns();
    streak.has_news = streak.was_roused = false;
    streak.completions = request_completions;
    store_release32(&own_participant()->is_stirred, false);
}

bool polls_prolong(wait_condition *is_over, void *argument, int watched)
{
    count_poll(watched);
    clock_delay(POLL_NS);
    uint64_t processes = load_acquire32(&job->live_count);
    /* One that was roused without news uses up its slack, so that its loop gets somewhere. */
    bool is_free = clock_ns() < streak.free_until_ns && !wants_turn();
    bool dozes = !(is_free && streak.was_roused) && may_doze(processes);
    if (is_free && !dozes)
        return false;
    uint64_t slack_ns = MAX((clock_ns() - streak.news_ns) / SLACK_DIVISOR,
                            MIN(processes * SLACK_NS_PER_PROCESS, LONGEST_BASIC_SLACK_NS));
    bool is_found =
        dozes ? doze(is_over, argument, slack_ns) : await_time(clock_ns(), is_over, argument);
    streak.free_until_ns = clock_ns() + slack_ns;
    return is_found;
}
