/* Marking loans and windows in the shadow. */
#include "instruments/check/shadow.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

bool program_has_hooks;
struct shadow *shadow;
touch_observer *volatile shadow_observer;

static touch_observer *observer;
static int64_t marked;

void *shadow_reserve(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        die("--check cannot reserve %zu MiB of address space to follow loads and stores: %s",
            bytes >> 20, strerror(errno));
    return memory;
}

/* A child's copy of a buffer is its own. */
static void stop_observing(void)
{
    shadow_observer = NULL;
}

void shadow_start(touch_observer *when_marked)
{
    observer = when_marked;
    program_has_hooks = true;
}

static void count_mark(int step)
{
    if (!shadow) {
        shadow = shadow_reserve(sizeof *shadow);
        pthread_atfork(NULL, NULL, stop_observing);
    }
    marked += step;
    shadow_observer = marked ? observer : NULL;
}

static void mark_run(uintptr_t start, uintptr_t end, int side, int step)
{
    for (uintptr_t stop; start < end; start = stop) {
        struct page_marks *page = marks_of_page(start);
        stop = MIN(end, (start | (SHADOW_PAGE - 1)) + 1);
        if (stop - start == SHADOW_PAGE) {
            page->loans[side] += (uint32_t)step;
            continue;
        }
        page->has_words[side] = true;
        for (uintptr_t word = start - start % SHADOW_WORD; word < stop; word += SHADOW_WORD) {
            uint8_t *count = &marks_of_word(word)[side];
            *count = (uint8_t)(*count == UINT8_MAX ? UINT8_MAX : *count + step);
        }
    }
}

void shadow_mark_loan(const struct buffer *buffer, bool mpi_writes, int step)
{
    count_mark(step);
    struct walk walk;
    walk_start(&walk, buffer, 0, buffer_bytes(buffer));
    for (struct run run; walk_next(&walk, &run);) {
        uintptr_t start = (uintptr_t)buffer->base + (uintptr_t)run.offset;
        mark_run(start, start + run.length, TOUCH_STORE, step);
        if (mpi_writes)
            mark_run(start, start + run.length, TOUCH_LOAD, step);
    }
}

void shadow_mark_window(uintptr_t start, size_t bytes, int step)
{
    count_mark(step);
    for (uintptr_t page = start - start % SHADOW_PAGE; page < start + bytes; page += SHADOW_PAGE)
        marks_of_page(page)->windows += (uint32_t)step;
}
