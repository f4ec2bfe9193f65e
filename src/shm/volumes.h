/* The bytes behind the shared heap. Usually they are one memory file, which grows.
 *
 * But a memory file counts against ulimit -f, which autograders set low to stop runaway output.
 * Under such a limit the bytes run on through many files of that size, the volumes. A process holds
 * only the first one open, and borrows the others from their maker through /proc.
 */
#ifndef CHALK_SHM_VOLUMES_H
#define CHALK_SHM_VOLUMES_H

#include "src/base/support.h"

#define MAX_VOLUMES 64
#define GRAIN ((size_t)64 * 1024) /* a multiple of every Linux page size */

struct volumes {
    size_t bytes_each;
    int count;
    int maker;
    struct {
        int number; /* in the maker */
        unsigned long inode;
    } files[MAX_VOLUMES];
};

extern int first_volume; /* this process's file */

/* These set errno if they fail. EFBIG means that ulimit -f is in the way. */
bool volumes_create(struct volumes *volumes);
bool volumes_grow(const struct volumes *volumes, size_t bytes);
void *volumes_map(const struct volumes *volumes, size_t from, size_t bytes); /* or null */
bool volumes_reserve(const struct volumes *volumes, size_t from, size_t bytes);

/* Gives the pages back, after which they read as zero. Some sandboxes, such as gVisor, refuse. */
bool volumes_release(const struct volumes *volumes, size_t from, size_t bytes);

size_t volumes_capacity(const struct volumes *volumes);

/* The memory that the first volume takes now. */
size_t volumes_resident_bytes(void);

/* Moves `*from` past a hole in the first volume, and gives the length of the data there. It looks
 * no further than `end`. */
size_t volumes_data_run(size_t *from, size_t end);

#endif
