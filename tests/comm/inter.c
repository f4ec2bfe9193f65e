/* Intercommunicators between random groups, and what is made from those, to any depth. */
#include "common.h"

struct sides {
    struct list local, remote;
};

static void check_merge(MPI_Comm inter, const struct sides *sides)
{
    bool high = sides->local.items[0] < sides->remote.items[0];
    struct list both = high ? sides->remote : sides->local;
    const struct list *later = high ? &sides->local : &sides->remote;
    for (int i = 0; i < later->count; i++)
        append(&both, later->items[i]);
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, high ? 7 : 0, &merged);
    check_and_free(merged, &both, NULL);

    /* With equal flags either order is right, but all must agree on it. */
    int mine, sum;
    MPI_Intercomm_merge(inter, 0, &merged);
    MPI_Comm_rank(merged, &mine);
    MPI_Allreduce((int[]){1 << mine}, &sum, 1, MPI_INT, MPI_SUM, merged);
    CHECK_EQ(sum, (1 << both.count) - 1);
    MPI_Comm_free(&merged);
}

static struct list all_but_last(struct list list)
{
    list.count--;
    return list;
}

/* Replaces `inter` by a communicator that is made from it. Null stays null. */
static MPI_Comm derive(MPI_Comm inter, struct sides *sides)
{
    int way = draw(4), colors[MOST_RANKS], keys[MOST_RANKS];
    draw_split(colors, keys);
    if (inter == MPI_COMM_NULL)
        return inter;
    MPI_Comm child;
    if (way == 0) {
        int result;
        MPI_Comm_dup(inter, &child);
        MPI_Comm_compare(inter, child, &result);
        CHECK_EQ(result, MPI_CONGRUENT);
    } else if (way == 1) {
        MPI_Request request;
        MPI_Comm_idup(inter, &child, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (way == 2) {
        MPI_Comm_split(inter, colors[rank], keys[rank], &child);
        *sides = (struct sides){split_model(&sides->local, colors, keys),
                                split_model(&sides->remote, colors, keys)};
    } else {
        *sides = (struct sides){all_but_last(sides->local), all_but_last(sides->remote)};
        MPI_Group group = group_of(&sides->local);
        MPI_Comm_create(inter, group, &child);
        MPI_Group_free(&group);
    }
    MPI_Comm_free(&inter);
    return child;
}

static MPI_Comm join_random_groups(struct sides *sides)
{
    struct list order = draw_list(size, size), halves[2] = {0};
    int cut = 1 + draw(size - 1), side = position(&order, rank) >= cut;
    for (int i = 0; i < size; i++)
        append(&halves[i >= cut], order.items[i]);
    int leaders[2] = {draw(cut), draw(size - cut)};
    *sides = (struct sides){halves[side], halves[!side]};

    MPI_Comm inter, half;
    if (draw(2)) {
        /* Only the leaders' peer_comm and remote_leader count. */
        bool leads = sides->local.items[leaders[side]] == rank;
        MPI_Comm_split(WORLD, side, position(&order, rank), &half);
        MPI_Intercomm_create(half, leaders[side], leads ? WORLD : MPI_COMM_NULL,
                             leads ? sides->remote.items[leaders[!side]] : -9, 0, &inter);
        MPI_Comm_free(&half);
    } else {
        MPI_Group local = group_of(&sides->local), remote = group_of(&sides->remote);
        MPI_Intercomm_create_from_groups(local, leaders[side], remote, leaders[!side], "pair",
                                         MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter);
        MPI_Group_free(&local);
        MPI_Group_free(&remote);
    }
    return inter;
}

int main(void)
{
    start();
    for (int trial = 0; trial < 80; trial++) {
        struct sides sides;
        MPI_Comm inter = join_random_groups(&sides);
        for (int depth = 0; depth < 4; depth++) {
            check_comm(inter, &sides.local, &sides.remote);
            if (inter != MPI_COMM_NULL)
                check_merge(inter, &sides);
            inter = derive(inter, &sides);
        }
        check_and_free(inter, &sides.local, &sides.remote);
    }
    return MPI_Finalize();
}
