/* Decoding, names, Fortran's types, external32's odd sizes, huge types, limits and refusals. */
#include "tests/check.h"

#include <limits.h>
#include <stdint.h>

/* Checks how `type` decodes, and frees it. `expected` has the integers, addresses, large counts. */
static void check_contents(MPI_Datatype type, int combiner, const char *expected)
{
    MPI_Count counts[4], large[16];
    int integers[16], found;
    MPI_Aint addresses[16];
    MPI_Datatype types[4];
    CHECK_OK(MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &found));
    CHECK_EQ(found, combiner);
    CHECK_OK(MPI_Type_get_contents_c(type, 16, 16, 16, 4, integers, addresses, large, types));
    char text[200] = "", *end = text;
    for (int kind = 0; kind < 3; kind++) {
        for (int i = 0; i < counts[kind]; i++)
            end += sprintf(end, "%ld ",
                           kind == 0   ? integers[i]
                           : kind == 1 ? addresses[i]
                                       : large[i]);
        end += sprintf(end, "|");
    }
    CHECK_STR(text, expected);
    CHECK_EQ(types[0], MPI_INT);
    CHECK_CLASS(MPI_Type_get_contents(type, 16, 16, 4, integers, addresses, types),
                counts[2] ? MPI_ERR_TYPE : MPI_SUCCESS);
    MPI_Type_free(&type);
}

static void check_decoding(void)
{
    MPI_Datatype type, inner, again;
    const int small[] = {1, 2}, large[] = {5, 6};
    const MPI_Count wide_small[] = {1, 2}, wide_large[] = {5, 6};
    MPI_Type_create_hvector(2, 3, 40, MPI_INT, &type);
    check_contents(type, MPI_COMBINER_HVECTOR, "2 3 |40 ||");
    MPI_Type_create_hvector_c(2, 3, 40, MPI_INT, &type);
    check_contents(type, MPI_COMBINER_HVECTOR, "||2 3 40 |");
    MPI_Type_create_indexed_block(2, 1, large, MPI_INT, &type);
    check_contents(type, MPI_COMBINER_INDEXED_BLOCK, "2 1 5 6 |||");
    MPI_Type_create_struct(2, small, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_CHAR},
                           &type);
    check_contents(type, MPI_COMBINER_STRUCT, "2 1 2 |0 8 ||");
    MPI_Type_create_subarray_c(2, wide_large, wide_small, wide_small, MPI_ORDER_C, MPI_INT, &type);
    check_contents(type, MPI_COMBINER_SUBARRAY, "2 12 ||5 6 1 2 1 2 |");
    MPI_Type_create_darray(2, 1, 2, large, (int[]){MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC},
                           small, small, MPI_ORDER_C, MPI_INT, &type);
    check_contents(type, MPI_COMBINER_DARRAY, "2 1 2 5 6 16 18 1 2 1 2 12 |||");
    MPI_Type_create_resized(MPI_INT, -4, 12, &type);
    check_contents(type, MPI_COMBINER_RESIZED, "|-4 12 ||");

    /* An inner type that was freed can still be decoded. */
    MPI_Type_contiguous(7, MPI_INT, &inner);
    MPI_Type_dup(inner, &type);
    MPI_Type_free(&inner);
    CHECK_OK(MPI_Type_get_contents(type, 0, 0, 1, NULL, NULL, &again));
    CHECK_CLASS(MPI_Type_get_contents(type, 0, 0, 0, NULL, NULL, &inner), MPI_ERR_ARG);
    MPI_Type_free(&type);
    check_contents(again, MPI_COMBINER_CONTIGUOUS, "7 |||");
}

static void check_predefined(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length, size;
    MPI_Datatype type, same;
    MPI_Type_get_name(MPI_CXX_LONG_DOUBLE_COMPLEX, name, &length);
    CHECK_STR(name, "MPI_CXX_LONG_DOUBLE_COMPLEX");
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_get_name(type, name, &length);
    CHECK_EQ(length, 0);
    MPI_Type_set_name(type, "cell");
    MPI_Type_get_name(type, name, &length);
    CHECK_STR(name, "cell");
    MPI_Type_free(&type);

    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type);
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &same);
    CHECK_EQ(type, same);
    double sum = 1;
    CHECK_OK(MPI_Reduce_local(&(double){2}, &sum, 1, type, MPI_SUM));
    CHECK(sum == 3);
    CHECK_CLASS(MPI_Type_free(&type), MPI_ERR_TYPE);
    MPI_Type_create_f90_integer(10, &type);
    MPI_Type_size(type, &size);
    CHECK_EQ(size, 8);
    CHECK_CLASS(MPI_Type_create_f90_complex(34, 1, &type), MPI_ERR_ARG);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
    CHECK_EQ(type, MPI_COMPLEX16);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
    CHECK_EQ(type, MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_BYTE, MPI_DOUBLE, &type);
    CHECK_EQ(type, MPI_DATATYPE_NULL);
}

