/* Sessions, their process sets, and the constructors that start from groups alone. */
#include "api/comm_arguments.h"
#include "api/lifetime.h"
#include "api_calls.h"
#include "comm/intercomm.h"
#include "comm/session.h"
#include "src/base/errhandler.h"
#include "src/p2p/send_buffer.h"

#include <stdio.h>
#include <string.h>

static const struct {
    int level;
    const char *name;
} thread_levels[] = {
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
};

/* A session that names no level keeps the one in force. If it is the first, other threads may be
 * starting theirs at this moment. */
static int read_thread_level(const struct info *hints, int *level)
{
    const char *name = info_get(hints, "thread_level");
    *level = lifetime.users ? lifetime.thread_level : MPI_THREAD_MULTIPLE;
    for (size_t i = 0; name && i < LENGTH(thread_levels); i++) {
        if (!strcasecmp(name, thread_levels[i].name)) {
            *level = thread_levels[i].level;
            return MPI_SUCCESS;
        }
    }
    if (name)
        return fail(MPI_ERR_INFO_VALUE,
                    "info's thread_level is \"%s\", but must be MPI_THREAD_ with SINGLE, FUNNELED, "
                    "SERIALIZED or MULTIPLE",
                    name);
    return MPI_SUCCESS;
}

/* MPI_ERRHANDLER_NULL gives null, which stands for the default handler. */
static int resolve_handler(MPI_Errhandler handle, enum object_kind kind, struct object **handler)
{
    *handler = NULL;
    if (handle == MPI_ERRHANDLER_NULL)
        return MPI_SUCCESS;
    TRY(RESOLVE(handle, KIND_ERRHANDLER, handler));
    return errhandler_check((struct errhandler *)*handler, kind);
}

int api_session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session)
{
    struct info *hints;
    struct object *handler;
    int level;
    TRY(resolve_hints(info, &hints));
    TRY(resolve_handler(errhandler, KIND_SESSION, &handler));
    TRY(read_thread_level(hints, &level));
    struct session *created = session_new(level, info_get(hints, "mpi_memory_alloc_kinds"));
    errhandler_set(&created->object, handler);
    *session = created->object.handle;
    library_open(level);
    return MPI_SUCCESS;
}

/* Unlike MPI_Finalize, this waits for no other process to call it. */
int api_session_finalize(MPI_Session *session)
{
    struct object *object;
    TRY(RESOLVE(*session, KIND_SESSION, &object));
    void *buffer;
    MPI_Count size;
    send_buffer_detach(object, &buffer, &size);
    if (lifetime.users == 1)
        send_buffers_detach_all();
    await_sends(object);
    object_withdraw(object);
    *session = MPI_SESSION_NULL;
    library_close();
    return MPI_SUCCESS;
}

int api_session_get_info(MPI_Session session, MPI_Info *info_used)
{
    struct session *object;
    TRY(RESOLVE(session, KIND_SESSION, &object));
    struct info *info = info_new();
    for (size_t i = 0; i < LENGTH(thread_levels); i++)
        if (thread_levels[i].level == object->thread_level)
            info_set(info, "thread_level", thread_levels[i].name);
    info_set(info, "mpi_memory_alloc_kinds", object->memory_kinds);
    *info_used = info_hand_over(info);
    return MPI_SUCCESS;
}

int api_session_get_num_psets(MPI_Session session, MPI_Info info, int *npset_names)
{
    struct object *object;
    struct info *hints;
    TRY(RESOLVE(session, KIND_SESSION, &object));
    TRY(resolve_hints(info, &hints));
    *npset_names = PROCESS_SETS;
    return MPI_SUCCESS;
}

int api_session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int *pset_len,
                             char *pset_name)
{
    int count;
    TRY(api_session_get_num_psets(session, info, &count));
    if (n < 0 || n >= count)
        return fail(MPI_ERR_ARG, "n is %d, but the process sets are 0 to %d", n, count - 1);
    TRY(check_length(*pset_len, "pset_len"));
    TRY(check_array(pset_name, *pset_len, "pset_name"));
    *pset_len = snprintf(pset_name, (size_t)*pset_len, "%s", process_set_names[n]) + 1;
    return MPI_SUCCESS;
}

static int resolve_process_set(MPI_Session handle, const char *name, struct group **group)
{
    struct object *session;
    int first, size;
    TRY(RESOLVE(handle, KIND_SESSION, &session));
    if (!process_set_find(name, &first, &size))
        return fail(MPI_ERR_ARG, "pset_name is \"%s\", but the process sets are %s and %s", name,
                    process_set_names[0], process_set_names[1]);
    *group = group_of_run(first, size, session);
    return MPI_SUCCESS;
}

