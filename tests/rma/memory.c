/* The memory under a window: where it comes from, its size and unit, and what queries say of it. */
#include "flavors.h"

#include <stdint.h>

#define REGIONS 3000

static void *attribute(MPI_Win win, int keyval)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, keyval, &value, &found);
    CHECK(found);
    return value;
}

/* Rank r has r % 3 * 2 ints, and a unit of r % 2 + 1 ints. */
static void use_uneven(MPI_Win win, int *own, int flavor)
{
    CHECK(attribute(win, MPI_WIN_BASE) == own);
    CHECK_EQ(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), rank % 3 * 2 * sizeof(int));
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_DISP_UNIT), (rank % 2 + 1) * sizeof(int));
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), flavor);
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    int count = right % 3 > 0, disp = right % 3 == 2;
    MPI_Win_fence(0, win);
    MPI_Put(&rank, count, MPI_INT, right, disp, count, MPI_INT, win);
    MPI_Win_fence(0, win);
    if (own && rank % 3 > 0)
        CHECK_EQ(own[rank % 3 == 2 ? rank % 2 + 1 : 0], left);
    MPI_Win_free(&win);
}

static void uneven_windows(void)
{
    static int in_static[4];
    int on_stack[4], *allocated, unit = (rank % 2 + 1) * (int)sizeof(int);
    MPI_Aint bytes = rank % 3 * 2 * (MPI_Aint)sizeof(int);
    MPI_Win win;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "no such key", "1");
    MPI_Alloc_mem(64, info, &allocated);
    int *bases[] = {in_static, on_stack, allocated + 3, rank % 2 ? on_stack : allocated};
    for (int i = 0; i < 4; i++) {
        int *base = bytes ? bases[i] : NULL;
        MPI_Win_create(base, bytes, unit, info, MPI_COMM_WORLD, &win);
        use_uneven(win, base, MPI_WIN_FLAVOR_CREATE);
    }
    MPI_Free_mem(allocated);
    MPI_Win_allocate(bytes, unit, info, MPI_COMM_WORLD, &allocated, &win);
    use_uneven(win, allocated, MPI_WIN_FLAVOR_ALLOCATE);
    MPI_Win_allocate_shared(bytes, unit, info, MPI_COMM_WORLD, &allocated, &win);
    use_uneven(win, allocated, MPI_WIN_FLAVOR_SHARED);
    MPI_Info_free(&info);
}

static void empty_windows(void)
{
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        struct window window = open_window(flavor, 0);
        MPI_Win_lock_all(0, window.win);
        MPI_Get(NULL, 0, MPI_INT, right, window.starts[right], 0, MPI_INT, window.win);
        MPI_Accumulate(NULL, 0, MPI_BYTE, right, window.starts[right], 0, MPI_BYTE, MPI_SUM,
                       window.win);
        MPI_Win_unlock_all(window.win);
        close_window(&window);
    }
}

static void check_hint(MPI_Win win, const char *key, const char *expected)
{
    MPI_Info info;
    char value[100];
    int length = sizeof value, found;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK_STR(found ? value : "absent", expected);
    MPI_Info_free(&info);
}

/* Rank r has r bytes. */
static void shared_memory(int contiguous)
{
    MPI_Info info;
    MPI_Win win;
    MPI_Aint bytes;
    char *own, *theirs, *end = NULL;
    int unit;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", contiguous ? "false" : "true");
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "8192");
    MPI_Win_allocate_shared(rank, 1, info, MPI_COMM_WORLD, &own, &win);
    check_hint(win, "alloc_shared_noncontig", contiguous ? "false" : "true");
    CHECK(contiguous && rank > 0 ? 1 : (uintptr_t)own % 8192 == 0);
    for (int i = 0; i < rank; i++)
        own[i] = (char)rank;
    MPI_Win_fence(0, win);
    for (int other = 0; other < size; other++) {
        MPI_Win_shared_query(win, other, &bytes, &unit, &theirs);
        CHECK(bytes == other && unit == 1);
        CHECK(other == 0 ? contiguous || !theirs
                         : theirs[0] == other && theirs[other - 1] == other);
        CHECK(!contiguous || other == 0 || theirs == end);
        end = contiguous ? theirs + bytes : NULL;
    }
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &theirs);
    CHECK_EQ(bytes, size > 1);

    MPI_Info_set(info, "accumulate_ordering", "none");
    MPI_Info_set(info, "no_locks", "perhaps");
    MPI_Info_set(info, "unknown", "true");
    MPI_Win_set_info(win, info);
    check_hint(win, "accumulate_ordering", "none");
    check_hint(win, "no_locks", "false");
    check_hint(win, "unknown", "absent");
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

