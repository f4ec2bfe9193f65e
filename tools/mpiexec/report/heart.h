/* The heart of a deadlock.
 *
 * Each rank says whom it waits for. Following that from any stuck rank ends in a cycle, at a rank
 * that has finished, or at a rank that waits for nobody. The ranks there are the ones to explain;
 * the rest only wait for them.
 */
#ifndef CHALK_MPIEXEC_REPORT_HEART_H
#define CHALK_MPIEXEC_REPORT_HEART_H

#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/report/whereabouts.h"

#define NOBODY (-1)

#define EACH_RANK(process, set)                                                                    \
    for (int(process) = 0; (process) < rank_count; (process)++)                                    \
        if (process_set_has((set), (process)))

struct heart {
    enum {
        HEART_CYCLE,
        HEART_DEAD_END,   /* `blamed` has finished */
        HEART_ANY_SENDER, /* no particular rank is to blame for what a wildcard does not get */
        HEART_NOBODY,
    } shape;
    int first, blamed;  /* one of the ranks, and whom it waits for */
    unsigned obstacles; /* a bit for each that the ranks meet */
};

struct heart find_heart(struct process_set *members);

/* The member whose call says most about the deadlock. */
int most_telling(const struct heart *heart, const struct process_set *members);

/* For a job that is not proven stuck: the rank that the waiting leads to. */
int find_holdup(void);

bool has_finished(int process);
bool awaits(int process, int other);

/* One of those that it awaits, or NOBODY. */
int blamed_by(int process);

/* The call that the program is in. mpi4py makes some of its methods out of other calls. */
enum call_id call_meant_by(int process);

/* Such as comm.allreduce, which mpi4py makes out of sends and receives. */
bool is_collective_of_messages(int process, call_site site);

/* The call that made a member's collective of this number; 0 if there is none, or no record. */
call_site collective_of(int member, const struct team_progress *team, uint64_t number);

#endif
