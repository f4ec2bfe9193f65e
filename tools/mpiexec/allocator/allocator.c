/* Stands before the C library's malloc and its kin under --check, and records what they give out.
 *
 * A freed block waits in a quarantine before the C library gets it back. Until then nothing else
 * can have its address, so a buffer there is certain to be freed memory.
 *
 * Before any other allocator, such as a sanitizer's, each function only calls the one that it
 * replaces: those have more ways to free a block, which would leave false records.
 */
#include "tools/mpiexec/allocator/callers.h"
#include "tools/mpiexec/allocator/records.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* For each thread, in a way that calls no malloc. */
#define OWN _Thread_local __attribute__((tls_model("initial-exec")))

#define QUARANTINE_BLOCKS 1024
#define QUARANTINE_BYTES (4 << 20)

static pid_t recording_process; /* or 0 */
static OWN bool is_forking;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct block_record *quarantine[QUARANTINE_BLOCKS]; /* a ring */
static size_t quarantine_in, quarantine_out, quarantine_bytes;

/* A child of fork records nothing: the lock may belong to a thread that it does not have. Other
 * handlers of fork may call malloc before ours has run. */
static bool is_recording(void)
{
    return recording_process && (!is_forking || getpid() == recording_process);
}

static void before_fork(void)
{
    is_forking = true;
}

static void after_fork(void)
{
    if (getpid() != recording_process)
        recording_process = 0;
    is_forking = false;
}

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* Null if dlsym itself asks. Before glibc 2.34 it calls calloc, and can do without. */
static void *find_next(const char *name)
{
    static OWN volatile bool is_finding;
    if (is_finding)
        return NULL;
    is_finding = true;
    void *function = dlsym(RTLD_NEXT, name);
    is_finding = false;
    return function;
}

