/* Every form of reading and writing, behind one function. */
#ifndef CHALK_TESTS_IO_FORMS_H
#define CHALK_TESTS_IO_FORMS_H

#include "tests/check.h"

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

enum form {
    PLAIN,
    AT,
    ALL,
    AT_ALL,
    NONBLOCKING,
    NONBLOCKING_AT,
    NONBLOCKING_ALL,
    NONBLOCKING_AT_ALL,
    SPLIT,
    SPLIT_AT,
    SHARED, /* this and all below use the shared pointer */
    NONBLOCKING_SHARED,
    ORDERED,
    SPLIT_ORDERED,
    FORMS
};

#define EITHER(name, ...)                                                                          \
    (writing ? MPI_File_write##name(__VA_ARGS__) : MPI_File_read##name(__VA_ARGS__))
#define START(name, ...)                                                                           \
    (writing ? MPI_File_iwrite##name(__VA_ARGS__, &request)                                        \
             : MPI_File_iread##name(__VA_ARGS__, &request))

/* The forms with an offset use 0. Sets `*moved` in items of `type`. */
static inline int move_as(enum form form, bool writing, MPI_File file, void *data, int count,
                          MPI_Datatype type, int *moved)
{
    MPI_Status status;
    MPI_Request request = MPI_REQUEST_NULL;
    int error = MPI_ERR_ARG;
    switch (form) {
    case PLAIN:
        error = EITHER(, file, data, count, type, &status);
        break;
    case AT:
        error = EITHER(_at, file, 0, data, count, type, &status);
        break;
    case ALL:
        error = EITHER(_all, file, data, count, type, &status);
        break;
    case AT_ALL:
        error = EITHER(_at_all, file, 0, data, count, type, &status);
        break;
    case NONBLOCKING:
        error = START(, file, data, count, type);
        break;
    case NONBLOCKING_AT:
        error = START(_at, file, 0, data, count, type);
        break;
    case NONBLOCKING_ALL:
        error = START(_all, file, data, count, type);
        break;
    case NONBLOCKING_AT_ALL:
        error = START(_at_all, file, 0, data, count, type);
        break;
    case SPLIT:
        error = EITHER(_all_begin, file, data, count, type);
        error = error ? error : EITHER(_all_end, file, data, &status);
        break;
    case SPLIT_AT:
        error = EITHER(_at_all_begin, file, 0, data, count, type);
        error = error ? error : EITHER(_at_all_end, file, data, &status);
        break;
    case SHARED:
        error = EITHER(_shared, file, data, count, type, &status);
        break;
    case NONBLOCKING_SHARED:
        error = START(_shared, file, data, count, type);
        break;
    case ORDERED:
        error = EITHER(_ordered, file, data, count, type, &status);
        break;
    case SPLIT_ORDERED:
        error = EITHER(_ordered_begin, file, data, count, type);
        error = error ? error : EITHER(_ordered_end, file, data, &status);
        break;
    case FORMS:
        break;
    }
    if (request != MPI_REQUEST_NULL)
        error = MPI_Wait(&request, &status);
    if (!error)
        MPI_Get_count(&status, type, moved);
    return error;
}

/* The same, where all of it must move. */
static inline void move_all_as(enum form form, bool writing, MPI_File file, void *data, int count,
                               MPI_Datatype type)
{
    int moved = -1;
    CHECK_OK(move_as(form, writing, file, data, count, type, &moved));
    CHECK_EQ(moved, count);
}

/* Runs of `run` ints, one in every `period`. */
static inline void view_runs(MPI_File file, MPI_Offset displacement, int run, int period,
                             const char *datarep)
{
    MPI_Datatype block, tile;
    MPI_Type_contiguous(run, MPI_INT, &block);
    MPI_Type_create_resized(block, 0, (MPI_Aint)period * sizeof(int), &tile);
    MPI_Type_commit(&tile);
    CHECK_OK(MPI_File_set_view(file, displacement, MPI_INT, tile, datarep, MPI_INFO_NULL));
    MPI_Type_free(&block);
    MPI_Type_free(&tile);
}

static inline MPI_File open_on(MPI_Comm comm, const char *name, int amode)
{
    MPI_File file;
    CHECK_OK(MPI_File_open(comm, name, amode, MPI_INFO_NULL, &file));
    return file;
}

/* Opens one end of a FIFO for all ranks, without waiting for the other. */
static inline MPI_File open_end_at_once(const char *fifo, int amode)
{
    int both_ends = open(fifo, O_RDWR);
    CHECK(both_ends >= 0);
    MPI_File file = open_on(MPI_COMM_WORLD, fifo, amode);
    CHECK_EQ(close(both_ends), 0);
    return file;
}

#endif
