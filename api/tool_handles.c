/* MPI_T: starting and ending it, and the sessions and handles that read and write variables.
 *
 * A tool's threads may be running while MPI itself takes no locks. So these calls always lock, and
 * keep their handles in a list of their own. No handle's number is ever used twice.
 */
#include "api/tools.h"
#include "api_calls.h"
#include "src/base/settings.h"
#include "src/base/threads.h"
#include "src/shm/job.h"

#include <stdlib.h>
#include <string.h>

enum role {
    ROLE_CVAR,
    ROLE_SESSION,
    ROLE_PVAR
};

struct tool_handle {
    struct link link;
    void *number;
    enum role role;
    int index;           /* of its variable */
    const void *session; /* of a ROLE_PVAR */
    bool running;
    uint64_t total; /* while it runs, less the counter's value at its start */
};

static struct link handles = EMPTY_LIST(handles);
static uintptr_t last_number = (uintptr_t)MPI_T_PVAR_ALL_HANDLES;
static int users;

static void unlock(const int *held)
{
    (void)held;
    library_lock_release();
}

/* Holds the lock until the enclosing function returns. */
#define LOCKED const int held __attribute__((cleanup(unlock))) = (library_lock_take(), 0)

int tools_check_ready(void)
{
    LOCKED;
    return users > 0 ? MPI_SUCCESS : MPI_T_ERR_NOT_INITIALIZED;
}

int tools_check_index(int index, int count)
{
    TRY(tools_check_ready());
    return index >= 0 && index < count ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX;
}

static void *new_handle(enum role role, int index, const void *session)
{
    struct tool_handle *handle = allocate(1, sizeof *handle);
    *handle = (struct tool_handle){
        .number = (void *)++last_number, .role = role, .index = index, .session = session};
    list_append(&handles, &handle->link);
    return handle->number;
}

static void free_handle(struct tool_handle *handle)
{
    list_remove(&handle->link);
    free(handle);
}

static int find_handle(const void *number, enum role role, const void *session,
                       struct tool_handle **found)
{
    TRY(tools_check_ready());
    LIST_EACH (link, &handles) {
        *found = CONTAINER_OF(link, struct tool_handle, link);
        if ((*found)->number == number && (*found)->role == role && (*found)->session == session)
            return MPI_SUCCESS;
    }
    return role == ROLE_SESSION ? MPI_T_ERR_INVALID_SESSION : MPI_T_ERR_INVALID_HANDLE;
}

int api_t_init_thread(int required, int *provided)
{
    LOCKED;
    if (!provided)
        return MPI_T_ERR_INVALID;
    settings_load();
    users++;
    *provided = required;
    return MPI_SUCCESS;
}

int api_t_finalize(void)
{
    LOCKED;
    TRY(tools_check_ready());
    if (--users == 0)
        LIST_EACH (link, &handles)
            free_handle(CONTAINER_OF(link, struct tool_handle, link));
    return MPI_SUCCESS;
}

int api_t_cvar_handle_alloc(int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle, int *count)
{
    LOCKED;
    (void)obj_handle;
    TRY(tools_check_index(cvar_index, setting_count));
    if (!handle || !count)
        return MPI_T_ERR_INVALID;
    *handle = new_handle(ROLE_CVAR, cvar_index, NULL);
    *count = 1;
    return MPI_SUCCESS;
}

