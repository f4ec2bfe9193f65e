/* Constants go in and come out with the values of MPICH's header. */
#include "tests/mpich/extensions.h"

#define NAMED(handle) check_name(handle, #handle)

static void check_name(MPI_Datatype type, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length, none[1];
    MPI_Aint nowhere[1];
    MPI_Datatype copy, original;
    MPI_Type_get_name(type, name, &length);
    CHECK_STR(name, expected);
    CHECK_EQ(length, strlen(expected));
    MPI_Type_dup(type, &copy);
    MPI_Type_get_contents(copy, 0, 0, 1, none, nowhere, &original);
    CHECK_EQ(original, type);
    MPI_Type_get_name(copy, name, &length);
    CHECK_EQ(length, 0);
    MPI_Type_free(&copy);
    CHECK_EQ(copy, MPI_DATATYPE_NULL);
}

/* The standard ABI's MPI_DISTRIBUTE_DFLT_DARG is 19. */
static void check_darray(int darg, int bytes)
{
    int size = 100, distribution = MPI_DISTRIBUTE_CYCLIC, processes = 2, integers[8], found;
    MPI_Aint nowhere[1];
    MPI_Datatype type, element;
    CHECK_OK(MPI_Type_create_darray(2, 0, 1, &size, &distribution, &darg, &processes,
                                    MPI_ORDER_FORTRAN, MPI_BYTE, &type));
    MPI_Type_size(type, &found);
    CHECK_EQ(found, bytes);
    MPI_Type_get_contents(type, 8, 0, 1, integers, nowhere, &element);
    CHECK(integers[4] == distribution && integers[5] == darg && integers[7] == MPI_ORDER_FORTRAN);
    MPI_Type_free(&type);
}

static int comm_attribute(int keyval)
{
    int *value, is_set;
    MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &is_set);
    CHECK(is_set);
    return *value;
}

static void check_errors(void)
{
    int added, code, found;
    for (code = 0; code <= MPICH_ERR_LAST_CLASS; code++)
        if (code != 54) /* a gap in MPICH's classes */
            CHECK(MPI_Error_class(code, &found) == MPI_SUCCESS && found == code);
    MPI_Add_error_class(&added);
    MPI_Add_error_code(added, &code);
    MPI_Error_class(code, &found);
    CHECK(added > MPI_ERR_LASTCODE && found == added && comm_attribute(MPI_LASTUSEDCODE) == added);
    CHECK_CLASS(MPI_Send(&code, 1, MPI_INT, -4, 0, MPI_COMM_WORLD), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Recv(&code, 1, MPI_INT, 0, -2, MPI_COMM_WORLD, MPI_STATUS_IGNORE), MPI_ERR_TAG);
    CHECK_REFUSED(MPIX_Comm_revoke(MPI_COMM_WORLD), MPI_ERR_UNSUPPORTED_OPERATION,
                  "MPIX_Comm_revoke");

    int codes[2] = {-5, -5};
    MPI_Comm children;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Comm_spawn("./missing", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                               &children, codes),
                MPI_ERR_SPAWN);
    CHECK(codes[0] == MPI_ERR_SPAWN && codes[1] == -5 && children == MPI_COMM_NULL);
}

/* More than the translation keeps on its stack, or in one chunk of its table. */
static void check_many_requests(void)
{
    enum {
        COUNT = 5000
    };
    static MPI_Request requests[COUNT];
    static MPI_Status statuses[COUNT];
    for (int i = 0; i < COUNT; i++) {
        MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, i, MPI_COMM_WORLD, &requests[i]);
        statuses[i].MPI_ERROR = i;
    }
    CHECK_OK(MPI_Waitall(COUNT, requests, statuses));
    for (int i = 0; i < COUNT; i++)
        CHECK(requests[i] == MPI_REQUEST_NULL && statuses[i].MPI_SOURCE == MPI_PROC_NULL &&
              statuses[i].MPI_TAG == MPI_ANY_TAG);
}

int main(void)
{
    int major, minor;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    NAMED(MPI_CHAR), NAMED(MPI_LONG_DOUBLE_INT), NAMED(MPI_REAL2), NAMED(MPIX_C_FLOAT16);
    check_darray(18, 54), check_darray(19, 57), check_darray(MPI_DISTRIBUTE_DFLT_DARG, 50);
    CHECK_EQ(comm_attribute(MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQ(comm_attribute(MPI_HOST), MPI_PROC_NULL);
    check_errors();
    check_many_requests();
    MPI_Abi_get_version(&major, &minor);
    CHECK(major == -1 && minor == -1);

    MPI_Status status;
    MPI_Count bytes;
    int is_cancelled;
    MPI_Status_set_elements_x(&status, MPI_BYTE, 0x123456789ab);
    MPI_Status_set_cancelled(&status, 1);
    MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    MPI_Test_cancelled(&status, &is_cancelled);
    CHECK(bytes == 0x123456789ab && is_cancelled);
    return MPI_Finalize();
}
