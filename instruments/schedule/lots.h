/* Who decides, and the randomness of --seed. Each candidate draws a lot and the highest wins, so
 * the order in which the candidates came does not matter. */
#ifndef CHALK_SCHEDULE_LOTS_H
#define CHALK_SCHEDULE_LOTS_H

#include "instruments/schedule/records.h"
#include "src/base/settings.h"

static inline bool is_explored(void)
{
    return plan && plan->explores;
}

static inline bool is_replayed(void)
{
    return plan && plan->replays;
}

/* mpiexec decides everything, polls and locks too. */
static inline bool is_steered(void)
{
    return is_explored() || is_replayed();
}

static inline bool is_seeded(void)
{
    return settings.seed >= 0 && !is_steered();
}

/* SplitMix64. */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* Adds a value to a hash. */
static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    return scramble(scramble(hash + 1) + value);
}

/* For one draw of a series of them. Never 0. */
static inline uint64_t draw_lot(uint64_t series, uint64_t draw, int candidate)
{
    uint64_t salt = mix((uint64_t)settings.seed, series);
    return scramble(scramble(salt + draw) + (uint64_t)candidate) | 1;
}

#endif
