/* What ranks leave in shared memory for mpiexec to report: findings, and statements of where they
 * are. Ranks know addresses and mpiexec reads debug information, so only mpiexec knows lines.
 *
 * The records are of fixed size and hold plain text, cut short if need be. Filling one in needs no
 * malloc, so a signal handler can do it.
 */
#ifndef CHALK_REPORT_RECORDS_H
#define CHALK_REPORT_RECORDS_H

#include "instruments/notes.h"
#include "src/base/call.h"
#include "src/coll/team.h"
#include "src/shm/job.h"

#include <signal.h>
#include <string.h>

/* Words returned by value, for use as `process_name(index).text`. */
struct phrase {
    char text[256];
};

/* Adds to the string in a char array, as far as there is room. */
#define APPEND(array, ...) append_text((array), sizeof(array), __VA_ARGS__)
void append_text(char *text, size_t capacity, const char *format, ...) PRINTF(3, 4);

/* "rank 3", or "rank 3 of spawned world 1". */
struct phrase process_name(int process);

/* Stands for "file.c:12" in any text of a record: the process and the site between two marks. */
#define PLACE_MARK "\x1f"
struct phrase place_phrase(int process, call_site site);

/* The files that a process has mapped, which turn its addresses into lines after it has gone. */
struct module_list {
    int count;
    struct module {
        uint64_t start, end, bias;
        size_t path; /* its offset from this struct */
        bool is_library, is_ignored;
    } modules[];
};

static inline const char *module_path(const struct module *module)
{
    return (const char *)module + module->path;
}

/* The file that holds a site's address, as the process last listed them; or null. */
const struct module *module_at(int process, call_site site);

/* Whose a Python file is. A report shows the frames that come last in this order. */
enum python_owner {
    OF_PYTHON, /* the standard library, and mpi4py */
    OF_PACKAGE,
    OF_USER,
};

/* What a site with SITE_IS_PYTHON names. */
struct python_place {
    uint64_t hash; /* these three are for the rank; see python_places.c */
    call_site next;
    bool sets_attribute;

    enum python_owner owner;
    int line; /* 0 for the end of the script */
    char function[64];
    char file[]; /* and a second string: python_folder */
};

/* The folder that `file` is relative to, or "". */
static inline const char *python_folder(const struct python_place *place)
{
    return place->file + strlen(place->file) + 1;
}

/* In place of a file's name, for the code of python_hooks.py. */
#define PYTHON_HOOKS_NAME "<Chalk MPI>"

/* A row of a report: "rank 1  swap.c:18  TEXT". */
struct mention {
    int process;
    call_site site;
    uint64_t caller; /* a return address to show too, where the finding has no stack; or 0 */
    char text[304];
};

/* Return addresses, and then any sites of Python's; innermost first. */
struct stack {
    int depth;
    uint64_t addresses[32];
};

/* The job's note also lists one for each test that has failed in a Python rank, with the test's
 * name as its headline. Those end nothing. */
struct finding {
    shared_offset next;            /* an earlier one of the same process */
    uint64_t found_ns, program_ns; /* on the host's clock, and on the program's */
    shared_offset draft;           /* its own offset, until it joins its process's list */
    atomic64 times;                /* that it was found, on the same lines */
    int status;                    /* that the job should end with; 0 for a warning */
    bool lacks_callers;            /* of the first mention, while it is a draft */
    bool is_fatal;                 /* it is why its process has ended */
    bool is_truncation;            /* a message is longer than its receive */
    bool has_paired_calls; /* two ranks' collective calls, whose arguments do not fit together */
    char kind[32];         /* "type mismatch" */
    char headline[704];
    int mention_count;
    struct mention mentions[6];
    struct stack stack; /* the callers of the first mention; or all frames, if that has no site */
    char explanation[768];
    char advice[512];
};

/* A process's findings, from the latest to the first. Each gives null at the end. */
struct finding *latest_finding(int process);
struct finding *finding_before(const struct finding *finding);

static inline bool is_warning(const struct finding *finding)
{
    return !finding->status && !finding->is_fatal;
}

/* The process's first that is no warning; or null. */
const struct finding *first_error(int process);

struct process_set {
    uint64_t words[MAX_PROCESSES / 64];
};

static inline void process_set_add(struct process_set *set, int process)
{
    set->words[process / 64] |= UINT64_C(1) << process % 64;
}

static inline bool process_set_has(const struct process_set *set, int process)
{
    return set->words[process / 64] >> process % 64 & 1;
}

enum obstacle {
    OBSTACLE_NONE, /* it was not waiting */
    OBSTACLE_SEND,
    OBSTACLE_RECEIVE,
    OBSTACLE_COLLECTIVE,
    OBSTACLE_LOCK,
    OBSTACLE_EPOCH,
    OBSTACLE_FINALIZE,
    OBSTACLE_OTHER,
};

/* How far a rank has got with the collectives of one communicator. */
struct team_progress {
    uint64_t id; /* with the lowest first process of its groups, this tells it from all others */
    int first_process;
    uint64_t begun;
    call_site recent[RECENT_COLLECTIVES]; /* by their numbers, in a ring */
};

enum question {
    QUESTION_NONE,
    QUESTION_OPEN,
    QUESTION_TAKEN, /* a thread is writing the answer */
};

/* A rank's answer to "where are you?". */
struct statement {
    uint32_t doorbell; /* as it reads in the sleep that follows; see doorbell.h */
    uint32_t wake_ups; /* so far, leaving out those for questions */
    /* 0 unless a thread that is not waiting in MPI may yet call it: then, how long that must last
     * before it is worth a warning. */
    uint64_t doubt_ns;

    struct finding account; /* its calls; a near miss, if it has seen one */
    enum obstacle obstacle; /* the first */
    char reason[320];       /* why a call waits that often does not */
    bool needs_any;         /* one of `awaited` would do */
    struct process_set awaited;
    int stray_sender; /* of a message that it has not received, if the account names one; or -1 */
    bool polls, has_posted_receive, holds_messages, has_unstarted, has_called_exit;
    bool heap_is_damaged; /* the account explains that, in place of a near miss */

    /* If the first obstacle is a message: its other end, or MPI_ANY_SOURCE; how many of the
     * program's messages have been received from there, or -1 if that is not known; and where the
     * latest was sent. */
    int partner;
    int64_t received;
    call_site latest_received;

    /* The communicator of the first obstacle, if any. In a collective, every member counts as
     * awaited, and mpiexec finds out from their progress which have not come. */
    struct team_progress team;
    call_site collective;
    uint64_t number; /* of the collective in its team; 0 if that is not known */
    int root;        /* negative if it has none */
    int team_count;
    struct team_progress teams[64];
};

/* How long nothing but doubt must stand in the way before a possible deadlock is reported. */
#define DOUBT_NS UINT64_C(10000000000)

/* The same if only Python's daemon threads leave doubt. They seldom carry the program's work. */
#define SLIGHT_DOUBT_NS UINT64_C(3000000000)

/* The same if some ranks poll, and do no work in between. */
#define POLLING_DOUBT_NS UINT64_C(2500000000)

/* Makes a rank that is not asleep in MPI give its statement. Its default is to be ignored. */
#define QUESTION_SIGNAL SIGURG

/* With this si_code, it asks one thread for its stack, and si_value is the offset of the answer. */
#define QUESTION_FOR_THREAD (-97)

struct thread_answer {
    bool job_goes_on;
    struct stack stack; /* empty if the thread is in MPI */
    atomic32 is_given;
};

#endif
