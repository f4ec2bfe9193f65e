/* What a process says when it crashes, or leaves without MPI_Finalize.
 *
 * The handlers are set as the library loads, since a program may crash before MPI_Init, and only
 * for signals that have none: sanitizers, virtual machines and the program itself come first.
 */
#include "instruments/report/last_words.h"

#include "instruments/report/crash.h"
#include "instruments/report/finding.h"
#include "instruments/report/ignored_errors.h"
#include "instruments/report/python.h"
#include "instruments/report/spare_stacks.h"
#include "instruments/report/statement.h"
#include "src/shm/exit_status.h"
#include "src/shm/foreign.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t own_pid;      /* a child made by fork is no rank */
static int exit_code = -1; /* until it is known, which takes glibc's on_exit */
static call_site started_by;

/* By signal. strsignal is not for signal handlers. */
static const char *const crashes[] = {
    [SIGSEGV] = "Segmentation fault", [SIGBUS] = "Bus error", [SIGFPE] = "Floating point exception",
    [SIGILL] = "Illegal instruction", [SIGABRT] = "Aborted",
};

/* Several threads may crash at once, and looking at an overwritten stack may crash again. */
static void report_crash(const siginfo_t *details)
{
    static atomic32 first_thread;
    uint32_t thread = (uint32_t)syscall(SYS_gettid);
    if (compare_swap32(&first_thread, 0, thread)) {
        report_ignored_error();
        struct finding *finding =
            finding_new("crash", "%s was killed by signal %d (%s)", own_name().text,
                        details->si_signo, crashes[details->si_signo]);
        finding->status = EXIT_SIGNAL + details->si_signo;
        finding->is_fatal = true;
        finding_keep(finding);
        explain_crash(finding, details);
    } else if (load_acquire32(&first_thread) != thread) {
        sleep(5); /* the first one ends the process */
    }
    report_if_alone();
    heap_before_exit();
}

static void on_crash(int number, siginfo_t *details, void *context)
{
    (void)context;
    if (getpid() == own_pid)
        report_crash(details);
    /* This is held back until the handler returns, so a core file shows the crash itself. */
    if (signal(number, SIG_DFL) == SIG_ERR || raise(number))
        _exit(EXIT_SIGNAL + number);
}

/* Gives whether the job is about to end. */
static bool answer_for_thread(struct thread_answer *answer)
{
    struct finding here = {0};
    if (!this_thread.call)
        finding_mention_this_thread(&here);
    answer->stack = here.stack;
    store_release32(&answer->is_given, true);
    return !this_thread.call && !answer->job_goes_on;
}

static void on_question(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)context;
    int error = errno;
    if (getpid() == own_pid && self &&
        (details->si_code == QUESTION_FOR_THREAD
             ? answer_for_thread(shared_at((shared_offset)details->si_value.sival_ptr))
             : statement_give_from_handler()))
        sleep(1); /* the end is coming, and a sleep that we have cut short must not go on first */
    errno = error;
}

static void handle_if_free(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_sigaction = handler,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    (void)sigaction(number, &action, NULL); /* if it fails, a crash only lacks its backtrace */
}

__attribute__((constructor)) static void listen_for_crashes(void)
{
    own_pid = getpid();
    spare_stacks_start(on_crash);
    for (int number = 0; number < (int)LENGTH(crashes); number++)
        if (crashes[number])
            handle_if_free(number, on_crash);
}

#ifdef __GLIBC__
static void note_exit_code(int code, void *unused)
{
    (void)unused;
    exit_code = code & 255;
}
#endif

void last_words_prepare(void)
{
    own_pid = getpid();
    started_by = current_site();
    publish_modules();
#ifdef __GLIBC__
    if (on_exit(note_exit_code, NULL))
        die("out of memory");
#endif
    handle_if_free(QUESTION_SIGNAL, on_question);
}

/* The name of the function in libgfortran that the program has called, and that has called exit. */
static const char *fortran_exit_in(const struct stack *stack)
{
    const char *name = NULL;
    for (int i = 0; i < stack->depth; i++) {
        Dl_info symbol;
        if (!(stack->addresses[i] & SITE_IS_TEXT) &&
            dladdr((void *)(stack->addresses[i] - 1), &symbol) && symbol.dli_sname &&
            starts_with(symbol.dli_sname, "_gfortran_"))
            name = symbol.dli_sname + strlen("_gfortran_");
    }
    return name;
}

/* The call that has started MPI, or else one that has opened a session that is still open. */
static call_site unclosed_start(void)
{
    const struct object *world = object_find(MPI_COMM_WORLD, KIND_COMM);
    call_site session = 0;
    for (uint32_t index = 0; index < handle_count; index++)
        if (handle_table[index].kind == KIND_SESSION && handle_table[index].live_handle)
            session = handle_table[index].object->created;
    if (!world && session)
        return session;
    return site_base_id(started_by) == CALL_ID_SESSION_INIT ? 0 : started_by;
}

static void report_early_exit(void)
{
    report_ignored_error();
    call_site start = unclosed_start();
    bool by_session = start && site_base_id(start) == CALL_ID_SESSION_INIT;
    const char *finalize = by_session ? "MPI_Session_finalize" : "MPI_Finalize";
    struct finding *finding = finding_new("early exit", "%s ", own_name().text);
    finding->status = exit_code > 0 ? exit_code : EXIT_MPI_ERROR;
    finding->is_fatal = true;
    finding_keep(finding);
    finding_mention_this_thread(finding);

    const char *fortran = fortran_exit_in(&finding->stack);
    if (fortran && exit_code > 0 && !starts_with(fortran, "stop_") &&
        !starts_with(fortran, "exit_")) {
        APPEND(finding->headline, "was ended by %s, with status %d",
               starts_with(fortran, "error_stop_") ? "ERROR STOP" : "a Fortran runtime error",
               exit_code);
        return;
    }
    APPEND(finding->headline, "exited ");
    if (exit_code > 0)
        APPEND(finding->headline, "with status %d, ", exit_code);
    APPEND(finding->headline, "without calling %s", finalize);
    /* With a status, the program has given up on purpose. */
    if (exit_code > 0)
        return;
    if (start)
        finding_mention(finding, THIS_PROCESS, start, "%s by %s",
                        by_session ? "the session was opened" : "MPI was started",
                        site_info(start)->name);
    APPEND(finding->advice, "Every rank must call %s before %s.", finalize,
           python_is_running ? "its script ends"
           : fortran         ? "a STOP"
                             : "its program ends");
    if (!by_session)
        APPEND(finding->advice, " To end the whole job from one rank, call MPI_Abort.");
}

/* A destructor runs after the program's own exit handlers, which may be what calls MPI_Finalize. */
__attribute__((destructor(1000))) static void look_back(void)
{
    if (!started_by || getpid() != own_pid)
        return;
    uint32_t stage = load_acquire32(&self->stage);
    /* mpiexec always learns the status, so without it the report is better left to mpiexec. */
    if ((stage == STAGE_RUNNING || stage == STAGE_FINALIZING) &&
        (exit_code >= 0 || !job->launcher_pid))
        report_early_exit();
    else if (stage == STAGE_FINALIZED)
        NOTIFY(process_exits);
    if (!latest_finding(self->index) || job->launcher_pid)
        return;
    fflush(NULL);
    report_if_alone();
    if (!exit_code && first_error(self->index))
        _exit(first_error(self->index)->status);
}
