/* Starting, signalling and collecting ranks.
 *
 * Each world is a process group apart from mpiexec's, so that Ctrl-C reaches mpiexec first and one
 * signal reaches whatever a rank has started. If mpiexec is killed, its lifeline kills the group.
 */
#include "tools/mpiexec/launch/ranks.h"

#include "instruments/report/records.h"
#include "src/shm/doorbell.h"
#include "src/shm/exit_status.h"
#include "tools/mpiexec/launch/binding.h"
#include "tools/mpiexec/launch/broadcast.h"
#include "tools/mpiexec/launch/debugger.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/linking.h"
#include "tools/mpiexec/launch/rank_variables.h"
#include "tools/mpiexec/launch/worlds.h"
#include "tools/mpiexec/output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Beyond the ranks' pipes. */
#define SPARE_FILES 16

struct rank ranks[MAX_PROCESSES];
int rank_count, running_count, newest_rank;

static struct {
    sigset_t blocked;
    struct rlimit open_files;
    int job_file, no_input;
    int terminal; /* or -1 */
    unsigned long job_inode;
    pid_t launcher;
} inherited;

static rlim_t most_files; /* that mpiexec itself can open */

/* All that a child needs between vfork and execve. */
struct start {
    const struct command *command;
    int index;
    pid_t group; /* 0 to found one */
    int input, output[2];
    struct lifeline *lifeline; /* of the group that it founds, or null */
    bool bound;
    cpu_set_t threads;
    volatile int error;               /* the child's answer */
    const char *volatile failed_call; /* if that came before the program was tried */
};

bool ranks_prepare(int job_file)
{
    struct stat status;
    if (sigprocmask(SIG_BLOCK, NULL, &inherited.blocked) ||
        getrlimit(RLIMIT_NOFILE, &inherited.open_files) || fstat(job_file, &status) ||
        (inherited.no_input = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0)
        return false;
    most_files = inherited.open_files.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){most_files, most_files}))
        most_files = inherited.open_files.rlim_cur;

    inherited.job_file = job_file;
    inherited.job_inode = status.st_ino;
    inherited.terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    job->launcher_pid = inherited.launcher = getpid();
    return true;
}

static bool starts_in_gdb(int index)
{
    return options.debug.way == GDB_STARTS && index == options.debug.last;
}

static void require(struct start *start, const char *call, bool worked)
{
    if (worked)
        return;
    start->error = errno;
    start->failed_call = call;
    _exit(EXIT_LAUNCHER);
}

