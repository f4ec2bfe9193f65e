/* The calls that open, close, describe and position files. */
#include "api/files.h"

#include "api/entry.h"
#include "api_calls.h"
#include "instruments/report/ignored_errors.h"

#include <stdio.h>
#include <string.h>

int check_offset(MPI_Offset offset, const char *argument)
{
    if (offset < 0)
        return fail(MPI_ERR_ARG, "%s is %" PRId64 ", but must be 0 or more", argument, offset);
    return MPI_SUCCESS;
}

int check_writable(const struct file *file)
{
    if (file->amode & MPI_MODE_RDONLY)
        return fail(MPI_ERR_READ_ONLY,
                    "\"%s\" was opened with MPI_MODE_RDONLY, so it cannot change", file->path);
    return MPI_SUCCESS;
}

int check_random_access(const struct file *file)
{
    if (file->amode & MPI_MODE_SEQUENTIAL)
        return fail(MPI_ERR_UNSUPPORTED_OPERATION,
                    "\"%s\" was opened with MPI_MODE_SEQUENTIAL, which allows only reading and "
                    "writing at the shared pointer",
                    file->path);
    if (file->kind == FILE_STREAM)
        return fail(MPI_ERR_UNSUPPORTED_OPERATION,
                    "\"%s\" is a pipe or a terminal, which allows only reading and writing at the "
                    "shared pointer, as by MPI_File_write_shared or MPI_File_write_ordered",
                    file->path);
    return MPI_SUCCESS;
}

int check_not_split(const struct file *file)
{
    if (!file->split.begun)
        return MPI_SUCCESS;
    record_error(MPI_ERR_IO, "%s on \"%s\" must first be ended by its _end call",
                 site_info(file->split.begun)->name, file->path);
    error_relate("it was begun by", THIS_PROCESS, file->split.begun);
    return MPI_ERR_IO;
}

static int check_amode(int amode)
{
    const int directions = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR;
    const int options = MPI_MODE_APPEND | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE |
                        MPI_MODE_EXCL | MPI_MODE_SEQUENTIAL | MPI_MODE_UNIQUE_OPEN;
    const char *rule = NULL;
    if (amode & ~(directions | options))
        rule = "consist of the MPI_MODE_ flags for files";
    else if (__builtin_popcount(amode & directions) != 1)
        rule = "have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR";
    else if (amode & MPI_MODE_RDONLY && amode & (MPI_MODE_CREATE | MPI_MODE_EXCL))
        rule = "not join MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL";
    else if (amode & MPI_MODE_RDWR && amode & MPI_MODE_SEQUENTIAL)
        rule = "not join MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL";
    return rule ? fail(MPI_ERR_AMODE, "amode is %d, but must %s", amode, rule) : MPI_SUCCESS;
}

int api_file_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
    struct comm *members;
    struct info *hints;
    *fh = MPI_FILE_NULL;
    TRY(RESOLVE(comm, KIND_COMM, &members));
    TRY(resolve_hints(info, &hints));
    if (comm_is_inter(members))
        return fail(MPI_ERR_COMM, "comm is an intercommunicator, but must be an intracommunicator");
    TRY(check_amode(amode));
    struct file *file;
    TRY(file_open(members, filename, amode, hints, &file));
    *fh = object_publish(&file->object);
    object_release(&file->object);
    return MPI_SUCCESS;
}

int api_file_close(MPI_File *fh)
{
    struct file *file;
    TRY(RESOLVE(*fh, KIND_FILE, &file));
    TRY(check_not_split(file));
    int error = file_close(file);
    if (error) {
        /* The file's own handler must hear of lost data, so the object outlives this call. */
        static struct object *failed;
        object_release(failed);
        object_retain(failed = &file->object);
        error_blame(failed);
    }
    object_withdraw(&file->object);
    *fh = MPI_FILE_NULL;
    return error;
}

int api_file_delete(const char *filename, MPI_Info info)
{
    struct info *hints;
    TRY(resolve_hints(info, &hints));
    return file_delete(filename);
}

static int check_resize(const struct file *file, MPI_Offset size)
{
    TRY(check_offset(size, "size"));
    TRY(check_writable(file));
    TRY(check_random_access(file));
    return check_not_split(file);
}

static int resize(MPI_File fh, MPI_Offset size, bool preallocate)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(file_agree(file, check_resize(file, size)));
    return file_resize(file, size, preallocate);
}

int api_file_set_size(MPI_File fh, MPI_Offset size)
{
    return resize(fh, size, false);
}

int api_file_preallocate(MPI_File fh, MPI_Offset size)
{
    return resize(fh, size, true);
}

int api_file_get_size(MPI_File fh, MPI_Offset *size)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    return file_size(file, size);
}

int api_file_sync(MPI_File fh)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(check_not_split(file));
    return file_sync(file);
}

int api_file_get_group(MPI_File fh, MPI_Group *group)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    *group = object_publish(&file->comm->group->object);
    return MPI_SUCCESS;
}

int api_file_get_amode(MPI_File fh, int *amode)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    *amode = file->amode;
    return MPI_SUCCESS;
}

int api_file_set_info(MPI_File fh, MPI_Info info)
{
    struct file *file;
    struct info *hints;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(resolve_hints(info, &hints));
    file_take_hints(file, hints);
    return MPI_SUCCESS;
}

int api_file_get_info(MPI_File fh, MPI_Info *info_used)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    *info_used = info_hand_over(info_copy(file->hints));
    return MPI_SUCCESS;
}

int api_file_set_atomicity(MPI_File fh, int flag)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    return file_set_atomic(file, flag);
}

int api_file_get_atomicity(MPI_File fh, int *flag)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    *flag = file->atomic;
    return MPI_SUCCESS;
}

