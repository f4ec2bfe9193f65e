/* Runs of pages in the heap's common extents. All of these need the heap's lock.
 *
 * A freed run merges with its free neighbours, so it can serve any size next. The latest few stay
 * in memory, which makes taking them again cheap. The others go back to the system.
 */
#ifndef CHALK_SHM_PAGES_H
#define CHALK_SHM_PAGES_H

#include "src/shm/extent.h"

/* A table at the end of each common extent has one for each page. It cannot lie in the page, whose
 * contents the kernel may drop. */
struct page {
    shared_offset next, previous; /* in a list of free runs, or of slabs */
    uint64_t used_blocks;         /* of a slab, a bit each */
    uint32_t run_pages;           /* this and the state hold at both ends of a run */
    uint32_t state;
};

struct page *page_of(shared_offset block);
void page_list_push(shared_offset *list, shared_offset page);
void page_list_remove(shared_offset *list, shared_offset page);

/* At most LONGEST_RUN pages, or 0 if there is no room. Unless `*dirty` is set, they are zero. */
shared_offset pages_take(size_t pages, bool *dirty);

/* May let go of the lock for a while. */
void pages_give_back(shared_offset run, size_t pages);

#endif
