/* Every predefined operator against plain C, at every alignment and across the lengths where vector
 * loops end; and users' operators. */
#include "tests/check.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define MOST 200

static const MPI_Op operators[] = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_LAND,
                                   MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};

/* Reduces copies that are misaligned by `shift`, and checks that the next byte is left alone. */
static void reduce(const void *a, const void *b, void *out, int count, MPI_Datatype type, MPI_Op op,
                   int shift)
{
    static char in[MOST * 32 + 64], inout[MOST * 32 + 64];
    MPI_Aint lb, extent;
    MPI_Type_get_extent(type, &lb, &extent);
    memcpy(in + shift / 2, a, count * extent);
    memcpy(inout + shift, b, count * extent);
    inout[shift + count * extent] = 'x';
    MPI_Reduce_local(in + shift / 2, inout + shift, count, type, op);
    CHECK_EQ(inout[shift + count * extent], 'x');
    memcpy(out, inout + shift, count * extent);
}

static __int128 integer_at(const unsigned char *bytes, int size, bool is_signed)
{
    __int128 value = is_signed && bytes[size - 1] >= 0x80 ? -1 : 0;
    memcpy(&value, bytes, size);
    return value;
}

static void check_integers_of(MPI_Datatype type, bool is_signed, int first_op, int last_op)
{
    int size;
    MPI_Type_size(type, &size);
    unsigned char a[MOST * 16], b[MOST * 16], out[MOST * 16];
    for (int i = 0; i < MOST * size; i++) {
        a[i] = i / size % 3 ? i * 37 + i / 7 : 0;
        b[i] = i / size % 5 && i % size == size - 1 ? i * 91 + 5 : 0;
    }
    for (int op = first_op; op <= last_op; op++) {
        for (int count = 0; count < MOST; count += 1 + count / 2) {
            reduce(a, b, out, count, type, operators[op], count % 17);
            for (int at = 0; at < count * size; at += size) {
                __int128 x = integer_at(a + at, size, is_signed);
                __int128 y = integer_at(b + at, size, is_signed);
                unsigned __int128 u = x, results[] = {u + y,  u * y,  x < y ? x : y, x > y ? x : y,
                                                      x && y, x || y, !x != !y,      x & y,
                                                      x | y,  x ^ y};
                CHECK_THAT(memcmp(out + at, &results[op], size) == 0,
                           "operator %d on %d-byte integers, byte %d", op, size, at);
            }
        }
    }
}

#define CHECK_REALS(T, type)                                                                       \
    for (int op = 0; op < 4; op++) {                                                               \
        T a[MOST], b[MOST], out[MOST];                                                             \
        for (int i = 0; i < MOST; i++) {                                                           \
            a[i] = (T)(i - 70) / 7;                                                                \
            b[i] = (T)(i * 13 % 31 - 15) / 3;                                                      \
        }                                                                                          \
        reduce(a, b, out, MOST - 1, type, operators[op], op * 3);                                  \
        for (int i = 0; i < MOST - 1; i++) {                                                       \
            T x = a[i], y = b[i], results[] = {x + y, x * y, x < y ? x : y, x > y ? x : y};        \
            CHECK(out[i] == results[op]);                                                          \
        }                                                                                          \
    }

#define CHECK_COMPLEX(T, type)                                                                     \
    for (int op = 0; op < 2; op++) {                                                               \
        T a[21], b[21], out[21];                                                                   \
        for (int i = 0; i < 21; i++) {                                                             \
            a[i] = i + (3 - i) * I;                                                                \
            b[i] = 2 + i * I;                                                                      \
        }                                                                                          \
        reduce(a, b, out, 21, type, operators[op], 5);                                             \
        for (int i = 0; i < 21; i++)                                                               \
            CHECK(out[i] == (op ? a[i] * b[i] : a[i] + b[i]));                                     \
    }

#define CHECK_PAIRS(T, Index, type)                                                                \
    do {                                                                                           \
        struct {                                                                                   \
            T value;                                                                               \
            Index index;                                                                           \
        } a[] = {{-1, 7}, {5, 1}, {3, 9}, {3, 2}}, b[] = {{2, 3}, {4, 8}, {3, 4}, {3, 6}}, out[4]; \
        reduce(a, b, out, 4, type, MPI_MAXLOC, 1);                                                 \
        CHECK(out[0].value == 2 && out[0].index == 3 && out[1].value == 5 && out[1].index == 1);   \
        CHECK(out[2].index == 4 && out[3].index == 2);                                             \
        reduce(a, b, out, 4, type, MPI_MINLOC, 0);                                                 \
        CHECK(out[0].value == -1 && out[0].index == 7 && out[1].value == 4 && out[1].index == 8);  \
        CHECK(out[2].index == 4 && out[3].index == 2);                                             \
    } while (0)

