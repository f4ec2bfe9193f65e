/* Sessions. All of them share one library, so a session only remembers what it was asked for. */
#include "comm/session.h"

#include "src/shm/job.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_KINDS "mpi,system"

static bool kind_is_known(const char *kind, size_t length)
{
    static const char *const known[] = {"mpi", "system", "mpi:alloc_mem", "mpi:win_allocate",
                                        "mpi:win_allocate_shared"};
    for (size_t i = 0; i < LENGTH(known); i++)
        if (strlen(known[i]) == length && !strncmp(kind, known[i], length))
            return true;
    return false;
}

bool memory_kinds_are_known(const char *kinds)
{
    for (size_t length; *kinds; kinds += length + (kinds[length] == ',')) {
        length = strcspn(kinds, ",");
        if (!kind_is_known(kinds, length))
            return false;
    }
    return true;
}

/* A requested kind with a restrictor must come back as it was asked for, if it is supported. */
static char *granted_kinds(const char *requested)
{
    char *granted = format_string(DEFAULT_KINDS);
    for (size_t length; *requested; requested += length + (requested[length] == ',')) {
        length = strcspn(requested, ",");
        if (kind_is_known(requested, length) && memchr(requested, ':', length) &&
            strlen(granted) + length < MPI_MAX_INFO_VAL) {
            char *longer = format_string("%s,%.*s", granted, (int)length, requested);
            free(granted);
            granted = longer;
        }
    }
    return granted;
}

static void destroy_session(struct object *object)
{
    free(((struct session *)object)->memory_kinds);
}

struct session *session_new(int thread_level, const char *requested_kinds)
{
    static struct pool pool = {
        .kind = KIND_SESSION, .size = sizeof(struct session), .destroy = destroy_session};
    struct session *session = object_new(&pool);
    session->thread_level = thread_level;
    session->memory_kinds = granted_kinds(requested_kinds ? requested_kinds : "");
    return session;
}

const char *const process_set_names[PROCESS_SETS] = {"mpi://WORLD", "mpi://SELF"};

bool process_set_find(const char *name, int *first, int *size)
{
    bool is_world = !strcasecmp(name, process_set_names[0]);
    *first = is_world ? world_of(self)->first_id : id_of(self);
    *size = is_world ? world_of(self)->size : 1;
    return is_world || !strcasecmp(name, process_set_names[1]);
}

const char *session_memory_kinds(const struct object *session)
{
    return session ? ((const struct session *)session)->memory_kinds : DEFAULT_KINDS;
}
