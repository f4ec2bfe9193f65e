/* Setup channels, and making an intracommunicator over one. channel.h has the rules. */
#include "comm/channel.h"

#include "src/shm/job.h"

/* A channel's ranks are the job's process indexes, so this table maps each to itself. */
static int every_process[MAX_PROCESSES];

struct setup_channel channel_of_id(uint64_t id, struct object *owner)
{
    return (struct setup_channel){.context = {.id = context_id_for(id, TRAFFIC_SETUP),
                                              .rank = self->index,
                                              .size = MAX_PROCESSES,
                                              .processes = every_process,
                                              .owner = owner}};
}

static uint64_t id_for(uint64_t id, enum purpose purpose)
{
    return purpose == BETWEEN_LEADERS ? id | CONTEXT_BETWEEN_LEADERS : id;
}

struct setup_channel channel_of_comm(struct comm *comm, int tag, enum purpose purpose)
{
    struct setup_channel channel = channel_of_id(id_for(comm->context.id, purpose), &comm->object);
    channel.tag = tag;
    return channel;
}

uint64_t hash_of_string(const char *string)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (; *string; string++)
        hash = (hash ^ (unsigned char)*string) * UINT64_C(0x100000001b3);
    return hash;
}

struct setup_channel channel_of_string(const char *string, struct object *owner,
                                       enum purpose purpose)
{
    uint64_t id = context_id_from_hash(hash_of_string(string));
    return channel_of_id(id_for(id, purpose), owner);
}

void channel_send_start(const struct setup_channel *channel, int process, const void *data,
                        size_t bytes, struct transfer *send)
{
    struct buffer buffer = byte_buffer(data, bytes);
    every_process[process] = process;
    send_start(send, &buffer, process, channel->tag, &channel->context, SEND_STANDARD);
}

int channel_receive(const struct setup_channel *channel, int process, void *data, size_t bytes)
{
    struct buffer buffer = byte_buffer(data, bytes);
    every_process[process] = process;
    return receive_and_wait(&buffer, process, channel->tag, &channel->context, MPI_STATUS_IGNORE);
}

int channel_bcast(const struct setup_channel *channel, const struct group *group, int root,
                  void *data, size_t bytes)
{
    if (group->rank != root)
        return channel_receive(channel, group->processes[root], data, bytes);
    for (int rank = 0; rank < group->size; rank++) {
        if (rank == root)
            continue;
        struct transfer send;
        channel_send_start(channel, group->processes[rank], data, bytes, &send);
        transfer_wait(&send);
    }
    return MPI_SUCCESS;
}

int comm_from_group(const struct setup_channel *channel, struct group *group, struct comm **comm)
{
    uint64_t id = group->rank == 0 ? job_take_context_ids(1) : 0;
    TRY(channel_bcast(channel, group, 0, &id, sizeof id));
    *comm = comm_new(group, NULL, id);
    return MPI_SUCCESS;
}
