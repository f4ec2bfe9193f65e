/* A page allocator with boundary tags, and a free list for each length of run. */
#include "src/shm/pages.h"

#include <string.h>

#define LARGEST_COMMON_EXTENT (64 * MIB)
#define MOST_DIRTY_PAGES (8 * MIB / HEAP_PAGE)

static size_t table_offset(size_t extent_bytes)
{
    return extent_bytes - ROUND_UP(extent_bytes / HEAP_PAGE * sizeof(struct page), HEAP_PAGE);
}

struct page *page_of(shared_offset block)
{
    char *extent = (char *)shared_at(block) - (uint32_t)block;
    struct page *table = (struct page *)(extent + table_offset(extent_of(block)->grains * GRAIN));
    return &table[(uint32_t)block / HEAP_PAGE];
}

void page_list_push(shared_offset *list, shared_offset page)
{
    page_of(page)->previous = 0;
    page_of(page)->next = *list;
    if (*list)
        page_of(*list)->previous = page;
    *list = page;
}

void page_list_remove(shared_offset *list, shared_offset page)
{
    const struct page *links = page_of(page);
    *(links->previous ? &page_of(links->previous)->next : list) = links->next;
    if (links->next)
        page_of(links->next)->previous = links->previous;
}

static void tag_run(shared_offset run, size_t pages, enum page_state state)
{
    struct page *first = page_of(run), *last = first + pages - 1;
    first->run_pages = last->run_pages = (uint32_t)pages;
    first->state = last->state = state;
}

static shared_offset *free_list(enum page_state state, size_t pages)
{
    return &heap->free_runs[state][MIN(pages, LONGEST_RUN)];
}

/* Puts a whole free run to use, and returns its length. */
static size_t remove_run(shared_offset run)
{
    struct page first = *page_of(run);
    page_list_remove(free_list(first.state, first.run_pages), run);
    heap->dirty_pages -= first.state == PAGE_DIRTY ? first.run_pages : 0;
    tag_run(run, first.run_pages, PAGE_IN_USE);
    return first.run_pages;
}

/* The table's own pages count as in use, so the last run has a neighbour too. */
static void add_run(shared_offset run, size_t pages, enum page_state state)
{
    const struct page *first = page_of(run);
    if (first[pages].state == state)
        pages += remove_run(run + pages * HEAP_PAGE);
    if ((uint32_t)run > 0 && first[-1].state == state) {
        run -= first[-1].run_pages * HEAP_PAGE;
        pages += remove_run(run);
    }
    tag_run(run, pages, state);
    page_list_push(free_list(state, pages), run);
    heap->dirty_pages += state == PAGE_DIRTY ? pages : 0;
}

/* The longest runs first, since each costs a system call. */
static void clean_down_to(size_t dirty_pages)
{
    while (heap->dirty_pages > dirty_pages) {
        const shared_offset *longest = free_list(PAGE_DIRTY, LONGEST_RUN);
        while (!*longest)
            longest--;
        shared_offset run = *longest;
        size_t pages = remove_run(run);
        spin_unlock(&heap->lock);
        if (!volumes_release(&heap_volumes, place_in_file(run), pages * HEAP_PAGE))
            memset(shared_at(run), 0, pages * HEAP_PAGE);
        spin_lock(&heap->lock);
        add_run(run, pages, PAGE_CLEAN);
    }
}

/* The first common extent is what the heap's own record leaves of extent 0. */
static bool grow(void)
{
    shared_offset run = ROUND_UP(sizeof *heap, HEAP_PAGE);
    size_t bytes = FIRST_EXTENT_BYTES;
    if (heap->common_bytes) {
        bytes = MIN(heap->common_bytes, MIN(LARGEST_COMMON_EXTENT, heap_limit() / 16));
        bytes = ROUND_UP(MAX(bytes, LONGEST_RUN * HEAP_PAGE + GRAIN), GRAIN);
        if (!(run = extent_add(bytes)))
            return false;
    }
    heap->common_bytes += bytes;
    add_run(run, (table_offset(bytes) - (uint32_t)run) / HEAP_PAGE, PAGE_CLEAN);
    return true;
}

static shared_offset best_fit(size_t pages)
{
    for (enum page_state state = PAGE_DIRTY; state <= PAGE_CLEAN; state++)
        for (size_t length = pages; length <= LONGEST_RUN; length++)
            if (*free_list(state, length))
                return *free_list(state, length);
    return 0;
}

shared_offset pages_take(size_t pages, bool *dirty)
{
    shared_offset run;
    while (!(run = best_fit(pages))) {
        if (grow())
            continue;
        if (!heap->dirty_pages)
            return 0;
        clean_down_to(0); /* only runs in the same state merge */
    }
    if (!shared_map(run))
        return 0;
    ASSERT(page_of(run)->state != PAGE_IN_USE && page_of(run)->run_pages >= pages);
    enum page_state state = page_of(run)->state;
    size_t rest = remove_run(run) - pages;
    tag_run(run, pages, PAGE_IN_USE);
    if (rest)
        add_run(run + pages * HEAP_PAGE, rest, state);
    *dirty = state == PAGE_DIRTY;
    return run;
}

void pages_give_back(shared_offset run, size_t pages)
{
    ASSERT(page_of(run)->state == PAGE_IN_USE && page_of(run)->run_pages == pages);
    add_run(run, pages, PAGE_DIRTY);
    if (heap->dirty_pages > MOST_DIRTY_PAGES)
        clean_down_to(MOST_DIRTY_PAGES / 2);
}
