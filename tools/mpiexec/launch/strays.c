/* Finds mpiexec's remaining children in /proc, but only if waitid says that there are any. */
#include "tools/mpiexec/launch/strays.h"

#include "tools/mpiexec/launch/ranks.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOK_EVERY_MS 5

/* Children from before mpiexec began, such as the tee of "mpiexec ... > >(tee log)". */
static pid_t *elders;
static size_t elder_count;

static bool can_adopt; /* not under an older gVisor, nor under qemu-user */

static bool is_child(pid_t pid)
{
    siginfo_t info;
    return waitid(pid ? P_PID : P_ALL, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Returns how many children `visit` returned true for. */
static int each_child(bool (*visit)(pid_t pid))
{
    DIR *processes = is_child(0) ? opendir("/proc") : NULL;
    if (!processes)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        count += pid > 0 && is_child(pid) && visit(pid);
    }
    closedir(processes);
    return count;
}

static bool note_elder(pid_t pid)
{
    elders = reallocate(elders, elder_count + 1, sizeof *elders);
    elders[elder_count++] = pid;
    return true;
}

void strays_adopt(void)
{
    each_child(note_elder);
    can_adopt = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

static bool is_stray(pid_t pid)
{
    for (size_t i = 0; i < elder_count; i++)
        if (elders[i] == pid)
            return false;
    return getpgid(pid) != getpgrp();
}

static bool still_runs(pid_t pid)
{
    return is_stray(pid) && waitpid(pid, NULL, WNOHANG) == 0;
}

static bool end_stray(pid_t pid)
{
    return is_stray(pid) && kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid;
}

static bool signal_victim(const struct lifeline *line, int signal)
{
    return line->open && line->victim && kill(line->victim, signal) == 0;
}

/* Strays that went to another parent can still be reached through the ranks' process groups. */
static bool signal_groups(int signal)
{
    bool found = false;
    for (const struct rank *rank = ranks; !can_adopt && rank < ranks + rank_count; rank++) {
        found |= signal_victim(&rank->group_lifeline, signal);
        found |= signal_victim(&rank->new_group_lifeline, signal);
        found |= signal_victim(&rank->own_lifeline, signal);
    }
    return found;
}

void strays_end(int grace_ms)
{
    uint64_t deadline = now_ns() + (uint64_t)grace_ms * 1000000;
    while (now_ns() < deadline && (each_child(still_runs) || signal_groups(0)))
        usleep(LOOK_EVERY_MS * 1000);
    signal_groups(SIGKILL);
    /* The children of each one that ends become ours in turn. */
    while (each_child(end_stray))
        continue;
}
