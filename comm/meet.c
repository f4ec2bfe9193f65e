/* Lines, and the communicators that are made over them. meet.h has the rules. */
#include "comm/meet.h"

#include "src/p2p/transfer.h"
#include "src/shm/job.h"

#include <stdlib.h>

#define HEADER_BYTES offsetof(struct introduction, processes)

/* Ids from the job's counter never reach these bits. */
#define ID_FROM_STRING (UINT64_C(1) << 62)
#define ID_BETWEEN_LEADERS (UINT64_C(1) << 61)

/* A line's ranks are the job's process indexes, so this table maps each to itself. */
static int every_process[MAX_PROCESSES];

struct line line_of_id(uint64_t id, struct object *owner)
{
    return (struct line){.context = {.id = id + CONTEXT_IDS - 1,
                                     .rank = self->index,
                                     .size = MAX_PROCESSES,
                                     .processes = every_process,
                                     .owner = owner}};
}

static uint64_t id_for(uint64_t id, enum purpose purpose)
{
    return purpose == BETWEEN_LEADERS ? id | ID_BETWEEN_LEADERS : id;
}

struct line line_of_comm(struct comm *comm, int tag, enum purpose purpose)
{
    struct line line = line_of_id(id_for(comm->context.id, purpose), &comm->object);
    line.tag = tag;
    return line;
}

struct line line_of_string(const char *string, struct object *owner, enum purpose purpose)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (; *string; string++)
        hash = (hash ^ (unsigned char)*string) * UINT64_C(0x100000001b3);
    uint64_t id = ID_FROM_STRING | hash * CONTEXT_IDS % ID_BETWEEN_LEADERS;
    return line_of_id(id_for(id, purpose), owner);
}

static void line_send_start(const struct line *line, int process, const void *data, size_t bytes,
                            struct transfer *send)
{
    struct buffer buffer = byte_buffer(data, bytes);
    every_process[process] = process;
    send_start(send, &buffer, process, line->tag, &line->context, SEND_STANDARD);
}

static void line_send(const struct line *line, int process, const void *data, size_t bytes)
{
    struct transfer send;
    line_send_start(line, process, data, bytes, &send);
    transfer_wait(&send);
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
    for (int rank = 0; rank < group->size; rank++)
        if (rank != root)
            line_send(line, group->processes[rank], data, bytes);
    return MPI_SUCCESS;
}

int comm_from_group(const struct line *line, struct group *group, struct comm **comm)
{
    uint64_t id = group->rank == 0 ? job_take_context_ids(1) : 0;
    TRY(line_bcast(line, group, 0, &id, sizeof id));
    *comm = comm_new(group, NULL, id);
    return MPI_SUCCESS;
}

struct introduction meet_leader(const struct line *line, int leader, const struct group *ours)
{
    struct introduction mine = {.id = job_take_context_ids(1), .size = ours->size}, theirs = {0};
    struct transfer header, members;
    line_send_start(line, leader, &mine, HEADER_BYTES, &header);
    line_send_start(line, leader, ours->processes, ours->size * sizeof(int), &members);
    theirs.error = line_receive(line, leader, &theirs, HEADER_BYTES);
    if (!theirs.error) {
        theirs.processes = allocate(theirs.size, sizeof(int));
        theirs.error = line_receive(line, leader, theirs.processes, theirs.size * sizeof(int));
    }
    transfer_wait(&header);
    transfer_wait(&members);
    theirs.id = MIN(mine.id, theirs.id);
    return theirs;
}

/* Within a communicator's team if there is one, and else over a line. */
struct audience {
    struct group *group;
    int leader;
    struct team *team;
    const struct line *line;
};

static int tell(const struct audience *to, void *data, size_t bytes)
{
    return to->team ? team_bcast(to->team, data, bytes, to->leader)
                    : line_bcast(to->line, to->group, to->leader, data, bytes);
}

static int spread(const struct audience *to, struct introduction *remote)
{
    bool leads = to->group->rank == to->leader;
    TRY(tell(to, remote, HEADER_BYTES));
    if (remote->error && leads)
        return remote->error;
    if (remote->error)
        return fail(remote->error, "the call failed on rank %d, which acts for the group",
                    to->leader);
    if (!leads)
        remote->processes = allocate(remote->size, sizeof(int));
    return tell(to, remote->processes, remote->size * sizeof(int));
}

static int check_disjoint(struct group *local, const struct group *remote)
{
    for (int rank = 0; rank < remote->size; rank++) {
        int twin = group_rank_of(local, remote->processes[rank]);
        if (twin != MPI_UNDEFINED)
            return fail(MPI_ERR_COMM,
                        "rank %d of the local group is also rank %d of the remote group, but the "
                        "groups of an intercommunicator must have no process in common",
                        twin, rank);
    }
    return MPI_SUCCESS;
}

static int meet(const struct audience *local, struct introduction remote, struct comm **inter)
{
    int error = spread(local, &remote);
    if (error) {
        free(remote.processes);
        return error;
    }
    struct group *group = group_adopt(remote.processes, remote.size, local->group->session);
    error = check_disjoint(local->group, group);
    if (!error)
        *inter = comm_new(local->group, group, remote.id);
    group_release(group);
    return error;
}

int meet_in_comm(struct comm *local, int leader, struct introduction remote, struct comm **inter)
{
    return meet(&(struct audience){local->group, leader, &local->team, NULL}, remote, inter);
}

int meet_in_group(const struct line *line, struct group *local, int leader,
                  struct introduction remote, struct comm **inter)
{
    return meet(&(struct audience){local, leader, NULL, line}, remote, inter);
}
