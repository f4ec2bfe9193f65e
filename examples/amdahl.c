/* How long can a Collatz sequence get? Rank 0 draws the starting numbers, and all ranks try them.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define DRAWS_PER_NUMBER 10

/* Each draw needs the one before, so this part cannot be shared. */
static void draw_numbers(long *numbers, int count)
{
    unsigned long state = 1;
    for (int i = 0; i < count; i++) {
        for (int draw = 0; draw < DRAWS_PER_NUMBER; draw++)
            state = state * 48271 % 2147483647;
        numbers[i] = (long)state;
    }
}

static int steps_from(long number)
{
    int steps = 0;
    for (; number != 1; steps++)
        number = number % 2 ? 3 * number + 1 : number / 2;
    return steps;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int share = (argc > 1 ? (int)strtol(argv[1], NULL, 10) : 384000) / size, count = share * size;
    long *numbers = calloc((size_t)count, sizeof *numbers),
         *mine = calloc((size_t)share, sizeof *mine);

    if (rank == 0)
        draw_numbers(numbers, count);
    MPI_Scatter(numbers, share, MPI_LONG, mine, share, MPI_LONG, 0, MPI_COMM_WORLD);

    int my_longest = 0, longest;
    for (int i = 0; i < share; i++) {
        int steps = steps_from(mine[i]);
        my_longest = steps > my_longest ? steps : my_longest;
    }
    MPI_Reduce(&my_longest, &longest, 1, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("The longest of %d sequences has %d steps\n", count, longest);
    free(numbers);
    free(mine);
    MPI_Finalize();
    return 0;
}
