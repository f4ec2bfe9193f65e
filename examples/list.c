/* A linked list whose nodes lie in the memory of the ranks that made them. A link is a rank and an
 * address, and the head is at rank 0. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define NODES_EACH 3
#define NOBODY (-1)

struct link {
    MPI_Aint rank, address;
};

struct node {
    struct link next;
    MPI_Aint value;
};

static MPI_Win window;

/* The lock on the head keeps other ranks out until the new node is complete. */
static void push(struct link head, struct node *node, int rank)
{
    struct link to_node = {rank, 0};
    MPI_Win_attach(window, node, sizeof *node);
    MPI_Get_address(node, &to_node.address);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Get_accumulate(&to_node, 2, MPI_AINT, &node->next, 2, MPI_AINT, 0, head.address, 2,
                       MPI_AINT, MPI_REPLACE, window);
    MPI_Win_unlock(0, window);
}

static void walk(struct link link)
{
    long length = 0, sum = 0;
    MPI_Win_lock_all(0, window);
    while (link.rank != NOBODY) {
        struct node copy;
        MPI_Get(&copy, 3, MPI_AINT, (int)link.rank, link.address, 3, MPI_AINT, window);
        MPI_Win_flush((int)link.rank, window);
        length++;
        sum += copy.value;
        link = copy.next;
    }
    MPI_Win_unlock_all(window);
    printf("The list has %ld nodes, which add up to %ld\n", length, sum);
}

int main(int argc, char **argv)
{
    int rank;
    struct link first = {NOBODY, 0}, head = {0, 0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_attach(window, &first, sizeof first);

    /* In a dynamic window, a displacement is an address in the target, which must tell it. */
    MPI_Get_address(&first, &head.address);
    MPI_Bcast(&head.address, 1, MPI_AINT, 0, MPI_COMM_WORLD);

    struct node *nodes = calloc(NODES_EACH, sizeof *nodes);
    for (int i = 0; i < NODES_EACH; i++) {
        nodes[i].value = rank;
        push(head, &nodes[i], rank);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        walk(first);

    MPI_Win_free(&window); /* waits for all ranks, and detaches what is attached */
    free(nodes);
    MPI_Finalize();
    return 0;
}
