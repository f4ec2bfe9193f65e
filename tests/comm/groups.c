/* Random groups, against lists of ranks. */
#include "common.h"

static struct list filter(const struct list *list, const struct list *other, bool shared)
{
    struct list kept = {0};
    for (int i = 0; i < list->count; i++)
        if ((position(other, list->items[i]) != MPI_UNDEFINED) == shared)
            append(&kept, list->items[i]);
    return kept;
}

static void set_operations(const struct list *a, const struct list *b)
{
    MPI_Group first = group_of(a), second = group_of(b), made;
    struct list both = filter(a, b, true), only_a = filter(a, b, false),
                either = filter(b, a, false);
    memmove(either.items + a->count, either.items, either.count * sizeof(int));
    memcpy(either.items, a->items, a->count * sizeof(int));
    either.count += a->count;
    MPI_Group_union(first, second, &made);
    check_group(made, &either);
    MPI_Group_intersection(first, second, &made);
    CHECK_EQ(made == MPI_GROUP_EMPTY, both.count == 0);
    check_group(made, &both);
    MPI_Group_difference(first, second, &made);
    check_group(made, &only_a);

    int result;
    MPI_Group_compare(first, second, &result);
    if (both.count != either.count)
        CHECK_EQ(result, MPI_UNEQUAL);
    else
        CHECK_EQ(result, memcmp(a, b, sizeof *a) ? MPI_SIMILAR : MPI_IDENT);
    for (int i = 0; i <= a->count; i++) {
        MPI_Group_translate_ranks(first, 1, (int[]){i < a->count ? i : MPI_PROC_NULL}, second,
                                  &result);
        CHECK_EQ(result, i < a->count ? position(b, a->items[i]) : MPI_PROC_NULL);
    }
    MPI_Group_free(&first);
    MPI_Group_free(&second);
}

static void selections(const struct list *list)
{
    int first = draw(list->count), last = draw(list->count);
    int stride = (1 + draw(3)) * (first <= last ? 1 : -1), range[1][3] = {{first, last, stride}};
    struct list ranks = {0}, chosen = {0};
    for (int i = first; stride > 0 ? i <= last : i >= last; i += stride) {
        append(&ranks, i);
        append(&chosen, list->items[i]);
    }
    struct list rest = filter(list, &chosen, false);
    MPI_Group group = group_of(list), made;
    MPI_Group_incl(group, ranks.count, ranks.items, &made);
    check_group(made, &chosen);
    MPI_Group_excl(group, ranks.count, ranks.items, &made);
    check_group(made, &rest);
    MPI_Group_range_incl(group, 1, range, &made);
    check_group(made, &chosen);
    MPI_Group_range_excl(group, 1, range, &made);
    check_group(made, &rest);
    MPI_Group_excl(group, 0, NULL, &made);
    check_group(made, list);
    MPI_Group_free(&group);
}

int main(void)
{
    start();
    for (int trial = 0; trial < 500; trial++) {
        struct list a = draw_list(draw(size + 1), size), b = draw_list(draw(size + 1), size);
        set_operations(&a, &b);
        if (a.count > 0)
            selections(&a);
    }
    return MPI_Finalize();
}
