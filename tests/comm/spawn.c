/* The program spawns itself: plainly, as several programs, and again from a child. A child's first
 * argument is its role. */
#include "common.h"

#include <sys/stat.h>
#include <unistd.h>

#define LARGE 300000

static char *program;

static int attribute(int keyval)
{
    int *value, found;
    MPI_Comm_get_attr(WORLD, keyval, &value, &found);
    CHECK(found);
    return *value;
}

/* Both sides call this. Parents come first in the merged communicator. */
static void work_together(MPI_Comm inter, bool is_child)
{
    int others, merged_rank, sum, one = 1;
    MPI_Comm merged;
    MPI_Comm_remote_size(inter, &others);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, inter);
    CHECK_EQ(sum, others);
    MPI_Intercomm_merge(inter, is_child, &merged);
    MPI_Comm_rank(merged, &merged_rank);
    CHECK_EQ(merged_rank, is_child ? others + rank : rank);

    static int data[LARGE];
    int all = others + size, previous = (merged_rank + all - 1) % all;
    data[LARGE - 1] = merged_rank;
    MPI_Sendrecv_replace(data, LARGE, MPI_INT, (merged_rank + 1) % all, 0, previous, 0, merged,
                         MPI_STATUS_IGNORE);
    CHECK_EQ(data[LARGE - 1], previous);

    MPI_Win window;
    MPI_Win_create(data, sizeof data, sizeof *data, MPI_INFO_NULL, merged, &window);
    data[0] = 0;
    MPI_Win_fence(0, window);
    MPI_Accumulate(&one, 1, MPI_INT, all - 1, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    CHECK_EQ(data[0], merged_rank == all - 1 ? all : 0);
    MPI_Win_free(&window);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&inter);
}

static void spawn(char *role, int count)
{
    MPI_Comm children;
    int codes[3] = {-1, -1, -1}, root = size - 1, remote_size;
    char *arguments[] = {role, "", "a 'b' $c\n", NULL};
    MPI_Comm_spawn(rank == root ? program : NULL, arguments, rank == root ? count : -1,
                   MPI_INFO_NULL, root, WORLD, &children, codes);
    MPI_Comm_remote_size(children, &remote_size);
    CHECK_EQ(remote_size, count);
    for (int i = 0; i < 3; i++)
        CHECK_EQ(codes[i], i < count ? MPI_SUCCESS : -1);
    work_together(children, false);
}

static void spawn_two_programs(void)
{
    MPI_Comm children;
    MPI_Info infos[] = {MPI_INFO_NULL, info_with("wdir", "inner")};
    mkdir("inner", 0777);
    MPI_Comm_spawn_multiple(2, (char *[]){program, program},
                            (char **[]){(char *[]){"first", NULL}, (char *[]){"second", NULL}},
                            (int[]){2, 1}, infos, 0, WORLD, &children, MPI_ERRCODES_IGNORE);
    MPI_Info_free(&infos[1]);
    work_together(children, false);
}

/* It outlives its parents' MPI_Finalize, and never disconnects. */
static void spawn_and_leave(void)
{
    MPI_Comm child;
    static int data[LARGE];
    data[LARGE - 1] = 9;
    MPI_Comm_spawn(program, (char *[]){"late", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &child,
                   MPI_ERRCODES_IGNORE);
    if (rank == 0)
        MPI_Send(data, LARGE, MPI_INT, 0, 0, child);
    MPI_Comm_free(&child);
}

static void be_child(MPI_Comm parent, int argc, char **argv)
{
    const char *role = argv[1];
    bool second = !strcmp(role, "second");
    CHECK_EQ(attribute(MPI_APPNUM), second);
    CHECK_EQ(access("../inner", F_OK) == 0, second);
    if (second || !strcmp(role, "first")) {
        CHECK(size == 3 && second == (rank == 2));
    } else if (!strcmp(role, "late")) {
        static int data[LARGE];
        MPI_Recv(data, LARGE, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
        CHECK_EQ(data[LARGE - 1], 9);
        return;
    } else {
        CHECK(argc == 4 && !argv[2][0]);
        CHECK_STR(argv[3], "a 'b' $c\n");
    }
    if (!strcmp(role, "middle"))
        spawn("leaf", 1);
    work_together(parent, true);
    MPI_Comm_get_parent(&parent);
    CHECK_EQ(parent, MPI_COMM_NULL);
}

int main(int argc, char **argv)
{
    MPI_Comm parent;
    program = argv[0];
    start();
    CHECK(attribute(MPI_UNIVERSE_SIZE) > size);
    MPI_Comm_get_parent(&parent);
    CHECK_EQ(parent != MPI_COMM_NULL, argc > 1);
    if (argc > 1) {
        be_child(parent, argc, argv);
    } else {
        spawn("leaf", 3);
        spawn("middle", 2);
        spawn_two_programs();
        spawn_and_leave();
    }
    return MPI_Finalize();
}
