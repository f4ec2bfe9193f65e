/* Constructors whose members share no communicator to run a collective on.
 *
 * They talk over a line: messages between any two processes of the job, addressed by process index.
 * Both ends must know the line's id and tag beforehand, from a communicator, a string or a port.
 *
 * Groups travel as rosters in shared memory, so one small message carries a group of any size.
 */
#ifndef CHALK_COMM_MEET_H
#define CHALK_COMM_MEET_H

#include "comm/comm.h"
#include "src/shm/heap.h"

struct line {
    struct context context;
    int tag;
};

/* What a line is for. Lines of one communicator or string never mix across purposes. */
enum purpose {
    WITHIN_GROUP,
    BETWEEN_LEADERS
};

/* `owner` names the line in reports. */
struct line line_of_id(uint64_t id, struct object *owner);
struct line line_of_comm(struct comm *comm, int tag, enum purpose purpose);
struct line line_of_string(const char *string, struct object *owner, enum purpose purpose);

uint64_t hash_of_string(const char *string);

/* What a group learns about the other group of a new intercommunicator. */
struct roster {
    atomic64 readers; /* the last one frees it */
    uint64_t id;      /* of the intercommunicator */
    int size;
    int error; /* what stopped the leader; its sentence then stands in place of the ids */
    enum mistake mistake;
    int ids[];
};

size_t roster_bytes(int size, int error);
shared_offset roster_of_group(const struct group *group, uint64_t id);

/* Of the error that was recorded last, for a group that should have had `size` members. */
shared_offset roster_of_error(int error, int size);

/* Makes the intercommunicator, or gives the error. An empty roster gives null. Sets `*remote_size`
 * in any case, unless that is null. */
int roster_read(shared_offset roster, struct group *local, struct comm **inter, int *remote_size);

void roster_free(shared_offset roster);

/* Two leaders swap the rosters of their groups, and agree on an id. */
shared_offset meet_leader(const struct line *line, int leader, const struct group *ours);

/* The leader passes on the other group's roster, and all read it. The others' `remote` is unused.
 */
int meet_in_comm(struct comm *local, int leader, shared_offset remote, struct comm **inter,
                 int *remote_size);
int meet_in_group(const struct line *line, struct group *local, int leader, shared_offset remote,
                  struct comm **inter);

/* An intracommunicator of a group that this process belongs to. */
int comm_from_group(const struct line *line, struct group *group, struct comm **comm);

#endif
