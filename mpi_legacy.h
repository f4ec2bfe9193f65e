/* What the standard ABI leaves out, but courses and old programs use. Include mpi.h, not this file.
 *
 * All of it rests on calls of the ABI, so a program that uses it still runs on other libraries.
 */

/* ---- Handles and statuses shared with Fortran ---- */

typedef int MPI_Fint;
typedef MPI_Status MPI_F08_status;

#define MPI_Comm_c2f MPI_Comm_toint
#define MPI_Comm_f2c MPI_Comm_fromint
#define MPI_Errhandler_c2f MPI_Errhandler_toint
#define MPI_Errhandler_f2c MPI_Errhandler_fromint
#define MPI_File_c2f MPI_File_toint
#define MPI_File_f2c MPI_File_fromint
#define MPI_Group_c2f MPI_Group_toint
#define MPI_Group_f2c MPI_Group_fromint
#define MPI_Info_c2f MPI_Info_toint
#define MPI_Info_f2c MPI_Info_fromint
#define MPI_Message_c2f MPI_Message_toint
#define MPI_Message_f2c MPI_Message_fromint
#define MPI_Op_c2f MPI_Op_toint
#define MPI_Op_f2c MPI_Op_fromint
#define MPI_Request_c2f MPI_Request_toint
#define MPI_Request_f2c MPI_Request_fromint
#define MPI_Session_c2f MPI_Session_toint
#define MPI_Session_f2c MPI_Session_fromint
#define MPI_Type_c2f MPI_Type_toint
#define MPI_Type_f2c MPI_Type_fromint
#define MPI_Win_c2f MPI_Win_toint
#define MPI_Win_f2c MPI_Win_fromint

#define PMPI_Comm_c2f PMPI_Comm_toint
#define PMPI_Comm_f2c PMPI_Comm_fromint
#define PMPI_Errhandler_c2f PMPI_Errhandler_toint
#define PMPI_Errhandler_f2c PMPI_Errhandler_fromint
#define PMPI_File_c2f PMPI_File_toint
#define PMPI_File_f2c PMPI_File_fromint
#define PMPI_Group_c2f PMPI_Group_toint
#define PMPI_Group_f2c PMPI_Group_fromint
#define PMPI_Info_c2f PMPI_Info_toint
#define PMPI_Info_f2c PMPI_Info_fromint
#define PMPI_Message_c2f PMPI_Message_toint
#define PMPI_Message_f2c PMPI_Message_fromint
#define PMPI_Op_c2f PMPI_Op_toint
#define PMPI_Op_f2c PMPI_Op_fromint
#define PMPI_Request_c2f PMPI_Request_toint
#define PMPI_Request_f2c PMPI_Request_fromint
#define PMPI_Session_c2f PMPI_Session_toint
#define PMPI_Session_f2c PMPI_Session_fromint
#define PMPI_Type_c2f PMPI_Type_toint
#define PMPI_Type_f2c PMPI_Type_fromint
#define PMPI_Win_c2f PMPI_Win_toint
#define PMPI_Win_f2c PMPI_Win_fromint

/* What Fortran passes for an ignored status. These are in libmpifort_abi: link with mpifort. */
extern MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
extern MPI_F08_status *MPI_F08_STATUS_IGNORE, *MPI_F08_STATUSES_IGNORE;

#ifdef __GNUC__

#define CHALK_INLINE static __inline__ __attribute__((__always_inline__, __artificial__)) int

/* A status has the same layout in every language. */
CHALK_INLINE chalk_copy_status(const void *from, void *to)
{
    if (!from || !to)
        return MPI_ERR_ARG;
    __builtin_memmove(to, from, sizeof(MPI_Status));
    return MPI_SUCCESS;
}

#define MPI_Status_c2f chalk_copy_status
#define MPI_Status_f2c chalk_copy_status
#define MPI_Status_c2f08 chalk_copy_status
#define MPI_Status_f082c chalk_copy_status
#define MPI_Status_f2f08 chalk_copy_status
#define MPI_Status_f082f chalk_copy_status

/* ---- The calls of MPI-1 that MPI-3 removed ---- */

#define CHALK_REMOVED(successor) __attribute__((__deprecated__("removed in MPI-3: use " successor)))
#define CHALK_RENAMED(successor) __asm__(successor) CHALK_REMOVED(successor)

typedef MPI_Comm_errhandler_function MPI_Handler_function;

int MPI_Errhandler_create(MPI_Handler_function *function, MPI_Errhandler *errhandler)
    CHALK_RENAMED("MPI_Comm_create_errhandler");
