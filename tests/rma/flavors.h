/* A window over each kind of memory, behind one interface. Displacements are in bytes. */
#ifndef CHALK_TESTS_RMA_FLAVORS_H
#define CHALK_TESTS_RMA_FLAVORS_H

#include "tests/check.h"

enum flavor {
    OVER_MALLOC,
    OVER_ALLOC_MEM,
    ALLOCATED,
    SHARED,
    ATTACHED_MALLOC,
    ATTACHED_ALLOC_MEM,
    FLAVORS
};

#define MAX_RANKS 64

static int rank, size, right, left;

struct window {
    MPI_Win win;
    enum flavor flavor;
    void *memory;
    MPI_Aint starts[MAX_RANKS]; /* the displacement of each rank's first byte */
};

static inline void find_neighbors(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    right = (rank + 1) % size;
    left = (rank + size - 1) % size;
}

static inline int uses_alloc_mem(enum flavor flavor)
{
    return flavor == OVER_ALLOC_MEM || flavor == ATTACHED_ALLOC_MEM;
}

/* The memory is zeroed on all ranks when this returns. */
static inline struct window open_window(enum flavor flavor, MPI_Aint bytes)
{
    struct window window = {.flavor = flavor};
    MPI_Aint start = 0;
    if (flavor == ALLOCATED)
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window.memory, &window.win);
    else if (flavor == SHARED)
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window.memory,
                                &window.win);
    else if (uses_alloc_mem(flavor))
        MPI_Alloc_mem(bytes, MPI_INFO_NULL, &window.memory);
    else
        CHECK((window.memory = malloc(bytes + 1)));

    if (flavor <= OVER_ALLOC_MEM) {
        MPI_Win_create(window.memory, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window.win);
    } else if (flavor >= ATTACHED_MALLOC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window.win);
        MPI_Win_attach(window.win, window.memory, bytes);
        MPI_Get_address(window.memory, &start);
    }
    memset(window.memory, 0, bytes);
    MPI_Allgather(&start, 1, MPI_AINT, window.starts, 1, MPI_AINT, MPI_COMM_WORLD);
    return window;
}

static inline void close_window(struct window *window)
{
    MPI_Win_free(&window->win);
    CHECK(window->win == MPI_WIN_NULL);
    if (uses_alloc_mem(window->flavor))
        MPI_Free_mem(window->memory);
    else if (window->flavor != ALLOCATED && window->flavor != SHARED)
        free(window->memory);
}

static inline MPI_Group group_of(int count, const int *ranks)
{
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, count, ranks, &group);
    MPI_Group_free(&world);
    return group;
}

#endif
