/* GCC leaves atomic operations to the hooks altogether. These give each the strongest order. */
#ifndef CHALK_HOOKS_ATOMICS_H
#define CHALK_HOOKS_ATOMICS_H

#include "tools/wrappers/hooks/touch.h"

#include <stdbool.h>

#define UPDATE_HOOK(bits, name, builtin)                                                           \
    word##bits __tsan_atomic##bits##_##name(volatile word##bits *word, word##bits value)           \
    {                                                                                              \
        TOUCH(word, sizeof *word, TOUCH_STORE | TOUCH_POLL);                                       \
        return builtin(word, value, __ATOMIC_SEQ_CST);                                             \
    }

#define COMPARE_HOOK(bits, name)                                                                   \
    bool __tsan_atomic##bits##_##name(volatile word##bits *word, word##bits *expected,             \
                                      word##bits value)                                            \
    {                                                                                              \
        TOUCH(word, sizeof *word, TOUCH_STORE | TOUCH_POLL);                                       \
        return __atomic_compare_exchange_n(word, expected, value, false, __ATOMIC_SEQ_CST,         \
                                           __ATOMIC_SEQ_CST);                                      \
    }

#define ATOMIC_HOOKS(bits, type)                                                                   \
    typedef type word##bits;                                                                       \
    word##bits __tsan_atomic##bits##_load(const volatile word##bits *word)                         \
    {                                                                                              \
        TOUCH(word, sizeof *word, TOUCH_LOAD | TOUCH_POLL);                                        \
        return __atomic_load_n(word, __ATOMIC_SEQ_CST);                                            \
    }                                                                                              \
    void __tsan_atomic##bits##_store(volatile word##bits *word, word##bits value)                  \
    {                                                                                              \
        TOUCH(word, sizeof *word, TOUCH_STORE);                                                    \
        __atomic_store_n(word, value, __ATOMIC_SEQ_CST);                                           \
    }                                                                                              \
    UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                               \
    UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                               \
    UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                               \
    UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                               \
    UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                                 \
    UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)                                               \
    UPDATE_HOOK(bits, fetch_nand, __atomic_fetch_nand)                                             \
    COMPARE_HOOK(bits, compare_exchange_strong)                                                    \
    COMPARE_HOOK(bits, compare_exchange_weak)

#endif
