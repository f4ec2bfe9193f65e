/* Reads gfortran's array descriptors. See descriptor.h. */
#include "bindings/fortran/descriptor.h"

#include "bindings/fortran/origin.h"

#include <limits.h>

static size_t element_count(const struct descriptor *array)
{
    size_t count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= MAX(array->dimensions[i].upper - array->dimensions[i].lower + 1, 1);
    return count;
}

/* A whole array whose block has no room for its span. */
static bool span_overruns_block(const struct descriptor *array)
{
    size_t count = element_count(array);
    return starts_heap_block(array->base, count * array->element_size,
                             (count - 1) * array->span + array->element_size);
}

/* An intrinsic allocates only on the heap. gfortran 12 sets the span for each call, unless it
 * passes on a pointer, TYPE(*) of assumed shape, or an argument of assumed rank. The last has its
 * descriptor further out, unless the procedure was inlined. */
static bool span_is_set(const struct descriptor *array, const void *caller)
{
    if (is_static(array->base) || is_on_stack(array->base))
        return true;
    if (array->span > INT_MAX)
        return false;
    struct gcc_versions versions = gcc_versions_at(caller);
    return versions.oldest == 12 && versions.newest == 12 && is_in_frame_of(caller, array) &&
           !span_overruns_block(array);
}

/* A CLASS(base) array looks like a pointer to the `base` parts of its elements. The call means all
 * of each if its datatype is that wide, or if the parts cannot hold its data. */
static bool is_whole_element(const struct descriptor *array, MPI_Count count, MPI_Datatype datatype)
{
    MPI_Count lb, extent;
    return array->type == ELEMENT_DERIVED && datatype != MPI_DATATYPE_NULL &&
           PMPI_Type_get_extent_c(datatype, &lb, &extent) == MPI_SUCCESS &&
           (extent == array->span ||
            (extent > 0 &&
             count > (MPI_Count)(element_count(array) * array->element_size) / extent));
}

void find_shape(const struct descriptor *array, MPI_Count items, MPI_Datatype datatype,
                const void *caller, struct shape *shape)
{
    shape->base = array->base;
    shape->element_size = shape->run = shape->bytes = 0;
    shape->rank = 0;
    /* Nothing else is set in the descriptor of an array that is not allocated. */
    if (array->rank == 0 || !array->base)
        return;

    ptrdiff_t size = (ptrdiff_t)array->element_size, unit = size;
    if (array->type >= ELEMENT_UNKNOWN) { /* CLASS(*), which has no element_size */
        size = unit = array->span;
    } else if (array->span > size && span_is_set(array, caller)) {
        unit = array->span;
        size = is_whole_element(array, items, datatype) ? unit : size;
    }
    shape->element_size = shape->run = shape->bytes = size;

    for (int i = 0; i < array->rank; i++) {
        ptrdiff_t count = array->dimensions[i].upper - array->dimensions[i].lower + 1;
        ptrdiff_t stride = array->dimensions[i].stride * unit;
        if (count <= 0 || shape->bytes == 0) { /* empty, or of assumed size */
            shape->rank = 0;
            shape->run = shape->bytes = 0;
            return;
        }
        shape->bytes *= count;
        if (shape->rank == 0 && stride == (ptrdiff_t)shape->run) {
            shape->run *= count;
        } else if (count > 1) {
            shape->counts[shape->rank] = count;
            shape->strides[shape->rank++] = stride;
        }
    }
}

/* Since version 12, gfortran counts its copies from 0 and the program's arrays from 1. Only an
 * assumed-rank argument that is passed on keeps its bounds, and its descriptor is further out. */
bool is_temporary(const struct descriptor *array, const void *caller)
{
    if (array->rank == 0 || !array->base)
        return false;
    for (int i = 0; i < array->rank; i++)
        if (array->dimensions[i].lower != 0 || array->dimensions[i].upper < 0)
            return false;
    return gcc_versions_at(caller).oldest >= 12 && is_in_frame_of(caller, array);
}

/* MPI_Sizeof, through its interface in mpi_types.f90. */
EXPORT void chalk_sizeof_(const struct descriptor *array, int *size, int *ierror);
void chalk_sizeof_(const struct descriptor *array, int *size, int *ierror)
{
    *size = (int)array->element_size;
    if (ierror)
        *ierror = 0;
}
