/* Attribute values, lengths of strings, and the calls of MPI-1 whose addresses are INTEGER. */
#include "bindings/fortran/special.h"

#include <limits.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

int fortran_attr_put(MPI_Comm comm, int keyval, const int *value)
{
    return chalk_set_attr(CHALK_COMM, comm, keyval, *value, CHALK_INT);
}

int fortran_attr_get(MPI_Comm comm, int keyval, int *value, int *flag)
{
    MPI_Aint wide = *value;
    int error = chalk_get_attr(CHALK_COMM, comm, keyval, &wide, flag);
    *value = (int)wide;
    return error;
}

int fortran_comm_set_attr(MPI_Comm comm, int keyval, const MPI_Aint *value)
{
    return chalk_set_attr(CHALK_COMM, comm, keyval, *value, CHALK_ADDRESS);
}

int fortran_comm_get_attr(MPI_Comm comm, int keyval, MPI_Aint *value, int *flag)
{
    return chalk_get_attr(CHALK_COMM, comm, keyval, value, flag);
}

int fortran_type_set_attr(MPI_Datatype datatype, int keyval, const MPI_Aint *value)
{
    return chalk_set_attr(CHALK_DATATYPE, datatype, keyval, *value, CHALK_ADDRESS);
}

int fortran_type_get_attr(MPI_Datatype datatype, int keyval, MPI_Aint *value, int *flag)
{
    return chalk_get_attr(CHALK_DATATYPE, datatype, keyval, value, flag);
}

int fortran_win_set_attr(MPI_Win win, int keyval, const MPI_Aint *value)
{
    return chalk_set_attr(CHALK_WIN, win, keyval, *value, CHALK_ADDRESS);
}

int fortran_win_get_attr(MPI_Win win, int keyval, MPI_Aint *value, int *flag)
{
    return chalk_get_attr(CHALK_WIN, win, keyval, value, flag);
}

/* C counts the final null, and Fortran does not. In both, 0 only asks for the length. */
static int with_null(int length)
{
    return length > 0 && length < INT_MAX ? length + 1 : length;
}

int fortran_info_get_string(MPI_Info info, const char *key, int *buflen, char *value, int *flag)
{
    int room = with_null(*buflen);
    int error = PMPI_Info_get_string(info, key, &room, value, flag);
    if (!error && *flag)
        *buflen = room - 1;
    return error;
}

int fortran_session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int *length, char *name)
{
    int room = with_null(*length);
    int error = PMPI_Session_get_nth_pset(session, info, n, &room, name);
    if (!error)
        *length = room - 1;
    return error;
}

/* The call is the point: the compiler must assume that it changes the buffer. */
int fortran_f_sync_reg(void *buffer)
{
    (void)buffer;
    return MPI_SUCCESS;
}

/* Only the low half of an address fits, which is enough to subtract one from another. */
int fortran_address(const void *location, int *address)
{
    MPI_Aint wide = 0;
    int error = PMPI_Get_address(location, &wide);
    *address = (int)wide;
    return error;
}

static int old_bounds(MPI_Datatype datatype, bool add_lb, bool add_extent, int *result)
{
    MPI_Aint lb = 0, extent = 0;
    int error = PMPI_Type_get_extent(datatype, &lb, &extent);
    MPI_Aint sum = (add_lb ? lb : 0) + (add_extent ? extent : 0);
    *result = sum < INT_MIN || sum > INT_MAX ? MPI_UNDEFINED : (int)sum;
    return error;
}

int fortran_type_extent(MPI_Datatype datatype, int *extent)
{
    return old_bounds(datatype, false, true, extent);
}

int fortran_type_lb(MPI_Datatype datatype, int *displacement)
{
    return old_bounds(datatype, true, false, displacement);
}

int fortran_type_ub(MPI_Datatype datatype, int *displacement)
{
    return old_bounds(datatype, true, true, displacement);
}

static MPI_Aint *widen(struct frame *frame, const int *values, int count)
{
    MPI_Aint *wide = frame_take(frame, count, sizeof(*wide));
    for (int i = 0; i < count; i++)
        wide[i] = values[i];
    return wide;
}

int fortran_type_hindexed(int count, const int *lengths, const int *displacements,
                          MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct frame frame = {0};
    int error = PMPI_Type_create_hindexed(count, lengths, widen(&frame, displacements, count),
                                          oldtype, newtype);
    frame_free(&frame);
    return error;
}

int fortran_type_struct(int count, const int *lengths, const int *displacements,
                        const MPI_Datatype *types, MPI_Datatype *newtype)
{
    struct frame frame = {0};
    int error =
        MPI_Type_struct(count, lengths, widen(&frame, displacements, count), types, newtype);
    frame_free(&frame);
    return error;
}
