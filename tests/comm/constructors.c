/* The constructors of intracommunicators, what their results inherit, and how long those live. */
#include "common.h"

#define HINT "mpi_assert_no_any_tag"

/* Each starts from a part of the world in a random order. */
static void random_constructors(void)
{
    struct list members = draw_list(1 + draw(size), size),
                order = draw_list(draw(members.count + 1), members.count), part = {0};
    for (int i = 0; i < order.count; i++)
        append(&part, members.items[order.items[i]]);
    int colors[MOST_RANKS], keys[MOST_RANKS];
    draw_split(colors, keys);

    MPI_Comm parent, child;
    MPI_Group group = group_of(&members);
    MPI_Comm_create(WORLD, group, &parent);
    MPI_Group_free(&group);
    check_comm(parent, &members, NULL);
    if (parent == MPI_COMM_NULL)
        return;
    MPI_Comm_dup(parent, &child);
    check_and_free(child, &members, NULL);
    struct list expected = split_model(&members, colors, keys);
    MPI_Comm_split(parent, colors[rank], keys[rank] - 1, &child);
    check_and_free(child, &expected, NULL);

    /* Members may bring disjoint groups. */
    group = group_of(&expected);
    MPI_Comm_create(parent, group, &child);
    MPI_Group_free(&group);
    check_and_free(child, &expected, NULL);

    /* The others are already waiting in the barrier. */
    if (position(&part, rank) != MPI_UNDEFINED) {
        group = group_of(&part);
        MPI_Comm_create_group(parent, group, 0, &child);
        MPI_Group_free(&group);
        check_and_free(child, &part, NULL);
    }
    MPI_Barrier(parent);
    MPI_Comm_free(&parent);
}

static int compare_with_world(MPI_Comm comm)
{
    int result;
    MPI_Comm_compare(WORLD, comm, &result);
    return result;
}

static void comparisons_and_names(void)
{
    MPI_Comm copy, reversed;
    char name[MPI_MAX_OBJECT_NAME], long_name[2 * MPI_MAX_OBJECT_NAME] = "";
    int length;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    CHECK_EQ(compare_with_world(WORLD), MPI_IDENT);
    CHECK_EQ(compare_with_world(copy), MPI_CONGRUENT);
    CHECK_EQ(compare_with_world(reversed), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
    CHECK_EQ(compare_with_world(MPI_COMM_SELF), size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);

    MPI_Comm_get_name(WORLD, name, &length);
    CHECK_STR(name, "MPI_COMM_WORLD");
    MPI_Comm_get_name(copy, name, &length);
    CHECK_EQ(length, 0);
    memset(long_name, 'n', sizeof long_name - 1);
    MPI_Comm_set_name(copy, long_name);
    MPI_Comm_get_name(copy, name, &length);
    CHECK_EQ(length, MPI_MAX_OBJECT_NAME - 1);
    MPI_Comm_set_name(copy, " 100% mine");
    MPI_Comm_get_name(copy, name, &length);
    CHECK_STR(name, " 100% mine");
    MPI_Comm_free(&copy);
    MPI_Comm_free(&reversed);
}

static void check_inherited(MPI_Comm comm, const char *hint)
{
    MPI_Errhandler handler;
    MPI_Info info;
    MPI_Comm_get_errhandler(comm, &handler);
    CHECK_EQ(handler, MPI_ERRORS_RETURN);
    MPI_Comm_get_info(comm, &info);
    check_info(info, HINT, hint);
    MPI_Comm_free(&comm);
}

static void handlers_pass_on_but_hints_do_not(void)
{
    MPI_Comm parent, child;
    MPI_Info info = info_with(HINT, "true");
    MPI_Comm_dup_with_info(WORLD, info, &parent);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    MPI_Comm_dup(parent, &child);
    check_inherited(child, "false");
    MPI_Comm_split(parent, 0, 0, &child);
    MPI_Comm_set_info(child, info);
    check_inherited(child, "true");
    check_inherited(parent, "true");
    MPI_Info_free(&info);
}

/* Each rank starts its dups only once the one before it has started all of its own. */
static void idup_never_blocks(void)
{
    MPI_Comm copies[3];
    MPI_Request requests[3];
    MPI_Recv(NULL, 0, MPI_INT, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 0, WORLD,
             MPI_STATUS_IGNORE);
    for (int i = 0; i < 3; i++)
        MPI_Comm_idup(WORLD, &copies[i], &requests[i]);
    MPI_Ssend(NULL, 0, MPI_INT, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, WORLD);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 3; i++)
        MPI_Isend(&i, 0, MPI_INT, (rank + 1) % size, i, copies[i], &requests[i]);
    for (int i = 2; i >= 0; i--) {
        MPI_Status status;
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copies[i], &status);
        CHECK_EQ(status.MPI_TAG, i);
        MPI_Comm_free(&copies[i]);
    }
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void only_memory_limits_their_number(void)
{
    static MPI_Comm comms[20000];
    for (int i = 0; i < 20000; i++)
        MPI_Comm_dup(i ? comms[i - 1] : WORLD, &comms[i]);
    for (int i = 0; i < 20000; i++) {
        int sum = i;
        if (i % 1000 == 999) {
            MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, comms[i]);
            CHECK_EQ(sum, i * size);
        }
        MPI_Comm_free(&comms[i]);
    }
}

int main(void)
{
    start();
    for (int trial = 0; trial < 100; trial++)
        random_constructors();
    comparisons_and_names();
    handlers_pass_on_but_hints_do_not();
    idup_never_blocks();
    only_memory_limits_their_number();
    return MPI_Finalize();
}
