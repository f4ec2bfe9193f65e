/* Lines, and the communicators that are made over them. meet.h has the rules. */
#include "comm/meet.h"

#include "src/p2p/transfer.h"
#include "src/shm/job.h"

#include <string.h>

/* A line's ranks are the job's process indexes, so this table maps each to itself. */
static int every_process[MAX_PROCESSES];

struct line line_of_id(uint64_t id, struct object *owner)
{
    return (struct line){.context = {.id = context_id_for(id, TRAFFIC_SETUP),
                                     .rank = self->index,
                                     .size = MAX_PROCESSES,
                                     .processes = every_process,
                                     .owner = owner}};
}

static uint64_t id_for(uint64_t id, enum purpose purpose)
{
    return purpose == BETWEEN_LEADERS ? id | CONTEXT_BETWEEN_LEADERS : id;
}

struct line line_of_comm(struct comm *comm, int tag, enum purpose purpose)
{
    struct line line = line_of_id(id_for(comm->context.id, purpose), &comm->object);
    line.tag = tag;
    return line;
}

uint64_t hash_of_string(const char *string)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (; *string; string++)
        hash = (hash ^ (unsigned char)*string) * UINT64_C(0x100000001b3);
    return hash;
}

struct line line_of_string(const char *string, struct object *owner, enum purpose purpose)
{
    uint64_t id = context_id_from_hash(hash_of_string(string));
    return line_of_id(id_for(id, purpose), owner);
}

static void line_send_start(const struct line *line, int process, const void *data, size_t bytes,
                            struct transfer *send)
{
    struct buffer buffer = byte_buffer(data, bytes);
    every_process[process] = process;
    send_start(send, &buffer, process, line->tag, &line->context, SEND_STANDARD);
}

static int line_receive(const struct line *line, int process, void *data, size_t bytes)
{
    struct buffer buffer = byte_buffer(data, bytes);
    every_process[process] = process;
    return receive_and_wait(&buffer, process, line->tag, &line->context, MPI_STATUS_IGNORE);
}

static int line_bcast(const struct line *line, const struct group *group, int root, void *data,
                      size_t bytes)
{
    if (group->rank != root)
        return line_receive(line, group->processes[root], data, bytes);
    for (int rank = 0; rank < group->size; rank++) {
        if (rank == root)
            continue;
        struct transfer send;
        line_send_start(line, group->processes[rank], data, bytes, &send);
        transfer_wait(&send);
    }
    return MPI_SUCCESS;
}

int comm_from_group(const struct line *line, struct group *group, struct comm **comm)
{
    uint64_t id = group->rank == 0 ? job_take_context_ids(1) : 0;
    TRY(line_bcast(line, group, 0, &id, sizeof id));
    *comm = comm_new(group, NULL, id);
    return MPI_SUCCESS;
}

size_t roster_bytes(int size, int error)
{
    return sizeof(struct roster) + (error ? MPI_MAX_ERROR_STRING : size * sizeof(int));
}

shared_offset roster_of_group(const struct group *group, uint64_t id)
{
    shared_offset place = shared_allocate_or_die(roster_bytes(group->size, MPI_SUCCESS));
    struct roster *roster = shared_at(place);
    roster->id = id;
    roster->size = group->size;
    for (int rank = 0; rank < group->size; rank++)
        roster->ids[rank] = group->ids[rank];
    return place;
}

shared_offset roster_of_error(int error, int size)
{
    shared_offset place = shared_allocate_or_die(roster_bytes(size, error));
    struct roster *roster = shared_at(place);
    roster->size = size;
    roster->error = error;
    roster->mistake = error_latest(error)->mistake;
    memcpy(roster->ids, error_latest(error)->sentence, MPI_MAX_ERROR_STRING);
    return place;
}

void roster_free(shared_offset roster)
{
    const struct roster *record = shared_at(roster);
    shared_free(roster, roster_bytes(record->size, record->error));
}

static int check_disjoint(struct group *local, const struct roster *remote)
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

int roster_read(shared_offset roster, struct group *local, struct comm **inter, int *remote_size)
{
    struct roster *record = shared_at(roster);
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
    if (fetch_add(&record->readers, (uint64_t)-1) == 1)
        roster_free(roster);
    return error;
}

shared_offset meet_leader(const struct line *line, int leader, const struct group *ours)
{
    uint64_t id = job_take_context_ids(1);
    shared_offset mine = roster_of_group(ours, id), theirs;
    struct transfer send;
    line_send_start(line, leader, &mine, sizeof mine, &send);
    int error = line_receive(line, leader, &theirs, sizeof theirs);
    transfer_wait(&send);
    if (error)
        return roster_of_error(error, 0);
    struct roster *roster = shared_at(theirs);
    roster->id = MIN(roster->id, id);
    return theirs;
}

static void expect_readers(const struct group *local, int leader, shared_offset remote)
{
    if (local->rank == leader)
        store_relaxed(&((struct roster *)shared_at(remote))->readers, (uint64_t)local->size);
}

int meet_in_comm(struct comm *local, int leader, shared_offset remote, struct comm **inter,
                 int *remote_size)
{
    expect_readers(local->group, leader, remote);
    TRY(team_bcast(&local->team, &remote, sizeof remote, leader));
    return roster_read(remote, local->group, inter, remote_size);
}

int meet_in_group(const struct line *line, struct group *local, int leader, shared_offset remote,
                  struct comm **inter)
{
    expect_readers(local, leader, remote);
    TRY(line_bcast(line, local, leader, &remote, sizeof remote));
    return roster_read(remote, local, inter, NULL);
}
