/* Which messages a receive or a probe may take, and which of them it does take. */
#ifndef CHALK_SCHEDULE_CANDIDATES_H
#define CHALK_SCHEDULE_CANDIDATES_H

#include "src/p2p/unexpected.h"

/* In a message's note: a wildcard probe has chosen it. Programs expect the next wildcard to choose
 * the same. */
#define NOTE_PROBED 1

/* `receive` is the entry in the posted queue that has this pattern, or null for a probe. Both give
 * null if there is no candidate. */

/* One that has been probed, or else the first to arrive. */
struct message *first_candidate(const struct envelope *pattern, const struct match_entry *receive,
                                int senders);

/* The choice of --seed, or else of --check. */
struct message *choose_candidate(const struct envelope *pattern, const struct match_entry *receive,
                                 int senders);

/* From 0 to count - 1 under --seed, and else 0. */
int choose_one_of(int count);

/* Under --seed: the index of one of the requests that are complete, or 0. */
int choose_request(const struct request_set *set);

#endif
