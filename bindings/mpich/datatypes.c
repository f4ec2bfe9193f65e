/* The calls on datatypes whose constants the table of calls does not show. */
#include "bindings/mpich/convert.h"

#define MPICH_DISPLACEMENT_CURRENT (-54278278)

ENTRY(MPI_File_set_view, MPI_File file, MPI_Offset disp, int etype, int filetype,
      const char *datarep, int info)
{
    if (disp == MPICH_DISPLACEMENT_CURRENT)
        disp = MPI_DISPLACEMENT_CURRENT;
    set_site(CALLER);
    return finish(MPI_File_set_view(to_file(file), disp, to_handle(etype), to_handle(filetype),
                                    datarep, to_handle(info)));
}

/* ---- Contents ---- */

/* The integers of a subarray end with its order. Those of a distributed array start with size, rank
 * and ndims, and end with distribs, dargs, psizes and order. */
static void from_contents(const void *caller, MPI_Datatype datatype, int *integers,
                          const MPI_Datatype *ours, int *theirs)
{
    MPI_Count count, addresses, large_counts, datatypes;
    int combiner;
    set_site(caller);
    MPI_Type_get_envelope_c(datatype, &count, &addresses, &large_counts, &datatypes, &combiner);
    for (MPI_Count i = 0; theirs && i < datatypes; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): MPI_Type_get_contents has set it
        theirs[i] = from_handle(ours[i]);
    if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY)
        integers[count - 1] = from_order(integers[count - 1]);
    if (combiner == MPI_COMBINER_DARRAY) {
        MPI_Count ndims = integers[2];
        int *distribs = &integers[count - 1 - 3 * ndims], *dargs = distribs + ndims;
        for (MPI_Count d = 0; d < ndims; d++) {
            distribs[d] = from_distribution(distribs[d]);
            dargs[d] = from_darg(dargs[d]);
        }
    }
}

ENTRY(MPI_Type_get_contents, int datatype, int max_integers, int max_addresses, int max_datatypes,
      int *integers, MPI_Aint *addresses, int *datatypes)
{
    TAKE_ARRAY(MPI_Datatype, ours, max_datatypes);
    set_site(CALLER);
    int error = MPI_Type_get_contents(to_handle(datatype), max_integers, max_addresses,
                                      max_datatypes, integers, addresses, datatypes ? ours : NULL);
    if (!error)
        from_contents(CALLER, to_handle(datatype), integers, ours, datatypes);
    FREE_ARRAY(ours);
    return finish(error);
}

ENTRY(MPI_Type_get_contents_c, int datatype, MPI_Count max_integers, MPI_Count max_addresses,
      MPI_Count max_large_counts, MPI_Count max_datatypes, int *integers, MPI_Aint *addresses,
      MPI_Count *large_counts, int *datatypes)
{
    TAKE_ARRAY(MPI_Datatype, ours, max_datatypes);
    set_site(CALLER);
    int error = MPI_Type_get_contents_c(to_handle(datatype), max_integers, max_addresses,
                                        max_large_counts, max_datatypes, integers, addresses,
                                        large_counts, datatypes ? ours : NULL);
    if (!error)
        from_contents(CALLER, to_handle(datatype), integers, ours, datatypes);
    FREE_ARRAY(ours);
    return finish(error);
}
