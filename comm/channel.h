/* Setup channels, for constructors whose members share no communicator to run a collective on.
 *
 * A channel carries messages between any two processes of the job, addressed by process index. Both
 * ends must know its id and tag beforehand, from a communicator, a string or a port.
 */
#ifndef CHALK_COMM_CHANNEL_H
#define CHALK_COMM_CHANNEL_H

#include "comm/comm.h"
#include "src/p2p/transfer.h"

struct setup_channel {
    struct context context;
    int tag;
};

/* What a channel is for. Channels of one communicator or string never mix across purposes. */
enum purpose {
    WITHIN_GROUP,
    BETWEEN_LEADERS
};

/* `owner` names the channel in reports. */
struct setup_channel channel_of_id(uint64_t id, struct object *owner);
struct setup_channel channel_of_comm(struct comm *comm, int tag, enum purpose purpose);
struct setup_channel channel_of_string(const char *string, struct object *owner,
                                       enum purpose purpose);

uint64_t hash_of_string(const char *string);

void channel_send_start(const struct setup_channel *channel, int process, const void *data,
                        size_t bytes, struct transfer *send);
int channel_receive(const struct setup_channel *channel, int process, void *data, size_t bytes);

/* A linear broadcast. `root` is a rank of the group. */
int channel_bcast(const struct setup_channel *channel, const struct group *group, int root,
                  void *data, size_t bytes);

/* An intracommunicator of a group that this process belongs to. */
int comm_from_group(const struct setup_channel *channel, struct group *group, struct comm **comm);

#endif
