/* Stages array sections, or describes them by datatypes. See section.h. */
#include "bindings/fortran/section.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Gives the buffer for a call that will not be made. */
PRINTF(3, 4)
static void *refuse(struct sections *sections, int error_class, const char *format, ...)
{
    if (sections->error)
        return NULL;
    char sentence[MPI_MAX_ERROR_STRING];
    int length = snprintf(sentence, sizeof(sentence), "%s ", sections->call);
    va_list values;
    va_start(values, format);
    vsnprintf(sentence + length, sizeof(sentence) - length, format, values);
    va_end(values);
    chalk_set_site(sections->caller);
    chalk_raise(sections->kind, sections->subject, error_class, sentence);
    sections->error = error_class;
    return NULL;
}

/* Refuses an array whose kind has twice the bytes of `datatype`, as under -fdefault-real-8. */
static void check_kind(struct sections *sections, const struct descriptor *array,
                       MPI_Datatype datatype)
{
    static const struct {
        MPI_Datatype datatype;
        enum element_type type;
        size_t bytes;
        const char *name, *instead;
    } defaults[] = {
        {MPI_INTEGER, ELEMENT_INTEGER, 4, "MPI_INTEGER", "MPI_INTEGER8"},
        {MPI_LOGICAL, ELEMENT_LOGICAL, 4, "MPI_LOGICAL", "MPI_LOGICAL8"},
        {MPI_REAL, ELEMENT_REAL, 4, "MPI_REAL", "MPI_REAL8"},
        {MPI_2REAL, ELEMENT_REAL, 4, "MPI_2REAL", "MPI_2DOUBLE_PRECISION"},
        {MPI_COMPLEX, ELEMENT_COMPLEX, 8, "MPI_COMPLEX", "MPI_COMPLEX16"},
        {MPI_DOUBLE_PRECISION, ELEMENT_REAL, 8, "MPI_DOUBLE_PRECISION", "MPI_REAL16"},
        {MPI_DOUBLE_COMPLEX, ELEMENT_COMPLEX, 16, "MPI_DOUBLE_COMPLEX", "MPI_COMPLEX32"},
    };
    for (size_t i = 0; i < LENGTH(defaults); i++)
        if (datatype == defaults[i].datatype && array->base &&
            array->type == (int)defaults[i].type && array->element_size == 2 * defaults[i].bytes)
            refuse(sections, MPI_ERR_TYPE,
                   "has a buffer of %zu-byte elements, but %s is for %zu-byte ones, whatever the "
                   "compiler's flags: use %s",
                   array->element_size, defaults[i].name, defaults[i].bytes, defaults[i].instead);
}

/* ---- Staging ---- */

struct stage {
    struct stage *next;
    struct shape shape;
    char *before; /* the copy as it was before the library wrote to it; null if it only reads */
    char *copy;   /* starts the block from malloc that this record ends */
};

/* Only what has changed goes back: other calls may be writing to the section's other elements. */
static inline void copy_changes(char *to, const char *from, const char *before, size_t bytes,
                                size_t size)
{
    for (size_t at = 0; at < bytes; at += size)
        if (memcmp(from + at, before + at, size) != 0)
            memcpy(to + at, from + at, size);
}

/* For a constant size, the compiler needs no calls. */
static void copy_run_back(const struct stage *stage, char *to, size_t offset)
{
    const char *from = stage->copy + offset, *before = stage->before + offset;
    size_t size = stage->shape.element_size;
    if (size == 8 || size == 16)
        copy_changes(to, from, before, stage->shape.run, 8);
    else if (size == 4)
        copy_changes(to, from, before, stage->shape.run, 4);
    else
        copy_changes(to, from, before, stage->shape.run, size);
}

static void copy_stage(struct stage *stage, bool to_array)
{
    const struct shape *shape = &stage->shape;
    ptrdiff_t indices[MAX_RANK] = {0}, place = 0;
    for (size_t offset = 0; offset < shape->bytes; offset += shape->run) {
        if (to_array)
            copy_run_back(stage, shape->base + place, offset);
        else
            memcpy(stage->copy + offset, shape->base + place, shape->run);
        for (int i = 0; i < shape->rank; i++) {
            place += shape->strides[i];
            if (++indices[i] < shape->counts[i])
                break;
            place -= shape->strides[i] * shape->counts[i];
            indices[i] = 0;
        }
    }
    if (!to_array && stage->before)
        memcpy(stage->before, stage->copy, shape->bytes);
}

