/* MPI_Comm_split_type, with the ranks dealt out over two processors. */
#include "common.h"

#include <sched.h>

#define RESOURCE "mpi_hw_resource_type"

/* The ranks whose number leaves the same remainder as ours, last first. */
static struct list backwards(int modulus)
{
    struct list list = {0};
    for (int other = size - 1; other >= 0; other--)
        if (other % modulus == rank % modulus)
            append(&list, other);
    return list;
}

static void check_split(int type, const char *resource, struct list expected)
{
    MPI_Comm comm;
    MPI_Info info = info_with(resource ? RESOURCE : "unknown", resource ? resource : "key");
    MPI_Comm_split_type(WORLD, type, -rank, info, &comm);
    MPI_Info_free(&info);
    check_and_free(comm, &expected, NULL);
}

static void check_confined(const char *expected)
{
    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    check_info(info, "hwloc://PU", expected);
}

int main(void)
{
    cpu_set_t allowed, one = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (CPU_COUNT(&allowed) < 2) {
        puts("there is only one processor");
        return 77;
    }
    start();
    const struct list nobody = {0};
    check_split(MPI_COMM_TYPE_SHARED, NULL, backwards(1));
    check_split(rank % 2 ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED, NULL,
                rank % 2 ? nobody : backwards(2));
    check_split(MPI_COMM_TYPE_HW_GUIDED, "mpi_shared_memory", backwards(1));
    check_split(MPI_COMM_TYPE_HW_GUIDED, "absent", nobody);
    check_split(MPI_COMM_TYPE_HW_GUIDED, NULL, nobody);
    check_split(MPI_COMM_TYPE_HW_GUIDED, "hwloc://PU", nobody);
    check_split(MPI_COMM_TYPE_HW_UNGUIDED, NULL, nobody);
    check_confined("false");

    for (int cpu = 0, seen = 0; CPU_COUNT(&one) == 0; cpu++)
        if (CPU_ISSET(cpu, &allowed) && seen++ == rank % 2)
            CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    check_confined("true");
    check_split(MPI_COMM_TYPE_HW_GUIDED, "hwloc://PU", backwards(2));
    check_split(MPI_COMM_TYPE_RESOURCE_GUIDED, "hwloc://Machine", backwards(1));
    check_split(MPI_COMM_TYPE_HW_UNGUIDED, NULL, size > 1 ? backwards(2) : nobody);
    return MPI_Finalize();
}
