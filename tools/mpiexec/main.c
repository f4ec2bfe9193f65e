/* mpiexec: makes a job's shared memory, starts its ranks, relays their output and watches them. */
#include "src/shm/outsider.h"
#include "tools/mpiexec/auditor/auditor.h"
#include "tools/mpiexec/explore/explore.h"
#include "tools/mpiexec/explore/replay.h"
#include "tools/mpiexec/launch/binding.h"
#include "tools/mpiexec/launch/broadcast.h"
#include "tools/mpiexec/launch/debugger.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/launch/simulation.h"
#include "tools/mpiexec/launch/strays.h"
#include "tools/mpiexec/output/files.h"
#include "tools/mpiexec/output/output.h"
#include "tools/mpiexec/report/diagnosis.h"
#include "tools/mpiexec/scaling/scaling.h"
#include "tools/mpiexec/trace/tracing.h"
#include "tools/mpiexec/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For what a successful rank has left running, such as the tee of a script. */
#define STRAY_GRACE_MS 500

static void refuse_if(char *problem)
{
    if (!problem)
        return;
    fprintf(stderr, "mpiexec: %s\n", problem);
    free(problem);
    exit(EXIT_LAUNCHER);
}

/* Otherwise the next file that is opened would take the place of a closed one. */
static void open_standard_files(void)
{
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0 && open("/dev/null", O_RDWR) != file)
            exit(EXIT_LAUNCHER);
}

static void choose_missing_counts(void)
{
    int count = options.program_count > 1 ? 1
                : options.ranks_per_node  ? options.ranks_per_node
                : options.slots           ? options.slots
                                          : job->cores;
    for (int i = 0; i < options.program_count; i++)
        if (!options.programs[i].count)
            options.programs[i].count = count;
}

static int create_job(void)
{
    int file = job_create();
    if (file < 0)
        refuse_if(format_string("cannot make the job's memory: %s", heap_problem(errno)));
    choose_missing_counts();
    simulation_prepare();
    scaling_begin_run();
    refuse_if(plan_create());
    explore_begin_run();
    refuse_if(tracing_prepare());
    if (options.universe_size || options.slots)
        job->universe_size = options.universe_size ? options.universe_size : options.slots;
    return file;
}

static int attach_to_job(void)
{
    const char *problem = heap_attach(options.job_file);
    if (problem)
        refuse_if(format_string("cannot spawn for this program: %s", problem));
    job = shared_at(*heap_root());
    return options.job_file;
}

static void start_first_world(void)
{
    struct refusal refusal = ranks_start(options.programs, options.program_count, 0);
    if (refusal.status)
        fail_job(refusal.status, "%s", refusal.sentence);
    else if (!broadcast_start())
        fail_job(EXIT_LAUNCHER, "--stdin all: %s", strerror(errno));
    free(refusal.sentence);
}

static void write_more_keys(FILE *file)
{
    tracing_write_json(file);
    scaling_write_json(file);
    explore_write_json(file);
}

static void run_job(void)
{
    int job_file = options.job_file ? attach_to_job() : create_job();
    if (!ranks_prepare(job_file))
        refuse_if(format_string("cannot prepare the ranks' files: %s", strerror(errno)));
    watch_prepare();
    strays_adopt();
    if (!output_start())
        refuse_if(format_string("cannot start relaying output: %s (see ulimit -u, -n and -v)",
                                strerror(errno)));

    if (options.job_file)
        ranks_adopt_host();
    else
        start_first_world();
    watch_job();

    strays_end(ending.stopping ? 0 : STRAY_GRACE_MS);
    watch_refusal();
    /* A run of a search has no output to write yet, and may have to outlast Ctrl-C. */
    if (!options.explore)
        watch_finish();
    replay_conclude();
    tracing_stop();
    diagnosis_conclude();
    scaling_end_run();
    tracing_explain();
    output_finish(have_closing_words() || options.explore);
    watch_output();
    if (files_have_failed()) {
        files_report_failures(closing_words());
        spoil_job(EXIT_LAUNCHER, NULL);
    }
    explore_end_run();
    watch_finish();
    print_closing_words();
    tracing_write();
    record_write();
    diagnosis_write_file(write_more_keys);
}

int main(int argc, char **argv)
{
    open_standard_files();
    if (argc == 3 && strcmp(argv[1], "--explain") == 0)
        return diagnosis_explain_alone(argv[2]);
    if (argc == 3 && strcmp(argv[1], FOREIGN_LIBRARY_OPTION) == 0)
        return refuse_foreign_library(getppid(), argv[2]) ? EXIT_CANNOT_RUN : 0;
    refuse_if(options_parse(argv + (argc > 0)));
    if (options.help) {
        options_print_help(stdout);
    } else if (options.version) {
        puts("mpiexec (Chalk MPI) " PACKAGE_VERSION);
    } else {
        refuse_if(binding_prepare());
        refuse_if(debugger_prepare());
        refuse_if(output_prepare());
        refuse_if(replay_prepare());
        refuse_if(scaling_fork_runs());
        refuse_if(diagnosis_prepare());
        refuse_if(explore_fork_runs());
        run_job();
    }
    if (fflush(stdout) || ferror(stdout))
        refuse_if(format_string("cannot write to stdout: %s", strerror(errno)));
    /* A shell ends its script on Ctrl-C only if the command died of it. */
    if (ending.signal == SIGINT)
        raise(SIGINT);
    return ending.status;
}
