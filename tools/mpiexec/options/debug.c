/* Reads lists of ranks. An option that is given twice adds to its list. */
#include "tools/mpiexec/options/options.h"

#include <stdlib.h>
#include <string.h>

static struct debug_options *const debug = &options.debug;

static bool choose_range(char *text)
{
    int first = 0, last = MAX_PROCESSES - 1;
    if (strcasecmp(text, "all") != 0) {
        const char *from = strsep(&text, "-");
        if (!parse_integer(from, 0, last, &first) ||
            !parse_integer(text ? text : from, first, last, &last))
            return false;
        debug->last = MAX(debug->last, last);
    }
    for (int rank = first; rank <= last; rank++)
        debug->chosen[rank] = true;
    return true;
}

static char *choose_ranks(const char *option, const char *list)
{
    if (debug->option && strcmp(debug->option, option) != 0)
        return format_string("it cannot go with %s", debug->option);
    debug->option = option;
    char *copy = format_string("%s", list), *rest = copy;
    bool is_list = true;
    for (char *range; is_list && (range = strsep(&rest, ","));)
        is_list = choose_range(range);
    free(copy);
    return is_list ? NULL
                   : format_string(
                         "\"%s\" is not the number of a rank, a list such as 0,2-3, or all", list);
}

char *take_gdb(char *const *values)
{
    char *problem = choose_ranks("--gdb", values[0]);
    int count = 0;
    for (int rank = 0; rank < MAX_PROCESSES; rank++)
        count += debug->chosen[rank];
    debug->way = count > 1 ? GDB_ATTACHES : GDB_STARTS;
    return problem;
}

char *take_attach(char *const *values)
{
    debug->way = USER_ATTACHES;
    return choose_ranks("--attach", values[0]);
}
