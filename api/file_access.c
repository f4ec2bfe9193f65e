/* The calls that read and write files. They differ only in their flags, and in how they end.
 *
 * A split call does its work in its first half.
 * A nonblocking collective call may not wait for other ranks, so each does its own part alone.
 */
#include "api/files.h"
#include "api_calls.h"
#include "instruments/report/ignored_errors.h"
#include "io/access.h"
#include "src/p2p/status.h"

struct operands {
    MPI_File fh;
    MPI_Offset offset;
    const void *buf;
    MPI_Count count;
    MPI_Datatype datatype;
};

static int check_access(const struct file *file, int how, struct operands operands,
                        struct buffer *data)
{
    TRY(resolve_buffer(operands.buf, operands.count, operands.datatype, data));
    TRY(check_offset(operands.offset, "offset"));
    if (how & WRITING)
        TRY(check_writable(file));
    else if (file->amode & MPI_MODE_WRONLY)
        return fail(MPI_ERR_ACCESS, "\"%s\" was opened with MPI_MODE_WRONLY, so it cannot be read",
                    file->path);
    if (!(how & SHARED))
        TRY(check_random_access(file));
    return how & TOGETHER ? check_not_split(file) : MPI_SUCCESS;
}

static int resolve_open(MPI_File fh, struct file **file)
{
    TRY(RESOLVE(fh, KIND_FILE, file));
    if ((*file)->closing)
        return fail(MPI_ERR_FILE, "another thread is closing \"%s\"", (*file)->path);
    note_file_access(*file);
    return MPI_SUCCESS;
}

static int perform(int how, struct operands operands, struct file **result, MPI_Count *bytes)
{
    struct file *file;
    struct buffer data;
    TRY(resolve_open(operands.fh, &file));
    *result = file;
    int error = check_access(file, how, operands, &data);
    if (!error)
        return file_access(file, how, operands.offset, &data, bytes);

    /* Errors on files return by default, and the other ranks must not be left waiting. */
    data = byte_buffer(NULL, 0);
    if (how & TOGETHER)
        file_access(file, how, 0, &data, bytes);
    return error;
}

static void report(MPI_Status *status, MPI_Count bytes)
{
    status_fill(status, MPI_ANY_SOURCE, MPI_ANY_TAG, bytes);
}

static int blocking(int how, struct operands operands, MPI_Status *status)
{
    struct file *file;
    MPI_Count bytes = 0;
    int error = perform(how, operands, &file, &bytes);
    report(status, bytes);
    return error;
}

static int nonblocking(int how, struct operands operands, MPI_Request *handle)
{
    struct file *file;
    struct buffer data;
    *handle = MPI_REQUEST_NULL;
    TRY(resolve_open(operands.fh, &file));
    TRY(check_access(file, how, operands, &data));
    return file_access_start(file, how, operands.offset, &data, handle);
}

static int begin(int how, struct operands operands)
{
    struct file *file;
    MPI_Count bytes;
    TRY(perform(how | TOGETHER, operands, &file, &bytes));
    file->split.begun = current_site();
    file->split.how = how;
    file->split.bytes = bytes;
    return MPI_SUCCESS;
}

static int end(int how, MPI_File fh, MPI_Status *status)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    if (!file->split.begun)
        return fail(MPI_ERR_IO, "no _begin call on \"%s\" is waiting to be ended", file->path);
    if (file->split.how != how)
        return check_not_split(file);
    file->split.begun = 0;
    report(status, file->split.bytes);
    return MPI_SUCCESS;
}

int api_file_read(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type, MPI_Status *status)
{
    return blocking(READING, (struct operands){fh, 0, buf, count, type}, status);
}

int api_file_read_all(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type,
                      MPI_Status *status)
{
    return blocking(READING | TOGETHER, (struct operands){fh, 0, buf, count, type}, status);
}

int api_file_read_at(MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype type,
                     MPI_Status *status)
{
    return blocking(READING | AT_OFFSET, (struct operands){fh, offset, buf, count, type}, status);
}

int api_file_read_at_all(MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count,
                         MPI_Datatype type, MPI_Status *status)
{
    return blocking(READING | AT_OFFSET | TOGETHER, (struct operands){fh, offset, buf, count, type},
                    status);
}

int api_file_read_shared(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type,
                         MPI_Status *status)
{
    return blocking(READING | SHARED, (struct operands){fh, 0, buf, count, type}, status);
}

int api_file_read_ordered(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type,
                          MPI_Status *status)
{
    return blocking(READING | SHARED | TOGETHER, (struct operands){fh, 0, buf, count, type},
                    status);
}

int api_file_iread(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type, MPI_Request *request)
{
    return nonblocking(READING, (struct operands){fh, 0, buf, count, type}, request);
}

