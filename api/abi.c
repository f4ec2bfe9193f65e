/* The standard ABI's own calls: its version, Fortran's properties, and handles as integers. */
#include "api/arguments.h"
#include "api/entry.h"
#include "api_calls.h"
#include "src/base/threads.h"

#include <stdio.h>
#include <string.h>

int api_abi_get_version(int *abi_major, int *abi_minor)
{
    *abi_major = MPI_ABI_VERSION;
    *abi_minor = MPI_ABI_SUBVERSION;
    return MPI_SUCCESS;
}

static void set_size(struct info *info, const char *key, size_t size)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", size);
    info_set(info, key, text);
}

int api_abi_get_info(MPI_Info *info)
{
    struct info *sizes = info_new();
    set_size(sizes, "mpi_aint_size", sizeof(MPI_Aint));
    set_size(sizes, "mpi_count_size", sizeof(MPI_Count));
    set_size(sizes, "mpi_offset_size", sizeof(MPI_Offset));
    *info = info_hand_over(sizes);
    return MPI_SUCCESS;
}

/* Chalk's Fortran datatypes are fixed: they are gfortran's defaults. So the calls that set them
 * succeed only where the program's compiler agrees. */
static const struct {
    char key[32], value[8];
} fortran_properties[] = {
    {"mpi_logical_size", "4"},
    {"mpi_integer_size", "4"},
    {"mpi_real_size", "4"},
    {"mpi_double_precision_size", "8"},
    {"mpi_logical1_supported", "true"},
    {"mpi_logical2_supported", "true"},
    {"mpi_logical4_supported", "true"},
    {"mpi_logical8_supported", "true"},
    {"mpi_logical16_supported", "true"},
    {"mpi_integer1_supported", "true"},
    {"mpi_integer2_supported", "true"},
    {"mpi_integer4_supported", "true"},
    {"mpi_integer8_supported", "true"},
    {"mpi_integer16_supported", "true"},
    {"mpi_real2_supported", "true"},
    {"mpi_real4_supported", "true"},
    {"mpi_real8_supported", "true"},
    {"mpi_real16_supported", "true"},
    {"mpi_complex4_supported", "true"},
    {"mpi_complex8_supported", "true"},
    {"mpi_complex16_supported", "true"},
    {"mpi_complex32_supported", "true"},
    {"mpi_double_complex_supported", "true"},
};

int api_abi_get_fortran_info(MPI_Info *info)
{
    struct info *properties = info_new();
    for (size_t i = 0; i < LENGTH(fortran_properties); i++)
        info_set(properties, fortran_properties[i].key, fortran_properties[i].value);
    *info = info_hand_over(properties);
    return MPI_SUCCESS;
}

int api_abi_set_fortran_info(MPI_Info info)
{
    static bool is_set;
    struct info *properties;
    TRY(RESOLVE(info, KIND_INFO, &properties));
    if (is_set)
        return fail(MPI_ERR_ABI, "Fortran's properties can be set only once");
    for (size_t i = 0; i < LENGTH(fortran_properties); i++) {
        const char *key = fortran_properties[i].key, *ours = fortran_properties[i].value;
        const char *theirs = info_get(properties, key);
        if (theirs && strstr(key, "_size") && strcmp(theirs, ours) != 0)
            return fail(MPI_ERR_ABI, "%s is \"%s\", but only %s is supported", key, theirs, ours);
    }
    is_set = true;
    return MPI_SUCCESS;
}

#define WIDEST_LOGICAL 16

/* .TRUE. is 1 and .FALSE. is 0, in a little-endian integer of any of these sizes. */
static const char fortran_true[WIDEST_LOGICAL] = {1}, fortran_false[WIDEST_LOGICAL];

static int check_logicals(int size, const void *logical_true, const void *logical_false)
{
    if (size < 1 || size > WIDEST_LOGICAL || (size & (size - 1)))
        return fail(MPI_ERR_ARG, "logical_size is %d, but must be 1, 2, 4, 8 or 16", size);
    if (!logical_true || !logical_false)
        return refuse_null(logical_true ? "logical_false" : "logical_true");
    return MPI_SUCCESS;
}

int api_abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false,
                                 int *is_set)
{
    TRY(check_logicals(logical_size, logical_true, logical_false));
    memcpy(logical_true, fortran_true, (size_t)logical_size);
    memcpy(logical_false, fortran_false, (size_t)logical_size);
    *is_set = true;
    return MPI_SUCCESS;
}

int api_abi_set_fortran_booleans(int logical_size, void *logical_true, void *logical_false)
{
    static int sizes_set; /* the sizes are distinct bits */
    TRY(check_logicals(logical_size, logical_true, logical_false));
    if (sizes_set & logical_size)
        return fail(MPI_ERR_ABI, "Fortran's logical values can be set only once for each size");
    if (memcmp(logical_true, fortran_true, (size_t)logical_size) != 0 ||
        memcmp(logical_false, fortran_false, (size_t)logical_size) != 0)
        return fail(MPI_ERR_ABI, "logical_true must hold 1 and logical_false must hold 0");
    sizes_set |= logical_size;
    return MPI_SUCCESS;
}

/* Another thread may be growing the table of handles. */
static void *from_int(int number)
{
    threads_lock();
    void *handle = handle_from_int(number);
    threads_unlock();
    return handle;
}

int api_comm_toint(MPI_Comm comm)
{
    return handle_to_int(comm);
}

MPI_Comm api_comm_fromint(int comm)
{
    return from_int(comm);
}

int api_errhandler_toint(MPI_Errhandler errhandler)
{
    return handle_to_int(errhandler);
}

MPI_Errhandler api_errhandler_fromint(int errhandler)
{
    return from_int(errhandler);
}

int api_file_toint(MPI_File file)
{
    return handle_to_int(file);
}

MPI_File api_file_fromint(int file)
{
    return from_int(file);
}

int api_group_toint(MPI_Group group)
{
    return handle_to_int(group);
}

MPI_Group api_group_fromint(int group)
{
    return from_int(group);
}

int api_info_toint(MPI_Info info)
{
    return handle_to_int(info);
}

MPI_Info api_info_fromint(int info)
{
    return from_int(info);
}

int api_message_toint(MPI_Message message)
{
    return handle_to_int(message);
}

MPI_Message api_message_fromint(int message)
{
    return from_int(message);
}

int api_op_toint(MPI_Op op)
{
    return handle_to_int(op);
}

MPI_Op api_op_fromint(int op)
{
    return from_int(op);
}

int api_request_toint(MPI_Request request)
{
    return handle_to_int(request);
}

MPI_Request api_request_fromint(int request)
{
    return from_int(request);
}

int api_session_toint(MPI_Session session)
{
    return handle_to_int(session);
}

MPI_Session api_session_fromint(int session)
{
    return from_int(session);
}

int api_type_toint(MPI_Datatype datatype)
{
    return handle_to_int(datatype);
}

MPI_Datatype api_type_fromint(int datatype)
{
    return from_int(datatype);
}

int api_win_toint(MPI_Win win)
{
    return handle_to_int(win);
}

MPI_Win api_win_fromint(int win)
{
    return from_int(win);
}
