/* The shared heap. Sizes round up to a class, four to each doubling, and each class has a list of
 * free blocks. Small blocks are cut from common extents. A large block is an extent of its own,
 * whose pages are reserved when it is allocated and go back to the system when it is freed. */
#include "src/shm/heap.h"

#include "layout.h"
#include "src/shm/machine.h"
#include "src/shm/memcheck.h"
#include "src/shm/volumes.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define PAGE 4096
#define LARGEST_SMALL_BLOCK MIB
#define LARGEST_BLOCK ((size_t)1 << 46)
#define FIRST_EXTENT_BYTES (2 * MIB)
#define LARGEST_COMMON_EXTENT (64 * MIB)
#define CLASSES 192

/* The layout of shared records may change with any build, so all processes must run the same. */
#define BUILD_NAME "Chalk MPI " PACKAGE_VERSION " (layout " LAYOUT_CHECKSUM ")"

struct extent {
    uint32_t first_grain, grains;
    uint32_t next_free; /* for a large block */
};

/* At the start of the file, and of extent 0. */
struct heap {
    struct label {
        char build[64];
        struct volumes volumes;
    } label;
    shared_offset root;
    atomic64 lock;
    size_t file_bytes;
    size_t common_bytes;
    shared_offset uncut; /* the rest of the newest common extent */
    size_t uncut_bytes;
    uint32_t extent_count;
    shared_offset free_blocks[CLASSES];
    struct extent extents[MAX_EXTENTS];
};

atomic64 extent_addresses[MAX_EXTENTS];
static struct heap *heap;
static struct volumes volumes;
static char shortage[200];

void (*spin_lock_is_slow)(void);

void spin_lock(atomic64 *lock)
{
    for (unsigned tries = 0; load_relaxed(lock) || !compare_swap(lock, 0, 1); tries++) {
        if (tries < 32)
            cpu_relax();
        else if (spin_lock_is_slow && tries % 64 == 0)
            spin_lock_is_slow();
        else
            sched_yield();
    }
}

size_t heap_limit(void)
{
    return volumes_capacity(&volumes);
}

const char *heap_problem(int error)
{
    return error == EFBIG    ? "it counts against the file size limit (see ulimit -f)"
           : error == ENOMEM ? "the address space is full (see ulimit -v)"
           : error == EMFILE ? "too many files are open (see ulimit -n)"
                             : strerror(error);
}

static char *map_extent(size_t number, struct extent extent)
{
    char *start = volumes_map(&volumes, extent.first_grain * GRAIN, extent.grains * GRAIN);
    if (start)
        memcheck_look_away(start, extent.grains * GRAIN);
    store_release(&extent_addresses[number], (uintptr_t)start);
    return start;
}

static void unmap_extent(size_t extent)
{
    void *start = (void *)exchange(&extent_addresses[extent], 0);
    if (!start)
        return;
    size_t bytes = heap->extents[extent].grains * GRAIN;
    memcheck_look_again(start, bytes);
    munmap(start, bytes);
}

/* After the other destructors. valgrind warns of reports that are still turned off at the end. */
__attribute__((destructor(101))) void heap_before_exit(void)
{
    if (!heap || !memcheck_is_running())
        return;
    for (size_t extent = 0; extent < heap->extent_count; extent++) {
        void *start = (void *)load_acquire(&extent_addresses[extent]);
        if (start)
            memcheck_look_again(start, heap->extents[extent].grains * GRAIN);
    }
}

static bool map_header(void)
{
    heap = (struct heap *)map_extent(0, (struct extent){.grains = FIRST_EXTENT_BYTES / GRAIN});
    return heap;
}

int heap_create(void)
{
    if (!volumes_create(&volumes) || !volumes_grow(&volumes, FIRST_EXTENT_BYTES) || !map_header())
        return -1;
    heap->label = (struct label){BUILD_NAME, volumes};
    heap->file_bytes = heap->common_bytes = FIRST_EXTENT_BYTES;
    heap->extents[heap->extent_count++].grains = FIRST_EXTENT_BYTES / GRAIN;
    heap->uncut = ROUND_UP(sizeof *heap, PAGE);
    heap->uncut_bytes = FIRST_EXTENT_BYTES - heap->uncut;
    return first_volume;
}

const char *heap_attach(int file)
{
    struct label label = {0};
    if (pread(file, &label, sizeof label, 0) < 0)
        return strerror(errno);
    if (strncmp(label.build, BUILD_NAME, sizeof label.build) != 0) {
        snprintf(shortage, sizeof shortage, "mpiexec is from %.64s, but the library is from %s",
                 label.build, BUILD_NAME);
        return shortage;
    }
    first_volume = file;
    volumes = label.volumes;
    return map_header() ? NULL : heap_problem(errno);
}

void heap_detach(void)
{
    for (uint32_t extent = heap->extent_count; extent-- > 0;)
        unmap_extent(extent);
    heap = NULL;
    close(first_volume);
}

int heap_descriptor(void)
{
    return first_volume;
}

shared_offset *heap_root(void)
{
    return &heap->root;
}

const char *shared_shortage(void)
{
    return shortage;
}

static shared_offset run_short(size_t bytes, const char *cause)
{
    snprintf(shortage, sizeof shortage, "no room for %zu more bytes of shared memory: %s", bytes,
             cause);
    return 0;
}

