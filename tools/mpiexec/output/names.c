/* Fills in MPICH's patterns, and numbers files as Open MPI's manual does. */
#include "tools/mpiexec/output/names.h"

#include "src/shm/job.h"
#include "tools/mpiexec/options/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static time_t began;
static char host[HOST_NAME_MAX + 1];

void names_prepare(void)
{
    began = time(NULL);
    (void)gethostname(host, sizeof host); /* it fails only for want of room */
}

static void write_field(FILE *name, char letter, const struct process *process)
{
    if (letter == 'h' || letter == '%')
        fputs(letter == 'h' ? host : "%", name);
    else
        fprintf(name, "%lld",
                letter == 'r'   ? world_rank_of(process)
                : letter == 'n' ? number_of(process)
                : letter == 'g' ? world_of(process)->number
                : letter == 't' ? (long long)began
                                : 0); /* %p numbers the machines */
}

/* `process` is null for a name that is no pattern. */
static char *fill_in(const char *text, const struct process *process)
{
    char *whole;
    size_t length;
    FILE *name = open_memstream(&whole, &length);
    for (const char *at = text; name && *at; at++) {
        if (process && *at == '%') {
            write_field(name, *++at, process);
        } else if (options.scaling.count && !strncmp(at, COUNT_MARK, strlen(COUNT_MARK))) {
            fprintf(name, "%d", options.programs[0].count);
            at += strlen(COUNT_MARK) - 1;
        } else {
            fputc(*at, name);
        }
    }
    if (!name || fclose(name))
        die("out of memory");
    return whole;
}

char *tag_of(int index)
{
    return options.streams.tag ? fill_in(options.streams.tag, process_at(index)) : NULL;
}

/* Zeros before a number keep a listing in order. */
static int digits_for(const struct world *world)
{
    const struct rank_counts *counts = &options.scaling;
    return snprintf(NULL, 0, "%d", counts->count ? counts->at[counts->count - 1] : world->size);
}

static char *in_folder(const char *folder, const struct process *process, int stream)
{
    const struct world *world = world_of(process);
    const char *name = stream ? "stderr" : "stdout";
    if (options.streams.no_job_id)
        return format_string("%s/rank.%0*d/%s", folder, digits_for(world_of(process_at(0))),
                             number_of(process), name);
    return format_string("%s/%d/rank.%0*d/%s", folder, world->number + 1, digits_for(world),
                         world_rank_of(process), name);
}

char *output_file_of(int index, int stream)
{
    const struct stream_options *streams = &options.streams;
    const struct process *process = process_at(index);
    if (streams->patterns[stream])
        return fill_in(streams->patterns[stream], process);
    if (!streams->file && !streams->folder)
        return NULL;
    char *stem = fill_in(streams->file ? streams->file : streams->folder, NULL);
    char *name = streams->folder
                     ? in_folder(stem, process, stream)
                     : format_string("%s.%0*d", stem, digits_for(world_of(process_at(0))),
                                     number_of(process));
    free(stem);
    return name;
}