int api_session_get_pset_info(MPI_Session session, const char *pset_name, MPI_Info *info)
{
    struct group *group;
    TRY(resolve_process_set(session, pset_name, &group));
    char size[16];
    snprintf(size, sizeof size, "%d", group->size);
    group_release(group);
    struct info *facts = info_new();
    info_set(facts, "mpi_size", size);
    *info = info_hand_over(facts);
    return MPI_SUCCESS;
}

int api_group_from_session_pset(MPI_Session session, const char *pset_name, MPI_Group *newgroup)
{
    struct group *group;
    *newgroup = MPI_GROUP_NULL;
    TRY(resolve_process_set(session, pset_name, &group));
    *newgroup = hand_over_group(group);
    return MPI_SUCCESS;
}

/* What both constructors from groups are given. */
struct founding {
    struct group *group;
    struct info *hints;
    struct object *handler;
};

static int resolve_founding(MPI_Group group, const char *stringtag, MPI_Info info,
                            MPI_Errhandler errhandler, struct founding *founding)
{
    TRY(RESOLVE(group, KIND_GROUP, &founding->group));
    TRY(resolve_hints(info, &founding->hints));
    TRY(resolve_handler(errhandler, KIND_COMM, &founding->handler));
    if (strlen(stringtag) > MPI_MAX_STRINGTAG_LEN)
        return fail(MPI_ERR_ARG, "stringtag has %zu characters, but may have %d at most",
                    strlen(stringtag), MPI_MAX_STRINGTAG_LEN);
    if (founding->group->size > 0 && founding->group->rank == MPI_UNDEFINED)
        return fail(MPI_ERR_GROUP, "this process is not in the group that it gave; it must leave "
                                   "the call out, or give MPI_GROUP_EMPTY");
    return MPI_SUCCESS;
}

static MPI_Comm found(struct comm *comm, const struct founding *founding)
{
    if (comm)
        comm_set_hints(comm, founding->hints);
    return hand_over_comm(comm, founding->handler);
}

int api_comm_create_from_group(MPI_Group group, const char *stringtag, MPI_Info info,
                               MPI_Errhandler errhandler, MPI_Comm *newcomm)
{
    struct founding founding;
    struct comm *comm = NULL;
    TRY(resolve_founding(group, stringtag, info, errhandler, &founding));
    struct setup_channel channel =
        channel_of_string(stringtag, &founding.group->object, WITHIN_GROUP);
    if (founding.group->size > 0)
        TRY(comm_from_group(&channel, founding.group, &comm));
    *newcomm = found(comm, &founding);
    return MPI_SUCCESS;
}

/* The leader's part: only there do the remote group and its leader mean anything. */
static int call_remote_leader(struct group *local, MPI_Group remote_group, int remote_leader,
                              const char *stringtag, shared_offset *record)
{
    struct group *remote;
    int process;
    TRY(RESOLVE(remote_group, KIND_GROUP, &remote));
    if (remote->size == 0) {
        *record = shared_group_new(remote, 0);
        return MPI_SUCCESS;
    }
    TRY(resolve_remote_leader(remote_leader, remote, "remote_group", local, &process));
    struct setup_channel channel = channel_of_string(stringtag, &local->object, BETWEEN_LEADERS);
    *record = exchange_groups(&channel, process, local);
    return MPI_SUCCESS;
}

int api_intercomm_create_from_groups(MPI_Group local_group, int local_leader,
                                     MPI_Group remote_group, int remote_leader,
                                     const char *stringtag, MPI_Info info,
                                     MPI_Errhandler errhandler, MPI_Comm *newintercomm)
{
    struct founding founding;
    struct comm *inter;
    *newintercomm = MPI_COMM_NULL;
    TRY(resolve_founding(local_group, stringtag, info, errhandler, &founding));
    struct group *local = founding.group;
    if (local->size == 0)
        return MPI_SUCCESS;
    TRY(check_member(local_leader, "local_leader", local, "local_group", MPI_ERR_RANK));
    shared_offset remote = 0;
    if (local->rank == local_leader) {
        int error = call_remote_leader(local, remote_group, remote_leader, stringtag, &remote);
        if (error)
            remote = shared_group_of_error(error, 0);
    }
    struct setup_channel channel = channel_of_string(stringtag, &local->object, WITHIN_GROUP);
    TRY(intercomm_over_channel(&channel, local, local_leader, remote, &inter));
    *newintercomm = found(inter, &founding);
    return MPI_SUCCESS;
}
