/* Finds *late options*: a message or a completion that comes after a step was decided, and does not
 * depend on that step. The step's choice could have waited for it. */
#ifndef CHALK_SCHEDULE_LATE_H
#define CHALK_SCHEDULE_LATE_H

#include "src/p2p/request.h"
#include "src/p2p/unexpected.h"

/* The step has taken or looked for a message. `receive` is its entry, or null for a probe; `before`
 * counts the receives that were posted before it. */
void late_watch_messages(uint32_t step, const struct envelope *pattern,
                         const struct match_entry *receive, int senders, uint64_t before);

/* It has gone on without those requests that are not complete, from the set's `next` on. It would
 * have needed all of them, or any. */
void late_watch_requests(uint32_t step, const struct request_set *set, bool needs_all);

/* `taker` numbers the receive that gets the message in every order, or is 0. */
void late_see_message(const struct message *message, uint64_t taker);
void late_see_completion(const struct request *request);

#endif
