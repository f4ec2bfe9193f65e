/* The MPI_T calls that start and end it, and that read and write variables through handles. */
#include "api/tools.h"
#include "api_calls.h"

#include <string.h>

static int resolve(const void *number, enum tool_role role, const void *session,
                   struct tool_handle **found)
{
    TRY(tools_check_ready());
    *found = tool_handle_find(number, role, session);
    if (*found)
        return MPI_SUCCESS;
    return role == ROLE_SESSION ? MPI_T_ERR_INVALID_SESSION : MPI_T_ERR_INVALID_HANDLE;
}

int api_t_init_thread(int required, int *provided)
{
    MPIT_LOCKED;
    if (!provided)
        return MPI_T_ERR_INVALID;
    mpit_init();
    *provided = required;
    return MPI_SUCCESS;
}

int api_t_finalize(void)
{
    MPIT_LOCKED;
    TRY(tools_check_ready());
    mpit_finalize();
    return MPI_SUCCESS;
}

int api_t_cvar_handle_alloc(int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle, int *count)
{
    MPIT_LOCKED;
    (void)obj_handle;
    TRY(tools_check_index(cvar_index, setting_count));
    if (!handle || !count)
        return MPI_T_ERR_INVALID;
    *handle = tool_handle_new(ROLE_CVAR, cvar_index, NULL);
    *count = 1;
    return MPI_SUCCESS;
}

int api_t_cvar_handle_free(MPI_T_cvar_handle *handle)
{
    MPIT_LOCKED;
    struct tool_handle *cvar;
    if (!handle)
        return MPI_T_ERR_INVALID;
    TRY(resolve(*handle, ROLE_CVAR, NULL, &cvar));
    tool_handle_free(cvar);
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

int api_t_cvar_read(MPI_T_cvar_handle handle, void *buf)
{
    MPIT_LOCKED;
    struct tool_handle *cvar;
    TRY(resolve(handle, ROLE_CVAR, NULL, &cvar));
    if (!buf)
        return MPI_T_ERR_INVALID;
    memcpy(buf, setting_table[cvar->index].value, sizeof(MPI_Count));
    return MPI_SUCCESS;
}

int api_t_cvar_write(MPI_T_cvar_handle handle, const void *buf)
{
    MPIT_LOCKED;
    struct tool_handle *cvar;
    TRY(resolve(handle, ROLE_CVAR, NULL, &cvar));
    const struct setting *setting = &setting_table[cvar->index];
    const MPI_Count *value = buf;
    if (!value || *value < setting->minimum || *value > setting->maximum)
        return MPI_T_ERR_INVALID;
    return cvar_write(setting, *value);
}

int api_t_pvar_session_create(MPI_T_pvar_session *session)
{
    MPIT_LOCKED;
    TRY(tools_check_ready());
    if (!session)
        return MPI_T_ERR_INVALID;
    *session = tool_handle_new(ROLE_SESSION, 0, NULL);
    return MPI_SUCCESS;
}

static int check_session(MPI_T_pvar_session session)
{
    struct tool_handle *found;
    return resolve(session, ROLE_SESSION, NULL, &found);
}

static int resolve_pvar(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                        struct tool_handle **pvar)
{
    TRY(check_session(session));
    return resolve(handle, ROLE_PVAR, session, pvar);
}

int api_t_pvar_session_free(MPI_T_pvar_session *session)
{
    MPIT_LOCKED;
    struct tool_handle *found;
    if (!session)
        return MPI_T_ERR_INVALID;
    TRY(resolve(*session, ROLE_SESSION, NULL, &found));
    tool_handle_free(found);
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

int api_t_pvar_handle_alloc(MPI_T_pvar_session session, int pvar_index, void *obj_handle,
                            MPI_T_pvar_handle *handle, int *count)
{
    MPIT_LOCKED;
    (void)obj_handle;
    TRY(check_session(session));
    TRY(tools_check_index(pvar_index, performance_variable_count));
    if (!handle || !count)
        return MPI_T_ERR_INVALID;
    *handle = tool_handle_new(ROLE_PVAR, pvar_index, session);
    *count = 1;
    return MPI_SUCCESS;
}

int api_t_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle)
{
    MPIT_LOCKED;
    struct tool_handle *pvar;
    if (!handle)
        return MPI_T_ERR_INVALID;
    TRY(resolve_pvar(session, *handle, &pvar));
    tool_handle_free(pvar);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

static int change_pvar(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                       enum pvar_change change, uint64_t value)
{
    MPIT_LOCKED;
    struct tool_handle *pvar;
    if (handle == MPI_T_PVAR_ALL_HANDLES) {
        TRY(check_session(session));
        pvar_change_all(session, change, value);
        return MPI_SUCCESS;
    }
    TRY(resolve_pvar(session, handle, &pvar));
    if (pvar_is_level(pvar->index))
        return change == PVAR_SET ? MPI_T_ERR_PVAR_NO_WRITE : MPI_T_ERR_PVAR_NO_STARTSTOP;
    pvar_change(pvar, change, value);
    return MPI_SUCCESS;
}

int api_t_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return change_pvar(session, handle, PVAR_START, 0);
}

int api_t_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return change_pvar(session, handle, PVAR_STOP, 0);
}

int api_t_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return change_pvar(session, handle, PVAR_SET, 0);
}

int api_t_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buf)
{
    if (handle == MPI_T_PVAR_ALL_HANDLES)
        return MPI_T_ERR_INVALID_HANDLE;
    return buf ? change_pvar(session, handle, PVAR_SET, *(const unsigned long long *)buf)
               : MPI_T_ERR_INVALID;
}

int api_t_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf)
{
    MPIT_LOCKED;
    struct tool_handle *pvar;
    TRY(resolve_pvar(session, handle, &pvar));
    if (!buf)
        return MPI_T_ERR_INVALID;
    *(unsigned long long *)buf = pvar_read(pvar);
    return MPI_SUCCESS;
}

int api_t_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf)
{
    MPIT_LOCKED;
    TRY(api_t_pvar_read(session, handle, buf));
    return change_pvar(session, handle, PVAR_SET, 0);
}