/* Runs on mpiexec's own memory, so it makes system calls and nothing else. */
static _Noreturn void become_rank(struct start *start)
{
    require(start, "prctl", prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    if (getppid() != inherited.launcher)
        _exit(EXIT_LAUNCHER);
    struct process *process = process_at(start->index);
    process->started_pid = getpid();
    if (!starts_in_gdb(start->index)) { /* gdb keeps the terminal */
        require(start, "setpgid", setpgid(0, start->group) == 0);
        process->tied_group = getpgrp();
        require(start, "fcntl", !start->lifeline || lifeline_arm(start->lifeline, -getpid()));
        /* A group in the background would be stopped for reading its controlling terminal. This
         * fails if the terminal has hung up, which is as good. */
        if (inherited.terminal >= 0)
            (void)ioctl(inherited.terminal, TIOCNOTTY);
        require(start, "dup2",
                dup2(start->output[0], STDOUT_FILENO) >= 0 &&
                    dup2(start->output[1], STDERR_FILENO) >= 0);
    }
    require(start, "dup2", dup2(start->input, STDIN_FILENO) >= 0);
    require(start, "fcntl", fcntl(inherited.job_file, F_SETFD, 0) == 0);
    if (most_files != inherited.open_files.rlim_cur)
        require(start, "setrlimit", setrlimit(RLIMIT_NOFILE, &inherited.open_files) == 0);
    if (start->bound)
        require(start, "sched_setaffinity",
                sched_setaffinity(0, sizeof start->threads, &start->threads) == 0);
    require(start, "sigprocmask", sigprocmask(SIG_SETMASK, &inherited.blocked, NULL) == 0);

    const struct command *command = start->command;
    if (!command->directory || chdir(command->directory) == 0)
        execve(command->path, command->arguments.at, command->environment.at);
    start->error = errno;
    _exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* Unlike fork, this copies no page tables. Unlike posix_spawn, it lets the child call prctl. */
static pid_t start_process(struct start *start)
{
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0)
        become_rank(start); // NOLINT(clang-analyzer-unix.Vfork)
    return pid;
}

static struct refusal refuse_at_limit(int index, int error)
{
    const char *limit = error == EMFILE   ? "too many open files (see ulimit -Hn)"
                        : error == EAGAIN ? "too many processes (see ulimit -u, or a container's "
                                            "pids.max)"
                                          : strerror(error);
    return (struct refusal){EXIT_LAUNCHER,
                            format_string("cannot start %s: %s", rank_name(index), limit)};
}

static bool gets_copy_of_input(int index)
{
    return options.streams.reader == EVERY_RANK && world_of(process_at(index))->number == 0;
}

/* -1 with errno set. */
static int choose_input(int index)
{
    if (gets_copy_of_input(index))
        return broadcast_add_reader();
    bool reads = options.debug.way == GDB_STARTS
                     ? starts_in_gdb(index)
                     : options.debug.way != GDB_ATTACHES && index == options.streams.reader;
    return reads ? STDIN_FILENO : inherited.no_input;
}

static struct refusal start_rank(struct command *command, int index)
{
    struct world *world = world_of(process_at(index));
    words_assign(&command->environment, "%s=%d:%d:%lu:%d", JOB_VARIABLE, inherited.launcher,
                 inherited.job_file, inherited.job_inode, index);
    assign_rank_variables(&command->environment, index);

    int founder = world->first_process + starts_in_gdb(world->first_process);
    struct start start = {.command = command, .index = index, .group = ranks[founder].group};
    start.bound = binding_choose(index, &start.threads);
    char *problem = NULL;
    if ((start.input = choose_input(index)) < 0 || !output_open(index, start.output, &problem))
        return problem ? (struct refusal){EXIT_LAUNCHER, problem} : refuse_at_limit(index, errno);
    if (!start.group && !starts_in_gdb(index))
        start.lifeline = &ranks[index].group_lifeline;
    pid_t pid = start.lifeline && !lifeline_open(start.lifeline) ? -1 : start_process(&start);
    int error = errno;
    if (gets_copy_of_input(index))
        close(start.input);
    close(start.output[0]);
    if (start.output[1] != start.output[0])
        close(start.output[1]);
    if (pid < 0)
        return refuse_at_limit(index, error);

    ranks[index].pid = pid;
    ranks[index].java_main = command->java_main;
    ranks[index].group = start.group ? start.group : pid;
    ranks[index].running = true;
    running_count++;
    /* valgrind, qemu and ThreadSanitizer turn vfork into fork, so the child may not have made the
     * group that the next rank joins. This fails only if it has. */
    if (start.lifeline) {
        (void)setpgid(pid, pid);
        start.lifeline->victim = -pid;
    }
    if (start.failed_call)
        return (struct refusal){EXIT_LAUNCHER,
                                format_string("cannot start %s: %s: %s", rank_name(index),
                                              start.failed_call, strerror(start.error))};
    return start.error ? command_refusal(command, start.error) : (struct refusal){0};
}

static struct refusal start_in_debugger(const struct program *program, const struct command *run)
{
    struct command gdb;
    struct refusal refusal = debugger_wrap(&gdb, program, run);
    if (!refusal.status)
        refusal = start_rank(&gdb, options.debug.last);
    command_free(&gdb);
    return refusal;
}

static void lose_process(const struct rank *rank)
{
    store_release32(&note_of_process(process_at((int)(rank - ranks)))->standing, HAS_LEFT);
    job_lose_process();
}

static void note_end(struct rank *rank, int wait_status)
{
    rank->running = false;
    rank->wait_status = wait_status;
    running_count--;
    lose_process(rank);
}

/* Otherwise a program that spawns again and again would use up the open files and the memory. */
static void tidy_up_if_ended(struct world *world)
{
    struct rank *first = &ranks[world->first_process];
    for (int i = world->size - 1; i >= 0; i--)
        if (first[i].running)
            return;
    for (struct rank *rank = first; rank < first + world->size; rank++) {
        lifeline_close_if_needless(&rank->group_lifeline);
        lifeline_close_if_needless(&rank->new_group_lifeline);
        lifeline_close_if_needless(&rank->own_lifeline);
    }
    worlds_note_end(world);
}

/* To a process, or minus a group. One that has just ended needs no signal. */
static bool send_signal(pid_t target, int signal)
{
    if (kill(target, signal) == 0 || errno == ESRCH)
        return true;
    fprintf(stderr, "mpiexec: cannot signal process %d: %s\n", abs(target), strerror(errno));
    return false;
}

static void abandon_world(struct world *world)
{
    struct rank *first = &ranks[world->first_process];
    if (first->group)
        send_signal(-first->group, SIGKILL);
    for (struct rank *rank = first; rank < first + world->size; rank++) {
        int wait_status;
        if (!rank->running)
            lose_process(rank);
        else if (send_signal(rank->pid, SIGKILL) && waitpid(rank->pid, &wait_status, 0) > 0)
            note_end(rank, wait_status);
    }
    tidy_up_if_ended(world);
}

static struct refusal check_room(int64_t size)
{
    int named = MAX(options.debug.last, options.streams.reader);
    if (!rank_count && named >= size)
        return (struct refusal){
            EXIT_LAUNCHER,
            format_string("%s: there is no rank %d; the job has ranks 0 to %ld",
                          named == options.debug.last ? options.debug.option : "--stdin", named,
                          size - 1)};
    if (size > MAX_PROCESSES - running_count)
        return (struct refusal){
            EXIT_LAUNCHER,
            format_string("a job can have %d ranks at a time, and this one asks for %ld",
                          MAX_PROCESSES, running_count + size)};
    rlim_t most = most_files, count = (rlim_t)(running_count + size);
    rlim_t each = (most - MIN(most, SPARE_FILES)) / MAX(count, 1);
    rlim_t inputs = options.streams.reader == EVERY_RANK;
    rlim_t files = count * (inputs + (rlim_t)output_fit(each - MIN(each, inputs))) + SPARE_FILES;
    if (files > most)
        return (struct refusal){
            EXIT_LAUNCHER,
            format_string("%ld ranks need %lu open files, but the limit is %lu (see ulimit -Hn)",
                          size, (unsigned long)files, (unsigned long)most)};
    return (struct refusal){0};
}

static struct refusal with_origin(struct refusal refusal, const struct program *program)
{
    if (!refusal.status || !program->origin)
        return refusal;
    char *sentence = format_string("%s: %s", program->origin, refusal.sentence);
    free(refusal.sentence);
    return (struct refusal){refusal.status, sentence};
}

static struct refusal start_world(const struct program *programs, struct command *commands,
                                  int size, shared_offset parent)
{
    int first = worlds_find_places(size);
    if (first < 0 || size > INT_MAX - job->processes_started)
        return (struct refusal){
            EXIT_LAUNCHER,
            format_string(
                "a job has %d places for ranks, of which %d in a row are not free; with "
                "--trace, --profile, --scaling, --record or findings, ended ranks keep theirs",
                MAX_PROCESSES, size)};
    struct world *world = job_add_world(first, size);
    if (!world)
        return (struct refusal){
            EXIT_LAUNCHER, format_string("cannot start %d ranks: %s", size, shared_shortage())};
    world->parent = parent;
    newest_rank = first;
    rank_count = MAX(rank_count, first + size);
    memset(&ranks[first], 0, (size_t)size * sizeof *ranks);
    struct refusal refusal = {0};
    for (int app = 0, index = first; index < first + size && !refusal.status; app++) {
        for (int i = 0; i < programs[app].count && !refusal.status; i++, index++) {
            process_at(index)->app_number = app;
            debugger_mark(index);
            refusal = starts_in_gdb(index) ? start_in_debugger(&programs[app], &commands[app])
                                           : start_rank(&commands[app], index);
            refusal = with_origin(refusal, &programs[app]);
        }
    }
    if (refusal.status)
        abandon_world(world);
    return refusal;
}

struct refusal ranks_start(const struct program *programs, int program_count, shared_offset parent)
{
    int64_t size = 0;
    for (int app = 0; app < program_count; app++)
        size += programs[app].count;
    struct refusal refusal = check_room(size);
    struct command *commands = allocate((size_t)program_count, sizeof *commands);
    for (int app = 0; app < program_count && !refusal.status; app++) {
        refusal = command_prepare(&commands[app], &programs[app]);
        if (!refusal.status)
            refusal = linking_prepare(&commands[app], size > 1 || parent);
        refusal = with_origin(refusal, &programs[app]);
    }
    if (!refusal.status)
        refusal = start_world(programs, commands, (int)size, parent);
    for (int app = 0; app < program_count; app++)
        command_free(&commands[app]);
    free(commands);
    return refusal;
}

void ranks_adopt_host(void)
{
    ranks[0] = (struct rank){.pid = (pid_t)load_acquire32(&process_at(0)->pid), .running = true};
    rank_count = running_count = 1;
    /* Its first request is waiting. */
    if (prctl(PR_SET_PDEATHSIG, LAUNCHER_SIGNAL) || raise(LAUNCHER_SIGNAL))
        fail_job(EXIT_LAUNCHER, "cannot watch the program that spawns: %s", strerror(errno));
}

bool ranks_release_host(bool anyway)
{
    if (!options.job_file || !ranks[0].running ||
        !(anyway || load_acquire32(&job->host_has_left) || getppid() != ranks[0].pid))
        return false;
    note_end(&ranks[0], 0);
    return true;
}

bool ranks_reap(int *index)
{
    int wait_status;
    pid_t pid = waitpid(-1, &wait_status, WNOHANG);
    if (pid <= 0)
        return false;
    for (*index = rank_count - 1; *index >= 0; --*index) {
        if (ranks[*index].running && ranks[*index].pid == pid) {
            note_end(&ranks[*index], wait_status);
            tidy_up_if_ended(world_of(process_at(*index)));
            return true;
        }
    }
    debugger_note_end(pid);
    return true;
}

/* A job that has used up the open files runs on without this lifeline. */
static void tie(struct lifeline *line, int index, pid_t victim)
{
    if (!line->open &&
        (lifeline_open(line) ? !lifeline_arm(line, victim) && errno != ESRCH : errno != EMFILE))
        fail_job(EXIT_LAUNCHER, "cannot watch %s: %s", rank_name(index), strerror(errno));
}

static void give_lifelines(int index, pid_t pid)
{
    pid_t group = getpgid(pid);
    if (group < 0)
        return;
    /* Its new group holds what it starts, unless that is our caller's group too. */
    if (group != process_at(index)->tied_group && group != getpgrp())
        tie(&ranks[index].new_group_lifeline, index, -group);
    /* Our own children have PR_SET_PDEATHSIG. */
    if (pid != ranks[index].pid)
        tie(&ranks[index].own_lifeline, index, pid);
}

void ranks_give_lifelines(void)
{
    for (int index = 0; index < rank_count; index++) {
        struct process *process = process_at(index);
        bool asks = load_acquire32(&process->wants_lifeline);
        bool is_ours = ranks[index].running && ranks[index].group;
        if (asks ||
            (is_ours && load_acquire32(&process->stage) == STAGE_RUNNING && !process->foreign_pid))
            give_lifelines(index, (pid_t)load_acquire32(&process->pid));
        if (asks) {
            store_release32(&process->wants_lifeline, false);
            futex_wake(&process->wants_lifeline);
        }
    }
}

void ranks_signal(int signal)
{
    pid_t signalled_group = 0;
    for (const struct rank *rank = ranks; rank < ranks + rank_count; rank++) {
        if (!rank->running || !rank->group)
            continue;
        /* A rank may have left the group, as timeout and shells with job control do. */
        pid_t group = getpgid(rank->pid);
        if (group != rank->group)
            send_signal(group == rank->pid ? -group : rank->pid, signal);
        else if (group != signalled_group)
            send_signal(-(signalled_group = group), signal);
    }
}

const char *rank_name(int index)
{
    static struct phrase name;
    name = process_name(index);
    return name.text;
}
