/* A *streak* is a run of polls that fail while nothing arrives or completes. Once one has lasted a
 * while, the gaps between its polls are timed, until they add up to work or the streak ends. */
#include "instruments/report/polling.h"

#include "instruments/report/describe.h"
#include "instruments/report/python.h"
#include "instruments/report/statement.h"
#include "src/base/threads.h"

#include <sys/resource.h>
#include <time.h>

#define UNTIMED_NS UINT64_C(250000000)
#define POLLS_PER_LOOK 1024

/* What a loop may spend without that being work: on a poll, on a sleep, and once in all. A poll's
 * share is in readings of the clock, so that it grows on a slow machine. */
#define READINGS_PER_POLL 3
#define READINGS_PER_PYTHON_POLL 20
#define SLEEP_COST_NS 200000
#define SLACK_NS 20000000

/* A gap this long may hold a sleep, or another process's turn on the core. */
#define LONG_GAP_NS 20000

bool polls_are_timed;

static struct {
    uint64_t news, polls, began_ns;
} streak;

struct usage {
    int64_t busy_ns, sleeps;
};

static struct {
    pthread_t thread;
    uint32_t number;
    bool calls_needed_care;
    uint64_t began_ns, gap_began_ns;
    int64_t poll_cost_ns, credit_ns;
    struct usage usage; /* of the thread, as last read */
    uint64_t usage_ns;
    int64_t others_busy_ns;
} timing;

static struct usage usage_of(int who)
{
    struct rusage usage = {0};
    (void)getrusage(who, &usage); /* it fails only for a wrong `who` */
    return (struct usage){((int64_t)usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
                              ((int64_t)usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000,
                          usage.ru_nvcsw};
}

static int64_t busy_ns_of_other_threads(void)
{
    return usage_of(RUSAGE_SELF).busy_ns - usage_of(RUSAGE_THREAD).busy_ns;
}

static int64_t cost_of_reading_ns(void)
{
    const int readings = 16;
    uint64_t least = UINT64_MAX;
    for (int trial = 0; trial < 4; trial++) {
        uint64_t start = now_ns(), end = start;
        for (int i = 0; i < readings; i++)
            end = now_ns();
        least = MIN(least, end - start);
    }
    return (int64_t)least / readings;
}

static void start_timing(void)
{
    timing.number++;
    timing.thread = pthread_self();
    timing.began_ns = now_ns();
    timing.usage_ns = 0;
    timing.poll_cost_ns =
        cost_of_reading_ns() * (python_is_running ? READINGS_PER_PYTHON_POLL : READINGS_PER_POLL);
    timing.credit_ns = SLACK_NS;
    timing.others_busy_ns = busy_ns_of_other_threads();
    timing.calls_needed_care = calls_need_care;
    polls_are_timed = true;
    if (!calls_need_care)
        calls_need_care = true;
}

static void end_streak(void)
{
    streak.polls = 0;
    if (!polls_are_timed)
        return;
    polls_are_timed = false;
    if (!timing.calls_needed_care)
        calls_need_care = false;
    store_release32(&note_of_process(self)->idle_streak, 0);
}

/* Reading the time, or asking for one's rank, is only part of the gap. */
static bool may_communicate(const struct call_info *info)
{
    return info->base_id == CALL_ID_FINALIZE || info->flags & (CALL_COLLECTIVE | CALL_PROBES) ||
           call_takes(info, PARAMETER_BUFFER) || call_takes(info, PARAMETER_REQUEST) ||
           call_takes(info, PARAMETER_WIN) || call_takes(info, PARAMETER_FILE) ||
           call_takes(info, PARAMETER_SESSION);
}

static void end_gap(void)
{
    int64_t work_ns = (int64_t)(now_ns() - timing.gap_began_ns);
    if (work_ns > LONG_GAP_NS) {
        struct usage usage = usage_of(RUSAGE_THREAD);
        work_ns = MIN(work_ns, usage.busy_ns - timing.usage.busy_ns);
        if (usage.sleeps != timing.usage.sleeps)
            timing.credit_ns += SLEEP_COST_NS;
    }
    timing.credit_ns = MIN(timing.credit_ns + timing.poll_cost_ns - work_ns, SLACK_NS);
    if (timing.credit_ns < 0)
        end_streak();
}

void polling_call_begins(const struct call *call)
{
    const struct call_info *info = site_info(call->site);
    bool polls = info->flags & CALL_POLLS;
    if (polls && pthread_equal(timing.thread, pthread_self()))
        end_gap();
    else if (polls || may_communicate(info))
        end_streak();
    else if (call_takes(info, PARAMETER_STATUS)) /* mpi4py prepares one for each poll */
        timing.credit_ns += timing.poll_cost_ns;
}

void polling_call_ends(const struct call *call)
{
    if (!(site_info(call->site)->flags & CALL_POLLS))
        return;
    if (now_ns() - timing.usage_ns > LONG_GAP_NS) {
        timing.usage = usage_of(RUSAGE_THREAD);
        timing.usage_ns = now_ns();
    }
    timing.gap_began_ns = now_ns();
}

/* Tells mpiexec that this process is idle, and answers its question. */
static COLD void look_at_streak(const struct waiter *poll)
{
    static uint64_t next_look_ns;
    uint64_t now = host_clock_ns(CLOCK_MONOTONIC_COARSE);
    if (streak.polls == 1)
        streak.began_ns = now;
    if (!polls_are_timed && now - streak.began_ns >= UNTIMED_NS)
        start_timing();
    if (!polls_are_timed || now < next_look_ns)
        return;
    next_look_ns = now + SLACK_NS;
    if (busy_ns_of_other_threads() - timing.others_busy_ns >
        SLACK_NS + (int64_t)(now_ns() - timing.began_ns) / 50) {
        end_streak();
        return;
    }
    store_release32(&note_of_process(self)->idle_streak, timing.number);
    statement_give_from_poll(poll, now_ns() - timing.began_ns);
}

static void note_failed_poll(const struct waiter *poll)
{
    uint64_t news = self->inbox.consumed + request_completions;
    if (news != streak.news)
        end_streak();
    streak.news = news;
    /* A loop that sleeps makes few polls, and one that spins should seldom read the clock. */
    uint64_t polls = ++streak.polls;
    if ((polls_are_timed || !(polls & (polls - 1)) || polls % POLLS_PER_LOOK == 0) &&
        site_info(poll->call->site)->flags & CALL_POLLS)
        look_at_streak(poll);
}

void polling_watch(void)
{
    poll_failed = note_failed_poll;
}
