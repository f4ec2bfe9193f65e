/* Making an intercommunicator, in two steps. The leaders of the two groups exchange their groups.
 * Then each leader broadcasts the remote group to its own, whose members all read it.
 *
 * A group travels as a record in shared memory, so one small message carries a group of any size.
 * If a leader fails, the record carries its error instead, and its whole group fails alike.
 */
#ifndef CHALK_COMM_INTERCOMM_H
#define CHALK_COMM_INTERCOMM_H

#include "comm/channel.h"
#include "src/shm/heap.h"

/* What a group learns about the other group of a new intercommunicator. */
struct shared_group {
    atomic64 readers; /* the last one frees it */
    uint64_t id;      /* of the intercommunicator */
    int size;
    int error; /* what stopped the leader; its sentence then stands in place of the ids */
    enum mistake mistake;
    int ids[];
};

size_t shared_group_bytes(int size, int error);
shared_offset shared_group_new(const struct group *group, uint64_t id);

/* Of the error that was recorded last, for a group that should have had `size` members. */
shared_offset shared_group_of_error(int error, int size);

void shared_group_free(shared_offset place);

/* The first step, for a leader: agrees on an id with the remote leader, and gives its group. */
shared_offset exchange_groups(const struct setup_channel *channel, int leader,
                              const struct group *ours);

/* The second step, over a communicator or a channel. Only the leader's `remote` is used. */
int intercomm_over_comm(struct comm *local, int leader, shared_offset remote, struct comm **inter,
                        int *remote_size);
int intercomm_over_channel(const struct setup_channel *channel, struct group *local, int leader,
                           shared_offset remote, struct comm **inter);

/* The end of that step, on each member: makes the intercommunicator, or gives the leader's error.
 * An empty remote group gives null. Sets `*remote_size` in any case, unless that is null. */
int intercomm_new(shared_offset place, struct group *local, struct comm **inter, int *remote_size);

#endif
