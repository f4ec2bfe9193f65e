/* Constructors whose members share no communicator to run a collective on.
 *
 * They talk over a line: messages between any two processes of the job, addressed by process index.
 * Both ends must know the line's id and tag beforehand, from a communicator, a string or a port.
 */
#ifndef CHALK_COMM_MEET_H
#define CHALK_COMM_MEET_H

#include "comm/comm.h"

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

/* What a group's leader learns about the other group of a new intercommunicator. */
struct introduction {
    uint64_t id;
    int error; /* what stopped the leader; then the rest means nothing */
    int size;
    int *processes; /* from allocate(); never sent */
};

/* The two leaders tell each other their groups, and agree on an id. */
struct introduction meet_leader(const struct line *line, int leader, const struct group *ours);

/* The leader passes on what it has learnt, or its error, and all make the intercommunicator. The
 * others pass a zeroed `remote`. Frees the list of processes. */
int meet_in_comm(struct comm *local, int leader, struct introduction remote, struct comm **inter);
int meet_in_group(const struct line *line, struct group *local, int leader,
                  struct introduction remote, struct comm **inter);

/* An intracommunicator of a group that this process belongs to. */
int comm_from_group(const struct line *line, struct group *group, struct comm **comm);

#endif
