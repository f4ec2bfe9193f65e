/* The arithmetic of the predefined operators.
 *
 * The loops for the common formats are written once, for a block of 64 bytes that the compiler
 * turns into vector instructions, and compiled for each instruction set. Every result is one
 * operation on two elements, so its bits are the same on every path. Elements may lie at any
 * address.
 */
#include "src/type/op.h"

#include <string.h>

#define BLOCK 64

/* `out` is `a`, or `b`, or apart from both, so no element depends on another. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

struct kernel_operands {
    const char *a, *b;
    char *out;
    size_t bytes;
};

/* Stores `expression` of `x` and `y` for each element: a block at a time if `blocks`. */
#define EACH(T, expression)                                                                        \
    for (size_t at = 0; at < operands.bytes; at += blocks ? BLOCK : sizeof(T)) {                   \
        typedef T element __attribute__((aligned(1), may_alias));                                  \
        const size_t lanes = blocks ? BLOCK / sizeof(T) : 1;                                       \
        INDEPENDENT                                                                                \
        for (size_t lane = 0; lane < lanes; lane++) {                                              \
            T x = ((const element *)(operands.a + at))[lane];                                      \
            T y = ((const element *)(operands.b + at))[lane];                                      \
            ((element *)(operands.out + at))[lane] = (T)(expression);                              \
        }                                                                                          \
    }

#define ORDER(T)                                                                                   \
    if (operation == OP_MIN)                                                                       \
        EACH(T, x < y ? x : y)                                                                     \
    else                                                                                           \
        EACH(T, x > y ? x : y)

/* 1U keeps short unsigned operands from being promoted to int, where a product could overflow. */
#define ARITHMETIC(T, one)                                                                         \
    if (operation == OP_SUM)                                                                       \
        EACH(T, x + y)                                                                             \
    else if (operation == OP_PROD)                                                                 \
        EACH(T, (one)*x *y)                                                                        \
    else                                                                                           \
        ORDER(T)

#define UNSIGNED(T)                                                                                \
    if (operation == OP_LAND)                                                                      \
        EACH(T, (x != 0) & (y != 0))                                                               \
    else if (operation == OP_LOR)                                                                  \
        EACH(T, (x | y) != 0)                                                                      \
    else if (operation == OP_LXOR)                                                                 \
        EACH(T, (x != 0) ^ (y != 0))                                                               \
    else                                                                                           \
        ARITHMETIC(T, 1U)

/* A complex product: (p + qi)(r + si). It is never vectorised, so it always rounds the same way. */
#define PRODUCT(T)                                                                                 \
    for (size_t at = 0; at < operands.bytes; at += 2 * sizeof(T)) {                                \
        T x[2], y[2];                                                                              \
        memcpy(x, operands.a + at, sizeof x);                                                      \
        memcpy(y, operands.b + at, sizeof y);                                                      \
        typedef T element __attribute__((aligned(1), may_alias));                                  \
        ((element *)(operands.out + at))[0] = x[0] * y[0] - x[1] * y[1];                           \
        ((element *)(operands.out + at))[1] = x[0] * y[1] + x[1] * y[0];                           \
    }

/* MPI_MINLOC and MPI_MAXLOC. Of equal values, the lower index wins. Padding is left alone. */
#define LOCATE(T, Index)                                                                           \
    for (size_t at = 0; at < operands.bytes; at += kernel.stride) {                                \
        size_t index_at = at + (kernel.stride == kernel.size ? sizeof(T) : MAX(sizeof(T), 4U));    \
        T x, y;                                                                                    \
        Index i, j;                                                                                \
        memcpy(&x, operands.a + at, sizeof x);                                                     \
        memcpy(&y, operands.b + at, sizeof y);                                                     \
        memcpy(&i, operands.a + index_at, sizeof i);                                               \
        memcpy(&j, operands.b + index_at, sizeof j);                                               \
        bool left = x == y ? i < j : kernel.operation == OP_MINLOC ? x < y : x > y;                \
        const char *winner = left ? operands.a : operands.b;                                       \
        memmove(operands.out + at, winner + at, sizeof x);                                         \
        memmove(operands.out + index_at, winner + index_at, sizeof i);                             \
    }

// NOLINTBEGIN(readability-function-cognitive-complexity,readability-function-size): flat tables

/* Signed formats come here only to be compared, and bitwise operators only as bytes. */
INLINE void combine(int operation, int format, struct kernel_operands operands, bool blocks)
{
    switch (format) {
    case FORMAT_INT8:
        ORDER(int8_t) break;
    case FORMAT_INT16:
        ORDER(int16_t) break;
    case FORMAT_INT32:
        ORDER(int32_t) break;
    case FORMAT_INT64:
        ORDER(int64_t) break;
    case FORMAT_UINT8:
        if (operation == OP_BAND)
            EACH(uint8_t, x & y)
        else if (operation == OP_BOR)
            EACH(uint8_t, x | y)
        else if (operation == OP_BXOR)
            EACH(uint8_t, x ^ y)
        else
            UNSIGNED(uint8_t)
        break;
    case FORMAT_UINT16:
        UNSIGNED(uint16_t) break;
    case FORMAT_UINT32:
        UNSIGNED(uint32_t) break;
    case FORMAT_UINT64:
        UNSIGNED(uint64_t) break;
    case FORMAT_FLOAT:
        ARITHMETIC(float, 1) break;
    default:
        ARITHMETIC(double, 1)
    }
}

