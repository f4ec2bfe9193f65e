/* A bad address is compared with the stack, with the current call's arguments, and with the buffers
 * of pending requests. */
#include "instruments/report/crash.h"

#include "instruments/report/finding.h"
#include "instruments/report/overrun.h"
#include "instruments/report/python.h"
#include "instruments/report/spare_stacks.h"
#include "src/base/settings.h"
#include "src/p2p/history.h"
#include "src/type/op.h"

#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096
#define LARGEST_FRAME (UINT64_C(1) << 36)
#define LARGEST_STACK (UINT64_C(1) << 26) /* but for a few programs */
#define SHORT_FUNCTION 32
#define MEBIBYTE (1024 * 1024)

/* A copy may touch any of a buffer's first bytes first. */
#define FIRST_BYTES 64

/* ---- The stack ---- */

static bool is_in_stack(uintptr_t address, uintptr_t stack_pointer)
{
    return stack_pointer && address + PAGE >= stack_pointer && address < stack_top &&
           stack_top - stack_pointer < LARGEST_FRAME;
}

static bool is_recursing(const struct stack *stack)
{
    int repeats = 0;
    for (int i = 0; i < stack->depth; i++)
        repeats += stack->addresses[i] == stack->addresses[stack->depth / 2];
    return repeats > 2;
}

static void explain_overflow(struct finding *finding, uintptr_t stack_pointer)
{
    bool is_main = syscall(SYS_gettid) == getpid();
    APPEND(finding->explanation, "%s ran out of stack.", is_main ? "It" : "A thread");
    if (is_recursing(&finding->stack)) {
        APPEND(finding->advice, "Look for recursion that is endless, or too deep.");
        return;
    }
    if (stack_top - stack_pointer >= MEBIBYTE)
        APPEND(finding->explanation, " Its local variables take at least %zu MiB.",
               (stack_top - stack_pointer) / MEBIBYTE);
    if (!python_is_running)
        APPEND(finding->advice,
               "Take a large %s array from the heap instead (malloc, std::vector or allocatable), "
               "or %s.",
               is_main ? "local" : "local or private",
               is_main ? "raise ulimit -s"
                       : "give threads larger stacks; for OpenMP, set OMP_STACKSIZE");
}

/* ---- MPI's buffers ---- */

/* Any MPI call may move the data of an earlier, nonblocking one. */
static bool blame_request(struct finding *finding, uintptr_t address)
{
    for (uint32_t index = 0; index < handle_count; index++) {
        const struct request *request = (struct request *)handle_table[index].object;
        if (handle_table[index].kind != KIND_REQUEST || !request->object.references ||
            !request->active || !request->kind->has_transfer ||
            request->object.created == current_site())
            continue;
        const struct buffer *buffer = &request->transfer.buffer;
        MPI_Count lowest = 0, span = buffer_span(buffer, &lowest);
        if (address - (uintptr_t)buffer->base - (uintptr_t)lowest >= (uintptr_t)span)
            continue;
        finding_mention(finding, THIS_PROCESS, request->object.created,
                        "the address is in the buffer of %s",
                        describe_transfer(&request->transfer, request->object.created).text);
        APPEND(finding->advice, "A nonblocking call's buffer must be as large as its count says, "
                                "and must not be freed before MPI_Wait.");
        return true;
    }
    return false;
}

/* The most that the count and the datatype after a buffer can describe. */
static uintptr_t reach_of(const struct call *call, int position)
{
    const struct comm *comm = argument_of_kind(call, PARAMETER_COMM);
    bool has_shares = comm && site_info(call->site)->flags & CALL_COLLECTIVE;
    double items = has_shares ? comm->context.size : 1;
    for (int i = position + 1; i < site_info(call->site)->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        if (parameter->kind != PARAMETER_BUFFER && parameter->is_array)
            return LARGEST_FRAME;
        if (parameter->kind == PARAMETER_COUNT)
            items *= (double)MAX(call->arguments[i].number, 0);
        if (parameter->kind != PARAMETER_DATATYPE)
            continue;
        const struct type *type = object_find(call->arguments[i].pointer, KIND_DATATYPE);
        double item = type ? (double)MAX(type->extent, type->size) : 0;
        return (uintptr_t)MIN(items * item, (double)LARGEST_FRAME);
    }
    return 0;
}

/* The position of the nearest argument that reaches the address, or -1. */
static int argument_at(const struct call *call, uintptr_t address)
{
    int found = -1;
    uintptr_t nearest = UINTPTR_MAX;
    for (int i = 0; i < site_info(call->site)->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        uintptr_t base = (uintptr_t)call->arguments[i].pointer, reach = 0;
        if (parameter->kind == PARAMETER_BUFFER)
            reach = reach_of(call, i);
        else if (parameter->is_written || parameter->is_array)
            reach = FIRST_BYTES;
        if (base > (uintptr_t)MPI_IN_PLACE && address - base < MIN(reach, nearest)) {
            found = i;
            nearest = address - base;
        }
    }
    return found;
}

