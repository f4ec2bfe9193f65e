/* What the point-to-point tests share: a ring of ranks, and payloads that can be checked. */
#ifndef CHALK_TESTS_P2P_COMMON_H
#define CHALK_TESTS_P2P_COMMON_H

#include "tests/check.h"

#define WORLD MPI_COMM_WORLD
#define LARGE 700001 /* past every threshold between the protocols */

static int rank, size, left, right;

static inline void find_neighbors(void)
{
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
}

static inline unsigned char pattern_byte(size_t at, int seed)
{
    return (unsigned char)(at * 7 + (at >> 9) + (size_t)seed * 13);
}

static inline unsigned char *new_pattern(size_t bytes, int seed)
{
    unsigned char *data = malloc(bytes + 1);
    CHECK(data);
    for (size_t at = 0; at < bytes; at++)
        data[at] = pattern_byte(at, seed);
    return data;
}

static inline void check_pattern(const unsigned char *data, size_t bytes, int seed)
{
    for (size_t at = 0; at < bytes; at++)
        CHECK_THAT(data[at] == pattern_byte(at, seed), "byte %zu of %zu is wrong", at, bytes);
}

static inline void check_status(const MPI_Status *status, int source, int tag, int bytes)
{
    int count, cancelled;
    MPI_Get_count(status, MPI_BYTE, &count);
    MPI_Test_cancelled(status, &cancelled);
    CHECK_EQ(status->MPI_SOURCE, source);
    CHECK_EQ(status->MPI_TAG, tag);
    CHECK_EQ(count, bytes);
    CHECK(!cancelled);
}

#endif
