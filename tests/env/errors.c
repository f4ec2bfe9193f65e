/* Which handler an error goes to, what it is told, and the user's own classes and codes. */
#include "tests/check.h"

static const void *seen_handle;
static int seen_code, calls;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    seen_handle = *comm;
    seen_code = *code;
    calls++;
}

static void note_window_error(MPI_Win *win, int *code, ...)
{
    note_error((MPI_Comm *)win, code);
}

static void note_file_error(MPI_File *file, int *code, ...)
{
    note_error((MPI_Comm *)file, code);
}

#define CHECK_RAISES(call, handle, code)                                                           \
    do {                                                                                           \
        calls = 0;                                                                                 \
        call;                                                                                      \
        CHECK_EQ(calls, 1);                                                                        \
        CHECK_EQ(seen_handle, handle);                                                             \
        CHECK_EQ(seen_code, code);                                                                 \
    } while (0)

static const char *string_of(int code)
{
    static char text[MPI_MAX_ERROR_STRING];
    int length;
    CHECK_OK(MPI_Error_string(code, text, &length));
    CHECK_EQ(length, strlen(text));
    return text;
}

static void forgive(MPI_Comm *comm, int *code, ...)
{
    note_error(comm, code);
    *code = MPI_SUCCESS;
}

static void handler_changes_the_code(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(forgive, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    CHECK_RAISES(CHECK_OK(MPI_Send(NULL, 0, MPI_INT, 5, 0, comm)), comm, MPI_ERR_RANK);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&comm);
}

static void communicators(void)
{
    MPI_Errhandler handler, got;
    MPI_Comm child, older;
    int size;
    MPI_Comm_dup(MPI_COMM_WORLD, &older);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &got);
    CHECK_EQ(got, MPI_ERRORS_ARE_FATAL);
    CHECK_OK(MPI_Errhandler_free(&got));
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    CHECK_EQ(handler, MPI_ERRHANDLER_NULL);
    CHECK_RAISES(MPI_Comm_size(older, NULL), MPI_COMM_WORLD, MPI_ERR_ARG);
    MPI_Comm_get_errhandler(older, &got);
    CHECK_EQ(got, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_free(&older);

    MPI_Comm_dup(MPI_COMM_WORLD, &child);
    CHECK_RAISES(MPI_Send(NULL, 0, MPI_INT, 5, 0, child), child, MPI_ERR_RANK);
    CHECK_CONTAINS(string_of(MPI_ERR_RANK), "invalid rank: in MPI_Send, dest is 5");
    CHECK_RAISES(CHECK_OK(MPI_Comm_call_errhandler(child, MPI_ERR_RANK)), child, MPI_ERR_RANK);
    CHECK(!strstr(string_of(MPI_ERR_RANK), "dest"));

    int two[2] = {1, 2};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Isend(two, 2, MPI_INT, 0, 0, child, &requests[0]);
    MPI_Irecv(&size, 1, MPI_INT, 0, 0, child, &requests[1]);
    CHECK_RAISES(CHECK_CLASS(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS), child,
                 MPI_ERR_TRUNCATE);

    MPI_Comm stale = child;
    MPI_Comm_free(&child);
    CHECK_RAISES(MPI_Comm_size(stale, &size), MPI_COMM_WORLD, MPI_ERR_COMM);
    CHECK_RAISES(MPI_Type_size(MPI_DATATYPE_NULL, &size), MPI_COMM_WORLD, MPI_ERR_TYPE);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &got);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, got);
    MPI_Errhandler_free(&got);
    CHECK_RAISES(MPI_Type_size(MPI_DATATYPE_NULL, &size), MPI_COMM_SELF, MPI_ERR_TYPE);
}

