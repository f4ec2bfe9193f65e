/* Follows a streak of polls. polls.h has the rules. */
#include "instruments/simulation/polls.h"

#include "instruments/report/describe.h"
#include "instruments/report/python.h"
#include "instruments/simulation/clock.h"
#include "instruments/simulation/remarks.h"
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

/* A loop is tight if it takes less between two polls. After a sleep, the caches are cold. */
#define COMPILED_GAP_NS 250
#define INTERPRETED_GAP_NS 3000
#define COLD_FACTOR 12

/* More than an interrupt takes: the program has done something else. */
#define WORK_GAP_NS 50000

#define FEWEST_TIGHT_POLLS 32

/* The ranks share so many tight polls at each place before any of them dozes there. */
#define POLLS_BEFORE_DOZING 200000
#define FEWEST_BEFORE_DOZING 1200
#define SITE_HASH_BITS 4

static struct {
    uint64_t polls, began_ns, free_until_ns;
    uint64_t computed_ns; /* the program's time at the latest poll */
    uint64_t tight_polls;
    uint64_t polls_since_news, completions, readings;
    uint64_t skipped_ns;
    int64_t *tolerated; /* its place's count of tight polls */
    bool is_cold, has_dozed, has_news, watches_all;
} streak;

static struct participant *own(void)
{
    return participant_of(self->index);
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
    if (streak.skipped_ns > WORK_GAP_NS && streak.skipped_ns > clock_ns() / 100)
        remark(REMARK_POLLS, "has left a tight loop of polls that had found nothing. The loop was "
                             "taken for a wait, so it may have lasted too long");
    if (streak.tolerated)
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
    store_release32(&own()->watches, change > 0 ? (uint32_t)(watched - WATCHES_NOTHING) : 0);
    if (watched != WATCHES_NOTHING)
        fetch_add(&agenda->window_watchers, (uint64_t)change);
}

/* ---- Dozing ---- */

struct doze {
    wait_condition *is_over;
    void *argument;
    bool is_found;
};

static bool has_news(void)
{
    return streak.has_news || streak.completions != request_completions ||
           load_acquire32(&own()->is_stirred);
}

static bool doze_is_over(void *argument)
{
    struct doze *doze = argument;
    return (doze->is_found = doze->is_over(doze->argument)) || has_news();
}

static bool doze(wait_condition *is_over, void *argument, int watched, uint64_t slack_ns)
{
    uint64_t from_ns = clock_ns();
    streak.has_dozed = true;
    /* A loop that looks at a timer may have a time-out, so it goes on in small steps. */
    bool is_timed = streak.readings != timer_readings();
    streak.readings = timer_readings();
    struct doze doze = {is_over, argument, false};
    watch(watched, 1);
    await_time_dozing(is_timed && agenda_others_work() ? from_ns + slack_ns : NEVER,
                      from_ns - MIN(from_ns, slack_ns), doze_is_over, &doze);
    watch(watched, -1);
    if (load_acquire32(&own()->is_stirred))
        clock_join(); /* at the time of the change */
    streak.skipped_ns += is_timed ? 0 : clock_ns() - from_ns;
    return doze.is_found;
}

/* The loop must have come round since the news, or it might sleep on what it is waiting for. */
static bool may_doze(uint64_t processes)
{
    const union argument *source = argument_named(this_thread.call, NAMED_SOURCE);
    bool may_go_round = source && source->number != MPI_ANY_SOURCE;
    return *streak.tolerated >=
               (int64_t)MAX(POLLS_BEFORE_DOZING / processes, FEWEST_BEFORE_DOZING) &&
           MIN(streak.tight_polls, streak.polls_since_news) >=
               FEWEST_TIGHT_POLLS + 2 * (pending_work + (may_go_round ? processes : 0));
}

/* ---- A poll ---- */

static void judge_gap(uint64_t gap_ns)
{
    bool is_interpreted = current_site() & SITE_IS_TEXT || python_is_running();
    uint64_t limit_ns = is_interpreted ? INTERPRETED_GAP_NS : COMPILED_GAP_NS;
    if (gap_ns < (streak.is_cold ? COLD_FACTOR * limit_ns : limit_ns)) {
        streak.tight_polls++;
        ++*streak.tolerated;
    } else if (gap_ns < WORK_GAP_NS) {
        streak.tight_polls /= 2;
        *streak.tolerated -= *streak.tolerated > 0;
    } else {
        *streak.tolerated -= (int64_t)streak.tight_polls;
        streak.tight_polls = 0;
    }
}

static void count_poll(void)
{
    static int64_t tolerated[1 << SITE_HASH_BITS];
    if (streak.polls++ == 0) {
        streak.began_ns = clock_ns();
        streak.readings = timer_readings();
        streak.tolerated = &tolerated[hash_site(current_site(), SITE_HASH_BITS)];
    } else {
        judge_gap(clock_computed_ns() - streak.computed_ns);
    }
    streak.computed_ns = clock_computed_ns();
    streak.is_cold = false;
    streak.polls_since_news = has_news() ? 0 : streak.polls_since_news + 1;
    streak.has_news = false;
    streak.completions = request_completions;
    store_release32(&own()->is_stirred, false);
}

bool polls_prolong(wait_condition *is_over, void *argument, int watched)
{
    count_poll();
    clock_delay(POLL_NS);
    streak.watches_all |= watched == WATCHES_ALL;
    if (clock_ns() < streak.free_until_ns && !wants_turn())
        return false;
    uint64_t processes = load_acquire32(&job->live_count);
    uint64_t slack_ns = MAX((clock_ns() - streak.began_ns) / SLACK_DIVISOR,
                            MIN(processes * SLACK_NS_PER_PROCESS, LONGEST_BASIC_SLACK_NS));
    bool is_found = may_doze(processes) ? doze(is_over, argument,
                                               streak.watches_all ? WATCHES_ALL : watched, slack_ns)
                                        : await_time(clock_ns(), is_over, argument);
    streak.free_until_ns = clock_ns() + slack_ns;
    streak.is_cold = true;
    return is_found;
}
