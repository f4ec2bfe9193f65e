/* Turns recording on, and hands the run to whichever writers were asked for. */
#include "tools/mpiexec/trace/tracing.h"

#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/trace/losses.h"

#include <errno.h>
#include <string.h>

static FILE *trace_file;
static void (*write_trace)(FILE *file);

/* A series is explained by its last run. */
static bool is_recorded(void)
{
    return options.trace || options.profile ||
           (options.scaling.count &&
            options.programs[0].count == options.scaling.at[options.scaling.count - 1]);
}

/* On first use, since a search traces many runs and shows one. */
static void analyse(void)
{
    static bool is_done;
    if (is_done)
        return;
    is_done = true;
    read_logs();
    find_losses();
}

static char *open_trace_file(const char *path)
{
    const char *suffix = strrchr(path, '.');
    if (suffix && strcasecmp(suffix, ".html") == 0)
        write_trace = page_write;
    else if (suffix && strcasecmp(suffix, ".json") == 0)
        write_trace = trace_events_write;
    else
        return format_string("--trace: \"%s\" does not end in .html (a page for a browser) or "
                             ".json (for Perfetto); for example: --trace run.html",
                             path);
    if (options.report && strcmp(options.report, path) == 0)
        return format_string("--trace and --report cannot both write %s", path);
    if (!(trace_file = fopen(path, "we")))
        return format_string("--trace: cannot write %s: %s", path, strerror(errno));
    return NULL;
}

char *tracing_prepare(void)
{
    char *problem = options.trace ? open_trace_file(options.trace) : NULL;
    if (!problem && is_recorded())
        run_begin(!options.trace && !options.scaling.count);
    return problem;
}

void tracing_stop(void)
{
    if (is_recorded())
        run_end();
    if (options.profile && load_acquire32(&job->process_count)) {
        fputs(have_closing_words() ? "\n" : "", closing_words());
        profile_print(closing_words());
    }
}

void tracing_explain(void)
{
    if (!is_recorded() || ending.status || options.explore)
        return;
    analyse();
    if (!losses_are_worth_printing())
        return;
    fputs(have_closing_words() ? "\n" : "", closing_words());
    losses_print(closing_words());
}

void tracing_write_json(FILE *file)
{
    profile_write_json(file);
    if (!is_recorded())
        return;
    analyse();
    losses_write_report(file);
}

void tracing_write(void)
{
    if (!trace_file)
        return;
    analyse();
    write_trace(trace_file);
    if (ferror(trace_file) | fclose(trace_file)) {
        fprintf(stderr, "mpiexec: --trace: cannot write %s: %s\n", options.trace, strerror(errno));
        spoil_job(EXIT_LAUNCHER, NULL);
    } else if (run.is_cut) {
        fprintf(stderr,
                "mpiexec: %s is cut off after %s of %s, when its memory was full (see "
                "CHALK_TRACE_MEMORY)\n",
                options.trace, name_duration(run.cut_ns).text, name_duration(run.end_ns).text);
    }
}
