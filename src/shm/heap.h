/* The job's one anonymous memory file, and the heap inside it.
 *
 * The file grows in extents, which each process maps when it first needs them, wherever there is
 * room. So shared memory holds offsets, never pointers. An offset names the start of a block: to
 * reach into a block, add to its pointer.
 */
#ifndef CHALK_SHM_HEAP_H
#define CHALK_SHM_HEAP_H

#include "src/base/atomic.h"
#include "src/base/support.h"

/* An extent's number above a position in it, in 47 bits. 0 is null. */
typedef uint64_t shared_offset;

#define MAX_EXTENTS 32768
#define EXTENT_SHIFT 32
#define HEAP_PAGE ((size_t)4096) /* the heap's own; the system's pages may be larger */

/* For the launcher, or a rank that is alone. Returns the file, or -1 with errno set. */
int heap_create(void);
const char *heap_problem(int error); /* in words that name the limit */

/* Returns null, or why the file cannot be used. Keeps `file` open. */
const char *heap_attach(int file);

/* Undoes heap_attach, so that another heap can follow. */
void heap_detach(void);

/* For a process that ends without running destructors. */
void heap_before_exit(void);

int heap_descriptor(void);

/* The one block that can be found without an offset: the job's record. */
shared_offset *heap_root(void);

/* Zeroed memory, or 0 if there is not enough. It starts on a cache line, on a pair of lines if it
 * has several, and on a page from 4 KiB up. Any process may free it, with the size that it was
 * allocated with. */
shared_offset shared_allocate(size_t bytes);
void shared_free(shared_offset block, size_t bytes);

/* The kernel finds memory for a page only when it is first touched, and kills a process if there is
 * none. For memory whose size the user chose, these find it now or fail. memory_commit takes any
 * memory, private too, whose contents do not matter yet. */
shared_offset shared_allocate_committed(size_t bytes);
bool memory_commit(void *memory, size_t bytes);

/* Why shared_allocate or shared_map last failed, in words that name the limit. */
const char *shared_shortage(void);

/* For the library's own small records: ends the process instead of returning 0. */
shared_offset shared_allocate_or_die(size_t bytes);

/* The same for one block that all ranks share: the first to ask leaves its offset in `place`. */
void *shared_allocate_once(atomic64 *place, size_t bytes);

/* How large the file may grow. */
size_t heap_limit(void);

/* False if a block that its user can do without would take the file past half of that. */
bool heap_can_spare(size_t bytes);

extern atomic64 extent_addresses[MAX_EXTENTS];

/* Null if the address space has no room. */
void *shared_map(shared_offset block);
COLD void *shared_map_or_die(shared_offset block) __attribute__((returns_nonnull));

static inline void *shared_at(shared_offset block)
{
    char *extent = (char *)load_acquire(&extent_addresses[block >> EXTENT_SHIFT]);
    return LIKELY(extent) ? extent + (uint32_t)block : shared_map_or_die(block);
}

/* Even reading an untouched page of a large block makes it take memory. This moves the address
 * `*start` past such pages, and gives the length of what follows, up to the next one or to `end`.
 */
size_t shared_touched_run(shared_offset block, uintptr_t *start, uintptr_t end);

/* Gives back the address space of a large block that this process has finished with. */
void shared_unmap(shared_offset block, size_t bytes);

/* A lock in shared memory, for a few instructions that never wait for anything else. */
void spin_lock(atomic64 *lock);
extern void (*spin_lock_is_slow)(void); /* for mpiexec, which must outlive a holder that dies */

static inline void spin_unlock(atomic64 *lock)
{
    store_release(lock, 0); /* hands on what the lock guards; pairs with spin_lock's update */
}

#endif
