/* Watches the job: ranks that end, signals, and a clock that ticks a few times a second.
 *
 * A failed job ends in three steps. The other ranks get a moment to reach a wait or an end of their
 * own, since one of them may be about to print why all are leaving. Then come SIGTERM and SIGKILL.
 */
#include "tools/mpiexec/watch.h"

#include "src/shm/procfs.h"
#include "tools/mpiexec/explore/explore.h"
#include "tools/mpiexec/explore/replay.h"
#include "tools/mpiexec/launch/debugger.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/fates.h"
#include "tools/mpiexec/launch/linking.h"
#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/launch/simulation.h"
#include "tools/mpiexec/launch/spawning.h"
#include "tools/mpiexec/launch/topology.h"
#include "tools/mpiexec/output/output.h"
#include "tools/mpiexec/report/diagnosis.h"

#include <errno.h>
#include <setjmp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MS UINT64_C(1000000)
#define TICK_NS (100 * MS)
#define SETTLE_NS (200 * MS)
#define SETTLE_LOOK_NS (2 * MS)
#define AFTER_FAILURE_NS (300 * MS) /* from SIGTERM to SIGKILL */
#define AFTER_SIGNAL_NS (3000 * MS) /* from the user's signal to SIGKILL */

static enum {
    RUNNING,
    SETTLING,
    SIGNALLED,
    KILLED
} phase;

static uint64_t phase_ends_ns, started_ns, next_tick_ns;
static sigset_t watched;
static jmp_buf back_to_watching;

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP};
static const int other_signals[] = {SIGCHLD, SIGTSTP, SIGUSR1, SIGUSR2, LAUNCHER_SIGNAL};

static void mask_signals(int how, const sigset_t *signals)
{
    if (sigprocmask(how, signals, NULL))
        fail_job(EXIT_LAUNCHER, "cannot mask signals: %s", strerror(errno));
}

static void watch_signal(int number)
{
    /* nohup's choice stands, for the ranks too. */
    struct sigaction before;
    if (number == SIGHUP && sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_IGN)
        return;
    if (signal(number, SIG_DFL) == SIG_ERR)
        fail_job(EXIT_LAUNCHER, "cannot watch signal %d: %s", number, strerror(errno));
    sigaddset(&watched, number);
}

/* A script may hide the status of the program that was refused. */
void watch_refusal(void)
{
    shared_offset sentence = load_acquire(&job->refusal);
    if (sentence)
        fail_job(EXIT_CANNOT_RUN, "%s", (const char *)shared_at(sentence));
}

void watch_prepare(void)
{
    for (size_t i = 0; i < LENGTH(fatal_signals); i++)
        watch_signal(fatal_signals[i]);
    for (size_t i = 0; i < LENGTH(other_signals); i++)
        watch_signal(other_signals[i]);
    /* These two become errors of write. */
    sigset_t blocked = watched;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    mask_signals(SIG_BLOCK, &blocked);
    started_ns = options.began_ns ? options.began_ns : now_ns();
}

void watch_finish(void)
{
    sigset_t fatal;
    sigemptyset(&fatal);
    for (size_t i = 0; i < LENGTH(fatal_signals); i++)
        sigaddset(&fatal, fatal_signals[i]);
    /* One that came while the ranks were ending must not cost the last output. */
    while (sigtimedwait(&fatal, NULL, &(struct timespec){0}) > 0)
        continue;
    mask_signals(SIG_UNBLOCK, &fatal);
}

static void signal_ranks(int number, uint64_t grace_ns)
{
    diagnosis_close();
    ranks_release_host(true);
    ranks_signal(number);
    debugger_signal(number);
    ranks_signal(SIGCONT);
    phase = number == SIGKILL ? KILLED : SIGNALLED;
    phase_ends_ns = now_ns() + grace_ns;
}

static bool is_inside_mpi(const struct process *process)
{
    uint32_t stage = load_acquire32(&process->stage);
    return stage == STAGE_RUNNING || stage == STAGE_FINALIZING;
}

/* For the result of fail_job or spoil_job. */
static void blame(int index, bool is_first_cause)
{
    if (!is_first_cause)
        return;
    ending.has_culprit = true;
    ending.culprit = index;
}

