/* Asks hwloc where this process is. That takes milliseconds, so it is done only on demand, and
 * afresh each time: a process may change its own binding. */
#include "comm/hardware.h"

#include "comm/session.h"
#include "src/shm/job.h"
#include "src/shm/topology.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <string.h>

#define TYPE_KEY "mpi_hw_resource_type"
#define PROVIDER "hwloc://"

/* Largest first. */
static const struct {
    hwloc_obj_type_t type;
    const char *name;
} levels[] = {
    {HWLOC_OBJ_MACHINE, PROVIDER "Machine"},   {HWLOC_OBJ_PACKAGE, PROVIDER "Package"},
    {HWLOC_OBJ_NUMANODE, PROVIDER "NUMANode"}, {HWLOC_OBJ_L3CACHE, PROVIDER "L3Cache"},
    {HWLOC_OBJ_L2CACHE, PROVIDER "L2Cache"},   {HWLOC_OBJ_L1CACHE, PROVIDER "L1Cache"},
    {HWLOC_OBJ_CORE, PROVIDER "Core"},         {HWLOC_OBJ_PU, PROVIDER "PU"},
};

#define LEVELS ((int)LENGTH(levels))

enum {
    NO_PART = -2,
    SEVERAL_PARTS = -1
};

/* Linking with hwloc would make every rank of every job a quarter slower to start. */
#ifndef HWLOC_FILE /* a wheel has its own */
#define HWLOC_FILE (HWLOC_API_VERSION < 0x30000 ? "libhwloc.so.15" : "libhwloc.so")
#endif
#define LOADED(function) ((__typeof__(function) *)find_in_hwloc(#function))

static void *hwloc;

static void *find_in_hwloc(const char *name)
{
    if (!hwloc)
        hwloc = dlopen(HWLOC_FILE, RTLD_LAZY);
    void *function = hwloc ? dlsym(hwloc, name) : NULL;
    if (!function)
        die("cannot load hwloc: %s", dlerror());
    return function;
}

/* For each level, the number of the one part that this process may run on. */
static void locate(int parts[LEVELS])
{
    hwloc_topology_t machine;
    hwloc_bitmap_t binding = LOADED(hwloc_bitmap_alloc)();
    if (!binding || LOADED(hwloc_topology_init)(&machine))
        die("out of memory");
    const char *made_up = made_up_topology();
    bool known =
        (!made_up ||
         (!LOADED(hwloc_topology_set_synthetic)(machine, made_up) &&
          !LOADED(hwloc_topology_set_flags)(machine, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM))) &&
        !LOADED(hwloc_topology_load)(machine) && !LOADED(hwloc_get_cpubind)(machine, binding, 0);
    for (int level = 0; level < LEVELS; level++) {
        parts[level] = NO_PART;
        int depth = known ? LOADED(hwloc_get_type_depth)(machine, levels[level].type) : 0;
        hwloc_obj_t part = known ? LOADED(hwloc_get_obj_by_depth)(machine, depth, 0) : NULL;
        for (; part; part = part->next_cousin)
            if (LOADED(hwloc_bitmap_intersects)(part->cpuset, binding))
                parts[level] = parts[level] == NO_PART ? (int)part->logical_index : SEVERAL_PARTS;
    }
    LOADED(hwloc_topology_destroy)(machine);
    LOADED(hwloc_bitmap_free)(binding);
    dlclose(hwloc);
    hwloc = NULL;
}

struct info *hardware_describe(void)
{
    int parts[LEVELS];
    locate(parts);
    struct info *info = info_new();
    for (int level = 0; level < LEVELS; level++)
        if (parts[level] != NO_PART)
            info_set(info, levels[level].name, parts[level] == SEVERAL_PARTS ? "false" : "true");
    return info;
}

static int color_at(const int parts[LEVELS], int level)
{
    return parts[level] < 0 ? MPI_UNDEFINED : parts[level] * LEVELS + level;
}

static int own_node(void)
{
    return policies.ranks_per_node ? number_of(self) / policies.ranks_per_node : 0;
}

static int color_of_resource(const char *name)
{
    if (!strcmp(name, "mpi_shared_memory"))
        return own_node();
    if (!strncasecmp(name, PROVIDER, strlen(PROVIDER)))
        name += strlen(PROVIDER);
    hwloc_obj_type_t type;
    if (LOADED(hwloc_type_sscanf)(strcasecmp(name, "hwthread") ? name : "PU", &type, NULL, 0))
        return MPI_UNDEFINED;
    for (int level = 0, parts[LEVELS]; level < LEVELS; level++) {
        if (levels[level].type == type) {
            locate(parts);
            return color_at(parts, level);
        }
    }
    return MPI_UNDEFINED;
}

static int first_color(const struct comm *parent, int split_type, const struct info *info)
{
    if (split_type == MPI_UNDEFINED)
        return MPI_UNDEFINED;
    if (split_type == MPI_COMM_TYPE_SHARED)
        return own_node();
    if (split_type == MPI_COMM_TYPE_HW_UNGUIDED)
        return 0;
    const char *resource = info_get(info, TYPE_KEY), *set = info_get(info, "mpi_pset_name");
    if (resource)
        return color_of_resource(resource);
    int first, size;
    if (split_type == MPI_COMM_TYPE_RESOURCE_GUIDED && set && parent->session &&
        process_set_find(set, &first, &size))
        return first;
    return MPI_UNDEFINED;
}

/* Splits at the highest level at which the members are not all in one place. */
static int split_unguided(struct comm *members, struct info *info, struct comm **child)
{
    int parts[LEVELS];
    locate(parts);
    int64_t highest[2 * LEVELS], *negated_lowest = highest + LEVELS;
    for (int level = 0; level < LEVELS; level++) {
        highest[level] = parts[level];
        negated_lowest[level] = -parts[level];
    }
    TRY(team_allreduce(comm_local_team(members), highest, 2 * LEVELS, MPI_MAX));
    int level = 0;
    while (level < LEVELS && highest[level] == -negated_lowest[level])
        level++;
    TRY(comm_split(members, level < LEVELS ? color_at(parts, level) : MPI_UNDEFINED, 0, child));
    if (*child && info && level < LEVELS)
        info_set(info, TYPE_KEY, levels[level].name);
    return MPI_SUCCESS;
}

/* Members with MPI_UNDEFINED cannot know the others' type, so every type starts with one split. */
int comm_split_type(struct comm *parent, int split_type, int key, struct info *info,
                    struct comm **child)
{
    TRY(comm_split(parent, first_color(parent, split_type, info), key, child));
    struct comm *members = *child;
    if (!members || split_type != MPI_COMM_TYPE_HW_UNGUIDED)
        return MPI_SUCCESS;
    int error = split_unguided(members, info, child);
    comm_release(members);
    return error;
}
