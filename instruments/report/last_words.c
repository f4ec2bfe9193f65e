/* What a process says when it crashes, or leaves without MPI_Finalize.
 *
 * The handlers are set as the library loads, since a program may crash before MPI_Init, and only
 * for signals that have none: sanitizers, virtual machines and the program itself come first.
 */
#include "instruments/report/last_words.h"

#include "instruments/report/finding.h"
#include "instruments/report/python.h"
#include "instruments/report/statement.h"
#include "src/p2p/request.h"
#include "src/shm/exit_status.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAGE 4096
#define LARGEST_FRAME (UINT64_C(1) << 36)

static pid_t own_pid; /* a child made by fork is no rank */
static uintptr_t stack_top;
static int exit_code = -1; /* until it is known, which takes glibc's on_exit */
static call_site started_by;

/* By signal. strsignal is not for signal handlers. */
static const char *const crashes[] = {
    [SIGSEGV] = "Segmentation fault", [SIGBUS] = "Bus error", [SIGFPE] = "Floating point exception",
    [SIGILL] = "Illegal instruction", [SIGABRT] = "Aborted",
};

/* Any MPI call may move the data of an earlier, nonblocking one. */
static bool blame_request(struct finding *finding, uintptr_t address)
{
    for (uint32_t index = 0; index < handle_count; index++) {
        const struct request *request = (struct request *)handle_table[index].object;
        if (handle_table[index].kind != KIND_REQUEST || !request->object.references ||
            !request->active || !request->kind->has_transfer)
            continue;
        const struct buffer *buffer = &request->transfer.buffer;
        MPI_Count lowest = 0, span = buffer_span(buffer, &lowest);
        if (address - (uintptr_t)buffer->base - (uintptr_t)lowest >= (uintptr_t)span)
            continue;
        finding_mention(finding, THIS_PROCESS, request->object.created,
                        "the address is in the buffer of %s",
                        describe_transfer(&request->transfer, request->object.created).text);
        APPEND(finding->advice,
               "A nonblocking call's buffer must be as large as its count says, and "
               "must not be freed before MPI_Wait. ");
        return true;
    }
    return false;
}

static void explain_bad_address(struct finding *finding, uintptr_t address, uintptr_t stack_pointer)
{
    if (address + PAGE >= stack_pointer && address < stack_top &&
        stack_top - stack_pointer < LARGEST_FRAME) {
        APPEND(finding->explanation, "it ran out of stack.");
        APPEND(finding->advice, "Look for endless recursion%s.",
               python_is_running
                   ? ""
                   : ", or for a large local array: take its memory from malloc instead");
        return;
    }
    if (address < PAGE)
        APPEND(finding->explanation, "it used a null pointer (address %#zx).", address);
    else
        APPEND(finding->explanation, "it used the address %#zx, which it may not.", address);
    if (this_thread.call && !blame_request(finding, address))
        APPEND(finding->advice,
               "The crash was inside an MPI call, so a buffer is probably not allocated on this "
               "rank, or is smaller than its count says. ");
    if (!python_is_running)
        APPEND(finding->advice,
               "Compiling with -fsanitize=address usually finds the first bad access.");
    else if (!this_thread.call)
        APPEND(finding->advice, "The crash was in native code that Python called. Check the "
                                "pointers, sizes and dtypes that it is given.");
}

static void on_crash(int number, siginfo_t *details, void *context)
{
    (void)context;
    if (getpid() == own_pid) {
        struct finding *finding = finding_new("crash", "%s was killed by signal %d (%s)",
                                              own_name().text, number, crashes[number]);
        finding->status = EXIT_SIGNAL + number;
        finding->is_fatal = true;
        finding_keep(finding);
        uintptr_t stack_pointer = finding_mention_this_thread(finding);
        if (number == SIGSEGV &&
            (details->si_code == SEGV_MAPERR || details->si_code == SEGV_ACCERR))
            explain_bad_address(finding, (uintptr_t)details->si_addr, stack_pointer);
        else if (number == SIGFPE && details->si_code == FPE_INTDIV)
            APPEND(finding->explanation, "it divided an integer by zero.");
        report_if_alone();
        heap_before_exit();
    }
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
    static char spare_stack[64 * 1024]; /* for when the stack is what ran out */
    stack_t stack;
    own_pid = getpid();
    stack_top = (uintptr_t)__builtin_frame_address(0);
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        (void)sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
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

static void report_early_exit(void)
{
    bool by_session = site_call_id(started_by) == CALL_ID_SESSION_INIT;
    const char *finalize = by_session ? "MPI_Session_finalize" : "MPI_Finalize";
    struct finding *finding = finding_new("early exit", "%s exited ", own_name().text);
    if (exit_code > 0)
        APPEND(finding->headline, "with status %d, ", exit_code);
    APPEND(finding->headline, "without calling %s", finalize);
    finding->status = exit_code > 0 ? exit_code : EXIT_MPI_ERROR;
    finding->is_fatal = true;
    finding_keep(finding);
    finding_mention_this_thread(finding);
    finding_mention(finding, THIS_PROCESS, started_by, "MPI was started by %s",
                    site_info(started_by)->name);
    APPEND(finding->advice,
           "Every rank must call %s before %s. To end the whole job from one rank, call MPI_Abort.",
           finalize, python_is_running ? "its script ends" : "it returns from main or calls exit");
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
