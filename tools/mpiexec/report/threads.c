/* Asks threads where they are, and proves that a rank's threads wait only for each other. */
#include "tools/mpiexec/report/threads.h"

#include "instruments/report/thread_census.h"
#include "src/shm/doorbell.h"
#include "src/shm/procfs.h"
#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/report/heart.h"
#include "tools/mpiexec/report/source.h"
#include "tools/mpiexec/report/whereabouts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THREADS_ASKED 256
#define ANSWERS_NS UINT64_C(500000000)
#define PLACES_SHOWN 8
#define LOOK_INTERVAL_NS UINT64_C(500000000)

/* 0 unless it is in MPI, and /proc has it under that number. */
static pid_t pid_of(int process)
{
    const struct process *rank = process_at(process);
    return ranks[process].running && !rank->foreign_pid &&
                   load_acquire32(&rank->stage) == STAGE_RUNNING
               ? (pid_t)load_acquire32(&rank->pid)
               : 0;
}

static struct phrase folder_of(int process)
{
    struct phrase folder = {""};
    APPEND(folder.text, "%d", pid_of(process));
    return folder;
}

/* ---- Where they are ---- */

struct inquiry {
    int count;
    struct {
        int process;
        const struct thread_answer *answer;
    } at[THREADS_ASKED];
};

static bool may_be_asked(int process, int thread, bool job_goes_on)
{
    char *status = read_about_thread(folder_of(process).text, thread, "status");
    uint64_t blocked = 0;
    read_field(status, "\nSigBlk:", 16, &blocked);
    bool runs = status && strstr(status, "\nState:\tR");
    free(status);
    struct census census = {0};
    return !(blocked & SIGNAL_BIT(QUESTION_SIGNAL)) &&
           (!job_goes_on || runs ||
            (census_add(&census, folder_of(process).text, thread, NULL) && !census.open &&
             !census.timed));
}

static void ask(struct inquiry *inquiry, int process, int thread, bool job_goes_on)
{
    shared_offset block = shared_allocate(sizeof(struct thread_answer));
    if (!block)
        return;
    struct thread_answer *answer = shared_at(block);
    answer->job_goes_on = job_goes_on;
    siginfo_t question = {.si_signo = QUESTION_SIGNAL, .si_code = QUESTION_FOR_THREAD};
    question.si_value.sival_ptr = (void *)block;
    if (syscall(SYS_rt_tgsigqueueinfo, pid_of(process), thread, QUESTION_SIGNAL, &question))
        return;
    inquiry->at[inquiry->count].process = process;
    inquiry->at[inquiry->count++].answer = answer;
}

/* The threads of Python and Java have no lines in their stacks. */
static void ask_threads_of(struct inquiry *inquiry, int process, bool job_goes_on)
{
    const struct statement *statement = statement_of(process);
    if (!pid_of(process) || !statement || statement->account.mentions[0].site & SITE_IS_TEXT)
        return;
    /* A statement that names no call is the main thread's. */
    pid_t has_answered = statement->account.mentions[0].site ? 0 : pid_of(process);
    struct thread_list threads = list_threads(pid_of(process));
    for (int i = 0; threads.count > 1 && i < threads.count && inquiry->count < THREADS_ASKED; i++)
        if (threads.ids[i] != has_answered && may_be_asked(process, threads.ids[i], job_goes_on))
            ask(inquiry, process, threads.ids[i], job_goes_on);
    free(threads.ids);
}

/* GCC gives the barrier at the end of a single, for or sections construct the line of whatever code
 * lies before it. */
static bool has_borrowed_line(const struct place *place)
{
    char *text = source_line(place);
    bool is_borrowed = text && !strcasestr(text, "omp ") && !strcasestr(text, "omp_");
    free(text);
    return is_borrowed;
}

/* Threads at one place share a row. Gives the place if it is a call of OpenMP's. */
static const struct place *add_thread(struct rows *rows, int process, const struct stack *stack)
{
    const struct place *callee;
    const struct place *place = innermost_line(process, stack, &callee);
    if (!place)
        return NULL;
    static const struct place nowhere = {.text = ""};
    bool lacks_line = is_in_openmp(callee) && has_borrowed_line(place);
    char *text = lacks_line
                     ? format_string("another thread is at the end of an OpenMP construct in %s",
                                     basename(place->file))
                 : is_in_openmp(callee) ? format_string("another thread is here, inside OpenMP")
                 : callee && callee->function && callee->function[0] != '_'
                     ? format_string("another thread is here, inside %s", callee->function)
                     : format_string("another thread is here");
    place = lacks_line ? &nowhere : place;
    struct row *row = rows->at;
    while (row && row < rows->at + rows->count &&
           (strcmp(row->place->text, place->text) != 0 || strcmp(row->text, text) != 0))
        row++;
    if (row && row < rows->at + rows->count) {
        process_set_add(row->ranks, process);
        free(text);
    } else if (rows->count < PLACES_SHOWN) {
        rows_add_place(rows, process, place, text);
    } else {
        free(text);
        return NULL;
    }
    return is_in_openmp(callee) ? place : NULL;
}

