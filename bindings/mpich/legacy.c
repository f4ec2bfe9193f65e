/* The calls of MPI-1 that mpi_legacy.h has as inline functions. */
#include "mpich_names.h"

/* Each call that those make must show the program's line. */
#undef MPI_Type_create_resized
#undef MPI_Type_free
#undef MPI_Type_get_extent
#define MPI_Type_create_resized resize_for_caller
#define MPI_Type_free free_for_caller
#define MPI_Type_get_extent get_extent_for_caller

#include "bindings/mpich/convert.h"

__typeof__(resize_for_caller) chalk_MPI_Type_create_resized;
__typeof__(free_for_caller) chalk_MPI_Type_free;
__typeof__(get_extent_for_caller) chalk_MPI_Type_get_extent;

static _Thread_local const void *caller;

int resize_for_caller(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *newtype)
{
    set_site(caller);
    return chalk_MPI_Type_create_resized(oldtype, lb, extent, newtype);
}

int free_for_caller(MPI_Datatype *datatype)
{
    set_site(caller);
    return chalk_MPI_Type_free(datatype);
}

int get_extent_for_caller(MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent)
{
    set_site(caller);
    return chalk_MPI_Type_get_extent(datatype, lb, extent);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* MPICH takes MPI_LB and MPI_UB under the newer name too. */
ENTRY(MPI_Type_create_struct, int count, const int *lengths, const MPI_Aint *displacements,
      const int *types, int *newtype)
{
    TAKE_ARRAY(MPI_Datatype, ours, count);
    for (int i = 0; types && i < count; i++)
        ours[i] = to_handle(types[i]);
    MPI_Datatype made = NULL;
    caller = CALLER;
    set_site(caller);
    int error = newtype ? MPI_Type_struct(count, lengths, displacements, types ? ours : NULL, &made)
                        : MPI_Type_create_struct(count, lengths, displacements, ours, NULL);
    if (made)
        *newtype = from_handle(made);
    FREE_ARRAY(ours);
    return finish(error);
}

SYNONYM(MPI_Type_struct, MPI_Type_create_struct);

ENTRY(MPI_Type_extent, int datatype, MPI_Aint *extent)
{
    caller = CALLER;
    return finish(MPI_Type_extent(to_handle(datatype), extent));
}

ENTRY(MPI_Type_lb, int datatype, MPI_Aint *displacement)
{
    caller = CALLER;
    return finish(MPI_Type_lb(to_handle(datatype), displacement));
}

ENTRY(MPI_Type_ub, int datatype, MPI_Aint *displacement)
{
    caller = CALLER;
    return finish(MPI_Type_ub(to_handle(datatype), displacement));
}