static void on_rank_end(int index)
{
    const struct process *process = process_at(index);
    uint32_t stage = load_acquire32(&process->stage);
    int wait_status = ranks[index].wait_status, code = WEXITSTATUS(wait_status);
    watch_refusal();
    /* Once mpiexec has sent its signals, those that end are bystanders. */
    if (phase < SIGNALLED && (WIFSIGNALED(wait_status) ||
                              (stage != STAGE_FINALIZED && (code || stage != STAGE_STARTING))))
        fate_note_status(index, wait_status);
    if (diagnosis_has_last_words(index)) {
        fail_job(diagnosis_status(), NULL);
    } else if (WIFSIGNALED(wait_status)) {
        int number = WTERMSIG(wait_status);
        blame(index, fail_job(EXIT_SIGNAL + number, "%s was killed by signal %d (%s)%s",
                              rank_name(index), number, strsignal(number),
                              number == SIGKILL ? "; it may have run out of memory" : ""));
    } else if (stage == STAGE_ABORTED) {
        blame(index, fail_job(process->exit_status ? process->exit_status : code, NULL));
    } else if (code && stage == STAGE_FINALIZED) {
        blame(index, spoil_job(code, "%s exited with status %d", rank_name(index), code));
    } else if (code) {
        blame(index, fail_job(code, "%s exited with status %d", rank_name(index), code));
    } else if (is_inside_mpi(process)) {
        blame(index,
              fail_job(EXIT_MPI_ERROR, "%s exited without calling MPI_Finalize", rank_name(index)));
    }
}

/* A script may outlive the MPI program that it ran. It gets a tick to pass the status on. */
static void look_behind_wrapper(int index)
{
    const struct process *process = process_at(index);
    pid_t pid = (pid_t)load_acquire32(&process->pid);
    if (!pid || pid == ranks[index].pid || process->foreign_pid || !process_has_ended(pid))
        return;
    if (!ranks[index].missed_since_ns)
        ranks[index].missed_since_ns = now_ns();
    if (now_ns() - ranks[index].missed_since_ns < TICK_NS)
        return;
    if (is_inside_mpi(process))
        fate_note(index, "ended");
    if (diagnosis_has_last_words(index))
        fail_job(diagnosis_status(), NULL);
    else if (load_acquire32(&process->stage) == STAGE_ABORTED)
        blame(index, fail_job(process->exit_status, NULL));
    else if (is_inside_mpi(process))
        blame(index, fail_job(EXIT_MPI_ERROR, "%s (process %d) ended without calling MPI_Finalize",
                              rank_name(index), pid));
}

/* The others would wait for it in MPI_Finalize, at the latest. */
static void look_for_absentee(int index)
{
    const struct process *process = process_at(index);
    if (load_acquire32(&process->stage) != STAGE_STARTING || !world_of(process)->initialized ||
        ranks[index].wait_status)
        return;
    fate_note_status(index, 0);
    blame(index, fail_job(EXIT_MPI_ERROR,
                          "%s exited without calling MPI_Init, which other ranks have called",
                          rank_name(index)));
}

static void look_for_silent_ends(void)
{
    for (int index = 0; index < rank_count; index++) {
        if (ranks[index].running)
            look_behind_wrapper(index);
        else
            look_for_absentee(index);
    }
}

void watch_output(void)
{
    int error = output_error();
    if (error == EPIPE)
        fail_job(EXIT_SIGNAL + SIGPIPE, NULL);
    else if (error == ENOBUFS)
        fail_job(EXIT_LAUNCHER, "--ordered-output can hold back 1 GiB at most");
    else if (error)
        fail_job(EXIT_LAUNCHER, "cannot write the job's output: %s", strerror(error));
}

static void on_timeout(void)
{
    diagnosis_interrupt(
        EXIT_TIMEOUT, "timeout",
        format_string("the job has reached its time limit of %g s", options.timeout));
    signal_ranks(SIGTERM, AFTER_FAILURE_NS);
}

