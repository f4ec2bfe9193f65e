/* Atomic operations of up to 64 bits, and fences. */
#include "tools/wrappers/hooks/atomics.h"

#include <stdint.h>

ATOMIC_HOOKS(8, uint8_t)
ATOMIC_HOOKS(16, uint16_t)
ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)

void __tsan_atomic_thread_fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_atomic_signal_fence(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
