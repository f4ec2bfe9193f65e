/* The loop over the runs, and what each does beyond a plain job. */
#include "tools/mpiexec/scaling/scaling.h"

#include "instruments/simulation/records.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/scaling/series.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct series *series;

static FILE *plot_file;
static struct words command; /* as the user gave it */
static volatile pid_t child;

static const int forwarded[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGUSR1, SIGUSR2};

/* These signals are held back between two runs, so that the next one gets them. */
static sigset_t held_back, mask_before;
static struct sigaction actions_before[LENGTH(forwarded)];

/* ---- In the parent ---- */

/* A terminal's signal reaches the child by itself. */
static void forward_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (child > 0 && info->si_code != SI_KERNEL)
        kill(child, number);
}

static void begin_forwarding(void)
{
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&held_back);
    for (size_t i = 0; i < LENGTH(forwarded); i++)
        sigaddset(&held_back, forwarded[i]);
    sigprocmask(SIG_BLOCK, &held_back, &mask_before);
    for (size_t i = 0; i < LENGTH(forwarded); i++)
        sigaction(forwarded[i], &action, &actions_before[i]);
}

static void end_forwarding(void)
{
    for (size_t i = 0; i < LENGTH(forwarded); i++)
        sigaction(forwarded[i], &actions_before[i], NULL);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
}

static _Noreturn void exit_as(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    exit(EXIT_SIGNAL + WTERMSIG(wait_status));
}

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
    end_forwarding();
    struct program *program = &options.programs[0];
    program->count = count;
    program->arguments = (struct words){0};
    for (int i = 0; i < command.count; i++) {
        char *argument = with_count(command.at[i], count);
        words_add(&program->arguments, "%s", argument);
        free(argument);
    }
}

static void follow_run(int input)
{
    sigprocmask(SIG_UNBLOCK, &held_back, NULL);
    if (input >= 0) {
        void (*before)(int) = signal(SIGPIPE, SIG_IGN);
        input_feed(input);
        signal(SIGPIPE, before);
        close(input);
    }
    int wait_status;
    if (waitpid(child, &wait_status, 0) < 0)
        die("--scaling: cannot wait for a run: %s", strerror(errno));
    child = 0;
    if (wait_status)
        exit_as(wait_status);
    sigprocmask(SIG_BLOCK, &held_back, NULL);
}

static char *prepare(void)
{
    series = mmap(NULL, sizeof *series, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (series == MAP_FAILED || !input_prepare() || signal(SIGCHLD, SIG_DFL) == SIG_ERR)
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
    begin_forwarding();
    for (int run = 0; run < options.scaling.count; run++) {
        int count = options.scaling.at[run], input[2];
        pid_t parent = getpid();
        fprintf(stderr, "mpiexec: run %d of %d, on %d rank%s\n", run + 1, options.scaling.count,
                count, count == 1 ? "" : "s");
        if (!input_open(input) || (child = fork()) < 0)
            return format_string("--scaling: cannot start a run: %s", strerror(errno));
        if (child == 0) {
            if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ||
                (input[0] >= 0 && (dup2(input[0], STDIN_FILENO) < 0 || close(input[1]))))
                _exit(EXIT_LAUNCHER);
            become_run(count);
            return NULL;
        }
        if (input[0] >= 0)
            close(input[0]);
        follow_run(input[1]);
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
