/* One list has every range that is held or wanted, newest first. A range is held once no older one
 * conflicts with it, so nobody starves, and ranges that are apart never wait for each other. */
#include "io/range_lock.h"

#include "src/shm/wait.h"

struct range {
    shared_offset older;
    struct file_identity file;
    MPI_Offset first, end;
    bool exclusive;
    int process;
    atomic64 blockers; /* the older ranges that conflict */
};

static bool conflict(const struct range *a, const struct range *b)
{
    return is_same_file(a->file, b->file) && a->first < b->end && b->first < a->end &&
           (a->exclusive || b->exclusive);
}

static bool is_held(void *range)
{
    return load_acquire(&((struct range *)range)->blockers) == 0;
}

int range_lock(const struct file *file, MPI_Offset first, MPI_Offset end, bool exclusive,
               shared_offset *lock)
{
    *lock = file->atomic ? shared_allocate(sizeof(struct range)) : 0;
    if (!*lock)
        return file->atomic ? fail(MPI_ERR_NO_MEM, "could not lock \"%s\" for atomic mode: %s",
                                   file->path, shared_shortage())
                            : MPI_SUCCESS;
    struct range *mine = shared_at(*lock);
    *mine = (struct range){0, file->identity, first, end, exclusive, self->index, {0}};

    uint64_t blockers = 0;
    spin_lock(&job->file_ranges_lock);
    for (shared_offset next = job->file_ranges; next;) {
        const struct range *older = shared_at(next);
        blockers += conflict(mine, older);
        next = older->older;
    }
    store_release(&mine->blockers, blockers);
    mine->older = job->file_ranges;
    job->file_ranges = *lock;
    spin_unlock(&job->file_ranges_lock);
    if (blockers)
        wait_until(WAIT_OTHER, is_held, mine);
    return MPI_SUCCESS;
}

void range_unlock(shared_offset lock)
{
    if (!lock)
        return;
    struct range *mine = shared_at(lock);
    spin_lock(&job->file_ranges_lock);
    shared_offset *link = &job->file_ranges;
    while (*link != lock) {
        struct range *newer = shared_at(*link);
        if (conflict(mine, newer) && fetch_add(&newer->blockers, (uint64_t)-1) == 1)
            wake_after_fence(process_at(newer->process));
        link = &newer->older;
    }
    *link = mine->older;
    spin_unlock(&job->file_ranges_lock);
    shared_free(lock, sizeof *mine);
}
