/* Reads /proc/PID/stat, /proc/PID/status, /proc/PID/exe, /proc/self/task and schedstat. */
#include "src/shm/procfs.h"

#include "src/base/support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct facts {
    char state;
    pid_t parent;
    int threads;
};

/* As much of a file as fits. */
static bool read_file_start(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return true;
}

static bool read_start(pid_t pid, const char *name, char *text, size_t size)
{
    snprintf(text, size, "/proc/%d/%s", pid, name);
    return read_file_start(text, text, size);
}

static bool read_facts(pid_t pid, struct facts *facts)
{
    char text[512];
    if (!read_start(pid, "stat", text, sizeof text))
        return false;
    /* The program's name comes first, in parentheses, and may hold any character. */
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

pid_t tracer_of(pid_t pid)
{
    static const char key[] = "\nTracerPid:";
    char text[512];
    const char *field = read_start(pid, "status", text, sizeof text) ? strstr(text, key) : NULL;
    return field ? (pid_t)strtol(field + strlen(key), NULL, 10) : 0;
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

static struct thread_list list_folder(const char *path, int left_out)
{
    struct thread_list list = {0};
    DIR *folder = opendir(path);
    if (!folder)
        return list;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int id = (int)strtol(entry->d_name, NULL, 10);
        if (id && id != left_out) {
            list.ids = reallocate(list.ids, (size_t)list.count + 1, sizeof *list.ids);
            list.ids[list.count++] = id;
        }
    }
    closedir(folder);
    return list;
}

struct thread_list list_threads(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return list_folder(path, 0);
}

struct thread_list list_other_threads(void)
{
    char own[64] = ""; /* PID/task/ID */
    if (readlink("/proc/thread-self", own, sizeof own - 1) <= 0)
        return (struct thread_list){0};
    return list_folder("/proc/self/task", (int)strtol(strrchr(own, '/') + 1, NULL, 10));
}

bool another_thread_runs(void)
{
    struct thread_list others = list_other_threads();
    bool runs = false;
    for (int i = 0; i < others.count && !runs; i++) {
        struct facts facts;
        runs = read_facts(others.ids[i], &facts) && (facts.state == 'R' || facts.state == 'D');
    }
    free(others.ids);
    return runs;
}

struct thread_times own_thread_times(void)
{
    int program_errno = errno;
    char text[80], *rest = text;
    struct thread_times times = {
        .is_known = read_file_start("/proc/thread-self/schedstat", text, sizeof text)};
    if (times.is_known) {
        times.running_ns = strtoull(text, &rest, 10);
        times.queued_ns = strtoull(rest, NULL, 10);
    }
    errno = program_errno;
    return times;
}
