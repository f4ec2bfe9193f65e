/* Reads the limits on cores and memory from the kernel. */
#include "src/shm/machine.h"

#include "src/base/support.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GROUPS "/sys/fs/cgroup/"
#define NO_MEMORY_LIMIT (UINT64_C(1) << 62)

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

/* 0 if the file is missing, or sets no limit. `*second` gets the number that follows, if wanted. */
static uint64_t group_number(const char *group, const char *name, const char *prefix,
                             uint64_t *second)
{
    char line[PATH_MAX];
    char *path = format_string("%s/%s", group, name);
    bool found = read_line(path, prefix, line);
    free(path);
    char *rest = line;
    int64_t first = found ? strtoll(line, &rest, 10) : 0;
    if (first > 0 && second)
        *second = strtoull(rest, NULL, 10);
    return (uint64_t)MAX(first, 0);
}

static bool names_controller(char *list, const char *controller)
{
    for (const char *name; (name = strsep(&list, ","));)
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

/* The tightest limit of this process's control group and of those above it. Version 1 of control
 * groups has a tree for each controller, and version 2 has one tree with no name. */
static uint64_t tightest(uint64_t limit, const char *tree, uint64_t (*limit_of)(const char *group))
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest || !names_controller(controllers, tree))
            continue;
        char *group = format_string(GROUPS "%s%s", tree, strsep(&rest, "\n"));
        for (char *end = strchr(group, '\0'); end; end = strrchr(group + strlen(GROUPS), '/')) {
            *end = '\0';
            uint64_t here = limit_of(group);
            limit = MIN(limit, here);
        }
        free(group);
    }
    if (file)
        fclose(file);
    return limit;
}

static uint64_t whole_cores(uint64_t quota, uint64_t period)
{
    return quota && period ? MAX(quota / period, 1) : UINT64_MAX;
}

static uint64_t core_quota(const char *group)
{
    uint64_t period = 0;
    uint64_t quota = group_number(group, "cpu.max", "", &period);
    return whole_cores(quota, period);
}

static uint64_t core_quota_v1(const char *group)
{
    return whole_cores(group_number(group, "cpu.cfs_quota_us", "", NULL),
                       group_number(group, "cpu.cfs_period_us", "", NULL));
}

int machine_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                                : CPU_COUNT(&allowed);
    return (int)tightest(tightest((uint64_t)cores, "", core_quota), "cpu", core_quota_v1);
}

/* The rest of the group's memory is cache, which the kernel would give up. */
static uint64_t headroom(const char *group, const char *limit_file, const char *private_key,
                         const char *shared_key)
{
    uint64_t limit = group_number(group, limit_file, "", NULL);
    if (!limit || limit > NO_MEMORY_LIMIT)
        return UINT64_MAX;
    uint64_t used = group_number(group, "memory.stat", private_key, NULL) +
                    group_number(group, "memory.stat", shared_key, NULL);
    return limit - MIN(limit, used);
}

static uint64_t memory_headroom(const char *group)
{
    return headroom(group, "memory.max", "anon ", "shmem ");
}

static uint64_t memory_headroom_v1(const char *group)
{
    return headroom(group, "memory.limit_in_bytes", "total_rss ", "total_shmem ");
}

size_t machine_available_memory(void)
{
    char line[PATH_MAX];
    bool known = read_line("/proc/meminfo", "MemAvailable:", line);
    uint64_t available = known ? strtoull(line, NULL, 10) * 1024 : UINT64_MAX;
    return tightest(tightest(available, "", memory_headroom), "memory", memory_headroom_v1);
}

bool machine_overcommits(void)
{
    char line[PATH_MAX];
    return !read_line("/proc/sys/vm/overcommit_memory", "2", line);
}
