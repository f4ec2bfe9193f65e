/* Two ways to copy, and the choice between them. */
#include "src/shm/copy.h"

#include "src/base/support.h"

#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* One copy in so many is timed, and of those one in so many takes the way that is out of favour. */
#define COPIES_PER_SAMPLE 8
#define SAMPLES_PER_TRIAL 32

/* memcpy would use "rep movsb". On AMD's cores that crawls at some alignments, and leaves a copy of
 * each line with its writer, where a plain load moves the line and halves the time of a stream. */
#ifdef __x86_64__
__attribute__((target("avx2"))) static void copy_lines(char *to, const char *from, size_t bytes)
{
    typedef char half_line __attribute__((vector_size(CACHE_LINE / 2), aligned(1), may_alias));
    size_t done = 0;
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE) {
        const half_line *line = (const half_line *)(from + done);
        half_line low = line[0], high = line[1];
        ((half_line *)(to + done))[0] = low;
        ((half_line *)(to + done))[1] = high;
    }
    memcpy(to + done, from + done, bytes - done);
}
#endif

void copy_through_cache(void *to, const void *from, size_t bytes)
{
#ifdef __x86_64__
    if (bytes > LONG_COPY / 2 && __builtin_cpu_supports("avx2")) {
        copy_lines(to, from, bytes);
        return;
    }
#endif
    memcpy(to, from, bytes);
}

void copy_past_cache(void *to, const void *from, size_t bytes)
{
    size_t done = 0;
#ifdef __x86_64__
    done = MIN(-(uintptr_t)to % CACHE_LINE, bytes);
    memcpy(to, from, done);
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE) {
        const __m128i *source = (const __m128i *)((const char *)from + done);
#pragma GCC unroll 4
        for (size_t i = 0; i < CACHE_LINE / sizeof *source; i++)
            _mm_stream_si128((__m128i *)((char *)to + done) + i, _mm_loadu_si128(source + i));
    }
    _mm_sfence(); /* such stores are not ordered before later ones by themselves */
#endif
    memcpy((char *)to + done, (const char *)from + done, bytes - done);
}

/* A payload's lines are usually in the cache of the core that read them last. If the two cores
 * share a cache, taking them back is cheap. Between two dies or sockets it takes several times as
 * long as going through memory. A virtual machine hides which is the case, and may change it, so
 * measure. */
static _Thread_local struct {
    unsigned copies;
    uint64_t cost[2]; /* in nanoseconds for each MiB: through the cache, and past it */
} recent __attribute__((tls_model("initial-exec")));

bool next_copy_goes_past_cache(void)
{
    bool is_trial = (recent.copies + 1) % (COPIES_PER_SAMPLE * SAMPLES_PER_TRIAL) == 0;
    /* It must win clearly, since it slows the reader too. */
    return (recent.cost[1] && 2 * recent.cost[0] > 3 * recent.cost[1]) != is_trial;
}

void copy_for_other_core(void *to, const void *from, size_t bytes)
{
    if (bytes < LONG_COPY) {
        copy_through_cache(to, from, bytes);
        return;
    }
    bool goes_past = next_copy_goes_past_cache();
    bool is_timed = ++recent.copies % COPIES_PER_SAMPLE == 0;
    uint64_t start = is_timed ? now_ns() : 0;
    (goes_past ? copy_past_cache : copy_through_cache)(to, from, bytes);
    if (is_timed) {
        uint64_t *cost = &recent.cost[goes_past], sample = ((now_ns() - start) << 20) / bytes;
        /* A page fault or a lost time slice is no evidence, so a cost rises only step by step. */
        *cost = *cost ? MIN(sample, *cost + *cost / 2) : sample;
    }
}
