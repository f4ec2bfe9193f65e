/* Spawning processes, and connecting groups through ports, published names and sockets.
 *
 * The root alone reads most arguments. It passes its errors on, so that the whole group fails
 * alike.
 */
#include "api/comm_arguments.h"
#include "api/entry.h"
#include "api/raise.h"
#include "api_calls.h"
#include "comm/port.h"
#include "comm/spawn.h"
#include "src/base/settings.h"

#include <stdlib.h>
#include <string.h>

static int resolve_root(MPI_Comm handle, int root, struct comm **comm)
{
    TRY(resolve_intracomm(handle, "comm", comm));
    return check_member(root, "root", (*comm)->group, "comm", MPI_ERR_ROOT);
}

/* The arguments of MPI_Comm_spawn_multiple. */
struct order {
    int count;
    const char *const *commands;
    char **const *arguments;
    const int *maxprocs;
    const MPI_Info *infos;
};

static int check_order(const struct order *order)
{
    if (order->count < 1)
        return fail(MPI_ERR_ARG, "count is %d, but must be 1 or more", order->count);
    TRY(check_array(order->commands, order->count, "array_of_commands"));
    TRY(check_array(order->maxprocs, order->count, "array_of_maxprocs"));
    return check_array(order->infos, order->count, "array_of_info");
}

static int read_program(const struct order *order, int i, struct spawn_program *program, int *total)
{
    struct info *hints;
    const char *command = order->commands[i];
    int count = order->maxprocs[i];
    if (!command)
        return refuse_null("command");
    if (count < 0 || count > MAX_PROCESSES - *total)
        return fail(count < 0 ? MPI_ERR_ARG : MPI_ERR_SPAWN,
                    "maxprocs of \"%s\" is %d, but must be 0 or more, and a job can have %d "
                    "processes at a time",
                    command, count, MAX_PROCESSES);
    TRY(resolve_hints(order->infos[i], &hints));
    *program = (struct spawn_program){.command = command,
                                      .arguments = order->arguments ? order->arguments[i] : NULL,
                                      .count = count,
                                      .directory = info_get(hints, "wdir"),
                                      .path = info_get(hints, "path")};
    *total += count;
    return MPI_SUCCESS;
}

static shared_offset carry_out(const struct order *order, const struct group *parents)
{
    int total = 0, error = check_order(order);
    if (error)
        return shared_group_of_error(error, 0);
    struct spawn_program *programs = allocate(order->count, sizeof *programs);
    for (int i = 0; i < order->count && !error; i++)
        error = read_program(order, i, &programs[i], &total);
    if (!error && total == 0)
        error = fail(MPI_ERR_ARG, "maxprocs is 0, but at least one process must be spawned");
    shared_offset children = error ? shared_group_of_error(error, 0)
                                   : spawn_children(parents, programs, order->count, total);
    free(programs);
    return children;
}

static int spawn(struct order order, int root, MPI_Comm comm, MPI_Comm *intercomm, int *errcodes)
{
    struct comm *parents, *inter;
    *intercomm = MPI_COMM_NULL;
    TRY(resolve_root(comm, root, &parents));
    shared_offset children = parents->group->rank == root ? carry_out(&order, parents->group) : 0;
    int total = 0, error = intercomm_over_comm(parents, root, children, &inter, &total);
    for (int i = 0; errcodes != MPI_ERRCODES_IGNORE && i < total; i++)
        errcodes[i] = error;
    if (!error)
        *intercomm = hand_over_comm(inter, parents->object.errhandler);
    return error;
}

int api_comm_spawn(const char *command, char *argv[], int maxprocs, MPI_Info info, int root,
                   MPI_Comm comm, MPI_Comm *intercomm, int array_of_errcodes[])
{
    return spawn((struct order){1, &command, &argv, &maxprocs, &info}, root, comm, intercomm,
                 array_of_errcodes);
}

int api_comm_spawn_multiple(int count, char *array_of_commands[], char **array_of_argv[],
                            const int array_of_maxprocs[], const MPI_Info array_of_info[], int root,
                            MPI_Comm comm, MPI_Comm *intercomm, int array_of_errcodes[])
{
    struct order order = {count, (const char *const *)array_of_commands, array_of_argv,
                          array_of_maxprocs, array_of_info};
    return spawn(order, root, comm, intercomm, array_of_errcodes);
}

