/* The wording that ranks and mpiexec share. */
#include "instruments/report/records.h"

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
    int world = world_of(process_at(process))->number;
    if (world)
        APPEND(name.text, " of spawned world %d", world);
    return name;
}

struct phrase place_phrase(int process, call_site site)
{
    struct phrase place = {""};
    APPEND(place.text, PLACE_MARK "%d:%" PRIx64 PLACE_MARK, process, site);
    return place;
}
