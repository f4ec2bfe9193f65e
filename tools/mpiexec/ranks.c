/* Starting, signalling and collecting ranks.
 *
 * Each world is a process group apart from mpiexec's, so that Ctrl-C reaches mpiexec first and one
 * signal reaches whatever a rank has started. If mpiexec is killed, its lifeline kills the group.
 */
#include "tools/mpiexec/ranks.h"

#include "src/shm/exit_status.h"
#include "src/shm/lifeline.h"
#include "src/shm/report.h"
#include "tools/mpiexec/binding.h"
#include "tools/mpiexec/linking.h"
#include "tools/mpiexec/output.h"

#include <errno.h>
#include <fcntl.h>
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
int rank_count, running_count;

static struct {
    sigset_t blocked;
    struct rlimit open_files;
    int job_file, no_input;
    int terminal; /* or -1 */
    unsigned long job_inode;
    pid_t launcher;
} inherited;

/* All that a child needs between vfork and execve. */
struct start {
    const struct command *command;
    int index;
    pid_t group; /* 0 to found one */
    int output[2];
    const int *lifeline; /* of the group that it founds, or null */
    bool bound;
    cpu_set_t threads;
    volatile int error; /* the child's answer */
};

void ranks_prepare(int job_file)
{
    sigprocmask(SIG_BLOCK, NULL, &inherited.blocked);
    getrlimit(RLIMIT_NOFILE, &inherited.open_files);
    rlim_t most = inherited.open_files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});

    struct stat status;
    fstat(job_file, &status);
    inherited.job_file = job_file;
    inherited.job_inode = status.st_ino;
    inherited.no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    inherited.terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    inherited.launcher = getpid();
}

/* Runs on mpiexec's own memory, so it makes system calls and nothing else. */
static _Noreturn void become_rank(struct start *start)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != inherited.launcher)
        _exit(EXIT_LAUNCHER);
    bool debugged = start->index == options.debugged; /* gdb keeps the terminal */
    if (!debugged)
        setpgid(0, start->group);
    if (start->lifeline)
        lifeline_tie_group(start->lifeline);
    /* A group in the background would be stopped for reading its controlling terminal. */
    if (inherited.terminal >= 0 && !debugged)
        ioctl(inherited.terminal, TIOCNOTTY);
    if (start->index != MAX(options.debugged, 0))
        dup2(inherited.no_input, STDIN_FILENO);
    if (!debugged) {
        dup2(start->output[0], STDOUT_FILENO);
        dup2(start->output[1], STDERR_FILENO);
    }
    fcntl(inherited.job_file, F_SETFD, 0);
    setrlimit(RLIMIT_NOFILE, &inherited.open_files);
    if (start->bound)
        sched_setaffinity(0, sizeof start->threads, &start->threads);
    sigprocmask(SIG_SETMASK, &inherited.blocked, NULL);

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

static void set_variable(struct command *command, char *assignment)
{
    words_assign(&command->environment, assignment);
    free(assignment);
}

static struct refusal start_rank(struct command *command, int index)
{
    struct world *world = world_of(process_at(index));
    set_variable(command, format_string("%s=%d:%d:%lu:%d", JOB_VARIABLE, inherited.launcher,
                                        inherited.job_file, inherited.job_inode, index));
    set_variable(command, format_string("CHALK_RANK=%d", index - world->first_process));
    set_variable(command, format_string("CHALK_SIZE=%d", world->size));

    int founder = world->first_process + (world->first_process == options.debugged);
    struct start start = {.command = command, .index = index, .group = ranks[founder].group};
    start.bound = binding_choose(index, &start.threads);
    if (!output_open(index, start.output))
        return refuse_at_limit(index, errno);
    if (!start.group && index != options.debugged)
        start.lifeline = ranks[index].lifeline;
    pid_t pid =
        start.lifeline && pipe2(ranks[index].lifeline, O_CLOEXEC) ? -1 : start_process(&start);
    int error = errno;
    close(start.output[0]);
    if (start.output[1] != start.output[0])
        close(start.output[1]);
    if (pid < 0)
        return refuse_at_limit(index, error);

    ranks[index].pid = pid;
    ranks[index].group = start.group ? start.group : pid;
    ranks[index].running = true;
    running_count++;
    return start.error ? command_refusal(command, start.error) : (struct refusal){0};
}

