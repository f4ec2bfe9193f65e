/* What the instruments keep in the engine's notes (src/base/seam.h), in ranks and in mpiexec. */
#ifndef CHALK_INSTRUMENTS_NOTES_H
#define CHALK_INSTRUMENTS_NOTES_H

#include "src/shm/job.h"

struct job_note {
    shared_offset trace;   /* see trace/log.h; or 0 */
    shared_offset agenda;  /* see simulation/records.h; or 0 */
    shared_offset choices; /* see schedule/records.h; or 0 */
    atomic64 claims;       /* a shared_offset; see check/collectives.c */
    atomic64 failed_tests; /* a shared_offset; see report/records.h */
    atomic64 times;        /* a shared_offset; see check/vector_clock.c */
    atomic64 meetings;     /* a shared_offset; see check/happens_before.c */

    /* See schedule/turns.c. */
    atomic64 turns, last_turn_ns, choosers;
    atomic32 has_given_up;
};

/* What others know of a sleeping process, in order to give turns. */
enum standing {
    HAS_NO_CHOICE,
    HAS_LEFT,   /* it has finished with MPI, or has ended */
    HAS_CHOICE, /* or any higher number, which is a stronger claim to the turn */
};

/* For mpiexec --gdb and --attach; see report/debugging.h. */
enum debugging {
    NOT_DEBUGGED,
    TO_BE_HELD, /* in MPI_Init, until a debugger attaches */
    HELD,
    ANNOUNCED, /* mpiexec has seen that */
    UNDER_GDB, /* from its start */
};

struct process_note {
    /* See report/records.h. All but the question are shared_offsets. */
    atomic64 findings, modules;
    shared_offset statement;
    atomic32 question;
    atomic32 idle_streak; /* its number, while the process only polls; see report/polling.c */

    shared_offset trace_log; /* see trace/log.h; or 0 */
    shared_offset journal;   /* see schedule/records.h; or 0 */
    atomic32 standing, turn; /* see schedule/turns.c */
    atomic32 arrived;        /* of a world's first process; see simulation/simulation.c */
    atomic32 debugging;
};

struct message_note {
    union {
        shared_offset flight; /* see simulation/messages.h */
        uint32_t past;        /* see schedule/causality.h */
    };
    shared_offset meeting; /* see check/happens_before.c */
    char signature[40];    /* see check/messages.c */
};

_Static_assert(sizeof(struct job_note) <= sizeof job->note, "the job's note fits");
_Static_assert(sizeof(struct process_note) <= sizeof self->note, "a process's note fits");
_Static_assert(sizeof(struct message_note) <= sizeof(struct note), "a message's note fits");

static inline struct job_note *job_note(void)
{
    return (struct job_note *)job->note;
}

static inline struct process_note *note_of_process(const struct process *process)
{
    return (struct process_note *)process->note;
}

static inline struct message_note *note_of_message(const struct note *note)
{
    return (struct message_note *)note;
}

#endif
