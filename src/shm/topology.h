/* gVisor shows no topology, and hwloc then gives up. So there it is told one. */
#ifndef CHALK_SHM_TOPOLOGY_H
#define CHALK_SHM_TOPOLOGY_H

#include <stdio.h>
#include <unistd.h>

/* For hwloc_topology_set_synthetic: each processor counts as a core. Null on an ordinary system. */
static inline const char *made_up_topology(void)
{
    static char text[64];
    if (access("/sys/devices/system/cpu/cpu0/topology", F_OK) == 0)
        return NULL;
    snprintf(text, sizeof text, "package:1 core:%ld pu:1", sysconf(_SC_NPROCESSORS_CONF));
    return text;
}

#endif