static void check_external(void)
{
    unsigned char bytes[20];
    MPI_Aint position = 0;
    long number = -2;
    long double real = -1.5L;
    MPI_Pack_external("external32", &number, 1, MPI_LONG, bytes, 20, &position);
    MPI_Pack_external("external32", &real, 1, MPI_LONG_DOUBLE, bytes, 20, &position);
    CHECK(memcmp(bytes, (unsigned char[20]){0xff, 0xff, 0xff, 0xfe, 0xbf, 0xff, 0x80}, 20) == 0);
    real = 0;
    number = position = 0;
    MPI_Unpack_external("external32", bytes, 20, &position, &number, 1, MPI_LONG);
    MPI_Unpack_external("external32", bytes, 20, &position, &real, 1, MPI_LONG_DOUBLE);
    CHECK(number == -2 && real == -1.5L && position == 20);
    position = 0;
    number = 1L << 31;
    CHECK_CLASS(MPI_Pack_external("external32", &number, 1, MPI_LONG, bytes, 20, &position),
                MPI_ERR_CONVERSION);
    CHECK_CLASS(MPI_Pack_external_size("native", 1, MPI_INT, &position),
                MPI_ERR_UNSUPPORTED_DATAREP);
}

/* These would take terabytes if a type's memory grew with its counts. */
static void check_huge(void)
{
    MPI_Datatype row, plane, too_large;
    MPI_Type_vector(INT_MAX, 1, 3, MPI_SHORT_INT, &row);
    CHECK_OK(MPI_Type_vector(1000000, 2, 5, row, &plane));
    int narrow;
    MPI_Count size;
    MPI_Type_size(plane, &narrow);
    MPI_Type_size_c(plane, &size);
    CHECK(narrow == MPI_UNDEFINED && size == 12000000L * INT_MAX);
    MPI_Status status;
    MPI_Status_set_elements_c(&status, plane, 3000000000001);
    MPI_Get_count_c(&status, MPI_BYTE, &size);
    CHECK_EQ(size, 9000000000002);
    CHECK_CLASS(MPI_Type_contiguous(1000, plane, &too_large), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_hvector(3, 1, INT64_MAX / 2, row, &too_large), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_resized(row, 1, INT64_MAX, &too_large), MPI_ERR_ARG);
    MPI_Type_free(&row);
    MPI_Type_free(&plane);
}

static void check_depth(void)
{
    MPI_Datatype type, deeper;
    MPI_Type_contiguous(1, MPI_CHAR, &type);
    for (int depth = 2; depth <= 1000; depth++) {
        CHECK_OK(MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 2},
                                        (MPI_Datatype[]){MPI_CHAR, type}, &deeper));
        MPI_Type_free(&type);
        type = deeper;
    }
    CHECK_CLASS(MPI_Type_contiguous(2, type, &deeper), MPI_ERR_TYPE);
    char spread[2000], packed[1000];
    for (int i = 0; i < 2000; i++)
        spread[i] = (char)(i % 101);
    MPI_Type_commit(&type);
    CHECK_OK(MPI_Pack(spread, 1, type, packed, 1000, &(int){0}, MPI_COMM_SELF));
    for (int i = 0; i < 1000; i++)
        CHECK_EQ(packed[i], spread[2 * i]);
    MPI_Type_free(&type);
}

static void check_refusals(void)
{
    MPI_Datatype type = MPI_INT, stale;
    int a[4] = {0}, b[4] = {0}, position = 0;
    CHECK_CLASS(MPI_Type_free(&type), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Type_vector(1, -1, 1, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_indexed(2, (int[]){1, -1}, a, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_indexed(2, a, NULL, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_subarray(1, (int[]){4}, (int[]){3}, (int[]){2}, MPI_ORDER_C,
                                         MPI_INT, &type),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_darray(2, 0, 1, (int[]){9}, (int[]){MPI_DISTRIBUTE_BLOCK},
                                       (int[]){4}, (int[]){2}, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_Pack(a, 4, MPI_INT, b, 15, &position, MPI_COMM_WORLD), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Unpack(a, 15, &position, b, 4, MPI_INT, MPI_COMM_WORLD), MPI_ERR_TRUNCATE);
    CHECK_EQ(position, 0);

    MPI_Type_contiguous(2, MPI_INT, &type);
    CHECK_CLASS(MPI_Pack(a, 1, type, b, 16, &position, MPI_COMM_WORLD), MPI_ERR_TYPE);
    MPI_Type_commit(&type);
    CHECK_CLASS(MPI_Reduce_local(a, b, 1, type, MPI_SUM), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(a, b, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(a, b, 1, MPI_INT, MPI_MAXLOC), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(a, b, 1, MPI_INT, MPI_REPLACE), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(a, a, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Op_free(&(MPI_Op){MPI_SUM}), MPI_ERR_OP);
    stale = type;
    MPI_Type_free(&type);
    CHECK_CLASS(MPI_Type_create_struct(1, a, (MPI_Aint[]){0}, &stale, &type), MPI_ERR_TYPE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    check_decoding();
    check_predefined();
    check_external();
    check_huge();
    check_depth();
    check_refusals();
    MPI_Finalize();
}
