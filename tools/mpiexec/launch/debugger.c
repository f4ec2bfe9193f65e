/* Starts gdb, and tells debuggers when to take over. gdb_commands.py is the part inside gdb. */
#include "tools/mpiexec/launch/debugger.h"

#include "src/shm/procfs.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static const unsigned char gdb_commands[] = {
#include "gdb_commands.inc"
    0};

static const struct debug_options *const debug = &options.debug;

/* The gdb of several ranks. */
static struct command shared_gdb;
static sigset_t blocked_at_start;
static pid_t gdb_pid;
static bool gdb_has_ended;

static struct refusal prepare_gdb(struct command *gdb, struct program program)
{
    program.arguments = (struct words){0};
    words_add(&program.arguments, "gdb");
    words_add(&program.arguments, "--quiet");
    words_add(&program.arguments, "--eval-command=python %s", gdb_commands);
    struct refusal refusal = command_prepare(gdb, &program);
    words_free(&program.arguments);
    return refusal;
}

struct refusal debugger_wrap(struct command *gdb, const struct program *program,
                             const struct command *run)
{
    struct refusal refusal = prepare_gdb(gdb, *program);
    /* gdb hands it on, with what makes a program that was built for MPICH load Chalk. */
    words_free(&gdb->environment);
    words_add_all(&gdb->environment, &run->environment);
    words_add(&gdb->arguments, "--args");
    for (int i = 0; i < run->arguments.count; i++)
        words_add(&gdb->arguments, "%s", i ? run->arguments.at[i] : run->path);
    if (!refusal.status)
        fprintf(stderr, "mpiexec: rank %d is in gdb: set any breakpoints, then type run\n",
                debug->last);
    return refusal;
}

char *debugger_prepare(void)
{
    if (debug->way != GDB_ATTACHES)
        return NULL;
    sigprocmask(SIG_BLOCK, NULL, &blocked_at_start);
    return prepare_gdb(&shared_gdb, (struct program){0}).sentence;
}

static atomic32 *state_of(int index)
{
    return &note_of_process(process_at(index))->debugging;
}

void debugger_mark(int index)
{
    if (debug->way && world_of(process_at(index))->number == 0 && debug->chosen[index])
        store_release32(state_of(index), debug->way == GDB_STARTS ? UNDER_GDB : TO_BE_HELD);
}

/* 0 if it is no rank for a debugger, has not reached MPI_Init, or has ended. */
static pid_t debugged_pid(int index)
{
    const struct process *process = process_at(index);
    return ranks[index].running && !process->foreign_pid &&
                   load_acquire32(state_of(index)) > TO_BE_HELD
               ? (pid_t)load_acquire32(&process->pid)
               : 0;
}

static void start_shared_gdb(void)
{
    char *pids = format_string("%s", "");
    for (int index = 0; index < rank_count; index++) {
        if (!debugged_pid(index))
            continue;
        char *longer = format_string("%s%d: %d, ", pids, index, debugged_pid(index));
        free(pids);
        pids = longer;
    }
    words_add(&shared_gdb.arguments, "--eval-command=python attach({%s})", pids);
    free(pids);
    fputs("mpiexec: the ranks wait in MPI_Init: set any breakpoints, then type continue; rank N "
          "goes to a rank\n",
          stderr);
    if ((gdb_pid = fork()) == 0) {
        if (!prctl(PR_SET_PDEATHSIG, SIGKILL) && !sigprocmask(SIG_SETMASK, &blocked_at_start, NULL))
            execve(shared_gdb.path, shared_gdb.arguments.at, shared_gdb.environment.at);
        _exit(EXIT_CANNOT_RUN);
    }
    if (gdb_pid < 0)
        fail_job(EXIT_LAUNCHER, "cannot start gdb: %s", strerror(errno));
}

void debugger_tick(void)
{
    static bool all_have_come;
    if (debug->way < GDB_ATTACHES || all_have_come)
        return;
    all_have_come = true;
    for (int index = 0; index < rank_count; index++) {
        uint32_t state = load_acquire32(state_of(index));
        all_have_come &= state != TO_BE_HELD;
        if (state != HELD)
            continue;
        store_release32(state_of(index), ANNOUNCED);
        if (debug->way == USER_ATTACHES)
            fprintf(stderr, "mpiexec: rank %d waits for a debugger to attach to process %u\n",
                    index, load_acquire32(&process_at(index)->pid));
    }
    if (all_have_come && debug->way == GDB_ATTACHES)
        start_shared_gdb();
}

bool debugger_has_terminal(void)
{
    return debug->way == GDB_STARTS ? ranks[debug->last].running : gdb_pid > 0;
}

bool debugger_is_attached(void)
{
    if (debug->way != USER_ATTACHES)
        return debugger_has_terminal();
    for (int index = 0; index < rank_count; index++)
        if (debugged_pid(index) && tracer_of(debugged_pid(index)))
            return true;
    return false;
}

/* If the rank has just ended, there is nothing to stop. */
static void interrupt(int index)
{
    pid_t pid = debugged_pid(index);
    if (pid && tracer_of(pid))
        (void)kill(pid, SIGINT);
}

void debugger_interrupt(void)
{
    /* One gdb stops all its ranks for one. A rank in MPI_Finalize has the least to show. */
    int best = 0;
    for (int index = rank_count - 1; index >= 0; index--) {
        if (debug->way == USER_ATTACHES)
            interrupt(index);
        else if (debugged_pid(index) &&
                 (!debugged_pid(best) ||
                  load_acquire32(&process_at(index)->stage) == STAGE_RUNNING))
            best = index;
    }
    if (debug->way != USER_ATTACHES)
        interrupt(best);
}

void debugger_signal(int signal)
{
    if (gdb_pid > 0)
        (void)kill(gdb_pid, signal); /* it is our child, and not collected yet */
}

void debugger_note_end(pid_t child)
{
    if (child != gdb_pid)
        return;
    gdb_pid = 0;
    gdb_has_ended = true;
}

void debugger_look_for_quit(void)
{
    for (int index = 0; gdb_has_ended && index < rank_count; index++)
        if (debugged_pid(index) && load_acquire32(&process_at(index)->stage) < STAGE_FINALIZED)
            fail_job(EXIT_SIGNAL + SIGTERM, "gdb has ended, and so does the job");
}
