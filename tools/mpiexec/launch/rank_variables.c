/* Ours, Open MPI's and MPICH's.
 *
 * Only names that say who a rank is. With one that says how to reach a launcher (PMI_FD,
 * PMIX_NAMESPACE), another MPI's program that a rank starts would look for it; and Open MPI's
 * mpirun refuses to start where it finds OMPI_UNIVERSE_SIZE. mpi4py warns if it finds the size
 * under one MPI's name but not under its own, so both are set.
 */
#include "tools/mpiexec/launch/rank_variables.h"

#include "src/shm/job.h"
#include "tools/mpiexec/options/options.h"

void assign_rank_variables(struct words *environment, int index)
{
    int rank = world_rank_of(process_at(index)), size = world_of(process_at(index))->size;
    /* Simulated nodes are filled in the order of the job's processes. */
    int local_rank = rank, local_size = size;
    if (options.node_size) {
        int place = number_of(process_at(index)) % options.node_size;
        local_rank = MIN(place, rank);
        local_size = local_rank + MIN(options.node_size - place, size - rank);
    }
    const struct {
        const char *name;
        int value;
    } variables[] = {
        {"CHALK_RANK", rank},
        {"CHALK_SIZE", size},
        {"OMPI_COMM_WORLD_RANK", rank},
        {"OMPI_COMM_WORLD_SIZE", size},
        {"OMPI_COMM_WORLD_LOCAL_RANK", local_rank},
        {"OMPI_COMM_WORLD_LOCAL_SIZE", local_size},
        {"OMPI_COMM_WORLD_NODE_RANK", local_rank},
        {"PMI_RANK", rank},
        {"PMI_SIZE", size},
        {"MPI_LOCALRANKID", local_rank},
        {"MPI_LOCALNRANKS", local_size},
    };
    for (size_t i = 0; i < LENGTH(variables); i++)
        words_assign(environment, "%s=%d", variables[i].name, variables[i].value);
}
