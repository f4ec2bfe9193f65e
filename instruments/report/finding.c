/* Findings and their stacks, on their way to mpiexec.
 * Signal handlers use this file, so it calls no malloc and takes no lock of the library's. */
#include "instruments/report/finding.h"

#include "instruments/report/debugging.h"
#include "instruments/report/ignorable.h"
#include "instruments/report/python_places.h"
#include "src/base/settings.h"
#include "src/shm/exit_status.h"
#include "src/shm/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

/* ---- Stacks ---- */

struct unwinding {
    struct stack *stack;
    uint64_t after; /* only the callers of this frame count; 0 once it has been passed */
    uintptr_t interrupted_at;
    bool wants_one;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *argument)
{
    struct unwinding *unwinding = argument;
    struct stack *stack = unwinding->stack;
    int interrupted;
    uint64_t address = _Unwind_GetIPInfo(frame, &interrupted);
    if (interrupted && !unwinding->interrupted_at) {
        /* All before this frame was the signal's handler. */
        unwinding->interrupted_at = _Unwind_GetCFA(frame);
        stack->depth = 0;
    }
    if (!unwinding->after)
        stack->addresses[stack->depth++] = address + (interrupted != 0);
    else if (address == unwinding->after)
        unwinding->after = 0;
    return stack->depth < (unwinding->wants_one ? 1 : (int)LENGTH(stack->addresses))
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

static uintptr_t take_stack(struct stack *stack, call_site after)
{
    struct unwinding unwinding = {stack, .after = site_address(after)};
    if (!(after & SITE_IS_TEXT))
        _Unwind_Backtrace(add_frame, &unwinding);
    else if (after & SITE_IS_PYTHON && python_add_own_frames(stack) && stack->depth)
        memmove(stack->addresses, stack->addresses + 1, --stack->depth * sizeof *stack->addresses);
    return unwinding.interrupted_at;
}

uint64_t caller_of_this_call(void)
{
    struct stack stack = {0};
    if (!(current_site() & SITE_IS_TEXT))
        _Unwind_Backtrace(add_frame, &(struct unwinding){&stack, site_address(current_site()),
                                                         .wants_one = true});
    return stack.addresses[0];
}

/* ---- Findings ---- */

struct phrase own_name(void)
{
    job_join();
    return process_name(self->index);
}

struct finding *finding_new(const char *kind, const char *headline, ...)
{
    job_join();
    publish_modules();
    char text[sizeof((struct finding *)NULL)->headline];
    va_list arguments;
    va_start(arguments, headline);
    vsnprintf(text, sizeof text, headline, arguments);
    va_end(arguments);

    shared_offset block = shared_allocate(sizeof(struct finding));
    if (!block)
        die("%s: %s", kind, text);
    struct finding *finding = shared_at(block);
    finding->found_ns = now_ns();
    finding->program_ns = program_time_ns();
    finding->status = EXIT_CHECK_FINDING;
    APPEND(finding->kind, "%s", kind);
    APPEND(finding->headline, "%s", text);
    finding->draft = block;
    store_relaxed(&finding->times, 1);
    return finding;
}

void finding_keep(struct finding *finding)
{
    shared_offset block = finding->draft;
    if (!block)
        return;
    finding->draft = 0;
    do
        finding->next = load_acquire(&note_of_process(self)->findings);
    while (!compare_swap(&note_of_process(self)->findings, finding->next, block));
    if (finding->lacks_callers &&
        (!this_thread.call || finding->mentions[0].site == current_site()))
        take_stack(&finding->stack, finding->mentions[0].site);
}

void finding_mention(struct finding *finding, int process, call_site site, const char *text, ...)
{
    if (finding->mention_count == LENGTH(finding->mentions))
        return;
    struct mention *mention = &finding->mentions[finding->mention_count++];
    mention->process = process == THIS_PROCESS ? self->index : process;
    mention->site = site;
    va_list arguments;
    va_start(arguments, text);
    vsnprintf(mention->text, sizeof mention->text, text, arguments);
    va_end(arguments);
}

void finding_mention_this_call(struct finding *finding, const char *label)
{
    const struct call *call = this_thread.call;
    finding_mention(finding, THIS_PROCESS, call->site, "%s%s%s", label, *label ? " " : "",
                    describe_call(call).text);
    if (finding->mention_count > 1)
        return;
    /* Unwinding is slow, and a draft may be the millionth of its line. */
    finding->lacks_callers = finding->draft;
    if (!finding->lacks_callers)
        take_stack(&finding->stack, call->site);
    /* Python would print it only after the clean-up, which may be what never ends. */
    struct phrase exception;
    call_site raised = python_handled_exception(&exception);
    if (raised)
        finding_mention(finding, THIS_PROCESS, raised, "while it handles %s, raised here",
                        exception.text);
}

uintptr_t finding_mention_this_thread(struct finding *finding)
{
    if (this_thread.call) {
        finding_mention_this_call(finding, "");
        return 0;
    }
    finding_mention(finding, THIS_PROCESS, 0, "%s", "");
    uintptr_t interrupted_at = take_stack(&finding->stack, 0);
    if (!python_add_own_frames(&finding->stack) && python_main_place())
        finding_mention(finding, THIS_PROCESS, python_main_place(), "the main thread was here");
    return interrupted_at;
}

void report_if_alone(void)
{
    if (job->launcher_pid)
        return;
    char *path = find_launcher(), file[16];
    snprintf(file, sizeof file, "%d", heap_descriptor());
    /* Unlike fork, this runs none of the program's handlers. */
    pid_t reporter = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (reporter == 0 && fcntl(heap_descriptor(), F_SETFD, 0) == 0)
        execvp(path, (char *[]){path, "--explain", file, NULL});
    if (reporter <= 0) {
        const struct finding *finding = latest_finding(self->index);
        dprintf(STDERR_FILENO, "Chalk MPI: %s\nA full report needs %s: %s\n",
                finding ? finding->headline : "deadlock", path, strerror(errno));
    }
    if (reporter == 0)
        _exit(EXIT_NOT_FOUND);
    while (reporter > 0 && waitpid(reporter, NULL, 0) < 0 && errno == EINTR)
        continue;
}

void finding_end_job(struct finding *finding)
{
    finding->is_fatal = true;
    finding_keep(finding);
    fflush(NULL);
    if (is_in_debugger()) {
        /* The debugger takes over while the mistake is still on the stack. */
        dprintf(STDERR_FILENO, "Chalk MPI: %s: %s\n", finding->kind, finding->headline);
        raise(SIGTRAP);
    }
    report_if_alone();
    job_abort(finding->status);
}

/* ---- What the user has asked for: --ignore, --ignore-in, --keep-going and --strict ---- */

static const char *ignored_kinds;

static const char *list_in(const char *variable)
{
    const char *list = getenv(variable);
    return list && *list ? list : NULL;
}

static bool is_exempt(call_site site)
{
    return is_in_ignored_library(THIS_PROCESS, site);
}

void findings_prepare(void)
{
    ignored_kinds = list_in(IGNORED_KINDS);
    char *problem = refuse_unknown_kinds(ignored_kinds);
    if (problem)
        die(IGNORED_KINDS ": %s", problem);
    const char *libraries = list_in(IGNORED_LIBRARIES);
    if (libraries) {
        ignore_libraries(libraries);
        policies.is_exempt = is_exempt;
    }
}

static bool is_ignored(const struct finding *finding)
{
    const struct finding_kind *kind = kind_named(finding->kind);
    ASSERT(kind); /* it needs a row in ignorable.c */
    if (!kind)
        return false;
    if (lists_kind(ignored_kinds, kind))
        return true;
    for (int i = 0; i < (kind->blames_all_calls ? finding->mention_count : 1); i++) {
        const struct mention *mention = &finding->mentions[i];
        if ((i == 0 || site_call_id(mention->site)) &&
            !is_in_ignored_library(mention->process, mention->site))
            return false;
    }
    return finding->mention_count;
}

static bool is_repeat(const struct finding *finding, const struct finding *earlier)
{
    for (int i = 0; i < finding->mention_count; i++)
        if (finding->mentions[i].site != earlier->mentions[i].site)
            return false;
    /* Outside a call, only the stack tells where it is. */
    return finding->mention_count == earlier->mention_count && finding->status == earlier->status &&
           kind_named(finding->kind) == kind_named(earlier->kind) &&
           (finding->mentions[0].site || memcmp(finding->stack.addresses, earlier->stack.addresses,
                                                sizeof finding->stack.addresses) == 0);
}

void finding_discard(struct finding *finding)
{
    shared_free(finding->draft, sizeof *finding);
}

/* Keeps a draft, unless it is ignored or only repeats an earlier finding. Then it is freed. */
static bool admit(struct finding *finding)
{
    if (!finding->draft)
        return true;
    if (!is_ignored(finding)) {
        struct finding *earlier = latest_finding(self->index);
        while (earlier && !is_repeat(finding, earlier))
            earlier = finding_before(earlier);
        if (!earlier) {
            finding_keep(finding);
            return true;
        }
        fetch_add(&earlier->times, 1);
    }
    finding_discard(finding);
    return false;
}

void finding_raise(struct finding *finding)
{
    if (settings.keep_going || (finding->draft && is_ignored(finding)))
        admit(finding);
    else
        finding_end_job(finding);
}

bool finding_defer(struct finding *finding)
{
    return admit(finding) && !settings.keep_going;
}

void finding_warn(struct finding *finding)
{
    if (!settings.strict)
        finding->status = 0;
    admit(finding);
}