static int resolve_committed(MPI_Datatype handle, struct type **type)
{
    struct buffer nothing;
    TRY(resolve_buffer(NULL, 0, handle, &nothing));
    *type = nothing.type;
    return MPI_SUCCESS;
}

/* Whatever the result, view_clear undoes it. */
static int resolve_view(struct file *file, MPI_Offset disp, MPI_Datatype etype,
                        MPI_Datatype filetype, const char *datarep, MPI_Info info,
                        struct view *view)
{
    struct type *unit, *tile;
    struct info *hints;
    *view = (struct view){0};
    TRY(resolve_committed(etype, &unit));
    TRY(resolve_committed(filetype, &tile));
    TRY(resolve_hints(info, &hints));
    TRY(check_not_split(file));
    file_take_hints(file, hints);
    if (!(file->amode & MPI_MODE_SEQUENTIAL))
        TRY(check_offset(disp, "disp"));
    else if (disp != MPI_DISPLACEMENT_CURRENT)
        return fail(MPI_ERR_ARG,
                    "disp is %" PRId64 ", but must be MPI_DISPLACEMENT_CURRENT for a file opened "
                    "with MPI_MODE_SEQUENTIAL",
                    disp);
    const struct datarep *found = datarep_find(datarep);
    if (!found)
        return fail(MPI_ERR_UNSUPPORTED_DATAREP,
                    "datarep is \"%s\", but must be \"native\", \"internal\", \"external32\" or a "
                    "name given to MPI_Register_datarep",
                    datarep);
    return view_init(view, disp, unit, tile, found, !(file->amode & MPI_MODE_RDONLY));
}

int api_file_set_view(MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                      const char *datarep, MPI_Info info)
{
    struct file *file;
    struct view view;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    int error = file_agree(file, resolve_view(file, disp, etype, filetype, datarep, info, &view));
    if (!error)
        error = file_set_view(file, &view);
    if (error)
        view_clear(&view);
    else
        note_file_view(file);
    return error;
}

int api_file_get_view(MPI_File fh, MPI_Offset *disp, MPI_Datatype *etype, MPI_Datatype *filetype,
                      char *datarep)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    *disp = file->view.displacement;
    *etype = type_publish(file->view.etype);
    *filetype = type_publish(file->view.filetype);
    snprintf(datarep, MPI_MAX_DATAREP_STRING, "%s", file->view.datarep->name);
    return MPI_SUCCESS;
}

int api_file_get_type_extent(MPI_File fh, MPI_Datatype datatype, MPI_Count *extent)
{
    struct file *file;
    struct type *type, *stored;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    TRY(datarep_layout(file->view.datarep, type, &stored));
    *extent = stored->extent;
    object_release(&stored->object);
    return MPI_SUCCESS;
}

int api_file_get_byte_offset(MPI_File fh, MPI_Offset offset, MPI_Offset *disp)
{
    struct file *file;
    MPI_Count position;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(check_offset(offset, "offset"));
    TRY(view_locate(&file->view, offset, 0, &position));
    *disp = view_offset(&file->view, position);
    return MPI_SUCCESS;
}

static int check_seek(const struct file *file, int whence)
{
    if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END)
        return fail(MPI_ERR_ARG,
                    "whence is %d, but must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
    return check_random_access(file);
}

int api_file_seek(MPI_File fh, MPI_Offset offset, int whence)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(check_seek(file, whence));
    return file_seek(file, offset, whence);
}

int api_file_seek_shared(MPI_File fh, MPI_Offset offset, int whence)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(file_agree(file, check_seek(file, whence)));
    return file_seek_shared(file, offset, whence);
}

int api_file_get_position(MPI_File fh, MPI_Offset *offset)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    TRY(check_random_access(file));
    *offset = file->pointer;
    return MPI_SUCCESS;
}

int api_file_get_position_shared(MPI_File fh, MPI_Offset *offset)
{
    struct file *file;
    TRY(RESOLVE(fh, KIND_FILE, &file));
    *offset = (MPI_Offset)load_acquire(file_shared_pointer(file));
    return MPI_SUCCESS;
}

static int register_datarep(const char *name, struct converter read, struct converter write,
                            MPI_Datarep_extent_function *extent, void *extra_state)
{
    if (!name[0] || strlen(name) >= MPI_MAX_DATAREP_STRING)
        return fail(MPI_ERR_ARG, "datarep has %zu characters, but must have from 1 to %d",
                    strlen(name), MPI_MAX_DATAREP_STRING - 1);
    if (datarep_find(name))
        return fail(MPI_ERR_DUP_DATAREP, "datarep is \"%s\", but that name is taken", name);
    if (!extent)
        return refuse_null("dtype_file_extent_fn");
    struct datarep datarep = {DATAREP_USER, "", read, write, extent, extra_state, NULL};
    snprintf(datarep.name, sizeof datarep.name, "%s", name);
    datarep_register(&datarep);
    return MPI_SUCCESS;
}

int api_register_datarep(const char *datarep, MPI_Datarep_conversion_function *read,
                         MPI_Datarep_conversion_function *write,
                         MPI_Datarep_extent_function *extent, void *extra_state)
{
    return register_datarep(datarep, (struct converter){.function = read},
                            (struct converter){.function = write}, extent, extra_state);
}

int api_register_datarep_c(const char *datarep, MPI_Datarep_conversion_function_c *read,
                           MPI_Datarep_conversion_function_c *write,
                           MPI_Datarep_extent_function *extent, void *extra_state)
{
    return register_datarep(datarep, (struct converter){.wide_function = read},
                            (struct converter){.wide_function = write}, extent, extra_state);
}
