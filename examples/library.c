/* A library must not mix its messages with its caller's. So it talks on a private duplicate of the
 * caller's communicator, which it keeps as an attribute of that communicator. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int keyval = MPI_KEYVAL_INVALID;
static int duplicates_made;

/* MPI calls this when the caller frees its communicator. */
static int free_duplicate(MPI_Comm comm, int key, void *duplicate, void *unused)
{
    (void)comm, (void)key, (void)unused;
    MPI_Comm_free(duplicate);
    free(duplicate);
    return MPI_SUCCESS;
}

static MPI_Comm private_duplicate(MPI_Comm comm)
{
    MPI_Comm *duplicate;
    int found;
    if (keyval == MPI_KEYVAL_INVALID)
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_duplicate, &keyval, NULL);
    MPI_Comm_get_attr(comm, keyval, (void *)&duplicate, &found);
    if (!found) {
        duplicate = malloc(sizeof(MPI_Comm));
        MPI_Comm_dup(comm, duplicate);
        MPI_Comm_set_attr(comm, keyval, (void *)duplicate);
        duplicates_made++;
    }
    return *duplicate;
}

/* The library's one function: passes a value to the next rank. */
static int rotate(int value, MPI_Comm comm)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         private_duplicate(comm), MPI_STATUS_IGNORE);
    return value;
}

int main(int argc, char **argv)
{
    int rank, note;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &rank);

    /* This receive would take any message on `comm`, the library's too. */
    MPI_Irecv(&note, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
    int value = rotate(rotate(rank, comm), comm);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    printf("Rank %d holds %d, after %d duplicate\n", note, value, duplicates_made);

    MPI_Comm_free(&comm);
    MPI_Comm_free_keyval(&keyval);
    MPI_Finalize();
    return 0;
}
