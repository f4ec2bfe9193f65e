/* Blocks of the shared heap. A small one shares a page, its slab, with others of its size. A middle
 * one is a run of pages. A large one is an extent of its own, whose pages are reserved or accounted
 * for when it is allocated, and go back to the system when it is freed. */
#include "src/shm/heap.h"

#include "src/shm/machine.h"
#include "src/shm/memcheck.h"
#include "src/shm/pages.h"

#include <errno.h>
#include <string.h>

#define LARGEST_SMALL_BLOCK (HEAP_PAGE / 2)
#define LARGEST_MIDDLE_BLOCK (LONGEST_RUN * HEAP_PAGE)
#define LARGEST_BLOCK ((size_t)1 << 46)

/* For the kernel's own records of a job, and for what ranks commit between their looks. */
#define MEMORY_KEPT_SPARE (16 * MIB)
#define BYTES_PER_LOOK MIB
#define SMALLEST_DEFERRED (16 * MIB)

/* ---- Memory that must really be there ---- */

/* What the deferred blocks may yet take. Their pages are those that no other block explains.
 * `*settled` is of the same moment, or a block could count both here and as a promise. */
static size_t untouched_bytes(uint64_t *settled)
{
    spin_lock(&heap->lock);
    *settled = load_acquire(&heap->settled);
    size_t deferred = heap->deferred_bytes, others = heap->reserved_bytes + heap->common_bytes;
    spin_unlock(&heap->lock);
    size_t resident = deferred ? volumes_resident_bytes() : 0;
    return deferred - MIN(deferred, resident - MIN(resident, others));
}

/* Reserving takes a second for each few GiB, which a block that is hardly used would never repay.
 * So where the kernel gives pages as they are touched, a large block is only kept account of. */
static bool may_defer(size_t bytes)
{
    return bytes >= SMALLEST_DEFERRED && heap_volumes.count == 1 && machine_overcommits();
}

/* The kernel would grant more than it has, and kill a process later. So look first, and count in
 * what other ranks have found room for at the same time. The compare-and-swap fails if another has
 * promised more since our look. */
static bool promise(size_t bytes)
{
    uint64_t promised;
    do {
        uint64_t settled;
        size_t untouched = untouched_bytes(&settled);
        promised = load_acquire(&heap->promised);
        size_t needed = promised - settled + untouched + bytes + bytes / 128 + MEMORY_KEPT_SPARE;
        if (bytes > LARGEST_BLOCK || needed > machine_available_memory())
            return heap_run_short(bytes, "that is more than the memory that is available");
    } while (!compare_swap(&heap->promised, promised, promised + bytes));
    return true;
}

static void touch(volatile char *memory, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += HEAP_PAGE)
        memory[done] = 0;
    if (bytes)
        memory[bytes - 1] = 0;
}

bool memory_commit(void *memory, size_t bytes)
{
    static size_t since_look;
    if (bytes < BYTES_PER_LOOK - since_look) {
        since_look += bytes;
        touch(memory, bytes);
        return true;
    }
    if (!promise(bytes))
        return false;
    since_look = 0;
    for (size_t done = 0, step; done < bytes; done += step) {
        step = MIN(bytes - done, BYTES_PER_LOOK);
        touch((char *)memory + done, step);
        fetch_add(&heap->settled, step);
    }
    return true;
}

static bool reserve(shared_offset block, size_t bytes)
{
    for (size_t done = 0, step; done < bytes; done += step) {
        step = MIN(bytes - done, 2 * MIB);
        bool reserved = volumes_reserve(&heap_volumes, place_in_file(block) + done, step);
        fetch_add(&heap->settled, reserved ? step : bytes - done);
        if (!reserved)
            return heap_run_short(bytes, strerror(errno));
    }
    return true;
}

/* ---- Small blocks ---- */

/* One cache line, or pairs of them. */
static size_t slab_block_bytes(size_t bytes)
{
    return bytes <= CACHE_LINE ? CACHE_LINE : ROUND_UP(bytes, 2 * CACHE_LINE);
}

static shared_offset *open_slabs(size_t block_bytes)
{
    return &heap->open_slabs[block_bytes / (2 * CACHE_LINE)];
}

static bool is_full(const struct page *slab, size_t block_bytes)
{
    return slab->used_blocks == UINT64_MAX >> (64 - HEAP_PAGE / block_bytes);
}

static shared_offset take_from_slab(size_t block_bytes)
{
    shared_offset *open = open_slabs(block_bytes), slab = *open;
    bool dirty;
    if (!slab && !(slab = pages_take(1, &dirty)))
        return 0;
    struct page *page = page_of(slab);
    if (!page->used_blocks)
        page_list_push(open, slab);
    ASSERT(!is_full(page, block_bytes)); /* a full slab leaves the open list */
    int place = __builtin_ctzl(~page->used_blocks);
    page->used_blocks |= UINT64_C(1) << place;
    if (is_full(page, block_bytes))
        page_list_remove(open, slab);
    return slab + place * block_bytes;
}