static void follow_request(void *stages, enum chalk_event event)
{
    for (struct stage *stage = stages, *next; stage; stage = next) {
        next = stage->next;
        if (event == CHALK_STARTING)
            copy_stage(stage, false);
        else if (event == CHALK_COMPLETED && stage->before)
            copy_stage(stage, true);
        else if (event == CHALK_ENDED)
            free(stage->copy);
    }
}

/* For a section that has gaps, or that is a temporary which the call only reads. */
static void *stage_section(struct sections *sections, const struct shape *shape, bool is_written)
{
    if (sections->use == USED_FOR_GOOD)
        return refuse(sections, MPI_ERR_BUFFER,
                      "cannot use this array section, which has gaps: pass a contiguous array");
    size_t bytes = ROUND_UP((is_written ? 2 : 1) * shape->bytes, _Alignof(struct stage));
    char *copy = malloc(bytes + sizeof(struct stage));
    if (!copy)
        return refuse(sections, MPI_ERR_NO_MEM,
                      "has no memory to copy an array section of %zu bytes", shape->bytes);
    chalk_note_section(copy, shape->bytes);
    struct stage *stage = (struct stage *)(copy + bytes);
    stage->copy = copy;
    stage->next = sections->stages;
    stage->shape = *shape;
    stage->before = is_written ? stage->copy + shape->bytes : NULL;
    sections->stages = stage;
    copy_stage(stage, false);
    return stage->copy;
}

static void *stage_if_needed(struct sections *sections, const struct descriptor *array,
                             const struct shape *shape, bool is_written)
{
    if (sections->use == USED_IN_CALL || !is_temporary(array, sections->caller))
        return shape->rank ? stage_section(sections, shape, is_written) : to_buffer(array->base);
    if (!is_written && (sections->use == USED_BY_REQUEST || sections->use == USED_BY_FILE_REQUEST))
        return stage_section(sections, shape, false);
    if (sections->use == USED_BY_FILE_REQUEST) {
        sections->must_complete = true;
        return array->base;
    }
    return refuse(sections, MPI_ERR_BUFFER,
                  "was given a copy of its buffer that is gone when the call returns. gfortran "
                  "makes one for parts of elements, such as a%%x or z%%re, and for a variable that "
                  "has pointed to such parts: pass an array of its own, or the whole elements with "
                  "a datatype that picks the parts");
}

void *section_staged(struct sections *sections, const struct descriptor *array, bool is_written,
                     MPI_Count count, MPI_Datatype datatype)
{
    struct shape shape;
    check_kind(sections, array, datatype);
    find_shape(array, count, datatype, sections->caller, &shape);
    return stage_if_needed(sections, array, &shape, is_written);
}

/* ---- Describing ---- */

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

void *section_described(struct sections *sections, const struct descriptor *array, bool is_written,
                        MPI_Count *count, MPI_Datatype *datatype)
{
    struct shape shape;
    check_kind(sections, array, *datatype);
    find_shape(array, *count, *datatype, sections->caller, &shape);
    if (sections->error || *count <= 0 || *datatype == MPI_DATATYPE_NULL)
        return to_buffer(array->base);
    if (shape.rank == 0)
        return stage_if_needed(sections, array, &shape, is_written);

    MPI_Count lb, extent, true_lb, true_extent;
    sections->error = PMPI_Type_get_extent_c(*datatype, &lb, &extent);
    if (sections->error)
        return NULL;
    PMPI_Type_get_true_extent_c(*datatype, &true_lb, &true_extent);
    if (extent <= 0 || shape.run % extent != 0 || true_lb < 0 || true_lb + true_extent > extent)
        return stage_section(sections, &shape, is_written);
    if (*count > (MPI_Count)shape.bytes / extent)
        return refuse(sections, MPI_ERR_COUNT,
                      "has a count of %lld, but the array section holds only %lld items",
                      (long long)*count, (long long)shape.bytes / extent);
    *datatype = describe(&shape, (MPI_Count)shape.run / extent, *count, *datatype);
    *count = 1;
    sections->types[sections->types[0] != NULL] = *datatype;
    return shape.base;
}

void sections_finish(struct sections *sections, MPI_Request request)
{
    for (size_t i = 0; i < LENGTH(sections->types) && sections->types[i]; i++)
        PMPI_Type_free(&sections->types[i]);
    int is_complete = !sections->must_complete;
    while (!is_complete && !PMPI_Request_get_status(request, &is_complete, MPI_STATUS_IGNORE))
        continue;
    if (!sections->stages)
        return;
    if (request != MPI_REQUEST_NULL) {
        chalk_follow_request(request, follow_request, sections->stages);
    } else {
        follow_request(sections->stages, CHALK_COMPLETED);
        follow_request(sections->stages, CHALK_ENDED);
    }
}
