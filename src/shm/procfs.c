/* Reads /proc/PID/stat and /proc/PID/exe. */
#include "src/shm/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct facts {
    char state;
    pid_t parent;
    int threads;
};

static bool read_facts(pid_t pid, struct facts *facts)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    /* The program's name comes first, in parentheses, and may hold any character. */
    text[length > 0 ? length : 0] = '\0';
    const char *fields = strrchr(text, ')');
    return fields &&
           sscanf(fields, ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d",
                  &facts->state, &facts->parent, &facts->threads) == 3;
}

pid_t parent_of(pid_t pid)
{
    struct facts facts;
    return pid == getpid() ? getppid() : read_facts(pid, &facts) ? facts.parent : 0;
}

bool descends_from(pid_t pid, pid_t ancestor)
{
    while ((pid = parent_of(pid)) && pid != ancestor)
        continue;
    return pid;
}

const char *program_of(pid_t pid)
{
    static char program[PATH_MAX];
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    ssize_t length = readlink(link, program, sizeof program - 1);
    if (length <= 0)
        return "unknown";
    program[length] = '\0';
    return program;
}

bool process_has_ended(pid_t pid)
{
    /* A process whose first thread has ended is a zombie too, while its other threads run on. */
    struct facts facts;
    return (kill(pid, 0) && errno == ESRCH) ||
           (read_facts(pid, &facts) && facts.state == 'Z' && facts.threads <= 1);
}

bool another_thread_runs(void)
{
    DIR *threads = opendir("/proc/self/task");
    bool runs = false;
    for (const struct dirent *entry; threads && !runs && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        struct facts facts;
        runs = thread && thread != syscall(SYS_gettid) && read_facts(thread, &facts) &&
               (facts.state == 'R' || facts.state == 'D');
    }
    if (threads)
        closedir(threads);
    return runs;
}
