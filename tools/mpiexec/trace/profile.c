/* --profile: calls, bytes and time by function and rank, as tables and as JSON. */
#include "call_ids.h"
#include "instruments/simulation/records.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/trace/run.h"
#include "tools/mpiexec/trace/tracing.h"

#include <inttypes.h>
#include <stdlib.h>

/* A larger job gets one line for each rank. */
#define MOST_RANKS_IN_DETAIL 8

#define ALL_PROCESSES (-1)

struct profile {
    struct function {
        const char *name;
        struct totals totals;
    } functions[CALL_ID_LIMIT]; /* the longest time first */
    int count;
    struct totals sum;
    uint64_t computing_ns;
};

static void add_totals(struct totals *sum, const struct totals *part)
{
    sum->calls += part->calls;
    sum->sent += part->sent;
    sum->received += part->received;
    sum->time += part->time;
    sum->waiting += part->waiting;
}

static int compare_times(const void *left, const void *right)
{
    uint64_t first = ((const struct function *)left)->totals.time;
    uint64_t second = ((const struct function *)right)->totals.time;
    return (first < second) - (first > second);
}

/* It lasts until the next one is asked for. */
static const struct profile *profile_of(int process)
{
    static struct profile profile;
    profile = (struct profile){0};
    for (int i = process == ALL_PROCESSES ? 0 : run.first_lanes.at[process];
         i < run.lanes.count && (process == ALL_PROCESSES || run.lanes.at[i].process == process);
         i++) {
        const struct traced_lane *lane = &run.lanes.at[i];
        uint64_t outside_ns = lane->ended_ns - lane->began_ns;
        for (int j = 0; j < lane->tallies.count; j++) {
            const struct lane_tally *tally = &lane->tallies.at[j];
            if (tally->spot < 0)
                continue;
            int id = site_call_id(run.spots.at[tally->spot].site);
            profile.functions[id].name = call_table[id].name;
            add_totals(&profile.functions[id].totals, &tally->totals);
            add_totals(&profile.sum, &tally->totals);
            outside_ns -= MIN(outside_ns, tally->totals.time);
        }
        profile.computing_ns += outside_ns;
    }
    for (int id = 0; id < CALL_ID_LIMIT; id++)
        if (profile.functions[id].totals.calls)
            profile.functions[profile.count++] = profile.functions[id];
    qsort(profile.functions, (size_t)profile.count, sizeof *profile.functions, compare_times);
    return &profile;
}

/* ---- For people ---- */

static struct phrase name_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct phrase name = {""};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 999.5; unit++)
        amount /= 1000;
    APPEND(name.text, bytes ? "%.3g %s" : "-", amount, units[unit]);
    return name;
}

static void print_totals(FILE *file, const char *indent, const char *name,
                         const struct totals *totals)
{
    int width = fprintf(file, "%s%s", indent, name);
    fprintf(file, "%*s %9" PRIu64 " %9s %9s %9s %9s", MAX(28 - width, 0), "", totals->calls,
            name_bytes(totals->sent).text, name_bytes(totals->received).text,
            name_duration(totals->time).text,
            totals->waiting ? name_duration(totals->waiting).text : "-");
}

static void print_profile(FILE *file, const char *name, const struct profile *profile, bool detail)
{
    print_totals(file, "  ", name, &profile->sum);
    fprintf(file, " %9s\n", name_duration(profile->computing_ns).text);
    for (int i = 0; detail && i < profile->count; i++) {
        print_totals(file, "    ", profile->functions[i].name, &profile->functions[i].totals);
        fputc('\n', file);
    }
}

void profile_print(FILE *file)
{
    int count = run.first_lanes.count;
    fprintf(file, "mpiexec: profile of %d rank%s over %s%s\n\n%28s %9s %9s %9s %9s %9s %9s\n",
            count, count == 1 ? "" : "s", name_duration(run.end_ns).text,
            agenda ? " of simulated time" : "", "", "calls", "sent", "received", "in MPI",
            "waiting", "computing");
    if (count > 1)
        print_profile(file, "all ranks", profile_of(ALL_PROCESSES), true);
    bool detail = count <= MOST_RANKS_IN_DETAIL;
    for (int process = 0; process < count; process++) {
        fputs(count > 1 && (detail || !process) ? "\n" : "", file);
        print_profile(file, process_name(process).text, profile_of(process), detail);
    }
}

/* ---- For programs. docs/tracing.md describes it; keys may be added, never changed. ---- */

static void write_totals(FILE *file, const struct totals *totals)
{
    fprintf(file,
            "\"calls\": %" PRIu64 ", \"bytes_sent\": %" PRIu64 ", \"bytes_received\": %" PRIu64
            ", \"seconds\": %.9f, \"waiting_seconds\": %.9f",
            totals->calls, totals->sent, totals->received, (double)totals->time / 1e9,
            (double)totals->waiting / 1e9);
}

static void write_profile(FILE *file, const struct profile *profile, int indent)
{
    write_totals(file, &profile->sum);
    fprintf(file, ",\n%*s\"computing_seconds\": %.9f,\n%*s\"functions\": {", indent, "",
            (double)profile->computing_ns / 1e9, indent, "");
    for (int i = 0; i < profile->count; i++) {
        fprintf(file, "%s\n%*s\"%s\": {", i ? "," : "", indent + 2, "", profile->functions[i].name);
        write_totals(file, &profile->functions[i].totals);
        fputc('}', file);
    }
    fprintf(file, "\n%*s}", indent, "");
}

void profile_write_json(FILE *file)
{
    if (!options.profile)
        return;
    fprintf(file, ",\n  \"profile\": {\n    \"elapsed_seconds\": %.9f,\n    ",
            (double)run.end_ns / 1e9);
    write_profile(file, profile_of(ALL_PROCESSES), 4);
    fputs(",\n    \"ranks\": [", file);
    for (int process = 0; process < run.first_lanes.count; process++) {
        fprintf(file, "%s\n      {\n        \"rank\": %d, ", process ? "," : "", process);
        write_profile(file, profile_of(process), 8);
        fputs("\n      }", file);
    }
    fputs("\n    ]\n  }", file);
}
