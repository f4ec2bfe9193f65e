/* This proves nothing, since a loop may end by itself. instruments/report/polling.c is the ranks'
 * half. */
#include "tools/mpiexec/report/idle_polls.h"

#include "src/shm/doorbell.h"
#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/report/whereabouts.h"

/* Sums that change whenever a rank stirs. */
struct stillness {
    uint64_t streaks, sleeps;
};

static uint32_t idle_streak(int process)
{
    return load_acquire32(&note_of_process(process_at(process))->idle_streak);
}

/* Zeroed if some rank is busy. */
static struct stillness look_at_ranks(void)
{
    struct stillness sums = {0};
    for (int index = 0; index < rank_count; index++) {
        uint32_t doorbell = load_acquire32(&process_at(index)->doorbell);
        if (!ranks[index].running)
            continue;
        if (idle_streak(index))
            sums.streaks += idle_streak(index);
        else if (doorbell_state(doorbell) == ASLEEP)
            sums.sleeps += doorbell;
        else
            return (struct stillness){0};
    }
    return sums;
}

/* A rank that has left its loop to compute still looks idle, but does not answer. */
static bool all_have_answered(uint64_t still_ns)
{
    for (int index = 0; index < rank_count; index++) {
        const struct statement *statement = statement_of(index);
        if (ranks[index].running && (!statement || statement->doubt_ns > still_ns ||
                                     statement->polls != (idle_streak(index) != 0)))
            return false;
    }
    return true;
}

bool vain_polls_end_job(void)
{
    return (options.explore || options.replay) && !options.debug.way;
}

bool polls_are_in_vain(uint64_t patience_ns)
{
    static struct stillness last;
    static uint64_t since_ns;
    static bool has_asked, was_disturbed;
    struct stillness sums = look_at_ranks();
    /* Our question wakes the sleepers once. */
    bool is_still = sums.streaks && sums.streaks == last.streaks &&
                    (sums.sleeps == last.sleeps || was_disturbed);
    last = sums;
    was_disturbed = false;
    if (!is_still) {
        since_ns = now_ns();
        has_asked = false;
    }
    if (now_ns() - since_ns < patience_ns)
        return false;
    if (has_asked)
        return all_have_answered(now_ns() - since_ns);
    question_waiters();
    has_asked = was_disturbed = true;
    return false;
}
