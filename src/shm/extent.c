/* The job's memory file: making it, joining it, growing it, and mapping its extents. */
#include "src/shm/extent.h"

#include "layout.h"
#include "src/shm/memcheck.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The layout of shared records may change with any build, so all processes must run the same. */
#define BUILD_NAME "Chalk MPI " PACKAGE_VERSION " (layout " LAYOUT_CHECKSUM ")"

atomic64 extent_addresses[MAX_EXTENTS];
struct heap *heap;
struct volumes heap_volumes;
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
    return volumes_capacity(&heap_volumes);
}

bool heap_can_spare(size_t bytes)
{
    static size_t half;
    if (!half)
        half = heap_limit() / 2;
    return bytes <= half && heap->file_bytes <= half - bytes;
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
    char *start = volumes_map(&heap_volumes, extent.first_grain * GRAIN, extent.grains * GRAIN);
    if (start)
        memcheck_look_away(start, extent.grains * GRAIN);
    /* For threads that do not hold the mutex. Pairs with the acquire in shared_at. */
    store_release(&extent_addresses[number], (uintptr_t)start);
    return start;
}

void extent_unmap(shared_offset block)
{
    void *start = (void *)exchange(&extent_addresses[block >> EXTENT_SHIFT], 0);
    if (!start)
        return;
    size_t bytes = extent_of(block)->grains * GRAIN;
    memcheck_look_again(start, bytes);
    if (munmap(start, bytes))
        die("cannot unmap shared memory: %s", strerror(errno));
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
    if (!volumes_create(&heap_volumes) || !volumes_grow(&heap_volumes, FIRST_EXTENT_BYTES) ||
        !map_header())
        return -1;
    heap->label = (struct heap_label){BUILD_NAME, heap_volumes};
    heap->file_bytes = FIRST_EXTENT_BYTES;
    heap->extents[heap->extent_count++].grains = FIRST_EXTENT_BYTES / GRAIN;
    return first_volume;
}

const char *heap_attach(int file)
{
    struct heap_label label = {0};
    if (pread(file, &label, sizeof label, 0) < 0)
        return strerror(errno);
    if (strncmp(label.build, BUILD_NAME, sizeof label.build) != 0) {
        snprintf(shortage, sizeof shortage, "mpiexec is from %.64s, but the library is from %s",
                 label.build, BUILD_NAME);
        return shortage;
    }
    first_volume = file;
    heap_volumes = label.volumes;
    return map_header() ? NULL : heap_problem(errno);
}

void heap_detach(void)
{
    for (shared_offset extent = heap->extent_count; extent-- > 0;)
        extent_unmap(extent << EXTENT_SHIFT);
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

shared_offset heap_run_short(size_t bytes, const char *cause)
{
    snprintf(shortage, sizeof shortage, "no room for %zu more bytes of shared memory: %s", bytes,
             cause);
    return 0;
}

void *shared_map(shared_offset block)
{
    /* A window's service thread maps too, without the library's lock. */
    static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;
    size_t number = block >> EXTENT_SHIFT;
    pthread_mutex_lock(&mapping);
    char *start = (char *)load_acquire(&extent_addresses[number]);
    if (!start && !(start = map_extent(number, *extent_of(block))))
        heap_run_short(extent_of(block)->grains * GRAIN, heap_problem(errno));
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

shared_offset extent_add(size_t bytes)
{
    ASSERT(load_relaxed(&heap->lock));
    ASSERT(bytes % GRAIN == 0); /* or the next extent could not be mapped */
    if (heap->extent_count == MAX_EXTENTS)
        return heap_run_short(bytes, "a job can have 32768 blocks of over 1 MiB at most");
    if (!volumes_grow(&heap_volumes, heap->file_bytes + bytes))
        return heap_run_short(bytes, heap_problem(errno));
    shared_offset block = (shared_offset)heap->extent_count << EXTENT_SHIFT;
    *extent_of(block) = (struct extent){.first_grain = (uint32_t)(heap->file_bytes / GRAIN),
                                        .grains = (uint32_t)(bytes / GRAIN)};
    if (!shared_map(block))
        return 0;
    heap->file_bytes += bytes;
    heap->extent_count++;
    return block;
}
