/* The wording that ranks and mpiexec share. */
#include "src/shm/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void append_text(char *text, size_t capacity, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

struct phrase process_name(int process)
{
    struct phrase name = {""};
    APPEND(name.text, "rank %d", world_rank_of(process_at(process)));
    int worlds_before = 0;
    for (int first = 0; first + world_of(process_at(first))->size <= process; worlds_before++)
        first += world_of(process_at(first))->size;
    if (worlds_before)
        APPEND(name.text, " of spawned world %d", worlds_before);
    return name;
}

struct phrase place_phrase(int process, call_site site)
{
    struct phrase place = {""};
    APPEND(place.text, PLACE_MARK "%d:%" PRIx64 PLACE_MARK, process, site);
    return place;
}
