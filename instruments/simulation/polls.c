/* Follows a streak of polls. polls.h has the rules. */
#include "instruments/simulation/polls.h"

#include "instruments/report/python.h"
#include "instruments/simulation/clock.h"
#include "instruments/simulation/remarks.h"
#include "instruments/simulation/timers.h"
#include "instruments/simulation/waits.h"
#include "src/p2p/request.h"

#include <string.h>

#define POLL_NS 20

/* A poll may fail without a turn for this part of its streak, and in a tight loop for this long. */
#define SLACK_DIVISOR 128
#define TIGHT_SLACK_NS 5000

/* A loop is tight if it takes less between two polls, on average over a few. */
#define COMPILED_GAP_NS 250
#define INTERPRETED_GAP_NS 3000
#define POLLS_PER_AVERAGE 16

/* The ranks share so many tight polls at each place before any of them dozes there. */
#define POLLS_BEFORE_DOZING 200000
#define FEWEST_BEFORE_DOZING 1200
#define SITE_HASH_BITS 4

static struct {
    uint64_t polls, began_ns, free_until_ns;
    uint64_t work_ns, averaged_ns; /* a moving average; the program's time when it was taken */
    uint64_t tight_polls;
    uint64_t polls_since_news, completions, readings;
    uint64_t skipped_ns;
    int64_t *tolerated; /* its place's count of tight polls */
    bool has_dozed, has_news, watches_all;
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
        agenda_set_polling(false);
    memset(&streak, 0, sizeof streak);
}

void polls_give_up(void)
{
    if (streak.skipped_ns > TIGHT_SLACK_NS && streak.skipped_ns > clock_ns() / 100)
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
    return streak.tight_polls;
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
    bool others_work = agenda_set_polling(streak.has_dozed = true);
    /* A loop that looks at a timer may have a time-out, so it goes on in small steps. */
    bool is_timed = streak.readings != timer_readings();
    streak.readings = timer_readings();
    struct doze doze = {is_over, argument, false};
    watch(watched, 1);
    await_time_dozing(is_timed && others_work ? from_ns + slack_ns : NEVER,
                      from_ns - MIN(from_ns, slack_ns), doze_is_over, &doze);
    watch(watched, -1);
    if (load_acquire32(&own()->is_stirred))
        clock_join(); /* at the time of the change */
    streak.skipped_ns += is_timed ? 0 : clock_ns() - from_ns;
    return doze.is_found;
}

/* The loop must have come round since the news, or it might sleep on what it is waiting for. */
static bool may_doze(void)
{
    uint64_t processes = load_acquire32(&job->live_count);
    bool probes = site_info(current_site())->flags & CALL_PROBES;
    return *streak.tolerated >= (int64_t)MAX(POLLS_BEFORE_DOZING / processes, FEWEST_BEFORE_DOZING) &&
           MIN(streak.tight_polls, streak.polls_since_news) >=
               2 * (POLLS_PER_AVERAGE + pending_work + (probes ? processes : 0));
}

/* ---- A poll ---- */

static void measure_tightness(void)
{
    bool is_interpreted = current_site() & SITE_IS_TEXT || python_is_running();
    uint64_t limit_ns = POLLS_PER_AVERAGE * (is_interpreted ? INTERPRETED_GAP_NS : COMPILED_GAP_NS);
    /* One interrupt must not count for much. */
    streak.work_ns = streak.work_ns / 2 + MIN(clock_computed_ns() - streak.averaged_ns, 3 * limit_ns) / 2;
    streak.averaged_ns = clock_computed_ns();
    if (streak.work_ns < limit_ns) {
        streak.tight_polls += POLLS_PER_AVERAGE;
        *streak.tolerated += POLLS_PER_AVERAGE;
    } else {
        streak.tight_polls = 0;
    }
}

static void count_poll(void)
{
    static int64_t tolerated[1 << SITE_HASH_BITS];
    if (streak.polls++ == 0) {
        streak.began_ns = clock_ns();
        streak.averaged_ns = clock_computed_ns();
        streak.readings = timer_readings();
        streak.tolerated = &tolerated[hash_site(current_site(), SITE_HASH_BITS)];
    } else if (streak.polls % POLLS_PER_AVERAGE == 0) {
        measure_tightness();
    }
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
    uint64_t slack_ns = MAX((clock_ns() - streak.began_ns) / SLACK_DIVISOR,
                            streak.tight_polls ? TIGHT_SLACK_NS : 0);
    bool is_found;
    if (may_doze()) {
        is_found = doze(is_over, argument, streak.watches_all ? WATCHES_ALL : watched, slack_ns);
    } else {
        if (streak.has_dozed)
            agenda_set_polling(streak.has_dozed = false);
        is_found = await_time(clock_ns(), is_over, argument);
    }
    streak.free_until_ns = clock_ns() + slack_ns;
    return is_found;
}
