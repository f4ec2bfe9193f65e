/* The wording that ranks and mpiexec share, and their ways through the records. */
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

const struct module *module_at(int process, call_site site)
{
    /* A return address is past its call, and may be past the end of its file. */
    uint64_t address = site_address(site) - 1;
    shared_offset block = load_acquire(&note_of_process(process_at(process))->modules);
    const struct module_list *list = block ? shared_at(block) : NULL;
    for (int i = 0; list && i < list->count; i++)
        if (address >= list->modules[i].start && address < list->modules[i].end)
            return &list->modules[i];
    return NULL;
}

struct finding *latest_finding(int process)
{
    shared_offset latest = load_acquire(&note_of_process(process_at(process))->findings);
    return latest ? shared_at(latest) : NULL;
}

struct finding *finding_before(const struct finding *finding)
{
    return finding->next ? shared_at(finding->next) : NULL;
}

const struct finding *first_error(int process)
{
    const struct finding *first = NULL;
    for (const struct finding *next = latest_finding(process); next; next = finding_before(next))
        if (!is_warning(next))
            first = next;
    return first;
}
