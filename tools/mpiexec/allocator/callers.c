/* Takes the stacks of allocations, and keeps each different one once. */
#include "tools/mpiexec/allocator/callers.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <unwind.h>

/* Unwinding takes microseconds, so only the first small blocks get a stack. */
#define SMALL_BYTES 4096
#define SMALL_STACKS 20000

#define STACKS 8192
#define PROBES 8

static struct callers stacks[STACKS];
static struct {
    uintptr_t start, bytes;
} runtimes[4];
static size_t runtime_count;
static atomic_int small_stacks;

static int note_runtime(struct dl_phdr_info *file, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!strstr(file->dlpi_name, "/libstdc++.") && !strstr(file->dlpi_name, "/libc++") &&
        !strstr(file->dlpi_name, "/libgfortran"))
        return false;
    const ElfW(Phdr) *part = file->dlpi_phdr;
    for (; part < file->dlpi_phdr + file->dlpi_phnum && runtime_count < LENGTH(runtimes); part++) {
        if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
            runtimes[runtime_count].start = file->dlpi_addr + part->p_vaddr;
            runtimes[runtime_count++].bytes = part->p_memsz;
        }
    }
    return false;
}

void callers_start(void)
{
    dl_iterate_phdr(note_runtime, NULL);
}

static bool is_in_runtime(uintptr_t code)
{
    for (size_t i = 0; i < runtime_count; i++)
        if (code - runtimes[i].start < runtimes[i].bytes)
            return true;
    return false;
}

struct ascent {
    struct callers *callers;
    uintptr_t first; /* the frames before it are ours; 0 once it has been passed */
    size_t count;
};

static _Unwind_Reason_Code add_caller(struct _Unwind_Context *frame, void *argument)
{
    struct ascent *ascent = argument;
    uintptr_t address = _Unwind_GetIP(frame);
    if (address == ascent->first)
        ascent->first = 0;
    if (!ascent->first && !is_in_runtime(address))
        ascent->callers->addresses[ascent->count++] = address;
    return ascent->count < LENGTH(ascent->callers->addresses) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool callers_take(uintptr_t return_address, size_t bytes, struct callers *callers)
{
    if (!is_in_runtime(return_address) ||
        (bytes < SMALL_BYTES && (small_stacks > SMALL_STACKS || ++small_stacks > SMALL_STACKS)))
        return false;
    *callers = (struct callers){0};
    _Unwind_Backtrace(add_caller, &(struct ascent){callers, .first = return_address});
    return true;
}

uintptr_t callers_to_word(const struct callers *callers)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < LENGTH(callers->addresses); i++)
        hash = (hash + callers->addresses[i]) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t probe = 0; probe < PROBES && callers->addresses[0]; probe++) {
        struct callers *stack = &stacks[((hash >> 32) + probe) % STACKS];
        if (!stack->addresses[0])
            *stack = *callers;
        if (memcmp(stack, callers, sizeof *stack) == 0)
            return (uintptr_t)stack;
    }
    return callers->addresses[0];
}

struct callers callers_from_word(uintptr_t word)
{
    return word - (uintptr_t)stacks < sizeof stacks ? *(const struct callers *)word
                                                    : (struct callers){{word}};
}
