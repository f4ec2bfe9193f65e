/* The long lists of numbers in a page. */
#ifndef CHALK_MPIEXEC_NUMBERS_H
#define CHALK_MPIEXEC_NUMBERS_H

#include "src/base/support.h"

#include <stdio.h>

#define WRITE_NUMBERS(file, is_first, ...)                                                         \
    write_numbers((file), (is_first), (const uint64_t[]){__VA_ARGS__},                             \
                  LENGTH(((const uint64_t[]){__VA_ARGS__})))

/* There are millions, and fprintf would take most of mpiexec's time. */
static inline void write_numbers(FILE *file, bool is_first, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char digits[24], *start = digits + sizeof digits;
        for (uint64_t rest = numbers[i]; rest || start == digits + sizeof digits; rest /= 10)
            *--start = (char)('0' + rest % 10);
        if (i || !is_first)
            *--start = ',';
        fwrite_unlocked(start, 1, (size_t)(digits + sizeof digits - start), file);
    }
}

#endif
