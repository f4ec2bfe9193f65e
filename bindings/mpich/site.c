/* Steps over the frames of MPICH's Fortran and C++ libraries. site.h says why. */
#include "bindings/mpich/site.h"

#include "src/shm/foreign.h"
#include "src/shm/memcheck.h"

#include <unwind.h>

_Atomic uintptr_t code_pages[CACHED_PAGES];

struct owner_search {
    uintptr_t code;
    enum code_owner owner;
};

static int look_in_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct owner_search *search = argument;
    for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            search->code - (object->dlpi_addr + part->p_vaddr) < part->p_memsz) {
            search->owner = is_mpich_library(object->dlpi_name, "fort")  ? MPICH_FORTRAN
                            : is_mpich_library(object->dlpi_name, "cxx") ? MPICH_CXX
                                                                         : PROGRAM;
            return 1;
        }
    }
    return 0;
}

enum code_owner owner_of(const void *code)
{
    uintptr_t page = (uintptr_t)code / CODE_PAGE, entry = code_pages[page % CACHED_PAGES];
    if (entry / CODE_PAGE == page)
        return entry % CODE_PAGE;
    struct owner_search search = {(uintptr_t)code, PROGRAM};
    dl_iterate_phdr(look_in_object, &search);
    code_pages[page % CACHED_PAGES] = page * CODE_PAGE + search.owner;
    return search.owner;
}

struct caller_search {
    const void *inner; /* a return address in MPICH's library; null once the walk has passed it */
    const void *site;
    const void *const *stack; /* the stack pointer of the frame that `site` is in */
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *argument)
{
    struct caller_search *search = argument;
    const void *address = (const void *)_Unwind_GetIP(frame);
    if (address == search->inner)
        search->inner = NULL;
    if (search->inner || owner_of(address) != PROGRAM)
        return _URC_NO_REASON;
    search->site = address;
    search->stack = (const void *const *)_Unwind_GetCFA(frame);
    return _URC_END_OF_STACK;
}

/* Unwinding takes a microsecond. So we remember how far up the stack the site was found, and trust
 * the word at that distance if unwinding has found the same one there before. */
#define MEMO_BITS 12
#define FURTHEST_WORD 255

static _Atomic uint8_t distances[1 << MEMO_BITS];
static _Atomic uint64_t confirmed[1 << MEMO_BITS];

static uint64_t mix(const void *address, uint64_t other)
{
    return ((uintptr_t)address ^ other) * UINT64_C(0x9e3779b97f4a7c15);
}

static size_t slot_of(uint64_t key)
{
    return key >> (64 - MEMO_BITS);
}

__attribute__((noinline, no_sanitize("address", "thread"))) const void *
find_site(const void *return_address)
{
    if (owner_of(return_address) == PROGRAM)
        return return_address;
    const void *const *words = __builtin_frame_address(0);
    bool may_peek = !memcheck_is_running(); /* at words that may be unset */
    uint64_t inner = mix(return_address, 0);
    int distance = distances[slot_of(inner)];
    uint64_t key = may_peek ? mix(words[distance], inner + distance) : 0;
    if (key && confirmed[slot_of(key)] == key)
        return words[distance];

    struct caller_search search = {return_address, return_address, words};
    _Unwind_Backtrace(visit_frame, &search);
    for (distance = (int)MIN(search.stack - words - 1, FURTHEST_WORD); may_peek && distance > 0;
         distance--) {
        if (words[distance] == search.site) {
            key = mix(search.site, inner + distance);
            distances[slot_of(inner)] = (uint8_t)distance;
            confirmed[slot_of(key)] = key;
            break;
        }
    }
    return search.site;
}
