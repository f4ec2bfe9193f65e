/* How much memory a job holds. */
#ifndef CHALK_TESTS_CHURN_MEMORY_H
#define CHALK_TESTS_CHURN_MEMORY_H

#include "tests/check.h"

#include <sys/stat.h>
#include <unistd.h>

#define KIB 1024L
#define MIB (1024 * KIB)

/* The pages of the job's memory file that are in use. */
static inline long shared_bytes(void)
{
    for (int file = 0; file < 1024; file++) {
        char path[32], target[64] = "";
        struct stat status;
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "memfd:chalk") &&
            fstat(file, &status) == 0)
            return status.st_blocks * 512;
    }
    FAIL("the job's memory file is not open");
}

static inline long private_bytes_of(int pid)
{
    char path[32];
    long size, resident, shared;
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    FILE *file = fopen(path, "r");
    CHECK(file && fscanf(file, "%ld %ld %ld", &size, &resident, &shared) == 3);
    fclose(file);
    return (resident - shared) * getpagesize();
}

/* AddressSanitizer holds freed memory back, so ask it instead. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static inline long private_bytes(void)
{
    return __sanitizer_get_current_allocated_bytes ? (long)__sanitizer_get_current_allocated_bytes()
                                                   : private_bytes_of(getpid());
}

#define CHECK_GROWTH(what, growth, most)                                                           \
    do {                                                                                           \
        long grown = (growth);                                                                     \
        CHECK_THAT(grown <= (most), "%s: %s is %ld KiB", what, #growth, grown / KIB);              \
    } while (0)

#endif
