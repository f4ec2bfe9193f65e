/* Reads the limits on cores and memory from the kernel. */
#include "src/shm/machine.h"

#include "src/base/support.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Copies what follows `prefix` on the file's first line that starts with it. */
static bool read_line(const char *path, const char *prefix, char line[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    bool found = false;
    size_t length = strlen(prefix);
    while (file && !found && fgets(line, PATH_MAX, file))
        found = strncmp(line, prefix, length) == 0;
    if (file)
        fclose(file);
    if (found) {
        line[strcspn(line, "\n")] = '\0';
        memmove(line, line + length, strlen(line + length) + 1);
    }
    return found;
}

/* 0 if the file is missing or says "max". `*second` gets the number that follows, if wanted. */
static uint64_t group_number(const char *group, const char *name, const char *prefix,
                             uint64_t *second)
{
    char line[PATH_MAX];
    char *path = format_string("/sys/fs/cgroup%s/%s", group, name);
    bool found = read_line(path, prefix, line);
    free(path);
    char *rest = line;
    uint64_t first = found ? strtoull(line, &rest, 10) : 0;
    if (first && second)
        *second = strtoull(rest, NULL, 10);
    return first;
}

/* The tightest limit of this process's control group and of those above it. */
static uint64_t tightest(uint64_t limit, uint64_t (*limit_of)(const char *group))
{
    char group[PATH_MAX];
    if (!read_line("/proc/self/cgroup", "0::", group))
        return limit;
    for (;;) {
        uint64_t here = limit_of(group);
        limit = MIN(limit, here);
        char *last_slash = strrchr(group, '/');
        if (!last_slash)
            return limit;
        *last_slash = '\0';
    }
}

static uint64_t core_quota(const char *group)
{
    uint64_t period = 0;
    uint64_t quota = group_number(group, "cpu.max", "", &period);
    return quota && period ? MAX(quota / period, 1) : UINT64_MAX;
}

int machine_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                                : CPU_COUNT(&allowed);
    return (int)tightest((uint64_t)cores, core_quota);
}

static uint64_t memory_headroom(const char *group)
{
    uint64_t limit = group_number(group, "memory.max", "", NULL);
    if (!limit)
        return UINT64_MAX;
    /* The rest of the group's memory is cache, which the kernel would give up. */
    uint64_t used = group_number(group, "memory.stat", "anon ", NULL) +
                    group_number(group, "memory.stat", "shmem ", NULL);
    return limit - MIN(limit, used);
}

size_t machine_available_memory(void)
{
    char line[PATH_MAX];
    bool known = read_line("/proc/meminfo", "MemAvailable:", line);
    return tightest(known ? strtoull(line, NULL, 10) * 1024 : UINT64_MAX, memory_headroom);
}
