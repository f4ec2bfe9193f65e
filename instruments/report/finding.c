/* Findings, stacks and the list of loaded files, on their way to mpiexec.
 * Signal handlers use this file, so it calls no malloc and takes no lock of the library's. */
#include "instruments/report/finding.h"

#include "instruments/report/debugging.h"
#include "instruments/report/python_places.h"
#include "src/shm/cleanup.h"
#include "src/shm/exit_status.h"
#include "src/shm/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

/* ---- Loaded files ---- */

struct survey {
    int count;
    size_t bytes;             /* of the paths, or of the list so far */
    struct module_list *list; /* null while counting */
    int capacity;
    size_t capacity_bytes;
};

static const char *path_of(const struct dl_phdr_info *file, char path[PATH_MAX])
{
    if (file->dlpi_name[0] == '/')
        return file->dlpi_name;
    if (file->dlpi_name[0])
        return strchr(file->dlpi_name, '/') ? realpath(file->dlpi_name, path) : NULL;
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[MAX(length, 0)] = '\0';
    return path;
}

static int survey_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    (void)size;
    struct survey *survey = argument;
    char room[PATH_MAX];
    const char *path = path_of(file, room);
    if (!path)
        return false;
    size_t path_bytes = strlen(path) + 1;
    if (survey->list) {
        /* Another thread may have loaded a file since they were counted. */
        if (survey->count == survey->capacity ||
            survey->bytes + path_bytes > survey->capacity_bytes)
            return true;
        struct module module = {
            .start = UINT64_MAX, .bias = file->dlpi_addr, .path = survey->bytes};
        for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
             part++) {
            if (part->p_type == PT_LOAD) {
                module.start = MIN(module.start, module.bias + part->p_vaddr);
                module.end = MAX(module.end, module.bias + part->p_vaddr + part->p_memsz);
            }
        }
        memcpy((char *)survey->list + module.path, path, path_bytes);
        survey->list->modules[survey->list->count++] = module;
    }
    survey->count++;
    survey->bytes += path_bytes;
    return false;
}

static int count_loads(struct dl_phdr_info *file, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = file->dlpi_adds;
    return true;
}

void publish_modules(void)
{
    static unsigned long long published_loads;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == published_loads)
        return;
    published_loads = loads;

    struct survey sizes = {0};
    dl_iterate_phdr(survey_file, &sizes);
    size_t paths_at = sizeof(struct module_list) + sizes.count * sizeof(struct module);
    shared_offset block = shared_allocate(paths_at + sizes.bytes);
    if (!block)
        return;
    dl_iterate_phdr(survey_file, &(struct survey){.bytes = paths_at,
                                                  .list = shared_at(block),
                                                  .capacity = sizes.count,
                                                  .capacity_bytes = paths_at + sizes.bytes});
    cleanup_add(self->world, block, paths_at + sizes.bytes, ONCE_FORGOTTEN);
    store_release(&note_of_process(self)->modules, block);
}

/* ---- Stacks ---- */

struct unwinding {
    struct stack *stack;
    uint64_t after; /* only the callers of this frame count; 0 once it has been passed */
    uintptr_t interrupted_at;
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
    return stack->depth < (int)LENGTH(stack->addresses) ? _URC_NO_REASON : _URC_END_OF_STACK;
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
    do
        finding->next = load_acquire(&note_of_process(self)->findings);
    while (!compare_swap(&note_of_process(self)->findings, finding->next, block));
    return finding;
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
        shared_offset latest = load_acquire(&note_of_process(self)->findings);
        const struct finding *finding = latest ? shared_at(latest) : NULL;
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
    fflush(NULL);
    if (is_in_debugger()) {
        /* The debugger takes over while the mistake is still on the stack. */
        dprintf(STDERR_FILENO, "Chalk MPI: %s: %s\n", finding->kind, finding->headline);
        raise(SIGTRAP);
    }
    report_if_alone();
    job_abort(finding->status);
}

void finding_raise(struct finding *finding)
{
    finding_end_job(finding);
}

void finding_warn(struct finding *finding)
{
    (void)finding;
}