static void windows_and_files(void)
{
    MPI_Errhandler handler, got;
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_get_errhandler(win, &got);
    CHECK_EQ(got, MPI_ERRORS_ARE_FATAL);
    MPI_Win_create_errhandler(note_window_error, &handler);
    CHECK_RAISES(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler), MPI_COMM_WORLD, MPI_ERR_ARG);
    MPI_Win_set_errhandler(win, handler);
    CHECK_RAISES(MPI_Win_unlock(0, win), win, MPI_ERR_RMA_SYNC);
    CHECK_RAISES(MPI_Win_delete_attr(win, MPI_TAG_UB), win, MPI_ERR_KEYVAL);
    MPI_Errhandler_free(&handler);
    MPI_Win_free(&win);

    MPI_File file;
    MPI_File_get_errhandler(MPI_FILE_NULL, &got);
    CHECK_EQ(got, MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(note_file_error, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    CHECK_RAISES(MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                 MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_Errhandler_free(&handler);
}

static int last_used_code(void)
{
    int *value, flag;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &value, &flag);
    return *value;
}

static void classes_and_codes(void)
{
    int mine, code, of_io, found;
    for (code = MPI_SUCCESS; code <= MPI_ERR_ABI; code++) {
        CHECK_OK(MPI_Error_class(code, &found));
        CHECK(found == code && string_of(code)[0]);
    }
    CHECK_CLASS(MPI_Error_class(-1, &found), MPI_ERR_ARG);
    CHECK_EQ(last_used_code(), MPI_ERR_LASTCODE);

    CHECK_OK(MPI_Add_error_class(&mine));
    CHECK(mine > MPI_ERR_LASTCODE && last_used_code() == mine);
    CHECK_OK(MPI_Add_error_code(mine, &code));
    CHECK_OK(MPI_Add_error_code(MPI_ERR_IO, &of_io));
    CHECK_CLASS(MPI_Add_error_code(code, &found), MPI_ERR_ARG);
    CHECK_CLASS(code, mine);
    CHECK_CLASS(of_io, MPI_ERR_IO);
    CHECK_STR(string_of(code), "");
    CHECK_OK(MPI_Add_error_string(code, "first"));
    CHECK_OK(MPI_Add_error_string(code, "100% second"));
    CHECK_STR(string_of(code), "100% second");
    CHECK_CLASS(MPI_Add_error_string(MPI_ERR_IO, "mine"), MPI_ERR_ARG);
    CHECK_RAISES(MPI_Comm_call_errhandler(MPI_COMM_WORLD, code), MPI_COMM_WORLD, code);

    CHECK_CLASS(MPI_Remove_error_class(mine), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Remove_error_code(code), MPI_ERR_ARG);
    CHECK_OK(MPI_Remove_error_string(code));
    CHECK_OK(MPI_Remove_error_code(code));
    CHECK_OK(MPI_Remove_error_class(mine));
    CHECK_CLASS(MPI_Error_class(mine, &found), MPI_ERR_ARG);
    CHECK_CLASS(of_io, MPI_ERR_IO);
    CHECK_EQ(last_used_code(), MPI_ERR_LASTCODE);
}

static void bad_info(void)
{
    char key[MPI_MAX_INFO_KEY + 1] = "";
    MPI_Info info, environment = MPI_INFO_ENV;
    MPI_Info_create(&info);
    CHECK_CLASS(MPI_Info_set(info, key, "v"), MPI_ERR_INFO_KEY);
    memset(key, 'k', MPI_MAX_INFO_KEY);
    CHECK_CLASS(MPI_Info_set(info, key, "v"), MPI_ERR_INFO_KEY);
    CHECK_CLASS(MPI_Info_delete(info, "absent"), MPI_ERR_INFO_NOKEY);
    CHECK_CLASS(MPI_Info_get_nthkey(info, 0, key), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Info_free(&environment), MPI_ERR_INFO);
    MPI_Info_set(info, "mpi_integer_size", "8");
    CHECK_CLASS(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_set(info, "mpi_integer_size", "4");
    CHECK_OK(MPI_Abi_set_fortran_info(info));
    CHECK_CLASS(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_free(&info);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    communicators();
    handler_changes_the_code();
    windows_and_files();
    classes_and_codes();
    bad_info();
    return MPI_Finalize();
}
