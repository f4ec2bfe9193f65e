/* What the tests of groups and communicators share. */
#ifndef CHALK_TESTS_COMM_COMMON_H
#define CHALK_TESTS_COMM_COMMON_H

#include "tests/check.h"

#include <stdbool.h>
#include <stdint.h>

#define WORLD MPI_COMM_WORLD
#define MOST_RANKS 16

static int rank, size;

static inline void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
}

/* A number below `limit`. Every rank draws the same ones. */
static inline int draw(int limit)
{
    static uint64_t state = 1;
    CHECK(limit > 0);
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((state >> 33) % (uint64_t)limit);
}

/* The plain model of a group: its members' ranks in MPI_COMM_WORLD. */
struct list {
    int count, items[MOST_RANKS];
};

static inline void append(struct list *list, int item)
{
    list->items[list->count++] = item;
}

static inline int position(const struct list *list, int item)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return i;
    return MPI_UNDEFINED;
}

/* `count` different numbers below `limit`, in any order. */
static inline struct list draw_list(int count, int limit)
{
    struct list list = {0};
    while (list.count < count) {
        int item = draw(limit);
        if (position(&list, item) == MPI_UNDEFINED)
            append(&list, item);
    }
    return list;
}

static inline MPI_Group group_of(const struct list *list)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, list->count, list->items, &group);
    MPI_Group_free(&world);
    return group;
}

/* Also frees the group. */
static inline void check_group(MPI_Group group, const struct list *expected)
{
    MPI_Group world;
    int number;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_size(group, &number);
    CHECK_EQ(number, expected->count);
    MPI_Group_rank(group, &number);
    CHECK_EQ(number, position(expected, rank));
    for (int i = 0; i < expected->count; i++) {
        MPI_Group_translate_ranks(group, 1, &i, world, &number);
        CHECK_EQ(number, expected->items[i]);
    }
    MPI_Group_free(&world);
    MPI_Group_free(&group);
}

/* Collectives and messages must reach the ranks that the groups name. `remote` is null for an
 * intracommunicator. */
static inline void check_comm(MPI_Comm comm, const struct list *local, const struct list *remote)
{
    bool exists = position(local, rank) != MPI_UNDEFINED && (!remote || remote->count > 0);
    CHECK_EQ(comm != MPI_COMM_NULL, exists);
    if (!exists)
        return;
    MPI_Group group;
    int is_inter, gathered[MOST_RANKS];
    MPI_Comm_test_inter(comm, &is_inter);
    CHECK_EQ(is_inter, remote != NULL);
    MPI_Comm_group(comm, &group);
    check_group(group, local);
    if (remote) {
        MPI_Comm_remote_group(comm, &group);
        check_group(group, remote);
    }

    const struct list *peers = remote ? remote : local;
    MPI_Request sends[MOST_RANKS];
    MPI_Allgather(&rank, 1, MPI_INT, gathered, 1, MPI_INT, comm);
    for (int peer = 0; peer < peers->count; peer++) {
        CHECK_EQ(gathered[peer], peers->items[peer]);
        MPI_Isend(&rank, 1, MPI_INT, peer, 0, comm, &sends[peer]);
    }
    for (int peer = 0; peer < peers->count; peer++) {
        int sender;
        MPI_Recv(&sender, 1, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQ(sender, peers->items[peer]);
    }
    MPI_Waitall(peers->count, sends, MPI_STATUSES_IGNORE);
}

static inline void check_and_free(MPI_Comm comm, const struct list *local,
                                  const struct list *remote)
{
    check_comm(comm, local, remote);
    if (comm != MPI_COMM_NULL)
        MPI_Comm_free(&comm);
}

/* What MPI_Comm_split should make of `old`. Colors and keys are by world rank; keys are 0 to 2. */
static inline struct list split_model(const struct list *old, const int *colors, const int *keys)
{
    struct list list = {0};
    for (int key = 0; key < 3 && colors[rank] != MPI_UNDEFINED; key++)
        for (int i = 0; i < old->count; i++)
            if (colors[old->items[i]] == colors[rank] && keys[old->items[i]] == key)
                append(&list, old->items[i]);
    return list;
}

static inline void draw_split(int *colors, int *keys)
{
    for (int i = 0; i < MOST_RANKS; i++) {
        colors[i] = draw(6) ? draw(2) * INT32_MAX : MPI_UNDEFINED;
        keys[i] = draw(3);
    }
}

static inline MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

/* Also frees the info. An absent key has the value "". */
static inline void check_info(MPI_Info info, const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL] = "";
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK_STR(value, expected);
    MPI_Info_free(&info);
}

#endif
