/* Those of 128 bits need libatomic, so only a program that uses them links this file. */
#include "tools/wrappers/hooks/atomics.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Watomic-alignment"
#endif

ATOMIC_HOOKS(128, __uint128_t)