/* The memory is contiguous unless all ranks allow gaps. */
static void differing_hints(int odd_rank)
{
    MPI_Info info;
    MPI_Win win;
    MPI_Aint bytes;
    char *own, *first;
    int unit;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", rank == odd_rank ? "false" : "true");
    MPI_Win_allocate_shared(3, 1, info, MPI_COMM_WORLD, &own, &win);
    MPI_Win_shared_query(win, 0, &bytes, &unit, &first);
    CHECK_EQ(own - first, 3 * rank);
    check_hint(win, "alloc_shared_noncontig", "false");
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

/* More than Docker's /dev/shm holds. */
static void large_window(void)
{
    const MPI_Aint bytes = 65 << 20;
    char *own, last = 0;
    MPI_Win win;
    MPI_Win_allocate_shared(rank == 0 ? bytes : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win);
    if (rank == 0)
        own[bytes - 1] = 9;
    MPI_Win_fence(0, win);
    MPI_Get(&last, 1, MPI_CHAR, 0, bytes - 1, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(last, 9);
    MPI_Win_free(&win);
}

/* Private and shared regions in turn, and one datatype that reaches into them all. */
static void many_regions(void)
{
    static int in_static[REGIONS], values[REGIONS], seen[REGIONS], *cells[REGIONS];
    static MPI_Aint ours[REGIONS], theirs[REGIONS];
    int *allocated;
    MPI_Win win;
    MPI_Datatype all;
    MPI_Alloc_mem(sizeof in_static, MPI_INFO_NULL, &allocated);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = 0; i < REGIONS; i++) {
        cells[i] = (i % 2 ? allocated : in_static) + i * 7 % REGIONS;
        values[i] = i + rank;
        MPI_Win_attach(win, cells[i], sizeof(int));
        MPI_Get_address(cells[i], &ours[i]);
    }
    MPI_Sendrecv(ours, REGIONS, MPI_AINT, left, 0, theirs, REGIONS, MPI_AINT, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_create_hindexed_block(REGIONS, 1, theirs, MPI_INT, &all);
    MPI_Type_commit(&all);
    MPI_Win_fence(0, win);
    for (int i = 0; i < REGIONS; i++)
        MPI_Put(&values[i], 1, MPI_INT, right, theirs[i], 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Get_accumulate(values, REGIONS, MPI_INT, seen, REGIONS, MPI_INT, right,
                       (MPI_Aint)MPI_BOTTOM, 1, all, MPI_SUM, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < REGIONS; i++) {
        CHECK(seen[i] == i + rank && *cells[i] == 2 * (i + left));
        MPI_Win_detach(win, cells[i]);
    }
    MPI_Type_free(&all);
    MPI_Win_free(&win);
    MPI_Free_mem(allocated);
}

/* A window's ranks are its communicator's, which it outlives. */
static void reversed_ranks(void)
{
    int own = -1, first;
    MPI_Comm reversed;
    MPI_Group group, world;
    MPI_Win win;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Win_create(&own, sizeof own, 1, MPI_INFO_NULL, reversed, &win);
    MPI_Comm_free(&reversed);
    MPI_Win_get_group(win, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_translate_ranks(group, 1, (int[]){0}, world, &first);
    CHECK_EQ(first, size - 1);
    MPI_Win_post(world, 0, win);
    MPI_Win_start(world, 0, win);
    MPI_Put(&rank, 1, MPI_INT, rank, 0, 1, MPI_INT, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    CHECK_EQ(own, size - 1 - rank);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    uneven_windows();
    empty_windows();
    shared_memory(1);
    shared_memory(0);
    differing_hints(0);
    differing_hints(size - 1);
    if (size == 2)
        large_window();
    many_regions();
    reversed_ranks();
    MPI_Finalize();
}
