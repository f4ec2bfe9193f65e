/* Reads a latency and a bandwidth, with their units. */
#include "tools/mpiexec/schedule/network_option.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_LATENCY 60
#define LEAST_BANDWIDTH 1

struct unit {
    const char *name;
    double factor;
};

static const struct unit times[] = {{"ns", 1e-9},      {"us", 1e-6}, {"\u00b5s", 1e-6},
                                    {"\u03bcs", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                    {NULL, 0}};
static const struct unit prefixes[] = {{"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"k", 1e3},
                                       {"K", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
                                       {"", 1},        {NULL, 0}};
static const struct unit rates[] = {
    {"B/s", 1}, {"bit/s", 0.125}, {"b/s", 0.125}, {"bps", 0.125}, {NULL, 0}};

static bool take_number(const char **text, double *value)
{
    const char *start = *text + strspn(*text, " ");
    char *end;
    *value = strtod(start, &end);
    *text = end + strspn(end, " ");
    return end != start && (isdigit((unsigned char)*start) || *start == '.');
}

static bool take_unit(const char **text, const struct unit *units, double *value)
{
    for (const struct unit *unit = units; unit->name; unit++) {
        if (strncmp(*text, unit->name, strlen(unit->name)) == 0) {
            *text += strlen(unit->name);
            *value *= unit->factor;
            return true;
        }
    }
    return false;
}

char *parse_network(const char *text, struct network_model *model)
{
    const char *rest = text, *problem = NULL;
    double *latency = &model->latency_seconds, *bandwidth = &model->bytes_per_second;
    if (!take_number(&rest, latency) || !(take_unit(&rest, times, latency) || *latency == 0))
        problem = "does not start with a latency in ns, us, ms or s";
    else if (*latency > LONGEST_LATENCY)
        problem = "has a latency of over a minute";
    else if (*rest++ != ',')
        problem = "has no comma and bandwidth after its latency";
    else if (!take_number(&rest, bandwidth) || !take_unit(&rest, prefixes, bandwidth) ||
             !take_unit(&rest, rates, bandwidth) || *rest)
        problem = "does not end with a bandwidth in a unit such as MB/s, GB/s or Gbit/s";
    else if (*bandwidth < LEAST_BANDWIDTH || *bandwidth > 1e30)
        problem = "has a bandwidth that is not from 1 B/s to 1e30 B/s";
    return problem ? format_string("\"%s\" %s; for example: 50us,1GB/s", text, problem) : NULL;
}
