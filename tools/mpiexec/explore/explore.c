/* The loop over the runs. Each writes its output to files in memory, since only one will be shown.
 */
#include "tools/mpiexec/explore/explore.h"

#include "src/shm/doorbell.h"
#include "tools/mpiexec/explore/search.h"
#include "tools/mpiexec/launch/ending.h"
#include "tools/mpiexec/launch/reruns.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/output/output.h"
#include "tools/mpiexec/report/diagnosis.h"
#include "tools/mpiexec/report/idle_polls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRESS_NS (SECOND_NS / 10)

/* For the choice that makes a failing plain order pass. */
#define MOST_SEEKING_RUNS 64
#define SEEKING_NS (3 * SECOND_NS)

#define MOST_SHORT_MISSES 100

struct search *search;

/* A run's stdout and stderr, which are one file if mpiexec's are. */
struct capture {
    int files[2];
};

static int real_files[2];   /* in a run */
static double time_limit_s; /* --timeout, for the whole search; or 0 */

static bool capture_open(struct capture *capture)
{
    capture->files[0] = capture->files[1] = memfd_create("stdout", MFD_CLOEXEC);
    if (!output_is_merged())
        capture->files[1] = memfd_create("stderr", MFD_CLOEXEC);
    return capture->files[0] >= 0 && capture->files[1] >= 0;
}

static void capture_close(const struct capture *capture)
{
    close(capture->files[0]);
    if (capture->files[1] != capture->files[0])
        close(capture->files[1]);
}

static char *capture_show(const struct capture *capture)
{
    char block[65536];
    for (int i = 0; i < 1 + (capture->files[1] != capture->files[0]); i++) {
        FILE *real = i ? stderr : stdout;
        ssize_t bytes;
        for (off_t done = 0; (bytes = pread(capture->files[i], block, sizeof block, done)) > 0;
             done += bytes)
            if (fwrite(block, 1, (size_t)bytes, real) != (size_t)bytes || fflush(real))
                return format_string("cannot write the job's output: %s", strerror(errno));
    }
    return NULL;
}

/* ---- In the parent ---- */

static void show_progress(bool is_over)
{
    static uint64_t next_ns;
    if (!isatty(STDERR_FILENO) || (!is_over && search->runs > 9 && now_ns() < next_ns))
        return;
    next_ns = now_ns() + PROGRESS_NS;
    fputs("\r\033[K", stderr);
    if (!is_over && !search->runs)
        fputs("mpiexec: --explore: run 1; output comes last, so type any input now ", stderr);
    else if (!is_over)
        fprintf(stderr, "mpiexec: --explore: run %d of at most %d ", search->runs + 1,
                options.max_runs);
}

/* An order that is like a failing one may well deadlock too, or hang. */
static void expect_a_hang(void)
{
    options.tick_ms = 15;
    options.timeout =
        (double)(now_ns() - options.began_ns + 2 * search->longest_ns + SECOND_NS) / 1e9;
    options.timeout = time_limit_s > 0 ? MIN(options.timeout, time_limit_s) : options.timeout;
}

/* The last has no limit, and shows whether the loop gives up after as many polls again. */
static bool plan_fewer_misses(void)
{
    uint32_t most = search->most_misses < 4 ? search->most_misses + 1 : 2 * search->most_misses;
    search->most_misses = most < MIN(search->misses, MOST_SHORT_MISSES) ? most : 0;
    search->purpose = TO_SHORTEN;
    expect_a_hang();
    return true;
}

static bool plan_a_pass(void)
{
    static uint64_t end_ns;
    end_ns = end_ns ? end_ns : now_ns() + SEEKING_NS;
    do
        search->order = orders_take();
    while (search->order && is_unbuffered(search->order));
    search->purpose = TO_FIND_A_PASS;
    expect_a_hang();
    return search->order && search->extra_runs < MOST_SEEKING_RUNS && now_ns() < end_ns;
}

/* False if the search is over. */
static bool plan_next_run(void)
{
    if ((search->signal = reruns_signal) || search->is_cut_off)
        return false;
    bool is_late = time_limit_s > 0 && (double)(now_ns() - options.began_ns) >= time_limit_s * 1e9;
    if (search->failed && is_late)
        return false;
    if (search->failed)
        return search->misses > 1 ? plan_fewer_misses() : search->wants_a_pass && plan_a_pass();
    bool is_suspect = search->output == OUTPUT_IS_SUSPECT;
    if (!is_suspect && (!orders_peek() || search->runs >= options.max_runs))
        return false;
    if (search->first && (search->is_cut_off = is_late))
        return false;
    search->purpose = !is_suspect                          ? TO_SEARCH
                      : search->purpose == TO_REPEAT_FIRST ? TO_REPEAT_OTHER
                                                           : TO_REPEAT_FIRST;
    search->order = search->purpose == TO_SEARCH         ? orders_take()
                    : search->purpose == TO_REPEAT_FIRST ? PLAIN_ORDER
                                                         : search->differing_order;
    return true;
}

