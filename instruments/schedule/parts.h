/* The functions of `struct gate`, by the file that has them. */
#ifndef CHALK_SCHEDULE_PARTS_H
#define CHALK_SCHEDULE_PARTS_H

#include "instruments/schedule/choices.h"
#include "instruments/schedule/lots.h"
#include "instruments/simulation/simulation.h"
#include "src/p2p/request.h"

/* The earliest in simulated time goes first. A seed overrules that. */
static inline bool goes_by_time(void)
{
    return is_simulated() && !is_seeded();
}

/* receives.c */
void gate_receive_posted(struct transfer *receive);
void gate_message_queued(struct message *message);
void gate_prepare_cancel(struct transfer *transfer);
void gate_match_again(void);
bool gate_holds_a_receive(void);
uint64_t receives_posted(void);

/* probes.c */
struct probe {
    struct envelope pattern; /* first, as WAIT_PROBE says */
    int senders;
};

struct message *gate_probe(int source, int tag, const struct context *context, bool wait);
bool probe_has_seen_a_match(const struct probe *probe);
void probe_watch(const struct probe *probe, uint32_t step);

/* requests.c */
int gate_pick_request(struct request_set *set, bool some);
int gate_pick_another(struct request_set *set, int previous);

/* polls.c. A pause ends with this process's turn, or with its condition. */
bool gate_poll(int kind, wait_condition *is_over, void *argument);
bool pause_for_others(wait_condition *is_over, void *argument);

/* accesses.c */
void gate_lock(struct window *window, int target, int mode);
void gate_unlock(struct window *window, int target, int mode);
void accesses_start(void);

/* spawns.c */
void spawns_start(void);

#endif
