/* Memory that cannot fail, fatal messages and the clock. */
#include "src/base/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void die(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "Chalk MPI: %s\n", line);
    _exit(EXIT_FAILURE);
}

int64_t assertions_are_on;

void assertion_failed(const char *file, int line, const char *condition)
{
    die("a fault in Chalk MPI itself: at %s:%d, this should hold: %s", file, line, condition);
}

static void *or_die(void *memory, size_t count, size_t size)
{
    if (!memory)
        die("out of memory: could not allocate %zu items of %zu bytes", count, size);
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_die(calloc(MAX(count, 1), size), count, size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return or_die(reallocarray(memory, MAX(count, 1), size), count, size);
}

void *duplicate(const void *memory, size_t count, size_t size)
{
    void *copy = reallocate(NULL, count, size);
    return count ? memcpy(copy, memory, count * size) : copy;
}

char *format_string(const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return or_die(length < 0 ? NULL : string, 1, strlen(format));
}

clock_reader *host_clock = clock_gettime;

uint64_t host_clock_ns(clockid_t clock)
{
    struct timespec time;
    if (host_clock(clock, &time))
        die("the kernel does not have clock %d", clock);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t now_ns(void)
{
    return host_clock_ns(CLOCK_MONOTONIC);
}
