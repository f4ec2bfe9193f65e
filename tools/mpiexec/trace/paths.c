/* Builds the tree of paths, and searches it. */
#include "tools/mpiexec/trace/paths.h"

struct leg *legs;
int leg_count;

static int *first_legs; /* by lane, and one more */

struct path_end path_to(int lane, uint64_t ns)
{
    int low = first_legs[lane];
    SEARCH(low, first_legs[lane + 1], i, legs[i].start_ns > ns);
    return (struct path_end){low - 1, ns, -1};
}

static int compare_legs(const void *left, const void *right)
{
    const struct leg *first = &legs[*(const int *)left], *second = &legs[*(const int *)right];
    ORDER_BY(start_ns);
    return 0;
}

static void attach(struct leg *leg)
{
    int lane = run.events.at[waits.all.at[leg->wait].culprit].lane;
    leg->parent = path_to(lane, leg->start_ns).leg;
    /* Two waits may seem to end each other, in the same nanosecond. */
    if (!legs[leg->parent].depth)
        leg->parent = path_to(lane, leg->start_ns - 1).leg;
    const struct leg *parent = &legs[leg->parent], *far = &legs[parent->jump];
    leg->depth = parent->depth + 1;
    leg->jump =
        parent->depth - far->depth == far->depth - legs[far->jump].depth ? far->jump : leg->parent;
}

void find_legs(void)
{
    ARRAY_OF(int) order = {0};
    legs = allocate((size_t)waits.all.count + (size_t)run.lanes.count + 1, sizeof *legs);
    first_legs = allocate_indexes(run.lanes.count + 1);
    legs[leg_count++] = (struct leg){.lane = -1, .wait = -1};
    for (int lane = 0, i = 0; lane < run.lanes.count; lane++) {
        first_legs[lane] = leg_count;
        legs[leg_count++] = (struct leg){lane, -1, .depth = 1};
        for (; i < waits.all.count && run.events.at[waits.all.at[i].first].lane == lane; i++) {
            if (waits.all.at[i].culprit >= 0) {
                PUSH(order, leg_count);
                legs[leg_count++] = (struct leg){lane, i, .start_ns = waits.all.at[i].ended_ns};
            }
        }
    }
    first_legs[run.lanes.count] = leg_count;
    SORT(order, compare_legs);
    for (int i = 0; i < order.count; i++)
        attach(&legs[order.at[i]]);
    free(order.at);
}

struct path_end path_around(struct path_end path, uint64_t ns)
{
    while (legs[path.leg].start_ns > ns) {
        if (legs[legs[path.leg].jump].start_ns > ns)
            path.leg = legs[path.leg].jump;
        else
            path = path_before(path.leg);
    }
    return path;
}

static struct path_end path_at_depth(struct path_end path, int depth)
{
    while (legs[path.leg].depth > depth) {
        if (legs[legs[path.leg].jump].depth > depth)
            path.leg = legs[path.leg].jump;
        else
            path = path_before(path.leg);
    }
    return path;
}

uint64_t parting_ns(struct path_end first, struct path_end second)
{
    first = path_at_depth(first, legs[second.leg].depth);
    second = path_at_depth(second, legs[first.leg].depth);
    while (first.leg != second.leg) {
        if (legs[first.leg].jump != legs[second.leg].jump) {
            first.leg = legs[first.leg].jump;
            second.leg = legs[second.leg].jump;
        } else {
            first = path_before(first.leg);
            second = path_before(second.leg);
        }
    }
    return MIN(first.ns, second.ns);
}

struct path_end critical_path(void)
{
    struct path_end last = {0, 0, -1};
    for (int lane = 0; lane < run.lanes.count; lane++) {
        uint64_t end_ns = MIN(run.lanes.at[lane].ended_ns, run.cut_ns);
        if (run.lanes.at[lane].event_count && end_ns > last.ns)
            last = path_to(lane, end_ns);
    }
    return last;
}
