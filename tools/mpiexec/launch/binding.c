/* --bind-to and --report-bindings: ranks take the parts that mpiexec may run on, in turn. */
#include "tools/mpiexec/launch/binding.h"

#include "tools/mpiexec/launch/topology.h"
#include "tools/mpiexec/options/options.h"

#include <errno.h>
#include <hwloc/glibc-sched.h>
#include <string.h>

static const struct machine_part {
    const char *name;
    hwloc_obj_type_t type;
} parts[] = {
    {"hwthread", HWLOC_OBJ_PU},     {"core", HWLOC_OBJ_CORE},       {"l1cache", HWLOC_OBJ_L1CACHE},
    {"l2cache", HWLOC_OBJ_L2CACHE}, {"l3cache", HWLOC_OBJ_L3CACHE}, {"numa", HWLOC_OBJ_NUMANODE},
    {"socket", HWLOC_OBJ_PACKAGE},  {"package", HWLOC_OBJ_PACKAGE},
};

static hwloc_topology_t topology;
static const struct machine_part *part; /* null if ranks are unbound */
static int part_count, parts_per_rank;

char *binding_prepare(void)
{
    const char *name = options.bind_to ? options.bind_to : "none";
    size_t length = strcspn(name, ":");
    if (length == strlen("none") && strncasecmp(name, "none", length) == 0)
        return NULL;
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (strlen(parts[i].name) == length && strncasecmp(name, parts[i].name, length) == 0)
            part = &parts[i];
    if (!part)
        return format_string("--bind-to: \"%s\" is not one of none, hwthread, core, l1cache, "
                             "l2cache, l3cache, numa and socket",
                             name);
    /* A number after the colon is a width; other launchers' words there change nothing here. */
    if (!name[length] || !parse_integer(name + length + 1, 1, CPU_SETSIZE, &parts_per_rank))
        parts_per_rank = MAX(options.cores_per_rank, 1);

    if (!(topology = machine_topology()))
        return format_string("--bind-to: hwloc cannot read this machine: %s", strerror(errno));
    part_count = hwloc_get_nbobjs_by_type(topology, part->type);
    return part_count > 0 ? NULL : format_string("--bind-to: this machine has no %s", part->name);
}

bool binding_choose(int index, cpu_set_t *threads)
{
    if (!part) {
        if (options.report_bindings)
            fprintf(stderr, "mpiexec: rank %d is not bound\n", index);
        return false;
    }
    hwloc_bitmap_t chosen = new_bitmap(), numbers = new_bitmap();
    for (int i = 0; i < parts_per_rank; i++) {
        unsigned number = (unsigned)((index * parts_per_rank + i) % part_count);
        if (hwloc_bitmap_set(numbers, number) ||
            hwloc_bitmap_or(chosen, chosen,
                            hwloc_get_obj_by_type(topology, part->type, number)->cpuset))
            die("out of memory");
    }
    hwloc_cpuset_to_glibc_sched_affinity(topology, chosen, threads, sizeof *threads);
    if (options.report_bindings) {
        char part_list[256], thread_list[256];
        hwloc_bitmap_list_snprintf(part_list, sizeof part_list, numbers);
        hwloc_bitmap_list_snprintf(thread_list, sizeof thread_list, chosen);
        fprintf(stderr, "mpiexec: rank %d is bound to %s %s (CPU %s)\n", index, part->name,
                part_list, thread_list);
    }
    hwloc_bitmap_free(chosen);
    hwloc_bitmap_free(numbers);
    return true;
}
