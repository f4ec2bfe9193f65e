/* The loop over the runs, and what each does beyond a plain job. */
#include "tools/mpiexec/scaling/scaling.h"

#include "instruments/simulation/records.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/reruns.h"
#include "tools/mpiexec/scaling/series.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct series *series;

static FILE *plot_file;
static struct words command; /* as the user gave it */

/* ---- In the parent ---- */

static char *with_count(const char *argument, int count)
{
    const char *mark = strstr(argument, COUNT_MARK);
    if (!mark)
        return format_string("%s", argument);
    char *rest = with_count(mark + strlen(COUNT_MARK), count);
    char *whole = format_string("%.*s%d%s", (int)(mark - argument), argument, count, rest);
    free(rest);
    return whole;
}

static void become_run(int count)
{
    struct program *program = &options.programs[0];
    program->count = count;
    program->arguments = (struct words){0};
    for (int i = 0; i < command.count; i++) {
        char *argument = with_count(command.at[i], count);
        words_add(&program->arguments, "%s", argument);
        free(argument);
    }
}

static char *prepare(void)
{
    series = mmap(NULL, sizeof *series, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (series == MAP_FAILED || !reruns_prepare(false))
        return format_string("--scaling: %s", strerror(errno));
    if (options.plot && !(plot_file = fopen(options.plot, "we")))
        return format_string("--plot: cannot write %s: %s", options.plot, strerror(errno));
    command = options.programs[0].arguments;
    for (int i = 0; i < command.count; i++)
        series->is_weak |= strstr(command.at[i], COUNT_MARK) != NULL;
    return NULL;
}

char *scaling_fork_runs(void)
{
    char *problem = options.scaling.count ? prepare() : NULL;
    if (problem || !options.scaling.count)
        return problem;
    for (int run = 0; run < options.scaling.count; run++) {
        int count = options.scaling.at[run];
        fprintf(stderr, "mpiexec: run %d of %d, on %d rank%s\n", run + 1, options.scaling.count,
                count, count == 1 ? "" : "s");
        pid_t child = rerun();
        if (child < 0)
            return format_string("--scaling: cannot start a run: %s", strerror(errno));
        if (child == 0) {
            become_run(count);
            return NULL;
        }
        int wait_status = rerun_collect(child);
        if (wait_status)
            exit_as(wait_status);
    }
    exit(0);
}

/* ---- In a run ---- */

void scaling_begin_run(void)
{
    if (series)
        store_release(&agenda->remarks, series->remarks);
}

static void write_plot(void)
{
    plot_write(plot_file, &command);
    if (ferror(plot_file) | fclose(plot_file))
        spoil_job(EXIT_LAUNCHER, "--plot: cannot write %s: %s", options.plot, strerror(errno));
}

void scaling_end_run(void)
{
    if (!series)
        return;
    series->remarks = load_acquire(&agenda->remarks);
    if (!ending.status && !measure_run(&series->runs[series->count]))
        spoil_job(EXIT_LAUNCHER, "--scaling times a program from MPI_Init to MPI_Finalize, but "
                                 "this one has not called them");
    series->count += !ending.status;
    if (!ending.status && series->count < options.scaling.count)
        return;
    FILE *file = closing_words();
    fputs(ending.status && !have_closing_words() ? "" : "\n", file);
    if (ending.status)
        fprintf(file, "mpiexec: --scaling stops, since the run on %d rank%s has not ended well\n%s",
                options.programs[0].count, options.programs[0].count == 1 ? "" : "s",
                series->count ? "\n" : "");
    if (series->count)
        table_print(file);
    if (series->count > 1 && !ending.status)
        verdict_print(file);
    if (plot_file)
        write_plot();
}
