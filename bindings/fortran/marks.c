/* Knows every copy of the common block of marks. See marks.h. */
#include "bindings/fortran/marks.h"

#include "src/base/atomic.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* gfortran expects this alignment of a common block. Being initialised makes it BLOCK DATA, which
 * GNU ld prefers to making a copy. */
_Alignas(64) struct marks mpimarks_ = {.padding = "marks"};
_Alignas(64) struct marks mpimarks = {.padding = "marks"};

EXPORT MPI_Fint *MPI_F_STATUS_IGNORE = (MPI_Fint *)&mpimarks_.status_ignore;
EXPORT MPI_Fint *MPI_F_STATUSES_IGNORE = (MPI_Fint *)&mpimarks_.statuses_ignore;
EXPORT MPI_F08_status *MPI_F08_STATUS_IGNORE = &mpimarks_.status_ignore;
EXPORT MPI_F08_status *MPI_F08_STATUSES_IGNORE = &mpimarks_.statuses_ignore;

/* Calls read this list without the lock, so an entry is never freed, only emptied and reused. */
struct copy {
    struct copy *next;
    atomic64 address;
};

static atomic64 first_copy;
static pthread_mutex_t copies_lock = PTHREAD_MUTEX_INITIALIZER;

static struct copy *copies(void)
{
    return (struct copy *)load_acquire(&first_copy);
}

static void replace_copy(const struct marks *old, const struct marks *wanted)
{
    pthread_mutex_lock(&copies_lock);
    struct copy *copy = copies();
    while (copy && load_relaxed(&copy->address) != (uintptr_t)old)
        copy = copy->next;
    if (!copy) {
        copy = calloc(1, sizeof(*copy));
        if (!copy) {
            fputs("Chalk MPI: no memory to load a Fortran library\n", stderr);
            abort();
        }
        copy->next = copies();
        store_release(&first_copy, (uintptr_t)copy);
    }
    store_release(&copy->address, (uintptr_t)wanted);
    pthread_mutex_unlock(&copies_lock);
}

static bool is_ours(const struct marks *copy)
{
    return copy == &mpimarks_ || copy == &mpimarks;
}

void chalk_add_marks(const struct marks *copy)
{
    if (!is_ours(copy))
        replace_copy(NULL, copy);
}

void chalk_remove_marks(const struct marks *copy)
{
    if (!is_ours(copy))
        replace_copy(copy, NULL);
}

static bool is_in(uintptr_t copy, const void *address)
{
    return copy && (uintptr_t)address - copy < sizeof(struct marks);
}

ptrdiff_t mark_at(const void *address)
{
    uintptr_t start = (uintptr_t)&mpimarks_;
    if (!is_in(start, address))
        start = (uintptr_t)&mpimarks;
    for (const struct copy *copy = copies(); copy && !is_in(start, address); copy = copy->next)
        start = load_relaxed(&copy->address);
    return is_in(start, address) ? (ptrdiff_t)((uintptr_t)address - start) : -1;
}

void *to_buffer(void *buffer)
{
    switch (mark_at(buffer)) {
    case MARK(bottom):
        return MPI_BOTTOM;
    case MARK(in_place):
        return MPI_IN_PLACE;
    case MARK(buffer_automatic):
        return MPI_BUFFER_AUTOMATIC;
    default:
        return buffer;
    }
}

MPI_Status *to_status(MPI_Status *status)
{
    ptrdiff_t mark = mark_at(status);
    bool is_ignored = mark == MARK(status_ignore) || mark == MARK(statuses_ignore);
    return is_ignored ? MPI_STATUS_IGNORE : status;
}

int *to_weights(int *weights)
{
    if (IS_MARK(weights, unweighted))
        return MPI_UNWEIGHTED;
    return IS_MARK(weights, weights_empty) ? MPI_WEIGHTS_EMPTY : weights;
}

int *to_errcodes(int *errcodes)
{
    return IS_MARK(errcodes, errcodes_ignore) ? MPI_ERRCODES_IGNORE : errcodes;
}
