/* valgrind's "client requests", spelled out so that they work wherever Chalk MPI was built. */
#include "src/shm/memcheck.h"

#include <stdint.h>

enum client_request {
    MAKE_NOACCESS = 'M' << 24 | 'C' << 16,
    MAKE_DEFINED = MAKE_NOACCESS + 2,
    ENABLE_REPORTS = MAKE_NOACCESS + 13,
    DISABLE_REPORTS,
};

/* The rotations add up to nothing, and valgrind recognises them. Returns 0 without it. */
static uintptr_t ask(enum client_request request, const void *start, size_t bytes)
{
    uintptr_t words[6] = {request, (uintptr_t)start, bytes}, answer = 0;
#if defined(__x86_64__)
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi;"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__aarch64__)
    __asm__ volatile("mov x3, %0; mov x4, %1;"
                     "ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
                     "orr x10, x10, x10; mov %0, x3"
                     : "+r"(answer)
                     : "r"(words)
                     : "cc", "memory", "x3", "x4");
#endif
    return answer;
}

bool memcheck_is_running(void)
{
    return ask(MAKE_DEFINED, NULL, 0);
}

void memcheck_look_away(void *start, size_t bytes)
{
    ask(DISABLE_REPORTS, start, bytes);
    memcheck_hide(start, bytes);
}

void memcheck_look_again(void *start, size_t bytes)
{
    memcheck_show(start, bytes);
    ask(ENABLE_REPORTS, start, bytes);
}

void memcheck_show(const void *start, size_t bytes)
{
    ask(MAKE_DEFINED, start, bytes);
}

void memcheck_hide(const void *start, size_t bytes)
{
    ask(MAKE_NOACCESS, start, bytes);
}
