/* The list of MPI_T's handles, and the sums that they keep. */
#include "instruments/mpit/handles.h"

#include "instruments/mpit/variables.h"

#include <stdlib.h>

static struct link handles = EMPTY_LIST(handles);
static uintptr_t last_number = (uintptr_t)MPI_T_PVAR_ALL_HANDLES;
static int users;

void mpit_init(void)
{
    settings_load();
    users++;
}

bool mpit_is_ready(void)
{
    return users > 0;
}

void *tool_handle_new(enum tool_role role, int index, const void *session)
{
    struct tool_handle *handle = allocate(1, sizeof *handle);
    *handle = (struct tool_handle){
        .number = (void *)++last_number, .role = role, .index = index, .session = session};
    list_append(&handles, &handle->link);
    return handle->number;
}

struct tool_handle *tool_handle_find(const void *number, enum tool_role role, const void *session)
{
    LIST_EACH (link, &handles) {
        struct tool_handle *handle = CONTAINER_OF(link, struct tool_handle, link);
        if (handle->number == number && handle->role == role && handle->session == session)
            return handle;
    }
    return NULL;
}

static void discard(struct tool_handle *handle)
{
    list_remove(&handle->link);
    free(handle);
}

void tool_handle_free(struct tool_handle *handle)
{
    if (handle->role == ROLE_SESSION)
        LIST_EACH (link, &handles) {
            struct tool_handle *member = CONTAINER_OF(link, struct tool_handle, link);
            if (member->session == handle->number)
                discard(member);
        }
    discard(handle);
}

void mpit_finalize(void)
{
    if (--users == 0)
        LIST_EACH (link, &handles)
            discard(CONTAINER_OF(link, struct tool_handle, link));
}

static uint64_t running_part(const struct tool_handle *pvar)
{
    bool counts = pvar->running || pvar_is_level(pvar->index);
    return counts ? *performance_variables[pvar->index].value : 0;
}

uint64_t pvar_read(const struct tool_handle *pvar)
{
    return pvar->total + running_part(pvar);
}

void pvar_change(struct tool_handle *pvar, enum pvar_change change, uint64_t value)
{
    if (change != PVAR_SET) {
        value = pvar_read(pvar);
        pvar->running = change == PVAR_START;
    }
    pvar->total = value - running_part(pvar);
}

void pvar_change_all(const void *session, enum pvar_change change, uint64_t value)
{
    LIST_EACH (link, &handles) {
        struct tool_handle *pvar = CONTAINER_OF(link, struct tool_handle, link);
        if (pvar->session == session && !pvar_is_level(pvar->index))
            pvar_change(pvar, change, value);
    }
}
