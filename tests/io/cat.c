/* For standard.sh: the ranks copy one file to another, a few bytes each in turn. */
#include "tests/io/forms.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_File from = open_on(MPI_COMM_WORLD, argv[1], MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL);
    MPI_File to = open_on(MPI_COMM_WORLD, argv[2], MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    char bytes[101];
    for (int count = 0, least = 1, turn = 0; least > 0; turn++) {
        enum form form = turn % 2 ? ORDERED : SPLIT_ORDERED;
        CHECK_OK(move_as(form, false, from, bytes, sizeof bytes, MPI_CHAR, &count));
        move_all_as(form, true, to, bytes, count, MPI_CHAR);
        MPI_Allreduce(&count, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    }
    CHECK_OK(MPI_File_close(&from));
    CHECK_OK(MPI_File_close(&to));
    MPI_Finalize();
}