static void check_all_integers(void)
{
    const MPI_Datatype signed_types[] = {
        MPI_SIGNED_CHAR, MPI_SHORT,    MPI_INT,      MPI_LONG,     MPI_LONG_LONG, MPI_INT8_T,
        MPI_INT16_T,     MPI_INT32_T,  MPI_INT64_T,  MPI_AINT,     MPI_COUNT,     MPI_OFFSET,
        MPI_INTEGER,     MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8,  MPI_INTEGER16};
    const MPI_Datatype unsigned_types[] = {
        MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,     MPI_UINT8_T,
        MPI_UINT16_T,      MPI_UINT32_T,       MPI_UINT64_T, MPI_UNSIGNED_LONG_LONG};
    const MPI_Datatype logical_types[] = {MPI_C_BOOL,   MPI_CXX_BOOL, MPI_LOGICAL,  MPI_LOGICAL1,
                                          MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8, MPI_LOGICAL16};
    for (int i = 0; i < 18; i++)
        check_integers_of(signed_types[i], true, 0, 9);
    for (int i = 0; i < 9; i++)
        check_integers_of(unsigned_types[i], false, 0, 9);
    for (int i = 0; i < 8; i++)
        check_integers_of(logical_types[i], false, 4, 6);
    check_integers_of(MPI_BYTE, false, 7, 9);
}

static void check_floating_point(void)
{
    CHECK_REALS(float, MPI_FLOAT)
    CHECK_REALS(float, MPI_REAL)
    CHECK_REALS(double, MPI_DOUBLE)
    CHECK_REALS(double, MPI_DOUBLE_PRECISION)
    CHECK_REALS(long double, MPI_LONG_DOUBLE)
#ifdef __x86_64__
    CHECK_REALS(__float128, MPI_REAL16)
#endif
    CHECK_COMPLEX(float complex, MPI_C_FLOAT_COMPLEX)
    CHECK_COMPLEX(double complex, MPI_DOUBLE_COMPLEX)
    CHECK_COMPLEX(long double complex, MPI_C_LONG_DOUBLE_COMPLEX)

    /* Where comparison decides nothing, vector and scalar code still pick the same operand. */
    double a[19], b[19], out[19];
    for (int i = 0; i < 19; i++) {
        a[i] = i % 2 ? NAN : -0.0;
        b[i] = 0.0;
    }
    reduce(a, b, out, 19, MPI_DOUBLE, MPI_MIN, 3);
    for (int i = 0; i < 19; i++)
        CHECK(out[i] == 0 && !signbit(out[i]));
}

static void check_pairs(void)
{
    CHECK_PAIRS(short, int, MPI_SHORT_INT);
    CHECK_PAIRS(int, int, MPI_2INT);
    CHECK_PAIRS(int, int, MPI_2INTEGER);
    CHECK_PAIRS(long, int, MPI_LONG_INT);
    CHECK_PAIRS(float, int, MPI_FLOAT_INT);
    CHECK_PAIRS(double, int, MPI_DOUBLE_INT);
    CHECK_PAIRS(long double, int, MPI_LONG_DOUBLE_INT);
    CHECK_PAIRS(float, float, MPI_2REAL);
    CHECK_PAIRS(double, double, MPI_2DOUBLE_PRECISION);
}

static void subtract_wide(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    CHECK_EQ(*type, MPI_INT);
    for (MPI_Count i = 0; i < *count; i++)
        ((int *)inout)[i] = ((int *)in)[i] - ((int *)inout)[i];
}

static void subtract(void *in, void *inout, int *count, MPI_Datatype *type)
{
    subtract_wide(in, inout, &(MPI_Count){*count}, type);
}

static void check_users(void)
{
    MPI_Op ops[2];
    MPI_Op_create(subtract, 0, &ops[0]);
    MPI_Op_create_c(subtract_wide, 5, &ops[1]);
    for (int i = 0; i < 2; i++) {
        int in[] = {10, 20}, inout[] = {1, 2}, commutes;
        MPI_Reduce_local(in, inout, 2, MPI_INT, ops[i]);
        CHECK(inout[0] == 9 && inout[1] == 18);
        MPI_Op_commutative(ops[i], &commutes);
        CHECK_EQ(commutes, i);
        MPI_Op_free(&ops[i]);
        CHECK_EQ(ops[i], MPI_OP_NULL);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    check_all_integers();
    check_floating_point();
    check_pairs();
    check_users();
    MPI_Finalize();
}