static struct refusal start_in_debugger(const struct program *program, const struct command *run)
{
    struct program gdb = *program;
    gdb.arguments = (struct words){0};
    words_add(&gdb.arguments, "gdb");
    words_add(&gdb.arguments, "--quiet");
    words_add(&gdb.arguments, "--args");
    for (int i = 0; i < run->arguments.count; i++)
        words_add(&gdb.arguments, "%s", i ? run->arguments.at[i] : run->path);
    struct command command;
    struct refusal refusal = command_prepare(&command, &gdb);
    process_at(options.debugged)->debugged = true;
    if (!refusal.status) {
        fprintf(stderr, "mpiexec: rank %d is in gdb: set any breakpoints, then type run\n",
                options.debugged);
        refusal = start_rank(&command, options.debugged);
    }
    command_free(&command);
    words_free(&gdb.arguments);
    return refusal;
}

static void note_end(struct rank *rank, int wait_status)
{
    rank->running = false;
    rank->wait_status = wait_status;
    running_count--;
    job_lose_process();
}

/* Otherwise a program that spawns again and again would use up the open files. */
static void drop_needless_lifeline(const struct world *world)
{
    struct rank *first = &ranks[world->first_process];
    for (int i = world->size - 1; i >= 0; i--)
        if (first[i].running)
            return;
    if (first->lifeline[1] && (!first->group || kill(-first->group, 0))) {
        close(first->lifeline[0]);
        close(first->lifeline[1]);
    }
}

static void abandon_world(const struct world *world)
{
    struct rank *first = &ranks[world->first_process];
    if (first->group)
        kill(-first->group, SIGKILL);
    for (struct rank *rank = first; rank < first + world->size; rank++) {
        int wait_status = 0;
        if (rank->running) {
            kill(rank->pid, SIGKILL);
            waitpid(rank->pid, &wait_status, 0);
            note_end(rank, wait_status);
        } else {
            job_lose_process();
        }
    }
    drop_needless_lifeline(world);
}

static struct refusal check_room(int64_t size)
{
    if (!rank_count && options.debugged >= size)
        return (struct refusal){
            EXIT_LAUNCHER, format_string("--gdb: there is no rank %d; the job has ranks 0 to %ld",
                                         options.debugged, size - 1)};
    if (size > MAX_PROCESSES - rank_count)
        return (struct refusal){
            EXIT_LAUNCHER,
            format_string("a job can have %d ranks at most, and this one asks for %ld",
                          MAX_PROCESSES, rank_count + size)};
    rlim_t most = inherited.open_files.rlim_max, count = (rlim_t)(running_count + size);
    rlim_t each = (most - MIN(most, SPARE_FILES)) / MAX(count, 1);
    rlim_t files = count * (rlim_t)output_fit(each) + SPARE_FILES;
    if (files > most)
        return (struct refusal){
            EXIT_LAUNCHER,
            format_string("%ld ranks need %lu open files, but the limit is %lu (see ulimit -Hn)",
                          size, files, most)};
    return (struct refusal){0};
}

static struct refusal start_world(const struct program *programs, struct command *commands,
                                  int size, shared_offset parent)
{
    struct world *world = job_add_world(size);
    if (!world)
        return (struct refusal){
            EXIT_LAUNCHER, format_string("cannot start %d ranks: %s", size, shared_shortage())};
    world->parent = parent;
    rank_count += size;
    struct refusal refusal = {0};
    for (int app = 0, index = world->first_process; index < rank_count && !refusal.status; app++) {
        for (int i = 0; i < programs[app].count && !refusal.status; i++, index++) {
            process_at(index)->app_number = app;
            refusal = index == options.debugged ? start_in_debugger(&programs[app], &commands[app])
                                                : start_rank(&commands[app], index);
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
        if (!refusal.status && (size > 1 || parent))
            refusal = refuse_other_libraries(&commands[app]);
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
    prctl(PR_SET_PDEATHSIG, LAUNCHER_SIGNAL);
    raise(LAUNCHER_SIGNAL); /* its first request is waiting */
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
            drop_needless_lifeline(world_of(process_at(*index)));
            break;
        }
    }
    return true;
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
            kill(group == rank->pid ? -group : rank->pid, signal);
        else if (group != signalled_group)
            kill(-(signalled_group = group), signal);
    }
}

const char *rank_name(int index)
{
    static struct phrase name;
    name = process_name(index);
    return name.text;
}