void add_other_threads(struct report *report, bool job_goes_on)
{
    struct inquiry inquiry = {0};
    for (int process = 0; process < rank_count; process++)
        ask_threads_of(&inquiry, process, job_goes_on);
    uint64_t deadline = now_ns() + ANSWERS_NS;
    struct rows rows = {0};
    const struct place *held = NULL;
    int held_process = 0;
    for (int i = 0; i < inquiry.count; i++) {
        int process = inquiry.at[i].process;
        const struct thread_answer *answer = inquiry.at[i].answer;
        while (!load_acquire32(&answer->is_given) && now_ns() < deadline)
            usleep(500);
        const struct place *place =
            load_acquire32(&answer->is_given) ? add_thread(&rows, process, &answer->stack) : NULL;
        if (place && !held && statement_of(process) && statement_of(process)->obstacle) {
            held = place;
            held_process = process;
        }
    }
    rows_move(&report->rows, rows);
    if (!held)
        return;
    ADD_SENTENCE(
        report->explanation,
        "While one thread of %s waits in MPI, another is inside OpenMP%s%s. If that is a "
        "barrier of their team, or a critical section that the first one is in, it cannot go on.",
        process_name(held_process).text, *held->text ? " at " : "", held->text);
}

/* ---- Ranks whose threads are all stuck outside MPI ---- */

static bool take_census(int process, struct thread_list threads, struct census *census)
{
    *census = (struct census){0};
    bool all_stuck = threads.count && count_threads(folder_of(process).text) == threads.count;
    for (int i = 0; all_stuck && i < threads.count; i++)
        all_stuck = census_add(census, folder_of(process).text, threads.ids[i], NULL) &&
                    !census->open && !census->timed;
    return all_stuck;
}

static bool may_have_child(int process, struct thread_list threads)
{
    bool any = false;
    for (int i = 0; i < threads.count && !any; i++) {
        char *children = read_about_thread(folder_of(process).text, threads.ids[i], "children");
        any = !children || *children;
        free(children);
    }
    return any;
}

static bool is_frozen(int process)
{
    if (!pid_of(process) || tracer_of(pid_of(process)))
        return false;
    struct thread_list threads = list_threads(pid_of(process));
    struct census first, later;
    bool frozen = take_census(process, threads, &first) &&
                  !handler_may_run(folder_of(process).text, may_have_child(process, threads), 0);
    for (int pass = 1; frozen && pass < CENSUS_PASSES; pass++)
        frozen = take_census(process, threads, &later) && later.switches == first.switches;
    free(threads.ids);
    return frozen;
}

/* A frozen rank stays so. The others may still have work to do, or output to give. */
static bool find_frozen(struct process_set *frozen)
{
    static uint64_t next_look_ns, last_doorbells;
    if (now_ns() < next_look_ns)
        return false;
    next_look_ns = now_ns() + LOOK_INTERVAL_NS;
    uint64_t doorbells = 1, earlier = last_doorbells;
    last_doorbells = 0;
    for (int process = 0; process < rank_count; process++) {
        uint32_t doorbell = load_acquire32(&process_at(process)->doorbell);
        doorbells += doorbell;
        if (!ranks[process].running || doorbell_state(doorbell) == ASLEEP)
            continue;
        if (!is_frozen(process))
            return false;
        process_set_add(frozen, process);
    }
    last_doorbells = doorbells;
    return count_ranks(frozen) && doorbells == earlier;
}

struct report *explain_frozen_ranks(void)
{
    struct process_set frozen = {0};
    if (!find_frozen(&frozen))
        return NULL;
    struct report *report =
        report_new("deadlock", format_string("every thread of %s waits for ever, outside MPI",
                                             name_ranks(&frozen).text));
    report->ranks = frozen;
    EACH_RANK (process, &frozen)
        if (!report->has_subject)
            report_set_subject(report, process, 0, program_time_ns());
    question_everyone();
    add_whereabouts(report);
    ADD_SENTENCE(report->explanation, "Each waits for something that only another thread of its "
                                      "rank could end, such as a lock, a barrier or a join.");
    add_other_threads(report, false);
    return report;
}