int api_t_cvar_handle_free(MPI_T_cvar_handle *handle)
{
    LOCKED;
    struct tool_handle *cvar;
    if (!handle)
        return MPI_T_ERR_INVALID;
    TRY(find_handle(*handle, ROLE_CVAR, NULL, &cvar));
    free_handle(cvar);
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

int api_t_cvar_read(MPI_T_cvar_handle handle, void *buf)
{
    LOCKED;
    struct tool_handle *cvar;
    TRY(find_handle(handle, ROLE_CVAR, NULL, &cvar));
    if (!buf)
        return MPI_T_ERR_INVALID;
    memcpy(buf, setting_table[cvar->index].value, sizeof(MPI_Count));
    return MPI_SUCCESS;
}

int api_t_cvar_write(MPI_T_cvar_handle handle, const void *buf)
{
    LOCKED;
    struct tool_handle *cvar;
    TRY(find_handle(handle, ROLE_CVAR, NULL, &cvar));
    const struct setting *setting = &setting_table[cvar->index];
    const MPI_Count *value = buf;
    if (!value || *value < setting->minimum || *value > setting->maximum)
        return MPI_T_ERR_INVALID;
    if (self) /* other ranks may already rely on it */
        return MPI_T_ERR_CVAR_SET_NEVER;
    *setting->value = *value;
    return MPI_SUCCESS;
}

int api_t_pvar_session_create(MPI_T_pvar_session *session)
{
    LOCKED;
    TRY(tools_check_ready());
    if (!session)
        return MPI_T_ERR_INVALID;
    *session = new_handle(ROLE_SESSION, 0, NULL);
    return MPI_SUCCESS;
}

static int check_session(MPI_T_pvar_session session)
{
    struct tool_handle *found;
    return find_handle(session, ROLE_SESSION, NULL, &found);
}

static int find_pvar(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                     struct tool_handle **pvar)
{
    TRY(check_session(session));
    return find_handle(handle, ROLE_PVAR, session, pvar);
}

int api_t_pvar_session_free(MPI_T_pvar_session *session)
{
    LOCKED;
    if (!session)
        return MPI_T_ERR_INVALID;
    TRY(check_session(*session));
    LIST_EACH (link, &handles) {
        struct tool_handle *handle = CONTAINER_OF(link, struct tool_handle, link);
        if (handle->number == *session || handle->session == *session)
            free_handle(handle);
    }
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

int api_t_pvar_handle_alloc(MPI_T_pvar_session session, int pvar_index, void *obj_handle,
                            MPI_T_pvar_handle *handle, int *count)
{
    LOCKED;
    (void)obj_handle;
    TRY(check_session(session));
    TRY(tools_check_index(pvar_index, performance_variable_count));
    if (!handle || !count)
        return MPI_T_ERR_INVALID;
    *handle = new_handle(ROLE_PVAR, pvar_index, session);
    *count = 1;
    return MPI_SUCCESS;
}

int api_t_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle)
{
    LOCKED;
    struct tool_handle *pvar;
    if (!handle)
        return MPI_T_ERR_INVALID;
    TRY(find_pvar(session, *handle, &pvar));
    free_handle(pvar);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

static bool is_level(const struct tool_handle *pvar)
{
    return performance_variables[pvar->index].variable_class == MPI_T_PVAR_CLASS_LEVEL;
}

static uint64_t running_part(const struct tool_handle *pvar)
{
    return pvar->running || is_level(pvar) ? *performance_variables[pvar->index].value : 0;
}

enum change {
    START,
    STOP,
    SET
};

static void apply(struct tool_handle *pvar, enum change change, uint64_t value)
{
    if (change != SET) {
        value = pvar->total + running_part(pvar);
        pvar->running = change == START;
    }
    pvar->total = value - running_part(pvar);
}

static int change_pvar(MPI_T_pvar_session session, MPI_T_pvar_handle handle, enum change change,
                       uint64_t value)
{
    LOCKED;
    struct tool_handle *pvar;
    if (handle == MPI_T_PVAR_ALL_HANDLES) {
        TRY(check_session(session));
        LIST_EACH (link, &handles) {
            pvar = CONTAINER_OF(link, struct tool_handle, link);
            if (pvar->session == session && !is_level(pvar))
                apply(pvar, change, value);
        }
        return MPI_SUCCESS;
    }
    TRY(find_pvar(session, handle, &pvar));
    if (is_level(pvar))
        return change == SET ? MPI_T_ERR_PVAR_NO_WRITE : MPI_T_ERR_PVAR_NO_STARTSTOP;
    apply(pvar, change, value);
    return MPI_SUCCESS;
}

int api_t_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return change_pvar(session, handle, START, 0);
}

int api_t_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return change_pvar(session, handle, STOP, 0);
}

int api_t_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return change_pvar(session, handle, SET, 0);
}

int api_t_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buf)
{
    if (handle == MPI_T_PVAR_ALL_HANDLES)
        return MPI_T_ERR_INVALID_HANDLE;
    return buf ? change_pvar(session, handle, SET, *(const unsigned long long *)buf)
               : MPI_T_ERR_INVALID;
}

int api_t_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf)
{
    LOCKED;
    struct tool_handle *pvar;
    TRY(find_pvar(session, handle, &pvar));
    if (!buf)
        return MPI_T_ERR_INVALID;
    *(unsigned long long *)buf = pvar->total + running_part(pvar);
    return MPI_SUCCESS;
}

int api_t_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf)
{
    LOCKED;
    TRY(api_t_pvar_read(session, handle, buf));
    return change_pvar(session, handle, SET, 0);
}
