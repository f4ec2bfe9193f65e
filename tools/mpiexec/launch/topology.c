/* Asking hwloc. */
#include "tools/mpiexec/launch/topology.h"

#include "src/shm/job.h"
#include "src/shm/topology.h"

hwloc_bitmap_t new_bitmap(void)
{
    hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();
    if (!bitmap)
        die("out of memory");
    return bitmap;
}

hwloc_topology_t machine_topology(void)
{
    static hwloc_topology_t topology;
    static bool loaded;
    if (topology)
        return loaded ? topology : NULL;
    const char *made_up = made_up_topology();
    hwloc_bitmap_t allowed = new_bitmap();
    loaded = !hwloc_topology_init(&topology) &&
             (!made_up || !hwloc_topology_set_synthetic(topology, made_up)) &&
             !hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM) &&
             !hwloc_topology_load(topology) &&
             !hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD) &&
             !hwloc_topology_restrict(topology, allowed, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
    hwloc_bitmap_free(allowed);
    return loaded ? topology : NULL;
}

static uint64_t total_size(hwloc_topology_t topology, hwloc_obj_type_t level)
{
    uint64_t total = 0;
    for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(topology, level, cache));)
        total += cache->attr->cache.size;
    return total;
}

void topology_tell_cache_sizes(void)
{
    static bool told;
    hwloc_topology_t topology = told ? NULL : machine_topology();
    told = true;
    uint64_t second = topology ? total_size(topology, HWLOC_OBJ_L2CACHE) : 0;
    int threads = second ? hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU) : 0;
    if (threads <= 0)
        return;
    uint64_t third = total_size(topology, HWLOC_OBJ_L3CACHE);
    store_relaxed(&job->core_cache_bytes, second / (uint64_t)threads);
    store_relaxed(&job->all_cache_bytes, MAX(second, third));
}
