/* The predefined error classes, and the user's classes and codes, which follow MPI_ERR_LASTCODE. */
#include "src/base/error_codes.h"

#include <stdlib.h>
#include <string.h>

#define CLASS(constant, text)                                                                      \
    {                                                                                              \
        constant, #constant, text                                                                  \
    }

static const struct predefined_class {
    int value;
    char name[32], text[40];
} predefined[] = {
    CLASS(MPI_SUCCESS, "no error"),
    CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    CLASS(MPI_ERR_COUNT, "invalid count"),
    CLASS(MPI_ERR_TYPE, "invalid datatype"),
    CLASS(MPI_ERR_TAG, "invalid tag"),
    CLASS(MPI_ERR_COMM, "invalid communicator"),
    CLASS(MPI_ERR_RANK, "invalid rank"),
    CLASS(MPI_ERR_REQUEST, "invalid request"),
    CLASS(MPI_ERR_ROOT, "invalid root"),
    CLASS(MPI_ERR_GROUP, "invalid group"),
    CLASS(MPI_ERR_OP, "invalid operator"),
    CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    CLASS(MPI_ERR_ARG, "invalid argument"),
    CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    CLASS(MPI_ERR_TRUNCATE, "message truncated"),
    CLASS(MPI_ERR_OTHER, "other error"),
    CLASS(MPI_ERR_INTERN, "internal error"),
    CLASS(MPI_ERR_PENDING, "request still pending"),
    CLASS(MPI_ERR_IN_STATUS, "the error code is in a status"),
    CLASS(MPI_ERR_ACCESS, "permission denied"),
    CLASS(MPI_ERR_AMODE, "invalid file access mode"),
    CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    CLASS(MPI_ERR_BASE, "invalid base address"),
    CLASS(MPI_ERR_CONVERSION, "data conversion failed"),
    CLASS(MPI_ERR_DISP, "invalid displacement"),
    CLASS(MPI_ERR_DUP_DATAREP, "data representation already defined"),
    CLASS(MPI_ERR_FILE_EXISTS, "file exists"),
    CLASS(MPI_ERR_FILE_IN_USE, "file in use"),
    CLASS(MPI_ERR_FILE, "invalid file handle"),
    CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    CLASS(MPI_ERR_INFO_NOKEY, "no such info key"),
    CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    CLASS(MPI_ERR_INFO, "invalid info object"),
    CLASS(MPI_ERR_IO, "input or output failed"),
    CLASS(MPI_ERR_KEYVAL, "invalid keyval"),
    CLASS(MPI_ERR_LOCKTYPE, "invalid lock type"),
    CLASS(MPI_ERR_NAME, "no such service name"),
    CLASS(MPI_ERR_NO_MEM, "out of memory"),
    CLASS(MPI_ERR_NOT_SAME, "ranks disagree in a collective call"),
    CLASS(MPI_ERR_NO_SPACE, "no space left"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    CLASS(MPI_ERR_PORT, "invalid port name"),
    CLASS(MPI_ERR_QUOTA, "quota exceeded"),
    CLASS(MPI_ERR_READ_ONLY, "read-only file or file system"),
    CLASS(MPI_ERR_RMA_ATTACH, "memory cannot be attached"),
    CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window"),
    CLASS(MPI_ERR_RMA_RANGE, "access outside the window"),
    CLASS(MPI_ERR_RMA_SHARED, "memory cannot be shared"),
    CLASS(MPI_ERR_RMA_SYNC, "wrong synchronization of a window"),
    CLASS(MPI_ERR_SERVICE, "invalid service name"),
    CLASS(MPI_ERR_SIZE, "invalid size"),
    CLASS(MPI_ERR_SPAWN, "processes could not be spawned"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    CLASS(MPI_ERR_WIN, "invalid window"),
    CLASS(MPI_ERR_RMA_FLAVOR, "wrong flavor of window"),
    CLASS(MPI_ERR_PROC_ABORTED, "a process has aborted"),
    CLASS(MPI_ERR_VALUE_TOO_LARGE, "value too large to store"),
    CLASS(MPI_ERR_SESSION, "invalid session"),
    CLASS(MPI_ERR_ERRHANDLER, "invalid error handler"),
    CLASS(MPI_ERR_ABI, "conflict with the ABI's settings"),
    CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot start"),
    CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "not accessible now"),
    CLASS(MPI_T_ERR_NOT_INITIALIZED, "MPI_T_init_thread was not called"),
    CLASS(MPI_T_ERR_NOT_SUPPORTED, "not supported"),
    CLASS(MPI_T_ERR_MEMORY, "out of memory"),
    CLASS(MPI_T_ERR_INVALID, "invalid use of the tool interface"),
    CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index"),
    CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item"),
    CLASS(MPI_T_ERR_INVALID_SESSION, "invalid tool session"),
    CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid tool handle"),
    CLASS(MPI_T_ERR_INVALID_NAME, "no variable or category of this name"),
    CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no more handles"),
    CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no more sessions"),
    CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the variable cannot be set now"),
    CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the variable can no longer be set"),
    CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the variable is read-only"),
    CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the variable is continuous"),
    CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the variable cannot be read and reset"),
    CLASS(MPI_ERR_LASTCODE, "the last predefined error code"),
};

#define FIRST_ADDED (MPI_ERR_LASTCODE + 1)

struct added_code {
    int error_class; /* a class's own number; 0 once it is removed */
    int codes;       /* that belong to this class */
    char *text;
};

static struct added_code *added;
static int added_count, first_gap, last_class = MPI_ERR_LASTCODE;

static const struct predefined_class *find_predefined(int code)
{
    for (size_t i = 0; i < LENGTH(predefined); i++)
        if (predefined[i].value == code)
            return &predefined[i];
    return NULL;
}

static struct added_code *find_added(int code)
{
    if (code < FIRST_ADDED || code - FIRST_ADDED >= added_count)
        return NULL;
    return added[code - FIRST_ADDED].error_class ? &added[code - FIRST_ADDED] : NULL;
}

int error_class_of(int code)
{
    const struct added_code *entry = find_added(code);
    if (entry)
        return entry->error_class;
    return find_predefined(code) ? code : MPI_UNDEFINED;
}

const char *error_name(int code)
{
    const struct predefined_class *row = find_predefined(code);
    return row ? row->name : NULL;
}

const char *error_text(int code)
{
    const struct predefined_class *row = find_predefined(code);
    const struct added_code *entry = find_added(code);
    if (row)
        return row->text;
    return entry && entry->text ? entry->text : "";
}

int error_last_class(void)
{
    return last_class;
}

/* A class of 0 makes the code a class itself. */
static int new_code(int error_class)
{
    while (first_gap < added_count && added[first_gap].error_class)
        first_gap++;
    if (first_gap == added_count)
        added = reallocate(added, (size_t)++added_count, sizeof *added);
    int code = FIRST_ADDED + first_gap;
    added[first_gap] = (struct added_code){.error_class = error_class ? error_class : code};
    return code;
}

int error_add_class(void)
{
    int error_class = new_code(0);
    last_class = MAX(last_class, error_class);
    return error_class;
}

int error_add_code(int error_class, int *code)
{
    if (error_class <= MPI_SUCCESS || error_class_of(error_class) != error_class)
        return fail(MPI_ERR_ARG, "errorclass is %d, which is not an error class", error_class);
    *code = new_code(error_class);
    struct added_code *parent = find_added(error_class);
    if (parent)
        parent->codes++;
    return MPI_SUCCESS;
}

static int resolve_added(int code, struct added_code **entry)
{
    *entry = find_added(code);
    if (!*entry)
        return fail(MPI_ERR_ARG,
                    "%d is not an error code from MPI_Add_error_class or MPI_Add_error_code", code);
    return MPI_SUCCESS;
}

int error_add_string(int code, const char *string)
{
    struct added_code *entry;
    TRY(resolve_added(code, &entry));
    if (strlen(string) >= MPI_MAX_ERROR_STRING)
        return fail(MPI_ERR_ARG, "string has %zu characters, but may have at most %d",
                    strlen(string), MPI_MAX_ERROR_STRING - 1);
    free(entry->text);
    entry->text = format_string("%s", string);
    return MPI_SUCCESS;
}

int error_remove_string(int code)
{
    struct added_code *entry;
    TRY(resolve_added(code, &entry));
    if (!entry->text)
        return fail(MPI_ERR_ARG, "errorcode is %d, which has no string to remove", code);
    free(entry->text);
    entry->text = NULL;
    return MPI_SUCCESS;
}

static int remove_added(int code, bool is_class)
{
    struct added_code *entry;
    TRY(resolve_added(code, &entry));
    if (is_class != (entry->error_class == code))
        return fail(MPI_ERR_ARG, "%d is an error %s; remove it with MPI_Remove_error_%s", code,
                    is_class ? "code" : "class", is_class ? "code" : "class");
    if (entry->codes)
        return fail(MPI_ERR_ARG, "class %d still has error codes; remove those first", code);
    if (entry->text)
        return fail(MPI_ERR_ARG, "%d still has a string; call MPI_Remove_error_string first", code);

    struct added_code *parent = is_class ? NULL : find_added(entry->error_class);
    if (parent)
        parent->codes--;
    entry->error_class = 0;
    first_gap = MIN(first_gap, code - FIRST_ADDED);
    while (added_count > 0 && !added[added_count - 1].error_class)
        added_count--;
    while (error_class_of(last_class) != last_class)
        last_class--;
    return MPI_SUCCESS;
}

int error_remove_class(int error_class)
{
    return remove_added(error_class, true);
}

int error_remove_code(int code)
{
    return remove_added(code, false);
}

__attribute__((destructor)) static void free_added_codes(void)
{
    while (added_count > 0)
        free(added[--added_count].text);
    free(added);
    added = NULL;
}
