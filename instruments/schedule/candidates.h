/* Which messages a receive or a probe may take, and which of them it does take. */
#ifndef CHALK_SCHEDULE_CANDIDATES_H
#define CHALK_SCHEDULE_CANDIDATES_H

#include "instruments/schedule/choices.h"
#include "src/p2p/request.h"
#include "src/p2p/unexpected.h"

/* `receive` is the entry in the posted queue that has this pattern, or null for a probe. These give
 * null if there is no candidate. */

struct message *candidate_of(int sender, const struct envelope *pattern,
                             const struct match_entry *receive);

/* One that has been probed, or else the first to arrive. */
struct message *first_candidate(const struct envelope *pattern, const struct match_entry *receive,
                                int senders);

/* The choice of --seed, or else of --check. */
struct message *choose_candidate(const struct envelope *pattern, const struct match_entry *receive,
                                 int senders);

/* For a choice_type. */
bool sender_offers(int sender, const struct envelope *pattern, const struct match_entry *receive,
                   struct candidate *candidate);

/* Under --seed: from 0 to count - 1. */
int choose_one_of(int count);

/* Under --seed: the index of one of the requests that are complete, or MISS. */
int choose_request(const struct request_set *set);

#endif
