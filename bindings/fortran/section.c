/* Stages array sections, or describes them by datatypes. See section.h. */
#include "bindings/fortran/section.h"

#include "src/base/atomic.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RANK 15

/* Runs of `run` adjacent bytes, repeated along each dimension. Rank 0 has no gaps. */
struct shape {
    char *base;
    size_t run, bytes;
    int rank;
    ptrdiff_t counts[MAX_RANK], strides[MAX_RANK];
};

struct stage {
    struct stage *next;
    struct shape shape;
    bool is_written;
    char *copy;
};

/* The stages of one request, and the memory that they live in. */
struct pending {
    struct pending *next;
    int handle;
    bool is_active;
    struct frame frame;
};

static struct pending *pendings;
static atomic64 pending_count; /* lets the usual program skip the lock */
static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;

static void find_shape(const struct descriptor *array, struct shape *shape)
{
    shape->base = array->base;
    shape->run = shape->bytes = array->element_size;
    shape->rank = 0;
    for (int i = 0; i < array->rank; i++) {
        ptrdiff_t count = array->dimensions[i].upper - array->dimensions[i].lower + 1;
        ptrdiff_t stride = array->dimensions[i].stride * array->span;
        if (count <= 0) { /* empty, or of assumed size */
            shape->rank = 0;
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

static void copy_stage(const struct stage *stage, bool to_array)
{
    const struct shape *shape = &stage->shape;
    ptrdiff_t indices[MAX_RANK] = {0}, place = 0;
    for (char *copy = stage->copy; copy < stage->copy + shape->bytes; copy += shape->run) {
        if (to_array)
            memcpy(shape->base + place, copy, shape->run);
        else
            memcpy(copy, shape->base + place, shape->run);
        for (int i = 0; i < shape->rank; i++) {
            place += shape->strides[i];
            if (++indices[i] < shape->counts[i])
                break;
            place -= shape->strides[i] * shape->counts[i];
            indices[i] = 0;
        }
    }
}

static void copy_results_back(const struct frame *frame)
{
    for (const struct stage *stage = frame->stages; stage; stage = stage->next)
        if (stage->is_written)
            copy_stage(stage, true);
}

void *section_staged(struct frame *frame, const struct descriptor *array, bool is_written)
{
    struct shape shape;
    find_shape(array, &shape);
    if (shape.rank == 0)
        return to_buffer(array->base);
    struct stage *stage = frame_take(frame, 1, sizeof(*stage));
    *stage = (struct stage){frame->stages, shape, is_written,
                            frame_take(frame, (MPI_Count)shape.bytes, 1)};
    frame->stages = stage;
    copy_stage(stage, false);
    return stage->copy;
}

/* The first `count` items of the section, where one run holds `per_run` of them: some whole slices
 * along the last dimension, then some along the one before, and so on down to a part of a run. */
static MPI_Datatype describe(const struct shape *shape, MPI_Count per_run, MPI_Count count,
                             MPI_Datatype item)
{
    MPI_Datatype slices[MAX_RANK], parts[MAX_RANK + 1], whole;
    MPI_Count sizes[MAX_RANK] = {per_run}, places[MAX_RANK + 1] = {0}, ones[MAX_RANK + 1];
    int rank = shape->rank;
    PMPI_Type_contiguous_c(per_run, item, &slices[0]);
    for (int i = 1; i < rank; i++) {
        sizes[i] = sizes[i - 1] * shape->counts[i - 1];
        PMPI_Type_create_hvector_c(shape->counts[i - 1], 1, shape->strides[i - 1], slices[i - 1],
                                   &slices[i]);
    }
    for (int part = 0; part < rank; part++) {
        int i = rank - 1 - part;
        PMPI_Type_create_hvector_c(count / sizes[i], 1, shape->strides[i], slices[i], &parts[part]);
        PMPI_Type_free(&slices[i]);
        places[part + 1] = places[part] + count / sizes[i] * shape->strides[i];
        count %= sizes[i];
    }
    PMPI_Type_contiguous_c(count, item, &parts[rank]);
    for (int part = 0; part <= rank; part++)
        ones[part] = 1;
    PMPI_Type_create_struct_c(rank + 1, ones, places, parts, &whole);
    for (int part = 0; part <= rank; part++)
        PMPI_Type_free(&parts[part]);
    PMPI_Type_commit(&whole);
    return whole;
}

static void refuse(struct frame *frame, int error_class, const char *sentence)
{
    PMPI_Add_error_code(error_class, &frame->error);
    PMPI_Add_error_string(frame->error, sentence);
    PMPI_Comm_call_errhandler(MPI_COMM_SELF, frame->error);
}

void *section_described(struct frame *frame, const struct descriptor *array, bool is_written,
                        MPI_Count *count, MPI_Datatype *datatype)
{
    struct shape shape;
    find_shape(array, &shape);
    if (shape.rank == 0 || *count <= 0 || *datatype == MPI_DATATYPE_NULL)
        return to_buffer(array->base);

    MPI_Count lb, extent, true_lb, true_extent;
    frame->error = PMPI_Type_get_extent_c(*datatype, &lb, &extent);
    if (frame->error)
        return NULL;
    PMPI_Type_get_true_extent_c(*datatype, &true_lb, &true_extent);
    if (extent <= 0 || shape.run % extent != 0 || true_lb < 0 || true_lb + true_extent > extent)
        return section_staged(frame, array, is_written);
    if (*count > (MPI_Count)shape.bytes / extent) {
        refuse(frame, MPI_ERR_COUNT, "count is more items than the array section holds");
        return NULL;
    }
    *datatype = describe(&shape, (MPI_Count)shape.run / extent, *count, *datatype);
    *count = 1;
    frame->section_types[frame->section_types[0] != NULL] = *datatype;
    return shape.base;
}

void sections_refuse_staging(struct frame *frame, const char *call)
{
    if (!frame->stages || frame->error)
        return;
    char sentence[MPI_MAX_ERROR_STRING];
    snprintf(sentence, sizeof(sentence),
             "%s cannot use this array section, which has gaps: pass a contiguous array", call);
    refuse(frame, MPI_ERR_BUFFER, sentence);
}

void sections_finish(struct frame *frame, MPI_Request request, bool is_persistent)
{
    for (size_t i = 0; i < LENGTH(frame->section_types) && frame->section_types[i]; i++)
        PMPI_Type_free(&frame->section_types[i]);
    if (!frame->stages || request == MPI_REQUEST_NULL) {
        copy_results_back(frame);
        return;
    }
    struct pending *pending = frame_take(frame, 1, sizeof(*pending));
    pthread_mutex_lock(&pending_lock);
    *pending = (struct pending){pendings, PMPI_Request_toint(request), !is_persistent, *frame};
    pendings = pending;
    fetch_add(&pending_count, 1);
    pthread_mutex_unlock(&pending_lock);
    frame->blocks = NULL;
}

/* Takes a request's record out of the list, so that its owner may work on it without the lock. */
static struct pending *take_pending(int handle)
{
    pthread_mutex_lock(&pending_lock);
    struct pending **place = &pendings;
    while (*place && (*place)->handle != handle)
        place = &(*place)->next;
    struct pending *pending = *place;
    if (pending)
        *place = pending->next;
    pthread_mutex_unlock(&pending_lock);
    return pending;
}

static void put_back(struct pending *pending)
{
    pthread_mutex_lock(&pending_lock);
    pending->next = pendings;
    pendings = pending;
    pthread_mutex_unlock(&pending_lock);
}

void sections_start(const int *handles, int count)
{
    for (int i = 0; i < count && load_acquire(&pending_count); i++) {
        struct pending *pending = take_pending(handles[i]);
        if (!pending)
            continue;
        for (struct stage *stage = pending->frame.stages; stage; stage = stage->next)
            copy_stage(stage, false);
        pending->is_active = true;
        put_back(pending);
    }
}

void sections_settle(const int *handles, const MPI_Request *requests, int count)
{
    for (int i = 0; i < count && load_acquire(&pending_count); i++) {
        struct pending *pending = take_pending(handles[i]);
        if (!pending)
            continue;
        int is_complete = requests[i] == MPI_REQUEST_NULL;
        if (pending->is_active && !is_complete)
            PMPI_Request_get_status(requests[i], &is_complete, MPI_STATUS_IGNORE);
        if (pending->is_active && is_complete) {
            copy_results_back(&pending->frame);
            pending->is_active = false;
        }
        if (requests[i] != MPI_REQUEST_NULL) {
            put_back(pending);
            continue;
        }
        struct frame frame = pending->frame;
        frame_free(&frame);
        fetch_add(&pending_count, -1);
    }
}

/* MPI_Sizeof, through its interface in mpi_types.f90. */
EXPORT void chalk_sizeof_(const struct descriptor *array, int *size, int *ierror);
void chalk_sizeof_(const struct descriptor *array, int *size, int *ierror)
{
    *size = (int)array->element_size;
    if (ierror)
        *ierror = MPI_SUCCESS;
}