/* A run that has stayed in case it is shown; or 0. */
static void dismiss(pid_t run)
{
    if (run && kill(run, SIGKILL) == 0)
        rerun_collect(run);
}

static char *show(pid_t run, const struct capture *capture)
{
    show_progress(true);
    char *problem = capture_show(capture);
    if (problem)
        return problem;
    store_release32(&search->shown, (uint32_t)run);
    futex_wake(&search->shown);
    int wait_status = rerun_collect(run);
    dismiss(search->first == run ? 0 : search->first);
    exit_as(wait_status);
}

static void become_run(const struct capture *capture)
{
    for (int i = 0; i < 2; i++)
        if ((real_files[i] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, 0)) < 0 ||
            dup2(capture->files[i], STDOUT_FILENO + i) < 0)
            die("--explore: cannot hold a run's output back: %s", strerror(errno));
    outputs_collect();
}

char *explore_fork_runs(void)
{
    if (!options.explore)
        return NULL;
    search = mmap(NULL, sizeof *search, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (search == MAP_FAILED || !orders_prepare(options.max_runs) || !outputs_prepare() ||
        !reruns_prepare(true))
        return format_string("--explore: %s", strerror(errno));
    options.began_ns = now_ns();
    time_limit_s = options.timeout;
    struct capture kept = {{-1, -1}}, capture;
    while (plan_next_run()) {
        show_progress(false);
        search->extra_runs += search->purpose != TO_SEARCH;
        search->began_ns = now_ns();
        search->has_ended = false;
        pid_t failed_before = search->failed;
        pid_t run = capture_open(&capture) ? rerun() : -1;
        if (run < 0)
            return format_string("--explore: cannot start a run: %s", strerror(errno));
        if (run == 0) {
            become_run(&capture);
            return NULL;
        }
        if (run == search->first || run == search->failed) {
            dismiss(failed_before);
            kept = capture;
            continue;
        }
        /* A signal may have come before the run was ready for it. */
        if (!search->has_ended && !(reruns_signal && kept.files[0] >= 0))
            return show(run, &capture);
        rerun_collect(run);
        capture_close(&capture);
    }
    return show(search->failed ? search->failed : search->first, &kept);
}

/* ---- In a run ---- */

void explore_begin_run(void)
{
    if (!search)
        return;
    struct exploration *run = &plan->exploration;
    order_plan(search->order);
    run->tables = shared_allocate_or_die(sizeof(struct search_tables));
    run->longest_loop = search->longest_loop;
    run->most_misses = search->most_misses;
    memcpy(run->noted_sites, search->noted_sites, sizeof run->noted_sites);
    store_release32(&job_note()->has_given_up, search->blind_spots[BLIND_SLOW_RANK][0] != '\0');
}

void explore_tick(void)
{
    static uint64_t news, spins, still_since_ns, spun_ns;
    if (!search)
        return;
    const struct exploration *run = &plan->exploration;
    /* A rank spins only while all others are at rest, so a gap means that one has been at work. */
    if (load_acquire(&run->news) != news || now_ns() - spun_ns > SECOND_NS / 2)
        still_since_ns = now_ns();
    if (load_acquire(&run->spins) != spins)
        spun_ns = now_ns();
    news = load_acquire(&run->news);
    spins = load_acquire(&run->spins);
    if (now_ns() - still_since_ns > VAIN_POLLS_END_NS)
        diagnosis_interrupt(
            EXIT_DEADLOCK, "possible deadlock",
            format_string("%s spins on a window that no rank changes, so this run ends here",
                          process_name(run->spinner.process).text));
}

void explore_end_run(void)
{
    if (!search)
        return;
    judge_run();
    search->has_ended = true;
    if (search->first != getpid() && search->failed != getpid())
        _exit(0);
    rerun_is_over();
    for (uint32_t shown; (shown = load_acquire32(&search->shown)) != (uint32_t)getpid();)
        futex_wait(&search->shown, shown);
    if (dup2(real_files[0], STDOUT_FILENO) < 0 || dup2(real_files[1], STDERR_FILENO) < 0)
        _exit(EXIT_LAUNCHER);
    if (search->signal && spoil_job(EXIT_SIGNAL + search->signal, NULL))
        ending.signal = search->signal;
    summary_conclude();
}

void explore_write_json(FILE *file)
{
    if (search)
        summary_write_json(file);
}