/* Formats that have no vector instructions. */
static void combine_rare(int operation, int format, struct kernel_operands operands)
{
    const bool blocks = false;
    if (format == FORMAT_INT128 && (operation == OP_MIN || operation == OP_MAX)) {
        ORDER(__int128)
    } else if (format == FORMAT_INT128) {
        UNSIGNED(unsigned __int128)
    } else if (format == FORMAT_LONG_DOUBLE) {
        ARITHMETIC(long double, 1)
    } else if (format == FORMAT_QUAD) {
        ARITHMETIC(float128, 1)
    } else {
#ifdef HALF_ARITHMETIC
        ARITHMETIC(_Float16, 1)
#endif
    }
}

static __attribute__((noinline)) void multiply_complex(int format, struct kernel_operands operands)
{
    if (format == FORMAT_FLOAT) {
        PRODUCT(float)
    } else if (format == FORMAT_DOUBLE) {
        PRODUCT(double)
    } else if (format == FORMAT_LONG_DOUBLE) {
        PRODUCT(long double)
    } else if (format == FORMAT_QUAD) {
        PRODUCT(float128)
    } else {
#ifdef HALF_ARITHMETIC
        PRODUCT(_Float16)
#endif
    }
}

static void combine_pairs(struct kernel kernel, struct kernel_operands operands)
{
    if (kernel.real_index && kernel.format == FORMAT_FLOAT) {
        LOCATE(float, float)
    } else if (kernel.real_index) {
        LOCATE(double, double)
    } else if (kernel.format == FORMAT_INT16) {
        LOCATE(short, int)
    } else if (kernel.format == FORMAT_INT32) {
        LOCATE(int, int)
    } else if (kernel.format == FORMAT_INT64) {
        LOCATE(long, int)
    } else if (kernel.format == FORMAT_FLOAT) {
        LOCATE(float, int)
    } else if (kernel.format == FORMAT_DOUBLE) {
        LOCATE(double, int)
    } else {
        LOCATE(long double, int)
    }
}

// NOLINTEND(readability-function-cognitive-complexity,readability-function-size)

#ifdef __x86_64__
__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl"))) static void
combine_avx512(int operation, int format, const struct kernel_operands *operands)
{
    combine(operation, format, *operands, true);
}

__attribute__((target("avx2"))) static void combine_avx2(int operation, int format,
                                                         const struct kernel_operands *operands)
{
    combine(operation, format, *operands, true);
}
#endif

/* Without a wider choice, this is SSE2 on x86 and NEON on Arm. */
static __attribute__((noinline)) void combine_blocks(int operation, int format,
                                                     const struct kernel_operands *operands)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
        combine_avx512(operation, format, operands);
        return;
    }
    if (__builtin_cpu_supports("avx2")) {
        combine_avx2(operation, format, operands);
        return;
    }
#endif
    combine(operation, format, *operands, true);
}

void kernel_run(struct kernel kernel, const void *a, const void *b, void *out, size_t count)
{
    struct kernel_operands operands = {a, b, out, count * kernel.stride};
    int operation = kernel.operation, format = kernel.format;
    if (operation == OP_REPLACE || operation == OP_NO_OP) {
        const void *result = operation == OP_REPLACE ? a : b;
        if (result != out && count > 0)
            memmove(out, result, operands.bytes);
    } else if (kernel.family == FAMILY_PAIR) {
        combine_pairs(kernel, operands);
    } else if (kernel.family == FAMILY_COMPLEX && operation == OP_PROD) {
        multiply_complex(format, operands);
    } else if (format > FORMAT_DOUBLE && operation < OP_BAND) {
        combine_rare(operation, format, operands);
    } else {
        if (operation >= OP_BAND)
            format = FORMAT_UINT8;
        else if (format <= FORMAT_INT64 && operation != OP_MIN && operation != OP_MAX)
            format += FORMAT_UINT8 - FORMAT_INT8; /* the same bits, and no undefined overflow */
        size_t tail = operands.bytes % BLOCK, whole = operands.bytes - tail;
        if (whole > 0) {
            combine_blocks(operation, format, &(struct kernel_operands){a, b, out, whole});
            operands = (struct kernel_operands){operands.a + whole, operands.b + whole,
                                                operands.out + whole, tail};
        }
        combine(operation, format, operands, false);
    }
}
