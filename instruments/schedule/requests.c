/* Which requests MPI_Waitany, MPI_Waitsome and their kin return. A subset is chosen as its lowest
 * index, and then one higher index after another. */
#include "instruments/schedule/candidates.h"
#include "instruments/schedule/journal.h"
#include "instruments/schedule/late.h"
#include "instruments/schedule/parts.h"

struct request_choice {
    struct choice choice;
    struct request_set *set;
    bool some;
};

static struct request_choice *asker(struct choice *choice)
{
    return CONTAINER_OF(choice, struct request_choice, choice);
}

static bool offers(struct choice *choice, int index, struct candidate *candidate)
{
    const struct request *request = active_request(asker(choice)->set->handles[index]);
    if (!request || !request->complete)
        return false;
    bool has_peer = request->kind->has_transfer && request->transfer.peer >= 0;
    candidate->source.process =
        has_peer ? request->transfer.context->processes[request->transfer.peer] : -1;
    candidate->source.site = request->started;
    candidate->past = GATE_NOTE(request)->past;
    candidate->since = asker(choice)->some ? 0 : GATE_NOTE(request)->since;
    return true;
}

static int draw(struct choice *choice)
{
    return is_seeded() && !asker(choice)->some ? choose_request(asker(choice)->set)
                                               : first_on_offer(choice);
}

static bool is_settled(struct choice *choice)
{
    return all_requests_are_complete(asker(choice)->set);
}

static void watch(struct choice *choice, uint32_t step)
{
    struct request_set rest = *asker(choice)->set;
    rest.next = choice->first_option;
    late_watch_requests(step, &rest, false);
}

/* Up to 2. */
static int count_active(const struct request_set *set, int from)
{
    int count = 0;
    for (int i = from; i < set->count && count < 2; i++)
        count += active_request(set->handles[i]) != NULL;
    return count;
}

static int give(struct request_set *set, int index)
{
    if (index == MISS)
        return set->count;
    GATE_NOTE(active_request(set->handles[index]))->is_seen = true;
    return index;
}

static const struct choice_type type = {offers, draw, is_settled, .watch = watch};

int gate_pick_request(struct request_set *set, bool some)
{
    struct request_choice asking = {{&type, CHOICE_REQUEST, .end_option = set->count}, set, some};
    bool is_open = count_active(set, 0) > 1;
    if (goes_by_time()) {
        int earliest = simulation_pick_request(set);
        asking.choice.first_option = some ? 0 : earliest;
    }
    int index =
        is_open && choices_take_turns() ? choose(&asking.choice) : first_on_offer(&asking.choice);
    if (is_open)
        journal_add(CHOICE_REQUEST, index);
    return give(set, index);
}

int gate_pick_another(struct request_set *set, int previous)
{
    struct request_choice asking = {
        {&type, CHOICE_ANOTHER, previous + 1, set->count, .may_miss = true}, set, true};
    if (!count_active(set, previous + 1))
        return set->count;
    int index = is_steered() ? choose(&asking.choice) : first_on_offer(&asking.choice);
    journal_add(CHOICE_ANOTHER, index);
    return give(set, index);
}