static bool blame_argument(struct finding *finding, const struct call *call, uintptr_t address)
{
    int position = argument_at(call, address);
    if (position < 0)
        return false;
    const struct parameter *parameter = call_parameter(call, position);
    uintptr_t base = (uintptr_t)call->arguments[position].pointer;
    if (address - base < FIRST_BYTES || base < PAGE) {
        APPEND(finding->explanation,
               " The argument %s is %#zx, where there is no memory that the call may use.",
               parameter->name, base);
        APPEND(finding->advice, "Pass the address of a variable, or of memory that this rank has "
                                "allocated and not yet freed.");
    } else {
        APPEND(finding->explanation,
               " That is %zu bytes into the argument %s, so its count and datatype reach past the "
               "memory that is there.",
               address - base, parameter->name);
        APPEND(finding->advice, "Check that it is allocated on this rank, and is large enough.");
    }
    return true;
}

static void explain_crash_in_call(struct finding *finding, const struct call *call,
                                  uintptr_t address)
{
    const struct op *op = argument_of_kind(call, PARAMETER_OP);
    if (op && !object_is_predefined(&op->object))
        APPEND(finding->advice, "The crash was inside this call, or in its operator's function.");
    else if (!address ||
             (!blame_request(finding, address) && !blame_argument(finding, call, address)))
        APPEND(finding->advice, "The crash was inside an MPI call. Check that each buffer is "
                                "allocated on this rank, and is as large as its count says.");
    if (!settings.check)
        APPEND(finding->advice, " With mpiexec --check, buffers are compared with their counts.");
}

static const char *overrun_advice(void)
{
    for (size_t i = 0; i < LENGTH(history.filled) && !settings.check && !python_is_running; i++)
        if (history.filled[i].bytes)
            return "If an earlier MPI call has written past a buffer, mpiexec --check finds that.";
    return "";
}

static void explain_bad_address(struct finding *finding, const siginfo_t *details)
{
    /* Of an address that no process could have, the kernel tells nothing. */
    bool is_known = details->si_code == SEGV_MAPERR || details->si_code == SEGV_ACCERR;
    uintptr_t address = is_known ? (uintptr_t)details->si_addr : 0;
    if (is_known && address < PAGE &&
        !(this_thread.call && argument_at(this_thread.call, address) >= 0))
        APPEND(finding->explanation, "It used a null pointer (address %#zx).", address);
    else if (is_known)
        APPEND(finding->explanation, "It used the address %#zx, which it may not.", address);
    if (this_thread.call)
        explain_crash_in_call(finding, this_thread.call, address);
    else if (python_is_running)
        APPEND(finding->advice, "The crash was in native code that Python called. Check the "
                                "pointers, sizes and dtypes that it is given.");
    else
        APPEND(finding->advice,
               "Compiling with -fsanitize=address usually finds the first bad access.%s%s",
               *overrun_advice() ? " " : "", overrun_advice());
}

/* The compiler's check of a function's frame calls this. */
extern void __stack_chk_fail(void) __attribute__((weak)); // NOLINT(bugprone-reserved-identifier)

static bool is_overwritten(const struct stack *stack)
{
    for (int i = 0; i < stack->depth && __stack_chk_fail; i++)
        if (stack->addresses[i] - (uintptr_t)__stack_chk_fail <= SHORT_FUNCTION)
            return true;
    return false;
}

static void explain_lost_stack(struct finding *finding)
{
    const struct filled_buffer *largest = NULL;
    for (size_t i = 0; i < LENGTH(history.filled); i++)
        if (stack_top - (uintptr_t)history.filled[i].base < LARGEST_STACK &&
            history.filled[i].bytes > (largest ? largest->bytes : 0))
            largest = &history.filled[i];
    APPEND(finding->explanation, "Its stack may have been overwritten.");
    if (largest && stack_top)
        APPEND(finding->explanation,
               " The most that MPI has received into a local variable is %zu bytes, in %s (%s).",
               largest->bytes, site_info(largest->site)->name,
               place_phrase(self->index, largest->site).text);
    APPEND(finding->advice, "%s", overrun_advice());
}

static void explain_signal(struct finding *finding, const siginfo_t *details,
                           uintptr_t stack_pointer)
{
    /* Other codes are those of a signal that somebody has sent. */
    bool is_fault = details->si_signo == SIGSEGV && details->si_code > 0;
    if (is_fault && is_in_stack((uintptr_t)details->si_addr, stack_pointer))
        explain_overflow(finding, stack_pointer);
    else if (is_fault)
        explain_bad_address(finding, details);
    else if (details->si_signo == SIGFPE && details->si_code == FPE_INTDIV)
        APPEND(finding->explanation, "It divided an integer by zero.");
}

/* What has overwritten the program's memory may have reached the library's, or the stack. So the
 * steps that a second crash may cut short come last. */
void explain_crash(struct finding *finding, const siginfo_t *details)
{
    if (heap_is_damaged()) {
        explain_overrun(finding);
        if (this_thread.call)
            finding_mention(finding, THIS_PROCESS, current_site(), "the crash was in %s",
                            site_info(current_site())->name);
        else if (!finding->mention_count)
            finding_mention_this_thread(finding);
        return;
    }
    explain_lost_stack(finding);
    uintptr_t stack_pointer = finding_mention_this_thread(finding);
    if (!this_thread.call && is_overwritten(&finding->stack))
        return;
    finding->explanation[0] = finding->advice[0] = '\0';
    explain_signal(finding, details, stack_pointer);
}
