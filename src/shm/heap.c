/* The shared heap. Sizes round up to a class, four to each doubling, and each class has a list of
 * free blocks. Small blocks are cut from common extents. A large block is an extent of its own,
 * whose pages are reserved when it is allocated and go back to the system when it is freed. */
#include "src/shm/heap.h"

#include "src/shm/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define PAGE 4096
#define GRAIN ((size_t)64 * 1024) /* of extents: a multiple of every Linux page size */
#define LARGEST_SMALL_BLOCK MIB
#define LARGEST_BLOCK ((size_t)1 << 46)
#define FIRST_EXTENT_BYTES (2 * MIB)
#define LARGEST_COMMON_EXTENT (64 * MIB)
#define CLASSES 192

/* The layout of shared records may change with any release, so all processes must run the same. */
#define BUILD_NAME "Chalk MPI " PACKAGE_VERSION

struct extent {
    uint32_t first_grain, grains;
    uint32_t next_free; /* for a large block */
};

/* At the start of the file, and of extent 0. */
struct heap {
    char build[64];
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
static int heap_file = -1;
static char shortage[200];

void spin_lock(atomic64 *lock)
{
    for (int tries = 0; load_relaxed(lock) || !compare_swap(lock, 0, 1); tries++) {
        if (tries < 32)
            cpu_relax();
        else
            sched_yield();
    }
}

size_t heap_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    return MIN(limit.rlim_cur, LARGEST_BLOCK);
}

static bool map_header(int file)
{
    void *start = mmap(NULL, FIRST_EXTENT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (start == MAP_FAILED)
        return false;
    heap = start;
    heap_file = file;
    store_release(&extent_addresses[0], (uintptr_t)start);
    return true;
}

int heap_create(void)
{
    /* Going past the limit would be a signal, not an error. */
    if (heap_limit() < FIRST_EXTENT_BYTES) {
        errno = EFBIG;
        return -1;
    }
    int file = memfd_create("chalk-mpi", MFD_CLOEXEC);
    if (file < 0 || fchmod(file, S_IRUSR | S_IWUSR) || ftruncate(file, FIRST_EXTENT_BYTES) ||
        !map_header(file))
        return -1;
    strcpy(heap->build, BUILD_NAME);
    heap->file_bytes = heap->common_bytes = FIRST_EXTENT_BYTES;
    heap->extents[heap->extent_count++].grains = FIRST_EXTENT_BYTES / GRAIN;
    heap->uncut = ROUND_UP(sizeof *heap, PAGE);
    heap->uncut_bytes = FIRST_EXTENT_BYTES - heap->uncut;
    return file;
}

const char *heap_attach(int file)
{
    if (!map_header(file))
        return strerror(errno);
    if (strncmp(heap->build, BUILD_NAME, sizeof heap->build) == 0)
        return NULL;
    snprintf(shortage, sizeof shortage, "mpiexec is from %.64s, but the library is from %s",
             heap->build, BUILD_NAME);
    return shortage;
}

void heap_detach(void)
{
    for (uint32_t extent = heap->extent_count; extent-- > 0;) {
        void *start = (void *)exchange(&extent_addresses[extent], 0);
        if (start)
            munmap(start, heap->extents[extent].grains * GRAIN);
    }
    close(heap_file);
}

int heap_descriptor(void)
{
    return heap_file;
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
    atomic64 *address = &extent_addresses[block >> EXTENT_SHIFT];
    const struct extent *extent = extent_of(block);

    pthread_mutex_lock(&mapping);
    char *start = (char *)load_acquire(address);
    if (!start) {
        start = mmap(NULL, extent->grains * GRAIN, PROT_READ | PROT_WRITE, MAP_SHARED, heap_file,
                     (off_t)(extent->first_grain * GRAIN));
        if (start != MAP_FAILED)
            store_release(address, (uintptr_t)start);
        else
            run_short(extent->grains * GRAIN, "the address space is full (see ulimit -v)");
    }
    pthread_mutex_unlock(&mapping);
    return start == MAP_FAILED ? NULL : start + (uint32_t)block;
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
    if (bytes <= LARGEST_SMALL_BLOCK)
        return;
    void *start = (void *)exchange(&extent_addresses[block >> EXTENT_SHIFT], 0);
    if (start)
        munmap(start, extent_of(block)->grains * GRAIN);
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
    if (heap->file_bytes + bytes > heap_limit())
        return run_short(bytes, "it counts against the file size limit (see ulimit -f)");
    if (ftruncate(heap_file, (off_t)(heap->file_bytes + bytes)))
        return run_short(bytes, strerror(errno));
    heap->extents[heap->extent_count] = (struct extent){
        .first_grain = (uint32_t)(heap->file_bytes / GRAIN), .grains = (uint32_t)(bytes / GRAIN)};
    heap->file_bytes += bytes;
    return (shared_offset)heap->extent_count++ << EXTENT_SHIFT;
}

static shared_offset cut_block(size_t bytes)
{
    size_t padding = bytes < PAGE ? 0 : ROUND_UP(heap->uncut, PAGE) - heap->uncut;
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
        off_t start = (off_t)(extent_of(block)->first_grain * GRAIN);
        int error;
        do
            error = posix_fallocate(heap_file, start, (off_t)bytes);
        while (error == EINTR);
        if (!error)
            return block;
        run_short(bytes, strerror(error));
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
        fallocate(heap_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)(extent_of(block)->first_grain * GRAIN), (off_t)bytes);
    }
    spin_lock(&heap->lock);
    if (large)
        extent_of(block)->next_free = (uint32_t)(heap->free_blocks[class] >> EXTENT_SHIFT);
    else
        *next = heap->free_blocks[class];
    heap->free_blocks[class] = block;
    spin_unlock(&heap->lock);
}