int api_comm_get_parent(MPI_Comm *parent)
{
    *parent = parent_handle();
    return MPI_SUCCESS;
}

/* For calls that know no hints. */
static int check_hints(MPI_Info info)
{
    struct info *hints;
    return resolve_hints(info, &hints);
}

int api_open_port(MPI_Info info, char *port_name)
{
    TRY(check_hints(info));
    port_open(port_name);
    return MPI_SUCCESS;
}

int api_close_port(const char *port_name)
{
    return port_close(port_name);
}

/* The standard has an unanswered MPI_Comm_connect time out. Where that error would end the job, it
 * is better to wait: for a slow server, or for the deadlock report. */
static double default_timeout(const struct comm *comm, bool accepts)
{
    MPI_Errhandler handler = handler_of(&comm->object)->object.handle;
    bool fatal = handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_ABORT;
    return accepts || fatal ? -1 : (double)settings.connect_timeout;
}

static int read_timeout(MPI_Info info, double *seconds)
{
    struct info *hints;
    TRY(resolve_hints(info, &hints));
    const char *text = info_get(hints, "timeout");
    char *end;
    *seconds = text ? strtod(text, &end) : *seconds;
    if (text && (end == text || *end || !(*seconds >= 0)))
        return fail(MPI_ERR_INFO_VALUE, "info's timeout is \"%s\", but must be a number of seconds",
                    text);
    return MPI_SUCCESS;
}

static int meet_at_port(const char *port_name, MPI_Info info, int root, MPI_Comm comm, bool accepts,
                        MPI_Comm *newcomm)
{
    struct comm *local, *inter;
    *newcomm = MPI_COMM_NULL;
    TRY(resolve_root(comm, root, &local));
    shared_offset remote = 0;
    if (local->group->rank == root) {
        double seconds = default_timeout(local, accepts);
        int error = port_name ? read_timeout(info, &seconds) : failure(refuse_null("port_name"));
        remote = error ? shared_group_of_error(error, 0)
                       : port_connect(port_name, local, accepts, seconds);
    }
    TRY(intercomm_over_comm(local, root, remote, &inter, NULL));
    *newcomm = hand_over_comm(inter, local->object.errhandler);
    return MPI_SUCCESS;
}

int api_comm_accept(const char *port_name, MPI_Info info, int root, MPI_Comm comm,
                    MPI_Comm *newcomm)
{
    return meet_at_port(port_name, info, root, comm, true, newcomm);
}

int api_comm_connect(const char *port_name, MPI_Info info, int root, MPI_Comm comm,
                     MPI_Comm *newcomm)
{
    return meet_at_port(port_name, info, root, comm, false, newcomm);
}

int api_comm_join(int fd, MPI_Comm *intercomm)
{
    struct comm *alone, *inter;
    *intercomm = MPI_COMM_NULL;
    if (!(alone = object_find(MPI_COMM_SELF, KIND_COMM)))
        return fail(MPI_ERR_OTHER, "this call needs MPI_Init; a session is not enough");
    shared_offset remote = socket_join(fd, alone);
    store_relaxed(&((struct shared_group *)shared_at(remote))->readers, 1);
    TRY(intercomm_new(remote, alone->group, &inter, NULL));
    *intercomm = hand_over_comm(inter, alone->object.errhandler);
    return MPI_SUCCESS;
}

int api_publish_name(const char *service_name, MPI_Info info, const char *port_name)
{
    TRY(check_hints(info));
    if (strlen(port_name) >= MPI_MAX_PORT_NAME)
        return fail(MPI_ERR_PORT, "port_name has %zu characters, but must have fewer than %d",
                    strlen(port_name), MPI_MAX_PORT_NAME);
    return name_publish(service_name, port_name);
}

int api_unpublish_name(const char *service_name, MPI_Info info, const char *port_name)
{
    TRY(check_hints(info));
    return name_unpublish(service_name, port_name);
}

int api_lookup_name(const char *service_name, MPI_Info info, char *port_name)
{
    TRY(check_hints(info));
    return name_look_up(service_name, port_name);
}