/* Defines `next`, the function that this one replaces. */
#define FIND_NEXT(name)                                                                            \
    static __typeof__(name) *next;                                                                 \
    if (!next)                                                                                     \
    *(void **)&next = find_next(#name)

static void next_free(void *memory)
{
    FIND_NEXT(free);
    if (next)
        next(memory);
}

/* ---- What the library asks ---- */

static struct heap_block block_of(const struct block_record *record)
{
    return (struct heap_block){record->start, record->bytes, record->freed_by,
                               callers_from_word(record->allocated_by)};
}

static bool find(uintptr_t address, struct heap_block *block)
{
    if (!is_recording())
        return false;
    lock();
    const struct block_record *record = record_holding(address);
    /* A page's first byte may belong to another mapping. */
    if (!record && address % 4096 && (record = record_holding(address - 1)) && !record->has_gap)
        record = NULL;
    if (record)
        *block = block_of(record);
    unlock();
    return record;
}

static void forget(uintptr_t start)
{
    struct block_record *record = record_starting_at(start);
    if (record && !record->freed_by)
        record_remove(record);
}

static void add_block(uintptr_t start, size_t bytes, uintptr_t caller, bool has_gap)
{
    struct callers callers;
    bool has_stack = callers_take(caller, bytes, &callers);
    lock();
    forget(start);
    record_add((struct block_record){.start = start,
                                     .bytes = bytes,
                                     .allocated_by = has_stack ? callers_to_word(&callers) : caller,
                                     .has_gap = has_gap});
    unlock();
}

static void add_other_block(uintptr_t start, size_t bytes, uintptr_t caller)
{
    add_block(start, bytes, caller, false);
}

static void remove_block(uintptr_t start)
{
    lock();
    forget(start);
    unlock();
}

static void watch(uintptr_t address)
{
    lock();
    struct block_record *record = record_holding(address);
    if (record)
        record->is_watched = true;
    unlock();
}

EXPORT struct allocator chalk_allocator = {find, add_other_block, remove_block, watch, NULL};

__attribute__((constructor)) static void start(void)
{
    Dl_info allocator, c_library;
    if (!dladdr(find_next("free"), &allocator) || !dladdr(find_next("getenv"), &c_library) ||
        allocator.dli_fbase != c_library.dli_fbase)
        return;
    callers_start();
    if (pthread_atfork(before_fork, after_fork, after_fork) == 0)
        recording_process = getpid();
}

/* ---- Allocating ---- */

static void *recorded(void *memory, size_t bytes, uintptr_t caller)
{
    if (memory)
        add_block((uintptr_t)memory, bytes, caller, true);
    return memory;
}

/* Otherwise it is a tail call, so that a sanitizer sees the true caller. */
#define RECORDED(call, bytes) (is_recording() ? recorded((call), (bytes), CALLER) : (call))

EXPORT void *malloc(size_t bytes)
{
    FIND_NEXT(malloc);
    return next ? RECORDED(next(bytes), bytes) : NULL;
}

EXPORT void *calloc(size_t count, size_t size)
{
    FIND_NEXT(calloc);
    return next ? RECORDED(next(count, size), count * size) : NULL;
}

EXPORT void *aligned_alloc(size_t alignment, size_t bytes)
{
    FIND_NEXT(aligned_alloc);
    return RECORDED(next(alignment, bytes), bytes);
}

EXPORT void *memalign(size_t alignment, size_t bytes)
{
    FIND_NEXT(memalign);
    return RECORDED(next(alignment, bytes), bytes);
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    FIND_NEXT(posix_memalign);
    if (!is_recording())
        return next(memory, alignment, bytes);
    int error = next(memory, alignment, bytes);
    if (!error)
        recorded(*memory, bytes, CALLER);
    return error;
}

/* A program that asks may use all of it. */
EXPORT size_t malloc_usable_size(void *memory)
{
    FIND_NEXT(malloc_usable_size);
    size_t bytes = next(memory);
    struct heap_block block;
    if (memory && is_recording() && find((uintptr_t)memory, &block) && !block.freed_by)
        add_block(block.start, bytes, block.allocated_by.addresses[0], true);
    return bytes;
}

/* ---- Freeing ---- */

/* Takes the lock, and gives the record of a block that is about to go, or null. */
static struct block_record *take_leave(void *memory, uintptr_t caller)
{
    lock();
    struct block_record *record = record_starting_at((uintptr_t)memory);
    if (!record || !record->is_watched || record->freed_by)
        return record;
    struct heap_block block = block_of(record);
    block.freed_by = caller;
    unlock();
    chalk_allocator.freeing(&block);
    lock();
    return record_starting_at((uintptr_t)memory);
}

/* Outside the lock, since the C library aborts if the heap is damaged. */
static void end_oldest_quarantine(void)
{
    struct block_record *oldest = quarantine[quarantine_out++ % QUARANTINE_BLOCKS];
    void *memory = (void *)oldest->start;
    quarantine_bytes -= oldest->bytes;
    record_remove(oldest);
    unlock();
    next_free(memory);
    lock();
}

EXPORT void free(void *memory)
{
    if (!memory || !is_recording()) {
        next_free(memory);
        return;
    }
    struct block_record *record = take_leave(memory, CALLER);
    bool is_second_time = record && record->freed_by;
    if (record && !is_second_time && record->bytes <= QUARANTINE_BYTES / 4) {
        record->freed_by = CALLER;
        quarantine_bytes += record->bytes;
        while (quarantine_in - quarantine_out == QUARANTINE_BLOCKS ||
               (quarantine_bytes > QUARANTINE_BYTES && quarantine_in > quarantine_out))
            end_oldest_quarantine();
        quarantine[quarantine_in++ % QUARANTINE_BLOCKS] = record;
        unlock();
        return;
    }
    forget((uintptr_t)memory);
    unlock();
    /* The C library must see both, to refuse a double free as it would in a plain run. */
    if (is_second_time)
        next_free(memory);
    next_free(memory);
}

EXPORT void *realloc(void *memory, size_t bytes)
{
    FIND_NEXT(realloc);
    if (memory && is_recording()) {
        take_leave(memory, CALLER);
        forget((uintptr_t)memory);
        unlock();
    }
    return next ? RECORDED(next(memory, bytes), bytes) : NULL;
}
