/* The smallest whole job. With an argument, it also prints its memory per rank, in bytes, after a
 * barrier and again after an Alltoall. */
#include "timing.h"

static void report_memory(const char *when)
{
    char line[200];
    double bytes = 0, total;
    MPI_Barrier(MPI_COMM_WORLD);
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "Pss:", 4) == 0)
            bytes = strtod(line + 4, NULL) * KIB;
    if (file)
        fclose(file);
    MPI_Allreduce(&bytes, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s\t%.0f\n", when, total / size);
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1) {
        report_memory("after a barrier");
        char *data = filled(2 * sizeof(double) * size);
        MPI_Alltoall(data, 1, MPI_DOUBLE, data + sizeof(double) * size, 1, MPI_DOUBLE,
                     MPI_COMM_WORLD);
        report_memory("after an Alltoall");
        free(data);
    }
    MPI_Finalize();
}