static void give_back_to_slab(shared_offset block, size_t block_bytes)
{
    shared_offset slab = block - block % HEAP_PAGE;
    struct page *page = page_of(slab);
    uint64_t bit = UINT64_C(1) << block % HEAP_PAGE / block_bytes;
    ASSERT(page->used_blocks & bit); /* not freed twice */
    if (is_full(page, block_bytes))
        page_list_push(open_slabs(block_bytes), slab);
    page->used_blocks &= ~bit;
    if (!page->used_blocks) {
        page_list_remove(open_slabs(block_bytes), slab);
        pages_give_back(slab, 1);
    }
}

/* ---- Large blocks ---- */

/* Other processes may still map a freed extent, so its size never changes. To let it serve again,
 * this rounds `*bytes` up to a class, of which there are four to each doubling. */
static uint16_t *free_extents(size_t *bytes)
{
    int shift = 63 - __builtin_clzl(*bytes - 1) - 2;
    size_t quarters = ((*bytes - 1) >> shift) + 1;
    *bytes = quarters << shift;
    return &heap->free_extents[(shift - __builtin_ctzl(LARGEST_MIDDLE_BLOCK / 4)) * 4 + quarters -
                               5];
}

static size_t *account_of(shared_offset block)
{
    return extent_of(block)->deferred ? &heap->deferred_bytes : &heap->reserved_bytes;
}

static void free_extent(shared_offset block, size_t asked)
{
    size_t bytes = asked;
    uint16_t *list = free_extents(&bytes);
    ASSERT((uint32_t)block == 0 && extent_of(block)->grains * GRAIN == bytes);
    extent_unmap(block);
    extent_of(block)->dirty = !volumes_release(&heap_volumes, place_in_file(block), bytes);
    spin_lock(&heap->lock);
    *account_of(block) -= asked;
    extent_of(block)->next_free = *list;
    *list = (uint16_t)(block >> EXTENT_SHIFT);
    spin_unlock(&heap->lock);
}

static shared_offset allocate_extent(size_t bytes)
{
    if (!promise(bytes))
        return 0;
    bool deferred = may_defer(bytes);
    size_t rounded = bytes;
    uint16_t *list = free_extents(&rounded);
    ASSERT(list < heap->free_extents + EXTENT_CLASSES); /* promise refuses anything larger */
    spin_lock(&heap->lock);
    shared_offset block = (shared_offset)*list << EXTENT_SHIFT;
    if (block)
        *list = extent_of(block)->next_free;
    else
        block = extent_add(rounded);
    if (block) {
        extent_of(block)->deferred = deferred;
        *account_of(block) += bytes;
    }
    if (!block || deferred)
        fetch_add(&heap->settled, bytes);
    spin_unlock(&heap->lock);
    if (!block)
        return 0;
    if ((!deferred && !reserve(block, bytes)) || !shared_map(block)) {
        free_extent(block, bytes);
        return 0;
    }
    if (extent_of(block)->dirty)
        memset(shared_at(block), 0, bytes);
    return block;
}

/* ---- Any block ---- */

static size_t pages_for(size_t bytes)
{
    return ROUND_UP(bytes, HEAP_PAGE) / HEAP_PAGE;
}

shared_offset shared_allocate(size_t bytes)
{
    if (bytes > LARGEST_MIDDLE_BLOCK)
        return allocate_extent(bytes);
    bool dirty = true;
    spin_lock(&heap->lock);
    shared_offset block = bytes > LARGEST_SMALL_BLOCK ? pages_take(pages_for(bytes), &dirty)
                                                      : take_from_slab(slab_block_bytes(bytes));
    spin_unlock(&heap->lock);
    if (block && dirty)
        memset(shared_at(block), 0, bytes);
    return block;
}

shared_offset shared_allocate_committed(size_t bytes)
{
    shared_offset block = shared_allocate(bytes);
    if (!block || bytes > LARGEST_MIDDLE_BLOCK || memory_commit(shared_at(block), bytes))
        return block;
    shared_free(block, bytes);
    return 0;
}

shared_offset shared_allocate_or_die(size_t bytes)
{
    shared_offset block = shared_allocate(bytes);
    if (!block)
        die("%s", shared_shortage());
    return block;
}

void *shared_allocate_once(atomic64 *place, size_t bytes)
{
    if (!load_acquire(place)) {
        shared_offset block = shared_allocate_or_die(bytes);
        if (!compare_swap(place, 0, block))
            shared_free(block, bytes);
    }
    return shared_at(load_acquire(place));
}

void shared_free(shared_offset block, size_t bytes)
{
    if (bytes > LARGEST_MIDDLE_BLOCK) {
        free_extent(block, bytes);
        return;
    }
    spin_lock(&heap->lock);
    if (bytes > LARGEST_SMALL_BLOCK)
        pages_give_back(block, pages_for(bytes));
    else
        give_back_to_slab(block, slab_block_bytes(bytes));
    spin_unlock(&heap->lock);
}

size_t shared_touched_run(shared_offset block, uintptr_t *start, uintptr_t end)
{
    if (!extent_of(block)->deferred)
        return end - *start;
    uintptr_t shift = place_in_file(block) - (uintptr_t)shared_at(block);
    size_t from = *start + shift, bytes = volumes_data_run(&from, end + shift);
    *start = from - shift;
    return bytes;
}

void shared_unmap(shared_offset block, size_t bytes)
{
    if (bytes > LARGEST_MIDDLE_BLOCK)
        extent_unmap(block);
    else if (memcheck_is_running())
        memcheck_hide(shared_at(block), bytes);
}
