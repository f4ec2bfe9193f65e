/* A test that fails on only some ranks puts them out of step with the rest, so those come first. */
#include "tools/mpiexec/report/failed_tests.h"

#include <stdlib.h>
#include <string.h>

#define TESTS_SHOWN 4

struct failed_test {
    const struct finding *finding; /* of the lowest rank */
    struct process_set ranks;
    int age; /* 0 for the latest */
};

static bool is_same(const struct finding *left, const struct finding *right)
{
    return strcmp(left->headline, right->headline) == 0 &&
           place_of(0, left->mentions[0].site) == place_of(0, right->mentions[0].site);
}

static bool failed_everywhere(const struct failed_test *test)
{
    return count_ranks(&test->ranks) == world_of(process_at(0))->size;
}

/* The earliest of those that failed on some ranks may be the cause of all that followed. Of the
 * others, the latest is most likely to matter. */
static int compare_tests(const void *left, const void *right)
{
    const struct failed_test *first = left, *second = right;
    if (failed_everywhere(first) != failed_everywhere(second))
        return failed_everywhere(first) ? 1 : -1;
    return failed_everywhere(first) ? first->age - second->age : second->age - first->age;
}

static int gather_tests(struct failed_test **tests)
{
    int count = 0;
    for (shared_offset next = load_acquire(&job_note()->failed_tests); next;) {
        const struct finding *finding = shared_at(next);
        next = finding->next;
        if (!finding->mention_count)
            continue;
        int found = count - 1, process = finding->mentions[0].process;
        while (found >= 0 && !is_same((*tests)[found].finding, finding))
            found--;
        if (found < 0) {
            *tests = reallocate(*tests, (size_t)count + 1, sizeof **tests);
            found = count++;
            (*tests)[found] = (struct failed_test){finding, .age = found};
        }
        struct failed_test *test = &(*tests)[found];
        process_set_add(&test->ranks, process);
        if (process < test->finding->mentions[0].process)
            test->finding = finding;
    }
    return count;
}

struct report *failed_tests_before(struct report *others)
{
    struct failed_test *tests = NULL;
    int count = gather_tests(&tests);
    if (count)
        qsort(tests, (size_t)count, sizeof *tests, compare_tests);
    for (int i = MIN(count, TESTS_SHOWN) - 1; i >= 0; i--) {
        const struct failed_test *test = &tests[i];
        struct report *report =
            report_new("failed test", format_string("%s failed on %s", test->finding->headline,
                                                    name_ranks(&test->ranks).text));
        report->ranks = test->ranks;
        rows_add_finding(&report->rows, test->finding);
        if (i == 0 && !failed_everywhere(test))
            ADD_SENTENCE(
                report->explanation,
                "A rank that fails skips the rest of the test, with its MPI calls, and is "
                "then out of step with the others. That may be the cause of what follows.");
        if (i == TESTS_SHOWN - 1 && count > TESTS_SHOWN)
            ADD_SENTENCE(report->explanation, "%d more failed.", count - TESTS_SHOWN);
        report->next = others;
        others = report;
    }
    free(tests);
    return others;
}
