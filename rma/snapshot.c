/* The parent copies whole pages just before it forks, and the child moves them into place. */
#include "rma/snapshot.h"

#include "src/shm/machine.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Any thread may fork, at any level of thread support. The lock is held across the fork. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link ranges = EMPTY_LIST(ranges);
static size_t range_count;

/* The ranges in whole pages, in order and merged, and their copies one after the other. */
static struct span {
    uintptr_t start, end;
    shared_offset block; /* one of those in it, which all lie in one extent */
} * spans;
static size_t span_count, copy_bytes;
static char *copy; /* null if memory was short */

static int compare_spans(const void *left, const void *right)
{
    uintptr_t first = ((const struct span *)left)->start;
    uintptr_t second = ((const struct span *)right)->start;
    return (first > second) - (first < second);
}

static void list_spans(void)
{
    uintptr_t page = (uintptr_t)getpagesize();
    size_t count = 0;
    spans = allocate(range_count, sizeof *spans);
    LIST_EACH (link, &ranges) {
        const struct snapshot_range *range = CONTAINER_OF(link, struct snapshot_range, link);
        spans[count++] =
            (struct span){range->start / page * page, ROUND_UP(range->end, page), range->block};
    }
    ASSERT(count == range_count);
    qsort(spans, count, sizeof *spans, compare_spans);
    span_count = copy_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (span_count && spans[i].start <= spans[span_count - 1].end &&
            spans[i].block >> EXTENT_SHIFT == spans[span_count - 1].block >> EXTENT_SHIFT)
            spans[span_count - 1].end = MAX(spans[span_count - 1].end, spans[i].end);
        else if (spans[i].start < spans[i].end)
            spans[span_count++] = spans[i];
    }
    for (size_t i = 0; i < span_count; i++)
        copy_bytes += spans[i].end - spans[i].start;
}

/* Gives the number of bytes that are worth copying. With a null `to`, it only counts them. */
static size_t copy_spans(char *to)
{
    size_t touched = 0, done = 0;
    for (const struct span *span = spans; span < spans + span_count; span++) {
        for (uintptr_t from = span->start, bytes; from < span->end;
             from += bytes, touched += bytes) {
            bytes = shared_touched_run(span->block, &from, span->end);
            if (to)
                memcpy(to + done + (from - span->start), (void *)from, bytes);
        }
        done += span->end - span->start;
    }
    return touched;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
    list_spans();
    copy = copy_bytes && copy_spans(NULL) < machine_available_memory()
               ? mmap(NULL, copy_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
               : MAP_FAILED;
    copy = copy == MAP_FAILED ? NULL : copy;
    if (copy)
        copy_spans(copy);
}

static void in_parent(void)
{
    if (copy && munmap(copy, copy_bytes))
        die("cannot free the copy of memory made for a child: %s", strerror(errno));
    free(spans);
    pthread_mutex_unlock(&lock);
}

/* A child without its copy may still go on to exec, but must not touch its parent's memory. */
static void in_child(void)
{
    if (span_count && !copy)
        dprintf(STDERR_FILENO,
                "Chalk MPI: there is no room to copy %zu bytes from MPI_Alloc_mem and "
                "MPI_Win_allocate for a forked child, which will crash if it uses them\n",
                copy_bytes);
    for (size_t i = 0, done = 0, bytes; i < span_count; i++, done += bytes) {
        void *start = (void *)spans[i].start;
        bytes = spans[i].end - spans[i].start;
        if (copy ? mremap(copy + done, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) != start
                 : mprotect(start, bytes, PROT_NONE) != 0) {
            dprintf(STDERR_FILENO,
                    "Chalk MPI: cannot give a forked child its own copy of the memory from "
                    "MPI_Alloc_mem and MPI_Win_allocate: %s (see vm.max_map_count)\n",
                    strerror(errno));
            _exit(EXIT_FAILURE);
        }
    }
    LIST_EACH (link, &ranges)
        CONTAINER_OF(link, struct snapshot_range, link)->end = 0;
    list_init(&ranges);
    range_count = 0;
    free(spans);
    pthread_mutex_unlock(&lock);
}

/* Before the program's handlers are registered, so that in a child they find the copy in place. */
__attribute__((constructor)) static void watch_forks(void)
{
    if (pthread_atfork(before_fork, in_parent, in_child))
        die("out of memory");
}

void snapshot_include(struct snapshot_range *range, const struct region *region)
{
    range->start = region->address;
    range->end = region->address + region->bytes;
    range->block = region->block;
    pthread_mutex_lock(&lock);
    list_append(&ranges, &range->link);
    range_count++;
    pthread_mutex_unlock(&lock);
}

bool snapshot_exclude(struct snapshot_range *range)
{
    if (!range->end)
        return false;
    pthread_mutex_lock(&lock);
    list_remove(&range->link);
    range_count--;
    pthread_mutex_unlock(&lock);
    return true;
}
