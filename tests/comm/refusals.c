/* Mistakes with groups, communicators and processes: each gets its class and a sentence, on every
 * rank that would otherwise wait. */
#include "common.h"

static void groups(void)
{
    MPI_Group world, made;
    MPI_Comm_group(WORLD, &world);
    CHECK_REFUSED(MPI_Group_incl(world, 1, &size, &made), MPI_ERR_RANK, "ranks[0] names rank");
    CHECK_REFUSED(MPI_Group_excl(world, 2, (int[2]){0}, &made), MPI_ERR_RANK, "both name rank 0");
    CHECK_REFUSED(MPI_Group_range_incl(world, 1, (int[1][3]){0}, &made), MPI_ERR_ARG, "stride");
    CHECK_REFUSED(MPI_Group_union(world, MPI_GROUP_NULL, &made), MPI_ERR_GROUP, "group2");
    MPI_Comm comm;
    if (size > 1)
        CHECK_REFUSED(MPI_Comm_create(MPI_COMM_SELF, world, &comm), MPI_ERR_GROUP, "subset");
    CHECK_REFUSED(MPI_Comm_create_group(WORLD, world, MPI_ANY_TAG, &comm), MPI_ERR_TAG, "wildcard");
    MPI_Group_free(&world);
}

static void communicators(void)
{
    MPI_Comm comm = WORLD;
    int number;
    CHECK_REFUSED(MPI_Comm_free(&comm), MPI_ERR_COMM, "cannot be freed");
    CHECK_REFUSED(MPI_Comm_split(WORLD, -1, 0, &comm), MPI_ERR_ARG, "color is -1");
    CHECK_REFUSED(MPI_Comm_split_type(WORLD, 9, 0, MPI_INFO_NULL, &comm), MPI_ERR_ARG,
                  "split_type");
    CHECK_REFUSED(MPI_Comm_remote_size(WORLD, &number), MPI_ERR_COMM, "needs an intercommunicator");
    CHECK_REFUSED(MPI_Intercomm_create(WORLD, 0, WORLD, 0, 0, &comm), MPI_ERR_RANK,
                  "of the local group");
}

static void topologies(void)
{
    MPI_Comm comm;
    int number, no = 0;
    CHECK_REFUSED(MPI_Dims_create(7, 2, (int[]){2, 0}), MPI_ERR_DIMS, "dims[0] is 2");
    CHECK_REFUSED(MPI_Cart_create(WORLD, 1, (int[]){size + 1}, &no, 0, &comm), MPI_ERR_DIMS,
                  "has only");
    CHECK_REFUSED(MPI_Graph_create(WORLD, 1, (int[]){1}, (int[]){1}, 0, &comm), MPI_ERR_RANK,
                  "edges[0]");
    CHECK_REFUSED(MPI_Cartdim_get(WORLD, &number), MPI_ERR_TOPOLOGY, "no topology");
    MPI_Cart_create(WORLD, 1, &size, &no, 0, &comm);
    CHECK_REFUSED(MPI_Cart_rank(comm, &size, &number), MPI_ERR_ARG, "not periodic");
    CHECK_REFUSED(MPI_Cart_shift(comm, 1, 1, &number, &number), MPI_ERR_ARG, "direction is 1");
    CHECK_REFUSED(MPI_Graph_neighbors_count(comm, 0, &number), MPI_ERR_TOPOLOGY, "Cartesian");
    MPI_Comm_free(&comm);
}

static void sessions(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Info info = info_with("thread_level", "many");
    CHECK_REFUSED(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE,
                  "\"many\"");
    MPI_Info_free(&info);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    CHECK_REFUSED(MPI_Group_from_session_pset(session, "mine", &group), MPI_ERR_ARG, "mpi://WORLD");
    MPI_Session_finalize(&session);
    CHECK_CLASS(MPI_Session_finalize(&session), MPI_ERR_SESSION);
}

static void spawning(void)
{
    MPI_Comm comm;
    int codes[2];
    CHECK_REFUSED(
        MPI_Comm_spawn("./absent", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, WORLD, &comm, codes),
        MPI_ERR_SPAWN, "absent");
    CHECK(comm == MPI_COMM_NULL && codes[0] == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN);
    MPI_Info info = info_with("wdir", "nowhere");
    CHECK_REFUSED(MPI_Comm_spawn("true", MPI_ARGV_NULL, 1, info, 0, WORLD, &comm, codes),
                  MPI_ERR_SPAWN, "nowhere");
    MPI_Info_free(&info);
    CHECK_REFUSED(MPI_Comm_spawn("true", MPI_ARGV_NULL, -1, MPI_INFO_NULL, 0, WORLD, &comm, codes),
                  MPI_ERR_ARG, "maxprocs");
}

static void ports(void)
{
    MPI_Comm comm;
    char port[MPI_MAX_PORT_NAME];
    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK_REFUSED(MPI_Comm_connect(port, MPI_INFO_NULL, 0, WORLD, &comm), MPI_ERR_PORT, "in time");
    MPI_Info info = info_with("timeout", "0.01");
    CHECK_REFUSED(MPI_Comm_accept(port, info, 0, WORLD, &comm), MPI_ERR_PORT, "in time");
    MPI_Info_set(info, "timeout", "soon");
    CHECK_REFUSED(MPI_Comm_connect(port, info, 0, WORLD, &comm), MPI_ERR_INFO_VALUE, "\"soon\"");
    MPI_Info_free(&info);

    CHECK_OK(MPI_Publish_name(port, MPI_INFO_NULL, port));
    CHECK_REFUSED(MPI_Publish_name(port, MPI_INFO_NULL, port), MPI_ERR_SERVICE, "already");
    CHECK_CLASS(MPI_Unpublish_name(port, MPI_INFO_NULL, "another port"), MPI_ERR_SERVICE);
    CHECK_OK(MPI_Unpublish_name(port, MPI_INFO_NULL, port));
    CHECK_REFUSED(MPI_Lookup_name(port, MPI_INFO_NULL, port), MPI_ERR_NAME, "not published");
    CHECK_OK(MPI_Close_port(port));
    CHECK_REFUSED(MPI_Comm_connect(port, MPI_INFO_NULL, 0, WORLD, &comm), MPI_ERR_PORT, "closed");
    CHECK_REFUSED(MPI_Close_port("80"), MPI_ERR_PORT, "not from MPI_Open_port");
    CHECK_REFUSED(MPI_Comm_join(-1, &comm), MPI_ERR_ARG, "connected socket");
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    groups();
    communicators();
    topologies();
    sessions();
    spawning();
    ports();
    return MPI_Finalize();
}
