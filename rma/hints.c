/* The hints that a window knows, with their defaults and the values that they may take. */
#include "rma/hints.h"

#include "comm/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_truth(const char *value)
{
    return !strcmp(value, "true") || !strcmp(value, "false");
}

static bool is_ordering(const char *value)
{
    if (!strcmp(value, "none"))
        return true;
    for (; strspn(value, "raw") == 3 && value[0] != 'a' && value[1] == 'a' && value[2] != 'a';
         value += 4)
        if (value[3] != ',')
            return !value[3];
    return false;
}

static bool is_choice_of_ops(const char *value)
{
    return !strcmp(value, "same_op") || !strcmp(value, "same_op_no_op");
}

static bool is_number(const char *value)
{
    return value[0] && !value[strspn(value, "0123456789")];
}

static const struct {
    const char *key, *initial;
    bool (*allows)(const char *value);
} known[] = {
    {"no_locks", "false", is_truth},
    {"accumulate_ordering", "rar,raw,war,waw", is_ordering},
    {"accumulate_ops", "same_op_no_op", is_choice_of_ops},
    {"mpi_accumulate_granularity", "0", is_number},
    {"same_size", "false", is_truth},
    {"same_disp_unit", "false", is_truth},
    {"mpi_assert_memory_alloc_kinds", NULL, memory_kinds_are_known},
};

size_t hinted_alignment(const struct info *hints)
{
    const char *value = info_get(hints, "mpi_minimum_memory_alignment");
    size_t alignment = value && is_number(value) ? strtoull(value, NULL, 10) : 0;
    return alignment > CACHE_LINE && !(alignment & (alignment - 1)) ? alignment : CACHE_LINE;
}

void hints_init(struct window *window, const struct window_plan *plan, const struct info *hints)
{
    window->hints = info_new();
    for (size_t i = 0; i < LENGTH(known); i++)
        if (known[i].initial)
            info_set(window->hints, known[i].key, known[i].initial);
    hints_update(window, hints);
    info_set(window->hints, "mpi_memory_alloc_kinds", session_memory_kinds(window->group->session));
    if (plan->flavor == MPI_WIN_FLAVOR_SHARED)
        info_set(window->hints, "alloc_shared_noncontig",
                 window_is_contiguous(window) ? "false" : "true");
    if (window->area->block) {
        char number[32];
        snprintf(number, sizeof number, "%zu", plan->alignment);
        info_set(window->hints, "mpi_minimum_memory_alignment", number);
    }
}

void hints_update(struct window *window, const struct info *hints)
{
    for (size_t i = 0; i < LENGTH(known); i++) {
        const char *value = info_get(hints, known[i].key);
        if (value && known[i].allows(value))
            info_set(window->hints, known[i].key, value);
    }
}
