/* Sessions before, beside and after the world model. */
#include "common.h"

static MPI_Session open_session(const char *thread_level)
{
    MPI_Session session;
    MPI_Info info = info_with("thread_level", thread_level);
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Info_free(&info);
    MPI_Session_get_info(session, &info);
    check_info(info, "thread_level", thread_level);
    return session;
}

static MPI_Comm comm_of_set(MPI_Session session, const char *name)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, name, &group);
    MPI_Comm_create_from_group(group, "the same tag", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

static void check_sets(MPI_Session session)
{
    char name[MPI_MAX_PSET_NAME_LEN], number[16];
    int count, length = 0;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQ(count, 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, NULL);
    CHECK_EQ(length, sizeof "mpi://WORLD");
    for (int set = 0; set < count; set++) {
        MPI_Info info;
        length = sizeof name;
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, set, &length, name);
        CHECK_STR(name, set ? "mpi://SELF" : "mpi://WORLD");
        MPI_Session_get_pset_info(session, name, &info);
        snprintf(number, sizeof number, "%d", set ? 1 : size);
        check_info(info, "mpi_size", number);
    }
}

/* Messages, collectives and windows, with no help from MPI_Init. */
static void use(MPI_Session session)
{
    MPI_Comm all = comm_of_set(session, "mpi://WORLD"), alone = comm_of_set(session, "mpi://SELF");
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    check_sets(session);
    int value = rank, *exposed;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0, all,
                         MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, alone);
    CHECK_EQ(value, (rank + size - 1) % size);

    MPI_Win window;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, all, &exposed, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&value, 1, MPI_INT, value, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK_EQ(*exposed, rank);
    MPI_Win_free(&window);
    MPI_Comm_free(&alone);
    MPI_Comm_disconnect(&all);
}

static void use_and_close(MPI_Session session)
{
    use(session);
    MPI_Session_finalize(&session);
    CHECK_EQ(session, MPI_SESSION_NULL);
}

int main(void)
{
    int flag;
    use_and_close(open_session("MPI_THREAD_SINGLE"));
    MPI_Session first = open_session("MPI_THREAD_FUNNELED");
    use_and_close(open_session("MPI_THREAD_MULTIPLE"));
    MPI_Initialized(&flag);
    CHECK(!flag);

    int session_rank = rank;
    start();
    CHECK_EQ(rank, session_rank);
    use(first);
    /* A session is a process's own affair. */
    if (rank == 0) {
        MPI_Session own = open_session("MPI_THREAD_SERIALIZED");
        MPI_Session_finalize(&own);
    }
    MPI_Finalize();
    use_and_close(first);
    use_and_close(open_session("MPI_THREAD_SINGLE"));
    return 0;
}