int MPI_Errhandler_get(MPI_Comm comm, MPI_Errhandler *errhandler)
    CHALK_RENAMED("MPI_Comm_get_errhandler");
int MPI_Errhandler_set(MPI_Comm comm, MPI_Errhandler errhandler)
    CHALK_RENAMED("MPI_Comm_set_errhandler");
int MPI_Address(const void *location, MPI_Aint *address) CHALK_RENAMED("MPI_Get_address");
int MPI_Type_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                     MPI_Datatype *newtype) CHALK_RENAMED("MPI_Type_create_hvector");
int MPI_Type_hindexed(int count, const int array_of_blocklengths[],
                      const MPI_Aint array_of_displacements[], MPI_Datatype oldtype,
                      MPI_Datatype *newtype) CHALK_RENAMED("MPI_Type_create_hindexed");

CHALK_REMOVED("MPI_Type_get_extent")
CHALK_INLINE MPI_Type_extent(MPI_Datatype datatype, MPI_Aint *extent)
{
    MPI_Aint lb;
    return MPI_Type_get_extent(datatype, &lb, extent);
}

CHALK_REMOVED("MPI_Type_get_extent")
CHALK_INLINE MPI_Type_lb(MPI_Datatype datatype, MPI_Aint *displacement)
{
    MPI_Aint extent;
    return MPI_Type_get_extent(datatype, displacement, &extent);
}

CHALK_REMOVED("MPI_Type_get_extent")
CHALK_INLINE MPI_Type_ub(MPI_Datatype datatype, MPI_Aint *displacement)
{
    MPI_Aint lb;
    int error = MPI_Type_get_extent(datatype, &lb, displacement);
    if (error == MPI_SUCCESS)
        *displacement += lb;
    return error;
}

/* So that old switches compile. No datatype has these combiners. */
#define MPI_COMBINER_HVECTOR_INTEGER 125
#define MPI_COMBINER_HINDEXED_INTEGER 126
#define MPI_COMBINER_STRUCT_INTEGER 127

/* Markers for MPI_Type_struct alone, which turns them into MPI_Type_create_resized. */
#define MPI_LB ((MPI_Datatype)0x204)
#define MPI_UB ((MPI_Datatype)0x205)

CHALK_REMOVED("MPI_Type_create_struct, and MPI_Type_create_resized for MPI_LB and MPI_UB")
CHALK_INLINE MPI_Type_struct(int count, const int array_of_blocklengths[],
                             const MPI_Aint array_of_displacements[],
                             const MPI_Datatype array_of_types[], MPI_Datatype *newtype)
{
    const MPI_Aint *place = array_of_displacements;
    int i, lowest = -1, highest = -1, error, *lengths;
    MPI_Datatype *types, unmarked;
    MPI_Aint lb, ub, extent;

    if (count <= 0 || !array_of_blocklengths || !place || !array_of_types)
        return MPI_Type_create_struct(count, array_of_blocklengths, place, array_of_types, newtype);
    types = (MPI_Datatype *)__builtin_calloc((unsigned)count, sizeof(MPI_Datatype) + sizeof(int));
    if (!types)
        return MPI_ERR_NO_MEM;
    lengths = (int *)(void *)(types + count);
    for (i = 0; i < count; i++) {
        int is_marker = array_of_types[i] == MPI_LB || array_of_types[i] == MPI_UB;
        types[i] = is_marker ? MPI_BYTE : array_of_types[i];
        lengths[i] = is_marker ? 0 : array_of_blocklengths[i];
        if (array_of_blocklengths[i] == 0)
            continue;
        if (array_of_types[i] == MPI_LB && (lowest < 0 || place[i] < place[lowest]))
            lowest = i;
        if (array_of_types[i] == MPI_UB && (highest < 0 || place[i] > place[highest]))
            highest = i;
    }
    error = MPI_Type_create_struct(count, lengths, place, types, newtype);
    __builtin_free(types);
    if (error != MPI_SUCCESS || (lowest < 0 && highest < 0))
        return error;

    unmarked = *newtype;
    MPI_Type_get_extent(unmarked, &lb, &extent);
    ub = highest < 0 ? lb + extent : place[highest];
    lb = lowest < 0 ? lb : place[lowest];
    error = MPI_Type_create_resized(unmarked, lb, ub - lb, newtype);
    MPI_Type_free(&unmarked);
    return error;
}

#undef CHALK_INLINE
#undef CHALK_REMOVED
#undef CHALK_RENAMED

#endif
