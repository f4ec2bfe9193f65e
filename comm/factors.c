/* MPI_Dims_create's arithmetic: the most even way to write a number as a product.
 *
 * Most even means the least difference between the largest and the smallest factor. Ties go to the
 * greater smallest factor, then the next smallest. A search through the divisors finds it exactly.
 */
#include "comm/topology.h"

#include <string.h>

#define MAX_FACTORS 31    /* an int has fewer prime factors */
#define MAX_DIVISORS 1600 /* and at most this many divisors */

struct factor_search {
    int count;
    int divisor_count, divisors[MAX_DIVISORS]; /* ascending */
    int trial[MAX_FACTORS], best[MAX_FACTORS]; /* each descending */
    int best_spread;
};

static void list_divisors(struct factor_search *search, int product)
{
    int count = 0;
    for (int divisor = 1; divisor <= product / divisor; divisor++)
        if (product % divisor == 0)
            search->divisors[count++] = divisor;
    for (int i = count - 1; i >= 0; i--)
        if (product / search->divisors[i] != search->divisors[i])
            search->divisors[count++] = product / search->divisors[i];
    search->divisor_count = count;
}

static bool power_reaches(int base, int exponent, int target)
{
    int64_t power = 1;
    for (; exponent > 0 && power < target; exponent--)
        power *= base;
    return power >= target;
}

static void consider_trial(struct factor_search *search)
{
    int last = search->count - 1, spread = search->trial[0] - search->trial[last];
    while (last > 0 && search->trial[last] == search->best[last])
        last--;
    if (spread < search->best_spread ||
        (spread == search->best_spread && search->trial[last] > search->best[last])) {
        search->best_spread = spread;
        memcpy(search->best, search->trial, sizeof search->best);
    }
}

/* Tries the ways to fill the trial from `position` on with factors whose product is `rest`. */
static void extend_trial(struct factor_search *search, int position, int rest)
{
    if (position == search->count) {
        consider_trial(search);
        return;
    }
    int limit = position > 0 ? MIN(search->trial[position - 1], rest) : rest;
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= limit; i++) {
        int factor = search->trial[position] = search->divisors[i];
        if (rest % factor == 0 && power_reaches(factor, search->count - position, rest) &&
            search->trial[0] - factor <= search->best_spread)
            extend_trial(search, position + 1, rest / factor);
    }
}

void balanced_factors(int product, int count, int *factors)
{
    struct factor_search search = {.count = MIN(count, MAX_FACTORS), .best_spread = INT32_MAX};
    list_divisors(&search, product);
    extend_trial(&search, 0, product);
    for (int i = 0; i < count; i++)
        factors[i] = i < search.count ? search.best[i] : 1;
}