/* Only while the job runs normally. LAUNCHER_SIGNAL brings the next tick forward. */
static void on_tick(void)
{
    topology_tell_cache_sizes();
    watch_output();
    linking_look_at_ranks();
    watch_refusal();
    ranks_give_lifelines();
    if (ranks_release_host(false))
        on_rank_end(0);
    serve_spawn_requests();
    debugger_tick();
    look_for_silent_ends();
    simulation_tick();
    replay_tick();
    explore_tick();
    if (!ending.stopping && running_count)
        diagnosis_look_for_deadlock();
    if (options.timeout > 0 && (double)(now_ns() - started_ns) >= options.timeout * 1e9)
        on_timeout();
}

static void on_fatal_signal(int number)
{
    /* timeout(1) sends its signal twice, so only a second Ctrl-C means "now". */
    if (phase >= SIGNALLED) {
        if (number == SIGINT && now_ns() + AFTER_SIGNAL_NS > phase_ends_ns + TICK_NS)
            signal_ranks(SIGKILL, 0);
        return;
    }
    /* The debugger shares our terminal, and its Ctrl-C. */
    if (number == SIGINT && debugger_has_terminal())
        return;
    if (diagnosis_interrupt(
            EXIT_SIGNAL + number, "interrupted",
            format_string("the job was ended by signal %d (%s)", number, strsignal(number))))
        ending.signal = number;
    signal_ranks(number, AFTER_SIGNAL_NS);
}

static void suspend(void)
{
    uint64_t before = now_ns();
    ranks_signal(SIGSTOP);
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    if (raise(SIGTSTP) == 0) {
        mask_signals(SIG_UNBLOCK, &stop); /* returns after fg or bg */
        mask_signals(SIG_BLOCK, &stop);
    }
    ranks_signal(SIGCONT);
    started_ns += now_ns() - before;
}

static void on_signal(int number)
{
    if (number == SIGCHLD) {
        for (int index; ranks_reap(&index);)
            if (index >= 0)
                on_rank_end(index);
        debugger_look_for_quit();
    } else if (number == SIGTSTP) {
        suspend();
    } else if (number == SIGUSR1 || number == SIGUSR2) {
        ranks_signal(number);
    } else if (number == LAUNCHER_SIGNAL) {
        next_tick_ns = 0;
    } else {
        on_fatal_signal(number);
    }
}

static void advance_ending(void)
{
    if (phase == RUNNING) {
        phase = SETTLING;
        phase_ends_ns = now_ns() + SETTLE_NS;
    }
    if (phase == SETTLING && (now_ns() >= phase_ends_ns || all_ranks_sleep()))
        signal_ranks(SIGTERM, AFTER_FAILURE_NS);
    else if (phase == SIGNALLED && now_ns() >= phase_ends_ns)
        signal_ranks(SIGKILL, 0);
}

static void take_signal(uint64_t patience_ns)
{
    int number = sigtimedwait(&watched, NULL, &(struct timespec){.tv_nsec = (long)patience_ns});
    if (number > 0)
        on_signal(number);
    else if (errno != EAGAIN && errno != EINTR)
        die("mpiexec cannot wait for signals: %s", strerror(errno));
}

/* To spawn, mpiexec takes locks in shared memory, and a rank may have died holding one. */
static void watch_while_locked_out(void)
{
    take_signal(0);
    look_for_silent_ends();
    if (ending.stopping)
        longjmp(back_to_watching, 1);
}

void watch_job(void)
{
    setjmp(back_to_watching);
    spin_lock_is_slow = watch_while_locked_out;
    const uint64_t tick_ns = options.tick_ms ? (uint64_t)options.tick_ms * MS : TICK_NS;
    next_tick_ns = now_ns() + tick_ns;
    while (running_count || debugger_has_terminal()) {
        if (!ending.stopping && now_ns() >= next_tick_ns) {
            on_tick();
            next_tick_ns = now_ns() + tick_ns;
        }
        if (ending.stopping)
            advance_ending();
        if (!running_count && !debugger_has_terminal())
            break;
        take_signal(phase == SETTLING ? SETTLE_LOOK_NS : tick_ns);
    }
    spin_lock_is_slow = NULL;
}