int api_file_iread_all(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type,
                       MPI_Request *request)
{
    return nonblocking(READING, (struct operands){fh, 0, buf, count, type}, request);
}

int api_file_iread_at(MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype type,
                      MPI_Request *request)
{
    return nonblocking(READING | AT_OFFSET, (struct operands){fh, offset, buf, count, type},
                       request);
}

int api_file_iread_at_all(MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count,
                          MPI_Datatype type, MPI_Request *request)
{
    return nonblocking(READING | AT_OFFSET, (struct operands){fh, offset, buf, count, type},
                       request);
}

int api_file_iread_shared(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type,
                          MPI_Request *request)
{
    return nonblocking(READING | SHARED, (struct operands){fh, 0, buf, count, type}, request);
}

int api_file_read_all_begin(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type)
{
    return begin(READING, (struct operands){fh, 0, buf, count, type});
}

int api_file_read_all_end(MPI_File fh, void *buf, MPI_Status *status)
{
    (void)buf;
    return end(READING, fh, status);
}

int api_file_read_at_all_begin(MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count,
                               MPI_Datatype type)
{
    return begin(READING | AT_OFFSET, (struct operands){fh, offset, buf, count, type});
}

int api_file_read_at_all_end(MPI_File fh, void *buf, MPI_Status *status)
{
    (void)buf;
    return end(READING | AT_OFFSET, fh, status);
}

int api_file_read_ordered_begin(MPI_File fh, void *buf, MPI_Count count, MPI_Datatype type)
{
    return begin(READING | SHARED, (struct operands){fh, 0, buf, count, type});
}

int api_file_read_ordered_end(MPI_File fh, void *buf, MPI_Status *status)
{
    (void)buf;
    return end(READING | SHARED, fh, status);
}

int api_file_write(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type,
                   MPI_Status *status)
{
    return blocking(WRITING, (struct operands){fh, 0, buf, count, type}, status);
}

int api_file_write_all(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type,
                       MPI_Status *status)
{
    return blocking(WRITING | TOGETHER, (struct operands){fh, 0, buf, count, type}, status);
}

int api_file_write_at(MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                      MPI_Datatype type, MPI_Status *status)
{
    return blocking(WRITING | AT_OFFSET, (struct operands){fh, offset, buf, count, type}, status);
}

int api_file_write_at_all(MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                          MPI_Datatype type, MPI_Status *status)
{
    return blocking(WRITING | AT_OFFSET | TOGETHER, (struct operands){fh, offset, buf, count, type},
                    status);
}

int api_file_write_shared(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type,
                          MPI_Status *status)
{
    return blocking(WRITING | SHARED, (struct operands){fh, 0, buf, count, type}, status);
}

int api_file_write_ordered(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type,
                           MPI_Status *status)
{
    return blocking(WRITING | SHARED | TOGETHER, (struct operands){fh, 0, buf, count, type},
                    status);
}

int api_file_iwrite(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type,
                    MPI_Request *request)
{
    return nonblocking(WRITING, (struct operands){fh, 0, buf, count, type}, request);
}

int api_file_iwrite_all(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type,
                        MPI_Request *request)
{
    return nonblocking(WRITING, (struct operands){fh, 0, buf, count, type}, request);
}

int api_file_iwrite_at(MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                       MPI_Datatype type, MPI_Request *request)
{
    return nonblocking(WRITING | AT_OFFSET, (struct operands){fh, offset, buf, count, type},
                       request);
}

int api_file_iwrite_at_all(MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                           MPI_Datatype type, MPI_Request *request)
{
    return nonblocking(WRITING | AT_OFFSET, (struct operands){fh, offset, buf, count, type},
                       request);
}

int api_file_iwrite_shared(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type,
                           MPI_Request *request)
{
    return nonblocking(WRITING | SHARED, (struct operands){fh, 0, buf, count, type}, request);
}

int api_file_write_all_begin(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type)
{
    return begin(WRITING, (struct operands){fh, 0, buf, count, type});
}

int api_file_write_all_end(MPI_File fh, const void *buf, MPI_Status *status)
{
    (void)buf;
    return end(WRITING, fh, status);
}

int api_file_write_at_all_begin(MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                                MPI_Datatype type)
{
    return begin(WRITING | AT_OFFSET, (struct operands){fh, offset, buf, count, type});
}

int api_file_write_at_all_end(MPI_File fh, const void *buf, MPI_Status *status)
{
    (void)buf;
    return end(WRITING | AT_OFFSET, fh, status);
}

int api_file_write_ordered_begin(MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype type)
{
    return begin(WRITING | SHARED, (struct operands){fh, 0, buf, count, type});
}

int api_file_write_ordered_end(MPI_File fh, const void *buf, MPI_Status *status)
{
    (void)buf;
    return end(WRITING | SHARED, fh, status);
}
