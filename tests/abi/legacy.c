/* The parts of mpi.h that are outside the ABI. */
#include "tests/check.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    CHECK_EQ(*comm, MPI_COMM_WORLD);
    CHECK_EQ(*code, MPI_ERR_OTHER);
    handled++;
}

static void error_handlers(void)
{
    MPI_Errhandler made, found;
    MPI_Errhandler_create(count_error, &made);
    MPI_Errhandler_set(MPI_COMM_WORLD, made);
    MPI_Errhandler_get(MPI_COMM_WORLD, &found);
    CHECK_EQ(MPI_Errhandler_f2c(MPI_Errhandler_c2f(found)), made);
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
    CHECK_EQ(handled, 1);
    MPI_Errhandler_set(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&found);
    MPI_Errhandler_free(&made);
}

static void check_bounds(MPI_Datatype *type, MPI_Aint lb, MPI_Aint ub)
{
    MPI_Aint found = -1;
    MPI_Type_lb(*type, &found);
    CHECK_EQ(found, lb);
    MPI_Type_ub(*type, &found);
    CHECK_EQ(found, ub);
    MPI_Type_extent(*type, &found);
    CHECK_EQ(found, ub - lb);
    MPI_Type_free(type);
}

static void bounds(void)
{
    int ones[] = {1, 1, 1, 1};
    MPI_Aint places[] = {-3, 0, 6, 40};
    MPI_Datatype type = MPI_DATATYPE_NULL, types[] = {MPI_LB, MPI_INT, MPI_UB, MPI_UB};
    MPI_Type_struct(3, ones, places, types, &type);
    check_bounds(&type, -3, 6);
    MPI_Type_struct(3, ones, places + 1, types + 1, &type);
    check_bounds(&type, 0, 40);
    MPI_Type_struct(2, ones, places, types, &type);
    check_bounds(&type, -3, 4);
    MPI_Type_struct(1, ones, places + 1, types + 1, &type);
    check_bounds(&type, 0, 4);
    MPI_Type_hvector(3, 1, 16, MPI_INT, &type);
    check_bounds(&type, 0, 36);
    MPI_Type_hindexed(2, ones, places + 2, MPI_CHAR, &type);
    check_bounds(&type, 6, 41);
}

/* The usual use of MPI_UB: one field from each struct of an array. */
static void fields(int rank)
{
    struct particle {
        int charge;
        double mass;
    } particles[] = {{1, 0.5}, {2, 0.5}, {3, 0.5}};
    int ones[] = {1, 1}, charges[3], count;
    MPI_Aint places[2];
    MPI_Datatype type = MPI_DATATYPE_NULL, types[] = {MPI_INT, MPI_UB};
    MPI_Address(&particles[0], &places[0]);
    MPI_Address(&particles[1], &places[1]);
    MPI_Type_struct(2, ones, places, types, &type);
    MPI_Type_commit(&type);

    MPI_Status status, copy;
    MPI_Fint fortran[MPI_F_STATUS_SIZE];
    MPI_Sendrecv(MPI_BOTTOM, 3, type, 1 - rank, 7, charges, 3, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD,
                 &status);
    CHECK(charges[0] == 1 && charges[1] == 2 && charges[2] == 3);
    MPI_Status_c2f(&status, fortran);
    CHECK_EQ(fortran[MPI_F_TAG], 7);
    MPI_Status_f2c(fortran, &copy);
    MPI_Get_count(&copy, MPI_Type_f2c(MPI_Type_c2f(type)), &count);
    CHECK_EQ(count, 3);
    MPI_Type_free(&type);
}

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_WORLD)), &rank);
    error_handlers();
    bounds();
    fields(rank);
    return MPI_Finalize();
}
