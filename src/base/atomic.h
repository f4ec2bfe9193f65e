/* Every atomic operation and barrier in Chalk, over libatomic_ops.
 *
 * The types are structs so that a plain access to a shared word does not compile. A release store
 * pairs with an acquire load of the same word. Every read-modify-write is a full fence as well.
 */
#ifndef CHALK_BASE_ATOMIC_H
#define CHALK_BASE_ATOMIC_H

#include <atomic_ops.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    volatile AO_t value;
} atomic64;

/* The size that a futex needs. */
typedef struct {
    volatile unsigned value;
} atomic32;

typedef struct {
    volatile unsigned char value;
} atomic8;

/* Orders earlier stores before later loads: what "set my flag, then read yours" needs. */
static inline void full_fence(void)
{
    AO_nop_full();
}

/* A locked instruction is a full fence on x86. Elsewhere it orders only other atomics. */
static inline void fence_after_update(void)
{
#ifndef __x86_64__
    full_fence();
#endif
}

/* Tells the processor that this is a spin loop. */
static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Asks for a cache line ahead of a store, which would otherwise wait for the core that has it. */
static inline void prefetch_for_writing(const void *line)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)line));
#else
    __builtin_prefetch(line, 1);
#endif
}

static inline uint64_t load_relaxed(const atomic64 *word)
{
    return AO_load(&word->value);
}

static inline uint64_t load_acquire(const atomic64 *word)
{
    return AO_load_acquire(&word->value);
}

static inline void store_relaxed(atomic64 *word, uint64_t value)
{
    AO_store(&word->value, value);
}

static inline void store_release(atomic64 *word, uint64_t value)
{
    AO_store_release(&word->value, value);
}

static inline uint64_t fetch_add(atomic64 *word, uint64_t amount)
{
    uint64_t before = AO_fetch_and_add_full(&word->value, amount);
    fence_after_update();
    return before;
}

static inline bool compare_swap(atomic64 *word, uint64_t expected, uint64_t desired)
{
    bool swapped = AO_compare_and_swap_full(&word->value, expected, desired);
    fence_after_update();
    return swapped;
}

static inline uint64_t exchange(atomic64 *word, uint64_t desired)
{
    uint64_t before;
    do
        before = load_relaxed(word);
    while (!compare_swap(word, before, desired));
    return before;
}

static inline uint8_t load_acquire8(const atomic8 *byte)
{
    return AO_char_load_acquire(&byte->value);
}

static inline void store_release8(atomic8 *byte, uint8_t value)
{
    AO_char_store_release(&byte->value, value);
}

static inline uint32_t load_acquire32(const atomic32 *word)
{
    return AO_int_load_acquire(&word->value);
}

static inline void store_release32(atomic32 *word, uint32_t value)
{
    AO_int_store_release(&word->value, value);
}

static inline bool compare_swap32(atomic32 *word, uint32_t expected, uint32_t desired)
{
    bool swapped = AO_int_compare_and_swap_full(&word->value, expected, desired);
    fence_after_update();
    return swapped;
}

#endif
