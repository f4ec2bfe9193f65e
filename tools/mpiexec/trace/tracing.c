/* Turns recording on, and hands the run to whichever writers were asked for. */
#include "tools/mpiexec/trace/tracing.h"

#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/trace/run.h"

#include <errno.h>
#include <string.h>

static FILE *trace_file;
static void (*write_trace)(FILE *file);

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
    if (!problem && (options.trace || options.profile))
        run_begin(options.trace != NULL);
    return problem;
}

void tracing_stop(void)
{
    if (options.trace || options.profile)
        run_end();
    if (options.profile && load_acquire32(&job->process_count)) {
        fputs(have_closing_words() ? "\n" : "", closing_words());
        profile_print(closing_words());
    }
}

void tracing_write(void)
{
    if (!trace_file)
        return;
    read_logs();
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
