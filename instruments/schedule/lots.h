/* The randomness of --seed. Each candidate draws a lot and the highest wins, so the order in which
 * the candidates came does not matter. */
#ifndef CHALK_SCHEDULE_LOTS_H
#define CHALK_SCHEDULE_LOTS_H

#include "src/base/settings.h"

static inline bool is_seeded(void)
{
    return settings.seed >= 0;
}

/* SplitMix64. */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* For one draw of a series of them. Never 0. */
static inline uint64_t draw_lot(uint64_t series, uint64_t draw, int candidate)
{
    uint64_t salt = scramble(scramble((uint64_t)settings.seed + 1) + series);
    return scramble(scramble(salt + draw) + (uint64_t)candidate) | 1;
}

#endif
