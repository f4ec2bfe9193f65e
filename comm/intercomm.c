/* Groups in shared memory, and the intercommunicators that are made from them. */
#include "comm/intercomm.h"

#include "src/shm/job.h"

#include <string.h>

size_t shared_group_bytes(int size, int error)
{
    return sizeof(struct shared_group) + (error ? MPI_MAX_ERROR_STRING : size * sizeof(int));
}

shared_offset shared_group_new(const struct group *group, uint64_t id)
{
    shared_offset place = shared_allocate_or_die(shared_group_bytes(group->size, MPI_SUCCESS));
    struct shared_group *record = shared_at(place);
    record->id = id;
    record->size = group->size;
    for (int rank = 0; rank < group->size; rank++)
        record->ids[rank] = group->ids[rank];
    return place;
}

shared_offset shared_group_of_error(int error, int size)
{
    shared_offset place = shared_allocate_or_die(shared_group_bytes(size, error));
    struct shared_group *record = shared_at(place);
    record->size = size;
    record->error = error;
    record->mistake = error_latest(error)->mistake;
    memcpy(record->ids, error_latest(error)->sentence, MPI_MAX_ERROR_STRING);
    return place;
}

void shared_group_free(shared_offset place)
{
    const struct shared_group *record = shared_at(place);
    shared_free(place, shared_group_bytes(record->size, record->error));
}

static int check_disjoint(struct group *local, const struct shared_group *remote)
{
    for (int rank = 0; rank < remote->size; rank++) {
        int twin = group_rank_of(local, remote->ids[rank]);
        if (twin != MPI_UNDEFINED)
            return fail(MPI_ERR_COMM,
                        "rank %d of the local group is also rank %d of the remote group, but the "
                        "groups of an intercommunicator must have no process in common",
                        twin, rank);
    }
    return MPI_SUCCESS;
}

int intercomm_new(shared_offset place, struct group *local, struct comm **inter, int *remote_size)
{
    struct shared_group *record = shared_at(place);
    int error = record->error
                    ? fail_by(record->mistake, record->error, "%s", (const char *)record->ids)
                    : check_disjoint(local, record);
    *inter = NULL;
    if (!error && record->size > 0) {
        struct group *remote = group_adopt(duplicate(record->ids, record->size, sizeof(int)),
                                           record->size, local->session);
        *inter = comm_new(local, remote, record->id);
        group_release(remote);
    }
    if (remote_size)
        *remote_size = record->size;
    /* The update puts each member's reading before the last one frees the record. */
    if (fetch_add(&record->readers, (uint64_t)-1) == 1)
        shared_group_free(place);
    return error;
}

shared_offset exchange_groups(const struct setup_channel *channel, int leader,
                              const struct group *ours)
{
    uint64_t id = job_take_context_ids(1);
    shared_offset mine = shared_group_new(ours, id), theirs;
    struct transfer send;
    channel_send_start(channel, leader, &mine, sizeof mine, &send);
    int error = channel_receive(channel, leader, &theirs, sizeof theirs);
    transfer_wait(&send);
    if (error)
        return shared_group_of_error(error, 0);
    struct shared_group *record = shared_at(theirs);
    record->id = MIN(record->id, id);
    return theirs;
}

/* The broadcast that follows orders this store before any reader's update. */
static void expect_readers(const struct group *local, int leader, shared_offset remote)
{
    if (local->rank == leader)
        store_relaxed(&((struct shared_group *)shared_at(remote))->readers, (uint64_t)local->size);
}

int intercomm_over_comm(struct comm *local, int leader, shared_offset remote, struct comm **inter,
                        int *remote_size)
{
    expect_readers(local->group, leader, remote);
    TRY(team_bcast(&local->team, &remote, sizeof remote, leader));
    return intercomm_new(remote, local->group, inter, remote_size);
}

int intercomm_over_channel(const struct setup_channel *channel, struct group *local, int leader,
                           shared_offset remote, struct comm **inter)
{
    expect_readers(local, leader, remote);
    TRY(channel_bcast(channel, local, leader, &remote, sizeof remote));
    return intercomm_new(remote, local, inter, NULL);
}
