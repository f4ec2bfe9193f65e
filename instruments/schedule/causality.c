/* A past is a vector clock. Its entries are not for processes, whose nonblocking receives match in
 * any order, but for *chains*: lists of steps in which each depends on the one before. An entry is
 * the latest step of its chain that the past has.
 *
 * Whatever happens between two turns depends on the first of them, since the job was at rest before
 * it. All else that an event depends on comes to it along with messages and requests.
 */
#include "instruments/schedule/causality.h"

#include "instruments/schedule/late.h"
#include "src/p2p/packet.h"
#include "src/p2p/request.h"

#include <string.h>

static past_id known;

static struct chain_clock *clock_of(past_id past)
{
    return &((struct search_tables *)shared_at(plan->exploration.tables))->pasts[past];
}

/* When the table is full, `otherwise` has to do. */
static past_id keep(const struct chain_clock *clock, past_id otherwise)
{
    struct exploration *exploration = &plan->exploration;
    spin_lock(&exploration->lock);
    past_id past = exploration->past_count + 1 < MOST_STEPS ? ++exploration->past_count : 0;
    spin_unlock(&exploration->lock);
    if (past)
        *clock_of(past) = *clock;
    return past ? past : otherwise;
}

past_id past_join(past_id left, past_id right)
{
    if (left == right || !left || !right)
        return MAX(left, right);
    struct chain_clock both;
    for (size_t chain = 0; chain < CHAINS; chain++)
        both.latest[chain] = MAX(clock_of(left)->latest[chain], clock_of(right)->latest[chain]);
    return memcmp(&both, clock_of(left), sizeof both) == 0    ? left
           : memcmp(&both, clock_of(right), sizeof both) == 0 ? right
                                                              : keep(&both, MAX(left, right));
}

bool past_has(past_id past, uint32_t step)
{
    uint32_t latest = clock_of(past)->latest[step_at(step)->chain];
    return latest >= step && step_at(latest)->chain_start <= step;
}

past_id current_past(void)
{
    return plan ? plan->exploration.current_past : 0;
}

void set_current_past(past_id past)
{
    plan->exploration.current_past = past;
}

past_id own_past(void)
{
    return known;
}

void learn(past_id past)
{
    known = past_join(known, past);
}

/* Continues the youngest chain that it can. Else the oldest makes way for a new one. */
void step_follows(uint32_t number, past_id past)
{
    uint32_t *ends = plan->exploration.chain_ends;
    struct chain_clock clock = *clock_of(past);
    size_t best = CHAINS, oldest = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        if (ends[chain] && clock.latest[chain] == ends[chain] &&
            (best == CHAINS || ends[chain] > ends[best]))
            best = chain;
        if (ends[chain] < ends[oldest])
            oldest = chain;
    }
    struct search_step *step = step_at(number);
    step->chain = (uint32_t)(best < CHAINS ? best : oldest);
    step->chain_start = best < CHAINS ? step_at(ends[best])->chain_start : number;
    ends[step->chain] = clock.latest[step->chain] = number;
    set_current_past(step->past = keep(&clock, past));
}

/* ---- Messages and requests ---- */

static past_id *past_of(const struct transfer *transfer)
{
    return &note_of_message(&transfer->note)->past;
}

/* A nonblocking collective goes on within any call, and owes nothing to the program's knowledge. */
static bool is_the_calls_own(const struct transfer *transfer)
{
    return is_users_context(transfer->context->id) ||
           site_info(current_site())->flags & CALL_COLLECTIVE;
}

static void transfer_begins(struct transfer *transfer)
{
    *past_of(transfer) = past_join(current_past(), is_the_calls_own(transfer) ? known : 0);
}

past_id past_of_message(const struct packet *message)
{
    return message_note(message) ? note_of_message(message_note(message))->past : 0;
}

static void message_matched(const struct transfer *receive, const struct packet *message)
{
    past_id *past = past_of(receive);
    *past = past_join(past_join(*past, past_of_message(message)), current_past());
    if (receive->site == current_site() && is_the_calls_own(receive) &&
        !call_takes(site_info(receive->site), PARAMETER_REQUEST))
        learn(*past);
}

static void message_probed(const struct packet *message)
{
    learn(past_of_message(message));
}

static void request_completed(struct request *request)
{
    const struct transfer *transfer = request->kind->has_transfer ? &request->transfer : NULL;
    struct gate_note *note = GATE_NOTE(request);
    note->past = past_join(current_past(), transfer && !transfer->is_send ? *past_of(transfer) : 0);
    note->since = plan->exploration.step_count;
    note->may_lag = site_base_id(current_site()) != CALL_ID_GREQUEST_COMPLETE &&
                    !(transfer && transfer->peer == MPI_PROC_NULL);
    late_see_completion(request);
}

static void request_released(const struct request *request)
{
    if (request->complete)
        learn(GATE_NOTE(request)->past);
}

static void call_ends(struct call *call, int error)
{
    (void)call, (void)error;
    learn(current_past());
}

void causality_start(void)
{
    static const struct events events = {.call_ends = call_ends,
                                         .request_completed = request_completed,
                                         .request_released = request_released,
                                         .transfer_begins = transfer_begins,
                                         .message_matched = message_matched,
                                         .message_probed = message_probed};
    listen_to_events(&events);
}
