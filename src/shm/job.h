/* The plain records of a job and its processes, which the ranks and mpiexec share.
 *
 * A process has one index for life, its place in the job. A world is the ranks of one
 * MPI_COMM_WORLD: a run of indexes. Some time after a spawned world has ended, another takes its
 * places. What may outlive a process, such as a group, names it by its id, which is never reused.
 */
#ifndef CHALK_SHM_JOB_H
#define CHALK_SHM_JOB_H

#include "src/shm/cell.h"
#include "src/shm/ids.h"
#include "src/shm/inbox.h"

#define MAX_PROCESSES 16384

/* An id is the index, plus MAX_PROCESSES for each generation that the place has seen. */
static inline int index_of_id(int id)
{
    return id % MAX_PROCESSES;
}

enum process_stage {
    STAGE_STARTING,
    STAGE_RUNNING,    /* since MPI_Init */
    STAGE_FINALIZING, /* waiting in MPI_Finalize for the others */
    STAGE_FINALIZED,
    STAGE_ABORTED, /* has said why it ends the job, and exits with the job's status */
};

struct process {
    struct inbox inbox;

    /* Every sender reads this line, and it seldom changes. */
    OWN_LINES atomic32 doorbell; /* see doorbell.h */
    atomic32 congested;          /* it holds all the unexpected messages that it is willing to */
    atomic32 room_wanted;        /* a sender sleeps until this inbox has room */
    atomic32 inbox_wanted;       /* a sender cannot finish until this inbox is read */

    OWN_LINES atomic32 wants_room; /* it sleeps until some inbox has room */
    atomic32 is_waiting;           /* in wait_until: a hint for those who could use its help */
    atomic64 starting_until_ns;    /* it is starting large sends, and may be about to wait */
    atomic32 is_off_core;          /* it has yielded or sleeps: a hint for those who would spin */
    atomic32 threads_waiting;      /* in MPI, for something that has not happened yet */
    atomic32 helper_threads;       /* the library's own, which never call MPI */
    atomic32 stage;
    atomic32 pid;            /* of whoever claimed this place in MPI_Init */
    bool direct_access;      /* others may use process_vm_* on it */
    bool foreign_pid;        /* `pid` is from another namespace than mpiexec's */
    int exit_status;         /* for STAGE_ABORTED */
    int started_pid;         /* of mpiexec's child for this place, which may be a script */
    int tied_group;          /* the process group that dies with mpiexec; or 0 */
    atomic32 wants_lifeline; /* it waits for mpiexec to clear this; see join.c */
    int app_number;
    atomic64 spawn_request; /* a shared_offset until mpiexec takes it; see spawn.h */
    struct note note[2];

    /* Others may read these at any time. All before them is cleared for the place's next process.
     */
    int index;
    shared_offset world;
    struct cell_depot depots[CELL_CLASSES];
};

struct world {
    int first_process, size;
    int first_id;
    int number;               /* of the worlds before it, ever */
    int first_number;         /* of the processes before it, ever */
    int vacant_places;        /* once it is forgotten: those that no other world has taken yet */
    shared_offset cleanup[2]; /* see cleanup.h */
    uint64_t context_id;
    shared_offset parent; /* what MPI_Comm_spawn left for this world, or 0 */
    bool initialized;     /* some rank has called MPI_Init, so all of them must */
    atomic64 finalizing;  /* ranks that have reached MPI_Finalize */
};

struct job {
    int launcher_pid;       /* 0 if the program was started without mpiexec */
    uint64_t pid_namespace; /* that of the process that made the job */
    atomic32 host_has_left; /* the program that started mpiexec in order to spawn is exiting */
    int cores;
    atomic64 core_cache_bytes, all_cache_bytes; /* usual sizes, until mpiexec has asked hwloc */
    int universe_size;                          /* what the user chose, or 0 */
    size_t memory;                              /* available when the job began */
    uint64_t key;           /* tells it from other jobs, in the names of ports */
    atomic32 process_count; /* places that have been used */
    int worlds_started, processes_started;
    atomic32 live_count;
    atomic64 lock;
    atomic64 refusal; /* the shared_offset of a sentence: why a rank cannot join the job; or 0 */
    OWN_LINES atomic64 file_ranges_lock;
    shared_offset file_ranges; /* see io/range_lock.c */
    OWN_LINES atomic64 next_context_id;
    OWN_LINES atomic64 sleepers;
    OWN_LINES atomic32 last_on_core[1024]; /* the process that last waited there; see idle.c */
    OWN_LINES struct note note[2];
    OWN_LINES struct cell_depot depots[CELL_CLASSES];
    OWN_LINES shared_offset processes[MAX_PROCESSES];
    shared_offset directory[1024]; /* of ports and published names; see comm/port.c */
};

extern struct job *job;
extern struct process *self; /* null in mpiexec, and before job_join */

static inline struct process *process_at(int index)
{
    return shared_at(job->processes[index]);
}

static inline struct world *world_of(const struct process *process)
{
    return shared_at(process->world);
}

static inline int world_rank_of(const struct process *process)
{
    return process->index - world_of(process)->first_process;
}

static inline int id_of(const struct process *process)
{
    return world_of(process)->first_id + world_rank_of(process);
}

/* As users see it: spawned ranks are numbered on from the first world's. */
static inline int number_of(const struct process *process)
{
    return world_of(process)->first_number + world_rank_of(process);
}

/* More processes than cores: whoever waits must let the others run. */
static inline bool job_is_crowded(void)
{
    return (int)load_acquire32(&job->live_count) > job->cores;
}

/* The bytes of one buffer that stay in the cache, if every process has one to send and one to
 * receive into, and half of the cache goes to other things. */
static inline size_t cache_share(void)
{
    size_t share = load_relaxed(&job->all_cache_bytes) / 4 / load_acquire32(&job->live_count);
    return MAX(share, load_relaxed(&job->core_cache_bytes));
}

/* The first of CONTEXT_IDS ids, `count` times over, that nobody else will ever get. */
static inline uint64_t job_take_context_ids(int count)
{
    return fetch_add(&job->next_context_id, (uint64_t)count * CONTEXT_IDS);
}

/* Makes the heap and an empty job. Returns the memory file, or -1 with errno set. */
int job_create(void);

uint64_t own_pid_namespace(void);

bool job_place_is_vacant(int index);

/* Makes the records of `size` processes, in vacant places. Null if shared memory is short. */
struct world *job_add_world(int first, int size);

/* For mpiexec, when a process has ended. */
void job_lose_process(void);

/* Finds the job that mpiexec made, or makes one of a single rank, and sets `job` and `self`.
 * Calling it again does nothing. */
void job_join(void);

/* Ends this process and its job with `status`. The caller has printed why, so mpiexec will not. */
_Noreturn void job_abort(int status);

/* Tells mpiexec to look at the job's records now. Any other process ignores it. */
#define LAUNCHER_SIGNAL SIGURG
void job_alert_launcher(void);

/* "LAUNCHER_PID:FILE:INODE:PROCESS_INDEX" */
#define JOB_VARIABLE "CHALK_JOB"

#endif