static struct extent *extent_of(shared_offset block)
{
    return &heap->extents[block >> EXTENT_SHIFT];
}

void *shared_map(shared_offset block)
{
    /* A window's service thread maps too, without the library's lock. */
    static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;
    size_t number = block >> EXTENT_SHIFT;
    pthread_mutex_lock(&mapping);
    char *start = (char *)load_acquire(&extent_addresses[number]);
    if (!start && !(start = map_extent(number, *extent_of(block))))
        run_short(extent_of(block)->grains * GRAIN, heap_problem(errno));
    pthread_mutex_unlock(&mapping);
    return start ? start + (uint32_t)block : NULL;
}

void *shared_map_or_die(shared_offset block)
{
    void *memory = shared_map(block);
    if (!memory)
        die("%s", shortage);
    return memory;
}

void shared_unmap(shared_offset block, size_t bytes)
{
    if (bytes > LARGEST_SMALL_BLOCK)
        unmap_extent(block >> EXTENT_SHIFT);
    else if (memcheck_is_running())
        memcheck_hide(shared_at(block), bytes);
}

/* Rounds `*bytes` up to its class. */
static int size_class(size_t *bytes)
{
    size_t last = MAX(*bytes, CACHE_LINE) - 1;
    int shift = MAX(63 - __builtin_clzl(last) - 2, 6);
    size_t steps = (last >> shift) + 1;
    *bytes = steps << shift;
    return (shift - 6) * 4 + (int)steps;
}

/* This and the next two need the lock. */
static shared_offset add_extent(size_t bytes)
{
    if (heap->extent_count == MAX_EXTENTS)
        return run_short(bytes, "a job can have 32768 blocks of over 1 MiB at most");
    if (!volumes_grow(&volumes, heap->file_bytes + bytes))
        return run_short(bytes, heap_problem(errno));
    heap->extents[heap->extent_count] = (struct extent){
        .first_grain = (uint32_t)(heap->file_bytes / GRAIN), .grains = (uint32_t)(bytes / GRAIN)};
    heap->file_bytes += bytes;
    return (shared_offset)heap->extent_count++ << EXTENT_SHIFT;
}

static shared_offset cut_block(size_t bytes)
{
    size_t alignment = bytes >= PAGE ? PAGE : MIN(bytes, 2 * CACHE_LINE);
    size_t padding = ROUND_UP(heap->uncut, alignment) - heap->uncut;
    if (heap->uncut_bytes < padding + bytes) {
        size_t growth = MIN(heap->common_bytes, MIN(LARGEST_COMMON_EXTENT, heap_limit() / 16));
        growth = ROUND_UP(MAX(growth, bytes), GRAIN);
        shared_offset extent = add_extent(growth);
        if (!extent)
            return 0;
        heap->common_bytes += growth;
        heap->uncut = extent;
        heap->uncut_bytes = growth;
        padding = 0;
    }
    shared_offset block = heap->uncut + padding;
    heap->uncut += padding + bytes;
    heap->uncut_bytes -= padding + bytes;
    return block;
}

static shared_offset reuse_block(int class, bool large)
{
    shared_offset block = heap->free_blocks[class];
    if (block)
        heap->free_blocks[class] = large
                                       ? (shared_offset)extent_of(block)->next_free << EXTENT_SHIFT
                                       : *(shared_offset *)shared_at(block);
    return block;
}

shared_offset shared_allocate(size_t bytes)
{
    bool large = bytes > LARGEST_SMALL_BLOCK;
    if (large && bytes > MIN(machine_available_memory(), LARGEST_BLOCK))
        return run_short(bytes, "that is more than the memory that is available");
    size_t rounded = bytes;
    int class = size_class(&rounded);

    spin_lock(&heap->lock);
    shared_offset block = reuse_block(class, large);
    bool used_before = block;
    if (!block)
        block = large ? add_extent(rounded) : cut_block(rounded);
    spin_unlock(&heap->lock);
    if (!block)
        return 0;

    if (!large) {
        if (used_before)
            memset(shared_at(block), 0, bytes);
        return block;
    }
    if (shared_map(block)) {
        if (volumes_reserve(&volumes, extent_of(block)->first_grain * GRAIN, bytes))
            return block;
        run_short(bytes, strerror(errno));
    }
    shared_free(block, bytes);
    return 0;
}

shared_offset shared_allocate_or_die(size_t bytes)
{
    shared_offset block = shared_allocate(bytes);
    if (!block)
        die("%s", shortage);
    return block;
}

void shared_free(shared_offset block, size_t bytes)
{
    int class = size_class(&bytes);
    bool large = bytes > LARGEST_SMALL_BLOCK;
    shared_offset *next = large ? NULL : shared_at(block);
    if (large) {
        shared_unmap(block, bytes);
        volumes_release(&volumes, extent_of(block)->first_grain * GRAIN, bytes);
    }
    spin_lock(&heap->lock);
    if (large)
        extent_of(block)->next_free = (uint32_t)(heap->free_blocks[class] >> EXTENT_SHIFT);
    else
        *next = heap->free_blocks[class];
    heap->free_blocks[class] = block;
    spin_unlock(&heap->lock);
}
