/* Reads a list of numbers of ranks. */
#include "tools/mpiexec/schedule/counts_option.h"

#include "src/shm/job.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* Returns null, or what is wrong with the item. */
static char *add_count(const char *item, int length, struct rank_counts *counts)
{
    char *end;
    long count = strtol(item, &end, 10);
    if (strspn(item, BLANKS) >= (size_t)length)
        return format_string("has an empty place");
    if (end == item || end + strspn(end, BLANKS) != item + length || count < 1 ||
        count > MAX_PROCESSES)
        return format_string("has \"%.*s\", which is not a number of ranks from 1 to %d", length,
                             item, MAX_PROCESSES);
    if (counts->count == MOST_COUNTS)
        return format_string("has more than %d counts", MOST_COUNTS);
    int place = 0;
    while (place < counts->count && counts->at[place] < count)
        place++;
    if (place < counts->count && counts->at[place] == count)
        return format_string("has %ld twice", count);
    memmove(&counts->at[place + 1], &counts->at[place],
            (size_t)(counts->count++ - place) * sizeof *counts->at);
    counts->at[place] = (int)count;
    return NULL;
}

char *parse_counts(const char *text, struct rank_counts *counts)
{
    char *problem;
    counts->count = 0;
    for (const char *item = text;; item += strcspn(item, ",") + 1)
        if ((problem = add_count(item, (int)strcspn(item, ","), counts)) || !strchr(item, ','))
            break;
    char *sentence =
        problem ? format_string("the list \"%s\" %s; for example: 1,2,4,8", text, problem) : NULL;
    free(problem);
    return sentence;
}
